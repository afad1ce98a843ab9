// What the page is doing, what it did and what went wrong, in a bar that is always in view.

import { create, element, setText } from "./dom.js";

const messages = element("messages", HTMLElement);
const problems = element("problems", HTMLElement);
const dismiss = element("dismiss", HTMLButtonElement);
const bar = element("progress", HTMLProgressElement);

/**
 * The lines that are at work, each with the share that it has done, if that is known.
 * @type {Map<StatusLine, number | undefined>}
 */
const working = new Map();

/** The messages of one kind of work, which other work going on beside it cannot wipe out. */
class StatusLine {
  #text;
  /** @type {HTMLElement[]} */
  #problems = [];

  /** @param {string} id */
  constructor(id) {
    this.#text = element(id, HTMLElement);
  }

  /**
   * @param {string} text
   * @param {number} [share]
   */
  progress(text, share) {
    setText(this.#text, text);
    working.set(this, share);
    drawBar();
  }

  /** @param {string} text What came of the work, which is over. */
  say(text) {
    setText(this.#text, text);
    working.delete(this);
    drawBar();
  }

  /** @param {string} text */
  complain(text) {
    const problem = create("p", text);
    this.#problems.push(problem);
    problems.append(problem);
    problems.scrollTop = problems.scrollHeight;
    dismiss.hidden = false;
  }

  forgetProblems() {
    this.#problems.splice(0).forEach((problem) => problem.remove());
    dismiss.hidden = !problems.hasChildNodes();
  }
}

export const catalogueLine = new StatusLine("catalogue-status");
export const searchLine = new StatusLine("search-status");

/** @param {string} text Stays until it is replaced, and cannot be dismissed. */
export function warn(text) {
  setText(element("warning", HTMLElement), text);
}

function drawBar() {
  bar.hidden = working.size === 0;
  const share = [...working.values()].find((known) => known !== undefined);
  if (share === undefined) bar.removeAttribute("value");
  else bar.value = share;
}

dismiss.addEventListener("click", () => [catalogueLine, searchLine].forEach((line) => line.forgetProblems()));
new ResizeObserver(() =>
  document.documentElement.style.setProperty("--messages-height", `${messages.offsetHeight}px`),
).observe(messages);
