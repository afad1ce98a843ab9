// The list of known objects.

import { create, element } from "./dom.js";
import { titleOf } from "./words.js";

/** @typedef {import("./vote.js").KnownObject} KnownObject */

const list = element("known", HTMLUListElement);
const heading = element("known-heading", HTMLElement);
/** A longer list would make the page slow, and nobody would read it. */
const MOST_LISTED = 2000;

/** @type {Map<string, HTMLLIElement>} Rows that stay are not made anew, which would lose a click or the focus. */
let rows = new Map();

/**
 * @param {KnownObject[]} objects
 * @param {(object: KnownObject) => unknown} remove
 */
export function drawList(objects, remove) {
  const shown = objects.length > MOST_LISTED ? `, of which the first ${MOST_LISTED} are listed` : "";
  heading.textContent = `Known objects: ${objects.length}${shown}`;
  const focused = [...list.children].findIndex((item) => item.contains(document.activeElement));

  const old = rows;
  rows = new Map();
  for (const object of objects.slice(0, MOST_LISTED)) {
    const key = JSON.stringify([object.id, titleOf(object)]);
    rows.set(key, old.get(key) ?? row(object, remove));
  }
  for (const [key, item] of old) if (!rows.has(key)) item.remove();
  let next = list.firstElementChild;
  for (const item of rows.values()) {
    if (item === next) next = item.nextElementSibling;
    else list.insertBefore(item, next);
  }

  // The keyboard keeps its place.
  if (focused >= 0 && !list.contains(document.activeElement)) {
    const buttons = list.querySelectorAll("button");
    (buttons[Math.min(focused, buttons.length - 1)] ?? heading).focus({ preventScroll: true });
  }
}

/**
 * @param {KnownObject} object
 * @param {(object: KnownObject) => unknown} remove
 */
function row(object, remove) {
  const title = titleOf(object);
  const name = create("span", title);
  const button = create("button", "Remove");
  button.ariaLabel = `Remove ${title}`;
  // Titles need not differ, but ids do.
  if (title !== object.id) {
    name.append(" ", create("small", object.id));
    button.ariaLabel += ` (${object.id})`;
  }
  button.addEventListener("click", () => remove(object));
  return create("li", name, button);
}
