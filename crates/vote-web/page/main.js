// Joins the page's controls to what they do.

import { addPictures, openDemo, openIndex, saveIndex } from "./catalogue.js";
import { element, onChosen } from "./status.js";
import { showPhotos, toggleCamera } from "./viewer.js";

onChosen(element("choose", HTMLInputElement), showPhotos);
onChosen(element("add", HTMLInputElement), addPictures);
onChosen(element("open", HTMLInputElement), openIndex);
element("camera", HTMLButtonElement).addEventListener("click", toggleCamera);
element("save", HTMLButtonElement).addEventListener("click", saveIndex);
element("sample", HTMLButtonElement).addEventListener("click", async () => {
  await showPhotos([new File([await (await fetch("sample.jpg")).blob()], "the sample")]);
});

addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  const files = [...(event.dataTransfer?.files ?? [])];
  const catalogue = element("catalogue", HTMLElement);
  if (files.length === 0) return;
  if (files[0].name.endsWith(".vote")) openIndex(files.slice(0, 1));
  else if (event.target instanceof Node && catalogue.contains(event.target)) addPictures(files);
  else showPhotos(files);
});

await openDemo();
