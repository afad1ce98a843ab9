// The camera, searched frame by frame.

import { ask } from "./ask.js";
import { element } from "./dom.js";
import { drawAnswer, resetStage } from "./stage.js";
import { searchLine } from "./status.js";
import { howManyFound, reasonOf } from "./words.js";

const video = element("video", HTMLVideoElement);
const cameraButton = element("camera", HTMLButtonElement);

/** @type {MediaStream | undefined} */
let stream;

/** @param {() => void} makeRoom Called once the camera is granted, before it takes the stage. */
export async function toggleCamera(makeRoom) {
  if (stream) return stopCamera();
  searchLine.forgetProblems();
  cameraButton.disabled = true;
  try {
    stream = await openCamera();
  } catch (error) {
    return searchLine.complain(whyNoCamera(error));
  } finally {
    cameraButton.disabled = false;
    cameraButton.focus();
  }
  makeRoom();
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
    searchLine.complain(`The camera stopped: ${reasonOf(error)}`);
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
  resetStage("video", size);
  drawAnswer(answer);
  searchLine.say(howManyFound(answer.detections));
}

export function stopCamera() {
  if (!stream) return;
  stream.getTracks().forEach((track) => track.stop());
  stream = undefined;
  cameraButton.textContent = "Use the camera";
  resetStage("nothing");
  searchLine.say("The camera is off.");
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
