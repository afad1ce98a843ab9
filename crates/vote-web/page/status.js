// What the page is doing, and what went wrong.

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

const status = element("status", HTMLElement);
const problems = element("problems", HTMLElement);
const bar = element("progress", HTMLProgressElement);

/** @param {string} text */
export function say(text) {
  status.textContent = text;
}

/** @param {string} text */
export function complain(text) {
  problems.append(Object.assign(document.createElement("p"), { textContent: text }));
}

export function forgetProblems() {
  problems.replaceChildren();
}

/**
 * Does `work` for each of `items` in turn, under a progress bar. One that fails is named, and the rest go on.
 * @template {{ name: string }} Item
 * @param {string} doing
 * @param {Item[]} items
 * @param {(item: Item) => Promise<unknown>} work
 */
export async function eachWithProgress(doing, items, work) {
  forgetProblems();
  bar.hidden = false;
  for (const [done, item] of items.entries()) {
    const text = `${doing} ${item.name}…`;
    say(text);
    if (items.length > 1) bar.value = done / items.length;
    else bar.removeAttribute("value");
    await work(item).catch((error) => complain(`${item.name}: ${error.message}`));
    if (status.textContent === text) say("Ready.");
  }
  bar.hidden = true;
}

/** @param {Blob} file */
export function decode(file) {
  return createImageBitmap(file).catch(() => {
    throw new Error("this browser cannot read it as a picture; try JPEG or PNG");
  });
}

/**
 * @param {HTMLInputElement} input
 * @param {(files: File[]) => unknown} take
 */
export function onChosen(input, take) {
  input.addEventListener("change", () => {
    take([...(input.files ?? [])]);
    // Otherwise the same file could not be chosen again.
    input.value = "";
  });
}
