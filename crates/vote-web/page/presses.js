// One gesture presses one button, though the first press may move another under the pointer.

const DOUBLE_TAP_MILLISECONDS = 400;
const DOUBLE_TAP_PIXELS = 24;

/** @param {Element} repeatable Takes every press of a run that began on it. */
export function ignoreRepeatedPresses(repeatable) {
  /** @type {PointerEvent | undefined} */
  let previous;
  let isSecondTap = false;
  let beganOnRepeatable = false;
  // Not every phone counts taps in a click's `detail`.
  addEventListener("pointerdown", (event) => {
    isSecondTap = event.pointerType === "touch" && previous !== undefined && isDoubleTap(previous, event);
    previous = event;
  });
  addEventListener("click", (event) => {
    const isRepeat = event.detail > 1 || (event.detail === 1 && isSecondTap);
    const isOnRepeatable = event.target === repeatable;
    if (!isRepeat) beganOnRepeatable = isOnRepeatable;
    else if (isOnButton(event) && !(isOnRepeatable && beganOnRepeatable)) event.stopPropagation();
  }, { capture: true });
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && isOnButton(event)) event.preventDefault();
  });
}

/**
 * @param {PointerEvent} first
 * @param {PointerEvent} second
 */
function isDoubleTap(first, second) {
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return second.timeStamp - first.timeStamp < DOUBLE_TAP_MILLISECONDS && distance < DOUBLE_TAP_PIXELS;
}

/** @param {Event} event */
function isOnButton({ target }) {
  return target instanceof Element && target.closest("button") !== null;
}
