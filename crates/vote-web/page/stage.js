// The photo or the camera's frame on show, with what was found in it.

import { create, element } from "./dom.js";
import { titleOf } from "./words.js";

/** @typedef {Awaited<ReturnType<import("./ask.js").Jobs["find"]>>} Answer */

const COLOURS = ["#00e676", "#ffd600", "#00d2ff", "#ff80dc", "#ff9628", "#c8b4ff"];
const LONGEST_SIDE = 1280;

const stage = element("stage", HTMLElement);
const photo = element("photo", HTMLCanvasElement);
const outlines = element("outlines", HTMLCanvasElement);
const found = element("found", HTMLUListElement);

/** @param {ImageBitmap} bitmap */
export function showPhoto(bitmap) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
  const size = { width: Math.ceil(bitmap.width * scale), height: Math.ceil(bitmap.height * scale) };
  Object.assign(photo, size).getContext("2d")?.drawImage(bitmap, 0, 0, size.width, size.height);
  resetStage("photo", size);
}

/** @param {"photo" | "video" | "nothing"} shown */
export function resetStage(shown, size = { width: 1, height: 1 }) {
  stage.dataset.shows = shown;
  Object.assign(outlines, size);
  found.replaceChildren();
}

/** @param {Answer} answer */
export function drawAnswer({ detections, width }) {
  const pen = outlines.getContext("2d");
  if (!pen) return;
  const scale = outlines.width / width;
  // One pixel of the screen, however small the picture is shown.
  const pixel = outlines.width / outlines.clientWidth;
  Object.assign(pen, { lineJoin: "round", textBaseline: "middle", font: `${14 * pixel}px system-ui` });
  for (const [number, detection] of detections.entries()) {
    const { score, outline, center } = detection;
    const [colour, name] = [COLOURS[number % COLOURS.length], titleOf(detection)];
    pen.beginPath();
    outline.forEach(([x, y]) => pen.lineTo((x + 0.5) * scale, (y + 0.5) * scale));
    pen.closePath();
    Object.assign(pen, { strokeStyle: "black", lineWidth: 5 * pixel }).stroke();
    Object.assign(pen, { strokeStyle: colour, lineWidth: 3 * pixel }).stroke();

    const length = Math.min(pen.measureText(name).width + 8 * pixel, outlines.width);
    const left = Math.max(0, Math.min(center[0] * scale - length / 2, outlines.width - length));
    const middle = center[1] * scale;
    Object.assign(pen, { fillStyle: colour }).fillRect(left, middle - 10 * pixel, length, 20 * pixel);
    Object.assign(pen, { fillStyle: "black" }).fillText(name, left + 4 * pixel, middle);

    const item = create("li", `${name} (${score.toFixed(2)})`);
    item.style.borderColor = colour;
    found.append(item);
  }
}
