// Holds the index, so that the page never waits for it.

import { Index } from "./vote.js";
import { reasonOf } from "./words.js";

/** More than this is shrunk first, since phones refuse a larger canvas. */
const MAX_PIXELS = 16_000_000;

const ready = Index.create().catch((error) => {
  if (error instanceof TypeError) throw new Error("vote.wasm could not be fetched");
  if (!(error instanceof WebAssembly.CompileError)) throw error;
  throw new Error("vote.wasm is damaged, or this browser lacks WebAssembly SIMD");
});

/** @param {ImageBitmap} bitmap */
function pixelsOf(bitmap) {
  const scale = Math.min(1, Math.sqrt(MAX_PIXELS / (bitmap.width * bitmap.height)));
  const [width, height] = [Math.floor(bitmap.width * scale), Math.floor(bitmap.height * scale)];
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("it is too large for this browser");
  context.imageSmoothingQuality = "high";
  context.drawImage(bitmap, 0, 0, width, height);
  bitmap.close();
  return context.getImageData(0, 0, width, height);
}

export const jobs = {
  open: async (/** @type {Blob} */ file) =>
    (await ready).open(new Uint8Array(await file.arrayBuffer())),
  save: async () => new Blob([(await ready).save()]),
  list: async () => (await ready).list(),
  remove: async (/** @type {string} */ id) => (await ready).remove(id),
  add: async (/** @type {string} */ id, /** @type {ImageBitmap} */ picture) =>
    (await ready).add(id, pixelsOf(picture)),
  /** `width` is that of the pixels that the detections are in. */
  find: async (/** @type {ImageBitmap} */ photo) => {
    const [index, pixels] = [await ready, pixelsOf(photo)];
    const start = performance.now();
    const detections = index.find(pixels);
    return { detections, width: pixels.width, milliseconds: performance.now() - start };
  },
};

addEventListener("message", async ({ data: { job, inputs }, ports: [reply] }) => {
  try {
    reply.postMessage({ result: await Reflect.get(jobs, job)(...inputs) });
  } catch (error) {
    const hasCrashed = error instanceof WebAssembly.RuntimeError;
    const crash = "the recogniser stopped, perhaps for lack of memory; reload the page";
    reply.postMessage({ error: hasCrashed ? crash : reasonOf(error) });
  }
});
