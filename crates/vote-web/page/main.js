// Joins the page's controls to what they do.

import { addPictures, openDemo, openIndex, saveIndex, start, startEmpty, undo } from "./actions.js";
import { toggleCamera } from "./camera.js";
import { element } from "./dom.js";
import { fetchFile } from "./files.js";
import { forgetPhotos, searchPhotos } from "./photos.js";
import { ignoreRepeatedPresses } from "./presses.js";
import { catalogueLine } from "./status.js";

const started = start();

ignoreRepeatedPresses(element("undo", HTMLButtonElement));
onChosen("choose", searchFiles);
onChosen("add", addPictures);
onChosen("open", ([file]) => openIndex(file));
onPressed("camera", () => toggleCamera(forgetPhotos));
onPressed("sample", () => searchPhotos([{ name: "the sample", read: fetchedOnce("sample.jpg") }]));
onPressed("save", saveIndex);
onPressed("empty", startEmpty);
onPressed("demo", openDemo);
onPressed("undo", undo);

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", async (event) => {
  event.preventDefault();
  const files = [...(event.dataTransfer?.files ?? [])];
  const isOnCatalogue = event.target instanceof Node && element("catalogue", HTMLElement).contains(event.target);
  if (await started) takeDropped(files, isOnCatalogue ? addPictures : searchFiles);
});

if (!(await started)) {
  catalogueLine.say("The page cannot start. Reload it to try again.");
  document.querySelectorAll("button, input").forEach((control) => control.toggleAttribute("disabled", true));
}

/**
 * @param {File[]} files
 * @param {(pictures: File[]) => unknown} takePictures
 */
function takeDropped(files, takePictures) {
  const isIndex = (/** @type {File} */ { name }) => /\.vote$/i.test(name);
  const [index, ...otherIndexes] = files.filter(isIndex);
  const pictures = files.filter((file) => !isIndex(file));
  if (index) openIndex(index);
  if (pictures.length > 0) takePictures(pictures);
  for (const { name } of otherIndexes) catalogueLine.complain(`${name}: not opened; open one index at a time`);
}

/** @param {File[]} files */
function searchFiles(files) {
  return searchPhotos(files.map((file) => ({ name: file.name, read: async () => file })));
}

/** @param {string} name */
function fetchedOnce(name) {
  /** @type {Promise<Blob> | undefined} */
  let file;
  return () => (file ??= fetchFile(name));
}

/**
 * @param {string} id
 * @param {() => unknown} act
 */
function onPressed(id, act) {
  element(id, HTMLButtonElement).addEventListener("click", async () => (await started) && act());
}

/**
 * @param {string} id
 * @param {(files: File[]) => unknown} take
 */
function onChosen(id, take) {
  const input = element(id, HTMLInputElement);
  input.addEventListener("change", async () => {
    const files = [...(input.files ?? [])];
    // Otherwise the same file could not be chosen again.
    input.value = "";
    if (files.length > 0 && (await started)) take(files);
  });
}
