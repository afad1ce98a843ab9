// The chosen photos, each with an answer that follows the catalogue.

import { ask } from "./ask.js";
import { stopCamera } from "./camera.js";
import { create, element } from "./dom.js";
import { decode } from "./files.js";
import { drawAnswer, resetStage, showPhoto } from "./stage.js";
import { searchLine } from "./status.js";
import { counted, howManyFound, reasonOf, titleOf } from "./words.js";

/**
 * @typedef {object} Photo
 * @property {string} name
 * @property {() => Promise<Blob>} read
 * @property {HTMLButtonElement} button Holds its answer, and puts it on show.
 * @property {boolean} isDue Whether it waits to be searched.
 * @property {import("./stage.js").Answer} [answer]
 * @property {string} [problem]
 */

const answers = element("answers", HTMLUListElement);

/** @type {Photo[]} */
let photos = [];
/** @type {Photo | undefined} */
let shown;
let isSearching = false;

/** @param {Pick<Photo, "name" | "read">[]} sources The first that can be read goes on show. */
export function searchPhotos(sources) {
  stopCamera();
  // Photos that still wait for their first answer keep their place.
  if (photos.every(({ answer, problem }) => answer || problem)) forgetPhotos();
  const added = sources.map(({ name, read }) => {
    /** @type {Photo} */
    const photo = { name, read, button: create("button", `${name}: waiting…`), isDue: true };
    photo.button.addEventListener("click", () => putOnShow(photo));
    answers.append(create("li", photo.button));
    return photo;
  });
  photos.push(...added);
  answers.hidden = photos.length < 2;
  return putOnShow(added[0]);
}

export function searchAgain() {
  for (const photo of photos) photo.isDue = !photo.problem;
  return searchDue();
}

export function forgetPhotos() {
  photos = [];
  shown = undefined;
  answers.replaceChildren();
  searchLine.forgetProblems();
  searchLine.say("");
  resetStage("nothing");
}

/** @param {Photo} photo */
function putOnShow(photo) {
  shown = photo;
  photo.isDue = true;
  for (const { button } of photos) button.ariaCurrent = String(button === photo.button);
  return searchDue();
}

async function searchDue() {
  if (isSearching) return;
  isSearching = true;
  for (let photo = nextDue(); photo; photo = nextDue()) {
    const done = photos.filter(({ isDue }) => !isDue).length;
    searchLine.progress(`Searching ${photo.name}…`, photos.length > 1 ? done / photos.length : undefined);
    photo.isDue = false;
    await search(photo);
  }
  isSearching = false;
  if (photos.length > 0) searchLine.say(summary());
}

function nextDue() {
  return shown?.isDue ? shown : photos.find(({ isDue }) => isDue);
}

/** @param {Photo} photo */
async function search(photo) {
  try {
    const bitmap = await decode(await photo.read());
    const isDrawn = photo === shown;
    if (isDrawn) showPhoto(bitmap);
    const answer = await ask("find", bitmap);
    if (isDrawn && photo === shown) drawAnswer(answer);
    Object.assign(photo, { answer, problem: undefined });
    photo.button.textContent = `${photo.name}: ${answer.detections.map(titleOf).join(", ") || "nothing known"}`;
  } catch (error) {
    if (photos.includes(photo)) giveUp(photo, reasonOf(error));
  }
}

/**
 * @param {Photo} photo
 * @param {string} problem
 */
function giveUp(photo, problem) {
  Object.assign(photo, { answer: undefined, problem, isDue: false });
  photo.button.textContent = `${photo.name}: not searched`;
  photo.button.disabled = true;
  searchLine.complain(`${photo.name}: ${problem}`);
  if (photo !== shown) return;
  resetStage("nothing");
  const other = photos.find(({ problem }) => !problem);
  if (other) putOnShow(other);
}

function summary() {
  const answered = photos.flatMap(({ answer }) => answer ?? []);
  if (answered.length === 0) return "Nothing was searched.";
  const [{ detections, milliseconds }] = answered;
  if (photos.length === 1) return `${howManyFound(detections)} It took ${Math.round(milliseconds)} ms.`;
  const share = answered.length < photos.length ? `${answered.length} of ` : "";
  const all = answered.flatMap((answer) => answer.detections);
  return `Searched ${share}${counted(photos.length, "photo")}. ${howManyFound(all)}`;
}
