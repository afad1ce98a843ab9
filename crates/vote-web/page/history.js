// Earlier states of the catalogue, to go back to.

const MOST_STEPS = 50;
/** The last step is kept whatever its size. */
const MOST_BYTES = 256 * 2 ** 20;

/**
 * Something that the user asked for, such as "removing crab". It may take several changes.
 * @typedef {{ name: string }} Action
 */

export class UndoHistory {
  /** @type {{ action: Action, before: Blob }[]} */
  #steps = [];

  get last() {
    return this.#steps.at(-1);
  }

  /**
   * @param {Action} action
   * @param {Blob} before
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
    const bytes = this.#steps.reduce((sum, { before }) => sum + before.size, 0);
    return this.#steps.length > MOST_STEPS || bytes > MOST_BYTES;
  }
}
