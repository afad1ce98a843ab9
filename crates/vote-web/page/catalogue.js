// The known objects, kept the same in the worker and in the browser's storage.

import { ask } from "./ask.js";
import { replacedAfter, stepToReplaced, UndoHistory } from "./history.js";
import { readNewer, write } from "./storage.js";
import { reasonOf } from "./words.js";

/** @typedef {import("./history.js").Action} Action */
/** @typedef {import("./history.js").State} State */
/** @typedef {Omit<State, "file">} Origins */

const REFUSED = "This browser refuses storage, so changes will be lost when this tab closes. Save the index to keep them.";
const FULL = "This browser's storage is full, so the latest changes will be lost when this tab closes. Save the index to keep them.";
const DIVERGED = "Another tab changed the stored catalogue, so this tab's changes are not stored. Save the index, then reload.";

/** Its methods must be called one at a time. */
export class Catalogue {
  /** What the worker holds, as a `.vote` file. */
  file = new Blob();
  /** @type {import("./vote.js").KnownObject[]} */
  objects = [];
  hasUnstoredChanges = false;
  /** Why changes are not being stored, if they are not. */
  warning = "";

  #history = new UndoHistory();
  /** @type {Origins} */
  #origins = { source: "page", replaced: [] };
  /** @type {State["replaced"] | undefined} What need not be written again. */
  #storedReplaced;
  #emptyFile = new Blob();
  /** @type {string | undefined} The stored revision that `file` comes from. */
  #revision;
  /** @type {{ revision: string, warning: string } | undefined} Left as it is, since a newer page may read it. */
  #unreadable;

  get #state() {
    return { ...this.#origins, file: this.file };
  }

  /** What `undo` would take back. */
  get lastStep() {
    return this.#history.last ?? stepToReplaced(this.#state);
  }

  /** Whether `undo` would go back to a replaced catalogue, past pictures that were added since. */
  get undoLosesPictures() {
    return !this.#history.last && this.lastStep !== undefined && this.#origins.source === "added";
  }

  /** Whether this or a stored catalogue may hold more than the demo. */
  get hasOwnPictures() {
    const { source, replaced } = this.#origins;
    const isOwn = source !== "page" && this.objects.length > 0;
    return isOwn || replaced.some((kept) => kept.source !== "page") || this.#unreadable !== undefined;
  }

  /** Fails if the recogniser cannot run. */
  async start() {
    this.file = this.#emptyFile = await ask("save");
  }

