// The time for a 640 x 480 frame in Chromium, beside the program's on one thread.

import { readFileSync, writeFileSync, mkdirSync } from "node:fs";
import { inRepository, launch, serve, vote } from "./harness.js";

const [FRAMES, ROUNDS] = [20, 5];
const server = await serve();
const browser = await launch();
const page = await browser.newPage();
await page.goto(server.address);
mkdirSync(inRepository("target/web-tests"), { recursive: true });

for (const scene of ["table", "unknown"]) {
  const jpeg = readFileSync(inRepository(`datasets/scenes/${scene}.jpg`));
  const inBrowser = await page.evaluate(timeInPage, { jpeg: [...jpeg], frames: FRAMES * ROUNDS });
  const frame = inRepository("target/web-tests/frame.ppm");
  writeFileSync(frame, Buffer.concat([Buffer.from("P6 640 480 255\n"), Buffer.from(inBrowser.rgb)]));
  const native = Array.from({ length: ROUNDS }, () => {
    const start = performance.now();
    vote("find", inRepository("target/web/demo.vote"), ...Array(FRAMES).fill(frame), "--json", "--threads", "1");
    return (performance.now() - start) / FRAMES;
  });
  const [ours, theirs] = [inBrowser.milliseconds, Math.min(...native)];
  console.log(`${scene}: ${ours.toFixed(1)} ms, native ${theirs.toFixed(1)} ms, ${(ours / theirs).toFixed(2)} times`);
}
await browser.close();
server.stop();

async function timeInPage({ jpeg, frames }) {
  const index = await (await import("./vote.js")).Index.create();
  index.open(new Uint8Array(await (await fetch("demo.vote")).arrayBuffer()));
  const pen = new OffscreenCanvas(640, 480).getContext("2d");
  pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(jpeg)])), 0, 0, 640, 480);
  const pixels = pen.getImageData(0, 0, 640, 480);
  const times = Array.from({ length: frames }, () => {
    const start = performance.now();
    index.find(pixels);
    return performance.now() - start;
  });
  const median = times.sort((a, b) => a - b)[frames >> 1];
  return { milliseconds: median, rgb: [...pixels.data].filter((_, at) => at % 4 !== 3) };
}
