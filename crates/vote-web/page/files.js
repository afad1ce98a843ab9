// Reading and handing over files, with errors that a user can act on.

/** @param {Blob} file */
export function decode(file) {
  return createImageBitmap(file).catch(() => {
    throw new Error("this browser cannot read it as a picture; try JPEG or PNG");
  });
}

/** @param {string} name Of a file that is published with the page. */
export async function fetchFile(name) {
  const unreachable = () => Promise.reject(new Error(`${name} could not be fetched; check the connection`));
  const response = await fetch(name).catch(unreachable);
  if (!response.ok) throw new Error(`the server answered ${response.status} for ${name}`);
  return response.blob().catch(unreachable);
}

/**
 * A page is never told whether its download was written.
 * @param {Blob} file
 * @param {string} name
 */
export function download(file, name) {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