  /**
   * Takes up what another tab, or an earlier visit, has stored.
   * @returns {Promise<"current" | "updated" | "cut off">}
   */
  async catchUp() {
    let newer;
    try {
      newer = await readNewer(this.#revision);
    } catch {
      return this.#cutOff(REFUSED);
    }
    if (!newer) return this.#revision === undefined ? "current" : this.#storeAgain();
    if (newer.revision === this.#revision) return "current";
    if (newer.revision === this.#unreadable?.revision) return this.#cutOff(this.#unreadable.warning);
    if (this.hasUnstoredChanges) return this.#cutOff(DIVERGED);
    try {
      await this.load(newer.file ?? this.#emptyFile);
    } catch (error) {
      const advice = "Changes are not stored until you start empty, which deletes it.";
      const warning = `The stored catalogue cannot be opened: ${reasonOf(error)}. ${advice}`;
      this.#unreadable = { revision: newer.revision, warning };
      return this.#cutOff(warning);
    }
    this.#origins = { source: newer.source ?? (newer.file ? "added" : "page"), replaced: newer.replaced ?? [] };
    this.#storedReplaced = this.#origins.replaced;
    this.#unreadable = undefined;
    this.#revision = newer.revision;
    this.warning = "";
    // Going back would take the other tab's changes with it.
    this.#history.clear();
    return "updated";
  }

  /** @param {Blob} file Is opened, but not stored. */
  async load(file) {
    await ask("open", file);
    this.file = file;
    this.objects = await ask("list");
  }

  /**
   * Stores what `edit` does to the worker's index, as a step that can be undone.
   * @param {Action} action
   * @param {() => Promise<boolean>} edit Says whether it changed anything. It may be run again.
   */
  async change(action, edit) {
    const before = await this.#commit(async () => {
      if (!(await edit())) return undefined;
      const hasGrown = (await ask("list")).length > this.objects.length;
      return hasGrown ? { ...this.#origins, source: "added" } : this.#origins;
    });
    if (before) this.#history.record(action, before);
  }

  /**
   * Opens `file`, and keeps the catalogue that it replaces in storage.
   * @param {Action} action
   * @param {Blob} file
   * @param {State["source"]} source
   */
  async replace(action, file, source) {
    const before = await this.#commit(async () => {
      await ask("open", file);
      const replaced = this.objects.length > 0 ? replacedAfter(this.#state, action) : this.#origins.replaced;
      return { source, replaced };
    });
    if (before) this.#history.record(action, before);
  }

  /** @param {Action} action */
  async empty(action) {
    const before = await this.#commit(async () => {
      await ask("open", this.#emptyFile);
      return { source: "page", replaced: [] };
    }, { clears: true });
    if (before) this.#history.record(action, before);
  }

  /** Gives the action that was undone, if there was one. */
  async undo() {
    const [step, file] = [this.lastStep, this.file];
    if (!step) return undefined;
    await this.#commit(async () => {
      if (this.file !== file) throw new Error("another tab has changed the catalogue since");
      await ask("open", step.before.file);
      return { source: step.before.source, replaced: step.before.replaced };
    });
    this.#history.dropLast();
    return step.action;
  }

  /**
   * If another tab stores something meanwhile, the edit is made again on top of that.
   * @param {() => Promise<Origins | undefined>} edit Gives nothing if it changed nothing.
   * @returns {Promise<State | undefined>} The state before, if anything changed.
   */
  async #commit(edit, { clears = false } = {}) {
    for (;;) {
      const isCutOff = (await this.catchUp()) === "cut off";
      const before = this.#state;
      const origins = await edit();
      if (!origins) return undefined;
      this.file = await ask("save");
      const outcome = await this.#store(clears ? {} : { ...origins, file: this.file }, { overwrites: clears && isCutOff });
      if (outcome === "overtaken" && !isCutOff) {
        await this.load(before.file);
        continue;
      }
      this.#origins = origins;
      this.hasUnstoredChanges = outcome !== "stored";
      this.objects = await ask("list");
      return before;
    }
  }

  /**
   * The browser or the user has deleted the storage under this tab.
   * @returns {Promise<"current" | "updated" | "cut off">}
   */
  async #storeAgain() {
    this.#storedReplaced = undefined;
    const outcome = await this.#store(this.#state, { overwrites: false });
    if (outcome === "overtaken") return this.catchUp();
    this.hasUnstoredChanges = outcome === "failed";
    return "current";
  }

  /**
   * @param {Partial<State>} state
   * @param {{ overwrites: boolean }} options Whether a revision that this tab has not seen may be lost.
   */
  async #store(state, { overwrites }) {
    const replaced = state.replaced === this.#storedReplaced ? undefined : state.replaced;
    try {
      const revision = await write({ ...state, replaced }, (stored) => overwrites || stored === this.#revision);
      if (revision === undefined) return "overtaken";
      this.#storedReplaced = state.replaced;
      this.#unreadable = undefined;
      this.#revision = revision;
      this.warning = "";
      return "stored";
    } catch (error) {
      this.warning = error instanceof DOMException && error.name === "QuotaExceededError" ? FULL : REFUSED;
      return "failed";
    }
  }

  /**
   * @param {string} warning
   * @returns {"cut off"}
   */
  #cutOff(warning) {
    this.warning = warning;
    return "cut off";
  }
}
