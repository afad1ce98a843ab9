import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { inRepository, launch, serve, vote } from "./harness.js";

const SCENE = inRepository("datasets/scenes/table.jpg");
const COINS = inRepository("datasets/coins.png");
const GEAR = inRepository("datasets/parts/gear.png");
const GEARS = inRepository("datasets/scenes/gears.jpg");
const OUT = inRepository("target/web-tests");
const IN_SCENE = vote("find", inRepository("target/web/demo.vote"), SCENE, "--json")[0].detections;

mkdirSync(OUT, { recursive: true });
copyFileSync(SCENE, `${OUT}/camera.mjpeg`);
const server = await serve();
const browser = await launch(
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-video-capture=${OUT}/camera.mjpeg`,
);
after(() => browser.close().finally(server.stop));

/** Runs `steps` on a fresh page, which must ask nothing of any other address and throw nothing. */
async function onPage(name, options, steps) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  context.on("request", (request) => {
    const isOwnFile = request.method() === "GET" && request.url().startsWith(server.address);
    if (!isOwnFile && !request.url().startsWith("blob:")) faults.push(request.url());
  });
  await page.goto(server.address);
  await page.getByText("Known objects: 24").waitFor();
  await steps(page);
  await page.screenshot({ path: `${OUT}/${name}.png` });
  await context.close();
  assert.deepEqual(faults, []);
}

async function namesFound(page, count) {
  await page.getByText(`Found ${count}.`).waitFor();
  return (await page.locator("#found li").allTextContents()).map((text) => text.split(" (")[0]).sort();
}

test("the module is under 1 MB gzipped", () => {
  assert.ok(gzipSync(readFileSync(inRepository("target/web/vote.wasm"))).length < 1e6);
});

test("the module works without the page", async () => {
  const { Index } = await import("../page/vote.js");
  const index = await Index.create(readFileSync(inRepository("target/web/vote.wasm")));
  index.open(readFileSync(inRepository("target/web/demo.vote")));
  assert.throws(() => index.open(new Uint8Array(99)), /not a vote index/);
  assert.throws(() => index.find({ width: 7, data: new Uint8Array(40) }));
  assert.equal(index.list().length, 24);
});

test("the module ranks candidates, and keeps to a box, a scale and an angle", () =>
  onPage("asking", {}, async (page) => {
    const answers = await page.evaluate(async (scene) => {
      const { Index } = await import("./vote.js");
      const index = await Index.create();
      index.open(new Uint8Array(await (await fetch("demo.vote")).arrayBuffer()));
      const bitmap = await createImageBitmap(new Blob([Uint8Array.from(atob(scene), (c) => c.charCodeAt(0))]));
      const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
      context.drawImage(bitmap, 0, 0);
      const photo = context.getImageData(0, 0, bitmap.width, bitmap.height);
      const ids = (options) => index.find(photo, options).map(({ id }) => id);
      const refusal = await Promise.resolve({ scale: [2, 1] }).then(ids).catch((error) => error.message);
      return {
        found: index.find(photo),
        strict: index.search(photo, 2, { minScore: 1 }),
        limited: [ids({ within: [0, 0, 640, 480] }), ids({ angle: [10, 30] }), ids({ scale: [3, 4] })],
        refusal,
      };
    }, readFileSync(SCENE, "base64"));
    assert.equal(answers.found.length, 4);
    assert.deepEqual(answers.strict, { detections: [], candidates: answers.found.slice(0, 2) });
    assert.deepEqual(answers.limited, [["colosseum"], ["red_panda"], []]);
    assert.match(answers.refusal, /scale is 2,1/);
  }));

test("by keyboard, at phone width, it finds what the program finds", () =>
  onPage("phone", { viewport: { width: 360, height: 740 } }, async (page) => {
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    assert.deepEqual(await namesFound(page, IN_SCENE.length), IN_SCENE.map(({ id }) => id).sort());
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 360));
  }));

test("the camera is searched live", () =>
  onPage("camera", { permissions: ["camera"] }, async (page) => {
    await page.getByRole("button", { name: "Use the camera" }).click();
    await page.locator("#found li", { hasText: "colosseum" }).waitFor();
    await page.getByRole("button", { name: "Remove colosseum" }).click();
    await page.locator("#found li", { hasText: "colosseum" }).waitFor({ state: "detached" });
    await page.locator("#found li", { hasText: "crab" }).waitFor();
  }));

test("a refused camera and unreadable files are explained", () =>
  onPage("problems", { permissions: [] }, async (page) => {
    await page.getByRole("button", { name: "Use the camera" }).click();
    await page.getByRole("alert").getByText(/camera/).waitFor();
    const text = { name: "notes.jpg", mimeType: "image/jpeg", buffer: Buffer.from("no picture") };
    await page.setInputFiles("#choose", text);
    await page.getByText("notes.jpg: this browser cannot read it").waitFor();
    await page.setInputFiles("#open", text);
    await page.getByText("notes.jpg: not a vote index").waitFor();
    await page.getByText("Known objects: 24").waitFor();
  }));

test("a name stays text, and the program reads the saved index", () =>
  onPage("added", {}, async (page) => {
    const name = "<img src=x onerror=alert(1)>";
    await page.setInputFiles("#add", { name: `${name}.png`, mimeType: "image/png", buffer: readFileSync(COINS) });
    await page.getByText("Known objects: 25").waitFor();
    await page.setInputFiles("#choose", COINS);
    assert.deepEqual(await namesFound(page, 1), [name]);
    assert.equal(await page.locator("img").count(), 0);

    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Save the index" }).click();
    await (await download).saveAs(`${OUT}/saved.vote`);
    assert.equal(vote("find", `${OUT}/saved.vote`, COINS, "--json")[0].detections[0].id, name);
  }));

test("a plain part is found beside a cover, saved for the program, and removed", () =>
  onPage("plain", {}, async (page) => {
    const all = ["crab", "gear", "gear", "gear", "gear"];
    await page.setInputFiles("#add", GEAR);
    await page.getByText("Known objects: 25").waitFor();
    await page.setInputFiles("#choose", GEARS);
    assert.deepEqual(await namesFound(page, all.length), all);

    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Save the index" }).click();
    await (await download).saveAs(`${OUT}/plain.vote`);
    const { detections } = vote("find", `${OUT}/plain.vote`, GEARS, "--json")[0];
    assert.deepEqual(detections.map(({ id }) => id).sort(), all);

    await page.getByRole("button", { name: "Remove gear" }).click();
    await page.getByText("Known objects: 24").waitFor();
    await page.setInputFiles("#choose", GEARS);
    assert.deepEqual(await namesFound(page, 1), ["crab"]);
  }));
