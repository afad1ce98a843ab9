import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { inRepository, vote } from "./harness.js";
import { alerted, COINS, GEAR, namesFound, OUT, PHONE, press, said, save, SCENE, startBrowser } from "./steps.js";

const GEARS = inRepository("datasets/scenes/gears.jpg");
const IN_SCENE = vote("find", inRepository("target/web/demo.vote"), SCENE, "--json")[0].detections;

copyFileSync(SCENE, `${OUT}/camera.mjpeg`);
const onPage = await startBrowser(
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-video-capture=${OUT}/camera.mjpeg`,
);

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

    const saved = await save(page, "saved.vote");
    assert.equal(vote("find", saved, COINS, "--json")[0].detections[0].id, name);
  }));

test("a plain part is found beside a cover, saved for the program, and removed", () =>
  onPage("plain", {}, async (page) => {
    const all = ["crab", "gear", "gear", "gear", "gear"];
    await page.setInputFiles("#add", GEAR);
    await page.getByText("Known objects: 25").waitFor();
    await page.setInputFiles("#choose", GEARS);
    assert.deepEqual(await namesFound(page, all.length), all);

    const saved = await save(page, "plain.vote");
    const { detections } = vote("find", saved, GEARS, "--json")[0];
    assert.deepEqual(detections.map(({ id }) => id).sort(), all);

    await page.getByRole("button", { name: "Remove gear" }).click();
    await page.getByText("Known objects: 24").waitFor();
    assert.deepEqual(await namesFound(page, 1), ["crab"]);
  }));

test("the photo on show is searched again after an add and an undo", () =>
  onPage("again", {}, async (page) => {
    await page.setInputFiles("#choose", COINS);
    await said(page, "Nothing known.");
    await page.setInputFiles("#add", COINS);
    assert.deepEqual(await namesFound(page, 1), ["coins"]);
    await said(page, "Added coins.");
    await press(page, "Undo adding coins.png");
    await said(page, "Nothing known.");
    assert.equal(await page.locator("#found li").count(), 0);
  }));

test("each dropped photo gets an answer, which follows the catalogue", () =>
  onPage("dropped", {}, async (page) => {
    const photos = [["broken.jpg", ""], ["table.jpg", readFileSync(SCENE, "base64")], ["<b>.png", readFileSync(COINS, "base64")]];
    const dataTransfer = await page.evaluateHandle((photos) => {
      const dropped = new DataTransfer();
      for (const [name, text] of photos) dropped.items.add(new File([Uint8Array.from(atob(text), (c) => c.charCodeAt(0))], name));
      return dropped;
    }, photos);
    await page.dispatchEvent("#stage", "drop", { dataTransfer });
    await said(page, "Searched 2 of 3 photos. Found 4.");
    const [broken, table, coins] = await page.locator("#answers li").allTextContents();
    assert.deepEqual([broken, coins], ["broken.jpg: not searched", "<b>.png: nothing known"]);
    assert.deepEqual(table.split(/[:,] /).slice(1).sort(), IN_SCENE.map(({ id }) => id).sort());
    assert.equal(await page.locator("#found li").count(), 4);

    await press(page, coins);
    await page.locator("#found li").first().waitFor({ state: "detached" });
    await press(page, "Remove crab");
    await said(page, "Searched 2 of 3 photos. Found 3.");
  }));

test("on a phone, a message is in view from the foot of the list", () =>
  onPage("in-view", PHONE, async (page) => {
    await page.locator("#known li").last().scrollIntoViewIfNeeded();
    const cut = readFileSync(inRepository("target/web/demo.vote")).subarray(0, 5000);
    await page.setInputFiles("#open", { name: "cut.vote", mimeType: "application/octet-stream", buffer: cut });
    await said(page, "Nothing was opened");
    for (const message of [page.getByRole("alert").getByText("cut.vote"), page.getByRole("status")]) {
      const { y, height } = await message.boundingBox();
      assert.ok(y >= 0 && y + height <= PHONE.viewport.height);
    }
    await press(page, "Dismiss");
    assert.equal(await page.locator("#problems p").count(), 0);
    assert.equal(await page.getAttribute("#open", "accept"), null);
  }));

test("a file that the server lacks is named", () =>
  onPage("missing", {}, async (page) => {
    const lose = (name) => page.context().route(`**/${name}`, (route) => route.fulfill({ status: 404 }));
    await lose("sample.jpg");
    await press(page, "Try a sample");
    await alerted(page, "404 for sample.jpg");

    await lose("demo.vote");
    await page.reload();
    await alerted(page, "404 for demo.vote");
    await page.setInputFiles("#add", GEAR);
    await said(page, "Added gear.");

    await lose("vote.wasm");
    await page.reload();
    await alerted(page, "404 for vote.wasm");
    await said(page, "The page cannot start.");
    assert.equal(await page.locator("button:enabled, input:enabled").count(), 0);

    await lose("list.js");
    await page.reload();
    await said(page, "a script is missing");
  }));
