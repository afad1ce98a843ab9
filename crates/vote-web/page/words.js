// Wording that several parts of the page share.

/**
 * What an object is called, wherever it is shown.
 * @param {{ id: string, meta: Record<string, string> }} object
 */
export function titleOf({ id, meta }) {
  return meta.title?.trim() || id;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {unknown[]} detections */
export function howManyFound(detections) {
  return detections.length > 0 ? `Found ${detections.length}.` : "Nothing known.";
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message || error.name : String(error);
}
