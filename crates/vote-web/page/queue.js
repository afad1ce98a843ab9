// Work on the catalogue, one task at a time, so that none sees another half done.

import { catalogueLine } from "./status.js";
import { reasonOf } from "./words.js";

/**
 * @typedef {object} Task
 * @property {string} [doing] Shown while it runs or waits. A task that the user did not ask for has none.
 * @property {string} subject What an error is about.
 * @property {string} failure What is said after an error.
 * @property {() => Promise<string | undefined>} run Says what it did.
 */

export class TaskQueue {
  /** @type {Task[]} The first is running. */
  #tasks = [];
  #tail = Promise.resolve();
  /** @type {{ text: string, share?: number } | undefined} */
  #progress;
  /** @type {string[]} What was done since the queue was last idle. */
  #outcomes = [];
  #afterEach;

  /** @param {() => void} afterEach */
  constructor(afterEach) {
    this.#afterEach = afterEach;
  }

  /** How many tasks that the user asked for are still to be done. */
  get askedCount() {
    return this.#tasks.filter(({ doing }) => doing).length;
  }

  get isBusy() {
    return this.askedCount > 0;
  }

  /** @param {Task} task */
  add(task) {
    if (task.doing && !this.isBusy) catalogueLine.forgetProblems();
    this.#tasks.push(task);
    this.#draw();
    return (this.#tail = this.#tail.then(() => this.#run(task)));
  }

  /**
   * @param {string} text
   * @param {number} [share]
   */
  showProgress(text, share) {
    this.#progress = { text, share };
    this.#draw();
  }

  /** @param {Task} task */
  async #run(task) {
    const outcome = await task.run().catch((error) => {
      catalogueLine.complain(`${task.subject}: ${reasonOf(error)}`);
      return task.failure;
    });
    if (outcome) this.#outcomes.push(outcome);
    this.#tasks.shift();
    this.#progress = undefined;
    this.#draw();
    this.#afterEach();
  }

  #draw() {
    const [doing, ...waiting] = this.#tasks.flatMap((task) => task.doing ?? []);
    if (doing) {
      const next = waiting.length > 0 ? ` Next: ${waiting.join("; ")}.` : "";
      catalogueLine.progress(`${this.#progress?.text ?? doing}…${next}`, this.#progress?.share);
    } else if (this.#outcomes.length > 0) {
      catalogueLine.say(this.#outcomes.splice(0).join(" "));
    }
  }
}
