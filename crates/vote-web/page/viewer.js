// The photo or the camera, with what was found in it.

import { ask } from "./ask.js";
import { complain, decode, eachWithProgress, element, forgetProblems, say } from "./status.js";

const COLOURS = ["#00e676", "#ffd600", "#00d2ff", "#ff80dc", "#ff9628", "#c8b4ff"];
const LONGEST_SIDE = 1280;

const stage = element("stage", HTMLElement);
const photo = element("photo", HTMLCanvasElement);
const video = element("video", HTMLVideoElement);
const outlines = element("outlines", HTMLCanvasElement);
const found = element("found", HTMLUListElement);
const cameraButton = element("camera", HTMLButtonElement);

/** @type {MediaStream | undefined} */
let stream;

/** @param {File[]} files The last one stays on show. */
export function showPhotos(files) {
  stopCamera();
  return eachWithProgress("Searching", files, async (file) => {
    const bitmap = await decode(file);
    const scale = Math.min(1, LONGEST_SIDE / Math.max(bitmap.width, bitmap.height));
    const size = { width: Math.ceil(bitmap.width * scale), height: Math.ceil(bitmap.height * scale) };
    Object.assign(photo, size).getContext("2d")?.drawImage(bitmap, 0, 0, size.width, size.height);
    reset("photo", size);
    draw(await ask("find", bitmap));
  });
}

export async function toggleCamera() {
  if (stream) return stopCamera();
  forgetProblems();
  cameraButton.disabled = true;
  try {
    stream = await openCamera();
  } catch (error) {
    return complain(whyNoCamera(error));
  } finally {
    cameraButton.disabled = false;
    cameraButton.focus();
  }
  const watched = stream;
  cameraButton.textContent = "Stop the camera";
  watched.getTracks().forEach((track) => track.addEventListener("ended", stopCamera));
  try {
    video.srcObject = watched;
    await video.play();
    while (stream === watched) await searchFrame(watched);
  } catch (error) {
    if (stream !== watched) return;
    stopCamera();
    complain(`The camera stopped: ${error instanceof Error ? error.message : error}`);
  }
}

async function openCamera() {
  if (!navigator.mediaDevices) throw new DOMException("", "SecurityError");
  const wanted = { facingMode: "environment", width: 640, height: 480 };
  return navigator.mediaDevices.getUserMedia({ video: wanted });
}

/** @param {MediaStream} watched */
async function searchFrame(watched) {
  await new Promise(requestAnimationFrame);
  const size = { width: video.videoWidth, height: video.videoHeight };
  const answer = await ask("find", await createImageBitmap(video));
  if (stream !== watched) return;
  reset("video", size);
  draw(answer);
}

function stopCamera() {
  if (!stream) return;
  stream.getTracks().forEach((track) => track.stop());
  stream = undefined;
  cameraButton.textContent = "Use the camera";
  reset("nothing", { width: 1, height: 1 });
  say("The camera is off.");
}

/** @param {unknown} error */
function whyNoCamera(error) {
  switch (error instanceof DOMException && error.name) {
    case "NotAllowedError":
      return "The camera was refused. Allow it in this site's settings, or choose a photo.";
    case "NotFoundError":
      return "No camera was found. Choose a photo instead.";
    case "SecurityError":
      return "A browser lends its camera only to pages on https or localhost.";
    default:
      return "The camera could not be started. Another program may be using it.";
  }
}

/**
 * @param {"photo" | "video" | "nothing"} shown
 * @param {{ width: number, height: number }} size
 */
function reset(shown, size) {
  stage.dataset.shows = shown;
  Object.assign(outlines, size);
  found.replaceChildren();
}

/** @param {Awaited<ReturnType<import("./ask.js").Jobs["find"]>>} answer */
function draw({ detections, width, milliseconds }) {
  const pen = outlines.getContext("2d");
  if (!pen) return;
  const scale = outlines.width / width;
  // One pixel of the screen, however small the picture is shown.
  const pixel = outlines.width / outlines.clientWidth;
  Object.assign(pen, { lineJoin: "round", textBaseline: "middle", font: `${14 * pixel}px system-ui` });
  for (const [number, { id, meta, score, outline, center }] of detections.entries()) {
    const [colour, name] = [COLOURS[number % COLOURS.length], meta.title ?? id];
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

    const item = document.createElement("li");
    item.textContent = `${name} (${score.toFixed(2)})`;
    item.style.borderColor = colour;
    found.append(item);
  }
  const count = detections.length > 0 ? `Found ${detections.length}.` : "Nothing known.";
  // A screen reader would read out a time that changes with every frame.
  const text = stream ? count : `${count} It took ${Math.round(milliseconds)} ms.`;
  if (element("status", HTMLElement).textContent !== text) say(text);
}
