// The list of known objects, and changing it.

import { ask } from "./ask.js";
import { decode, eachWithProgress, element } from "./status.js";

const list = element("known", HTMLUListElement);
const heading = element("known-heading", HTMLElement);
/** A longer list would make the page slow, and nobody would read it. */
const MOST_LISTED = 2000;

/** Whether there are changes that are in no file. */
let isUnsaved = false;
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());

/** @param {File[]} files */
export async function addPictures(files) {
  await eachWithProgress("Adding", files, async (file) => {
    await ask("add", file.name.replace(/\.[^.]*$/, ""), await decode(file));
    isUnsaved = true;
  });
  await refresh();
}

/** @param {File[]} files */
export async function openIndex(files) {
  if (isUnsaved && !confirm("Your changes are not saved. Open another index anyway?")) return;
  await eachWithProgress("Opening", files, async (file) => {
    await ask("open", file);
    isUnsaved = false;
    await refresh();
  });
}

export function openDemo() {
  return eachWithProgress("Loading", [{ name: "the demo gallery" }], async () => {
    await ask("open", await (await fetch("demo.vote")).blob());
    await refresh();
  });
}

export function saveIndex() {
  return eachWithProgress("Saving", [{ name: "index.vote" }], async ({ name }) => {
    const href = URL.createObjectURL(await ask("save"));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    isUnsaved = false;
  });
}

async function refresh() {
  const objects = await ask("list");
  const shown = objects.length > MOST_LISTED ? `, of which the first ${MOST_LISTED} are listed` : "";
  heading.textContent = `Known objects: ${objects.length}${shown}`;
  list.replaceChildren(...objects.slice(0, MOST_LISTED).map(({ id }, position) => row(id, position)));
}

/**
 * @param {string} id
 * @param {number} position
 */
function row(id, position) {
  const button = Object.assign(document.createElement("button"), { textContent: "Remove" });
  button.ariaLabel = `Remove ${id}`;
  button.addEventListener("click", () =>
    eachWithProgress("Removing", [{ name: id }], async () => {
      await ask("remove", id);
      isUnsaved = true;
      await refresh();
      // The keyboard keeps its place.
      const buttons = list.querySelectorAll("button");
      (buttons[Math.min(position, buttons.length - 1)] ?? heading).focus();
    }),
  );
  const item = document.createElement("li");
  item.append(Object.assign(document.createElement("span"), { textContent: id }), button);
  return item;
}
