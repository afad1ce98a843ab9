// Earlier states of the catalogue, to go back to.

const MOST_STEPS = 50;
/** The last step is kept whatever its size. */
const MOST_BYTES = 256 * 2 ** 20;
const MOST_REPLACED = 5;

/**
 * @typedef {object} State
 * @property {Blob} file The catalogue, as a `.vote` file.
 * @property {Source} source
 * @property {Replaced[]} replaced Earlier catalogues that are stored with it, the oldest first.
 */

/**
 * Where a catalogue's pictures come from: the page's own demo, an index of the user's, or also pictures added here.
 * @typedef {"page" | "opened" | "added"} Source
 */

/** @typedef {{ name: string, file: Blob, source: Source }} Replaced The name is that of the action that replaced it. */
/** @typedef {{ action: Action, before: State }} Step */

/**
 * Something that the user asked for, such as "removing crab". It may take several changes.
 * @typedef {{ name: string }} Action
 */

/**
 * The catalogues to keep when `action` replaces that of `state`. The demo never hides or pushes out another.
 * @param {State} state
 * @param {Action} action
 */
export function replacedAfter({ file, source, replaced }, { name }) {
  if (source === "page" && replaced.length > 0) return replaced;
  return [...replaced, { name, file, source }].slice(-MOST_REPLACED);
}

/**
 * The step back to the catalogue that was replaced last.
 * @param {State} state
 * @returns {Step | undefined}
 */
export function stepToReplaced({ replaced }) {
  const last = replaced.at(-1);
  if (!last) return undefined;
  const { name, file, source } = last;
  return { action: { name }, before: { file, source, replaced: replaced.slice(0, -1) } };
}

export class UndoHistory {
  /** @type {Step[]} */
  #steps = [];

  get last() {
    return this.#steps.at(-1);
  }

  /**
   * @param {Action} action
   * @param {State} before
   */
  record(action, before) {
    if (this.last?.action === action) return;
    this.#steps.push({ action, before });
    while (this.#steps.length > 1 && this.#isTooLarge()) this.#steps.shift();
  }

  dropLast() {
    this.#steps.pop();
  }

  clear() {
    this.#steps = [];
  }

  #isTooLarge() {
    const bytes = this.#steps.reduce((sum, { before }) => sum + before.file.size, 0);
    return this.#steps.length > MOST_STEPS || bytes > MOST_BYTES;
  }
}
