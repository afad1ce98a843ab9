// What a user can do to the catalogue.

import { addAll } from "./adding.js";
import { ask } from "./ask.js";
import { Catalogue } from "./catalogue.js";
import { element } from "./dom.js";
import { download, fetchFile } from "./files.js";
import { drawList } from "./list.js";
import { searchAgain } from "./photos.js";
import { TaskQueue } from "./queue.js";
import { warn } from "./status.js";
import { STORAGE_NAME } from "./storage.js";
import { counted, titleOf } from "./words.js";

const SAVED_NAME = "index.vote";
const EMPTY_QUESTION = "Delete your pictures from this browser's storage? Once this page is closed or reloaded, only a saved index can bring them back.";
const UNDO_QUESTION = "Go back to the earlier catalogue? The pictures that you have added since will be lost.";

const undoButton = element("undo", HTMLButtonElement);
const catalogue = new Catalogue();
const queue = new TaskQueue(afterTask);
const tabs = new BroadcastChannel(STORAGE_NAME);
/** The catalogue as the last task left it. */
let settledFile = catalogue.file;
/** How many presses of Undo are still to be carried out. */
let pendingUndos = 0;

/** Opens what this browser has stored, or else the demo. Says whether the recogniser runs. */
export async function start() {
  let isRunning = false;
  await queue.add({
    doing: "Loading",
    subject: "Loading failed",
    failure: "Nothing was loaded.",
    async run() {
      await catalogue.start();
      isRunning = true;
      if ((await catalogue.catchUp()) === "updated") return `Restored ${size()} from this browser's storage.`;
      await catalogue.load(await fetchFile("demo.vote"));
      return `Opened the demo gallery: ${size()}.`;
    },
  });
  if (!isRunning) return false;
  addEventListener("beforeunload", (event) => {
    if (catalogue.hasUnstoredChanges || queue.isBusy) event.preventDefault();
  });
  tabs.addEventListener("message", followOtherTabs);
  // A tab that was asleep has missed its messages.
  document.addEventListener("visibilitychange", () => document.hidden || followOtherTabs());
  // The storage may have been deleted from the browser's own settings.
  addEventListener("focus", followOtherTabs);
  return true;
}

/** @param {File[]} files */
export function addPictures(files) {
  /** @param {number} position */
  function beforeEach(position) {
    draw();
    if (files.length === 1) return;
    queue.showProgress(`Adding ${files[position].name} (${position + 1} of ${files.length})`, position / files.length);
  }
  const subject = files.length === 1 ? files[0].name : counted(files.length, "picture");
  const run = () => addAll(catalogue, files, beforeEach);
  return queue.add({ doing: `Adding ${subject}`, subject, failure: "Adding stopped.", run });
}

/** @param {File} file */
export function openIndex(file) {
  return open(file.name, "opened", async () => file);
}

export function openDemo() {
  return open("the demo gallery", "page", () => fetchFile("demo.vote"));
}

export function saveIndex() {
  return queue.add({
    doing: `Saving ${SAVED_NAME}`,
    subject: SAVED_NAME,
    failure: "Nothing was saved.",
    async run() {
      await catalogue.catchUp();
      download(catalogue.file, SAVED_NAME);
      return `Sent ${SAVED_NAME} to the browser's downloads: ${size()}.`;
    },
  });
}

export function startEmpty() {
  return queue.add({
    doing: "Emptying the catalogue",
    subject: "The catalogue",
    failure: "Nothing was removed.",
    async run() {
      await catalogue.catchUp();
      if (catalogue.hasOwnPictures && !confirm(EMPTY_QUESTION)) return "Nothing was removed.";
      await catalogue.empty({ name: "starting empty" });
      if (catalogue.hasUnstoredChanges) return "Started empty, but could not clear this browser's storage.";
      return "Started empty, and cleared this browser's storage.";
    },
  });
}

export function undo() {
  // The task in hand would be undone, and not the step that the button names.
  if (isBusyOtherwise()) return;
  async function run() {
    if (catalogue.undoLosesPictures && !confirm(UNDO_QUESTION)) return "Nothing was undone.";
    const action = await catalogue.undo();
    return action ? `Undid ${action.name}.` : "There is nothing more to undo.";
  }
  pendingUndos++;
  return queue.add({
    doing: "Undoing",
    subject: "Cannot undo",
    failure: "Nothing was undone.",
    run: () => run().finally(() => pendingUndos--),
  });
}

/** Whether anything that the user asked for, other than undoing, is still to be done. */
function isBusyOtherwise() {
  return queue.askedCount > pendingUndos;
}

/**
 * @param {string} name
 * @param {import("./history.js").Source} source
 * @param {() => Promise<Blob>} read
 */
function open(name, source, read) {
  return queue.add({
    doing: `Opening ${name}`,
    subject: name,
    failure: "Nothing was opened; the catalogue is as it was.",
    async run() {
      await catalogue.replace({ name: `opening ${name}` }, await read(), source);
      return `Opened ${name} in place of the catalogue: ${size()}.`;
    },
  });
}

/** @param {import("./vote.js").KnownObject} object */
function remove(object) {
  const title = titleOf(object);
  return queue.add({
    doing: `Removing ${title}`,
    subject: title,
    failure: "Nothing was removed.",
    async run() {
      let isKnown = false;
      await catalogue.change({ name: `removing ${title}` }, async () => {
        isKnown = catalogue.objects.some(({ id }) => id === object.id);
        if (isKnown) await ask("remove", object.id);
        return isKnown;
      });
      return isKnown ? `Removed ${title}.` : `${title} was already removed.`;
    },
  });
}

function followOtherTabs() {
  return queue.add({
    subject: "Another tab's changes",
    failure: "The catalogue may be out of date.",
    async run() {
      const isUpdated = (await catalogue.catchUp()) === "updated";
      return isUpdated ? `Another tab changed the catalogue: ${size()}.` : undefined;
    },
  });
}

function afterTask() {
  draw();
  if (catalogue.file === settledFile) return;
  settledFile = catalogue.file;
  tabs.postMessage("changed");
  searchAgain();
}

function draw() {
  drawList(catalogue.objects, remove);
  warn(catalogue.warning);
  const step = catalogue.lastStep;
  undoButton.hidden = !step || (isBusyOtherwise() && document.activeElement !== undoButton);
  undoButton.title = undoButton.textContent = `Undo ${step?.action.name ?? ""}`;
}

function size() {
  return counted(catalogue.objects.length, "object");
}
