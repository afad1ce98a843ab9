// The known objects, kept the same in the worker and in the browser's storage.

import { ask } from "./ask.js";
import { UndoHistory } from "./history.js";
import { readNewer, write } from "./storage.js";
import { reasonOf } from "./words.js";

/** @typedef {import("./history.js").Action} Action */

const REFUSED = "This browser refuses storage, so changes will be lost when this tab closes. Save the index to keep them.";
const FULL = "This browser's storage is full, so the latest changes will be lost when this tab closes. Save the index to keep them.";
const DIVERGED = "Another tab changed the stored catalogue, so this tab's changes are not stored. Save the index, then reload.";

/** Its methods must be called one at a time. */
export class Catalogue {
  /** What the worker holds, as a `.vote` file. */
  file = new Blob();
  /** @type {import("./vote.js").KnownObject[]} */
  objects = [];
  history = new UndoHistory();
  hasUnstoredChanges = false;
  /** Why changes are not being stored, if they are not. */
  warning = "";

  #emptyFile = new Blob();
  /** @type {string | undefined} The stored revision that `file` comes from. */
  #revision;
  /** @type {{ revision: string, warning: string } | undefined} Left as it is, since a newer page may read it. */
  #unreadable;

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
    if (!newer) return "current";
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
    this.#revision = newer.revision;
    this.warning = "";
    // Going back would take the other tab's changes with it.
    this.history.clear();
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
    const before = await this.#commit(edit);
    if (before) this.history.record(action, before);
  }

  /** @param {Action} action */
  async empty(action) {
    const before = await this.#commit(() => ask("open", this.#emptyFile).then(() => true), { clears: true });
    if (before) this.history.record(action, before);
  }

  /** Gives the action that was undone. */
  async undo() {
    const step = this.history.last;
    if (!step) throw new Error("there is nothing to undo");
    await this.#commit(async () => {
      if (this.history.last !== step) throw new Error("another tab has changed the catalogue since");
      await ask("open", step.before);
      return true;
    });
    this.history.dropLast();
    return step.action;
  }

  /**
   * If another tab stores something meanwhile, the edit is made again on top of that.
   * @param {() => Promise<boolean>} edit
   * @returns {Promise<Blob | undefined>} The state before, if anything changed.
   */
  async #commit(edit, { clears = false } = {}) {
    for (;;) {
      const isCutOff = (await this.catchUp()) === "cut off";
      const before = this.file;
      if (!(await edit())) return undefined;
      this.file = await ask("save");
      const outcome = await this.#store(clears ? undefined : this.file, { overwrites: clears && isCutOff });
      if (outcome === "overtaken" && !isCutOff) {
        await this.load(before);
        continue;
      }
      this.hasUnstoredChanges = outcome !== "stored";
      this.objects = await ask("list");
      return before;
    }
  }

  /**
   * @param {Blob | undefined} file
   * @param {{ overwrites: boolean }} options Whether a revision that this tab has not seen may be lost.
   */
  async #store(file, { overwrites }) {
    try {
      const revision = await write(file, (stored) => overwrites || stored === this.#revision);
      if (revision === undefined) return "overtaken";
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
