// No change to the catalogue is lost, or made by accident.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { inRepository, vote } from "./harness.js";
import { alerted, COINS, GEAR, namesFound, OUT, PHONE, press, said, save, startBrowser } from "./steps.js";

/** @typedef {import("./steps.js").Page} Page */

const onPage = await startBrowser();

/** @type {(page: Page) => Promise<string[]>} */
const listed = (page) => page.locator("#known span").allTextContents();

/** @type {(name: string, path: string) => object} */
const named = (name, path) => ({ name, mimeType: "image/png", buffer: readFileSync(path) });

/** @type {(page: Page) => Promise<boolean>} */
const warnsOnLeaving = (page) => page.evaluate(() => !dispatchEvent(new Event("beforeunload", { cancelable: true })));

/** @type {(page: Page, count: number) => Promise<void>} */
async function reloadAndFind(page, count) {
  await page.reload();
  await said(page, `Restored ${count} object`);
}

/** @type {(page: Page, id: string) => Promise<void>} */
async function remove(page, id) {
  await press(page, `Remove ${id}`);
  await said(page, `Removed ${id}.`);
}

/** @type {(page: Page) => Promise<Page>} */
async function openTab(page) {
  const tab = await page.context().newPage();
  await tab.goto(page.url());
  await said(tab, "objects");
  return tab;
}

/** @type {(page: Page) => Promise<void>} An add stops at held.png until the page's `release` is called. */
const holdAdding = (page) =>
  page.evaluate(() => {
    const decode = createImageBitmap;
    const released = new Promise((resolve) => (globalThis.release = resolve));
    globalThis.createImageBitmap = async (file) => (file.name === "held.png" && (await released), decode(file));
  });

/** @type {(page: Page) => Promise<void>} */
const fillStorage = (page) =>
  page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    globalThis.makeRoom = () => (IDBObjectStore.prototype.put = put);
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });

test("a double click or a held key removes one object, and undo brings each back", () =>
  onPage("undo", {}, async (page) => {
    const all = await listed(page);
    const button = page.getByRole("button", { name: "Remove charminar" });
    await button.click();
    await said(page, "Removed charminar.");
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.keyboard.down("Enter");
    await said(page, "Removed chateaudeChambord.");
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");

    await press(page, "Undo removing chateaudeChambord");
    await press(page, "Undo removing charminar");
    await said(page, "Undid removing charminar.");
    assert.deepEqual(await listed(page), all);
    await reloadAndFind(page, 24);
  }));

test("changes outlast a failed download and a reload", () =>
  onPage("stored", { acceptDownloads: false }, async (page) => {
    await remove(page, "crab");
    await page.setInputFiles("#add", COINS);
    await said(page, "Added coins.");
    const before = await listed(page);
    await press(page, "Save the index");
    await said(page, "Sent index.vote");
    assert.equal(await warnsOnLeaving(page), false);
    await reloadAndFind(page, 24);
    assert.deepEqual(await listed(page), before);
  }));

test("a long add is stored as it goes, and a save waits for all of it", () =>
  onPage("long-add", PHONE, async (page) => {
    await holdAdding(page);
    await page.setInputFiles("#add", [named("first.png", GEAR), named("held.png", COINS)]);
    await said(page, "Adding held.png (2 of 2)");
    assert.ok(await warnsOnLeaving(page));
    assert.ok((await listed(await openTab(page))).includes("first"));
    const saving = save(page, "whole.vote");
    await said(page, "Next: Saving index.vote");
    await page.evaluate(() => globalThis.release());
    assert.equal(vote("index", "list", await saving, "--json").length, 26);
    await press(page, "Undo adding 2 pictures");
    await said(page, "Undid");
    assert.equal((await listed(page)).length, 24);
  }));

test("starting empty clears the storage, and can be undone", () =>
  onPage("empty", {}, async (page) => {
    await remove(page, "crab");
    await press(page, "Start empty");
    await press(page, "Undo starting empty");
    await said(page, "Undid");
    await reloadAndFind(page, 23);
    await press(page, "Start empty");
    await said(page, "Started empty, and cleared");
    const stored = await page.evaluate(async () => (await import("./storage.js")).readNewer(undefined));
    assert.equal(stored.file, undefined);
    await reloadAndFind(page, 0);
    await press(page, "Open the demo");
    await said(page, "24 objects");
  }));

test("an opened index is listed by its titles, and opening can be undone", () =>
  onPage("titles", PHONE, async (page) => {
    const crab = inRepository("datasets/gallery/crab.jpg");
    writeFileSync(`${OUT}/titles.csv`, "file,title\ncrab.jpg,<i>Crabs</i>\n");
    vote("index", "build", crab, "--meta", `${OUT}/titles.csv`, "-o", `${OUT}/titles.vote`);
    await remove(page, "petra");
    await page.setInputFiles("#open", `${OUT}/titles.vote`);
    await said(page, "Opened titles.vote");
    await press(page, "Try a sample");
    assert.deepEqual(await namesFound(page, 1), ["<i>Crabs</i>"]);
    assert.deepEqual(await listed(page), ["<i>Crabs</i> crab"]);
    await press(page, "Undo opening titles.vote");
    await said(page, "Found 4.");
    await reloadAndFind(page, 23);
  }));

test("a name that is taken gets a number", () =>
  onPage("numbered", {}, async (page) => {
    await page.setInputFiles("#add", [named("cover.png", GEAR), named("cover.png", COINS)]);
    await said(page, "cover.png is called cover (2)");
    await page.setInputFiles("#choose", COINS);
    assert.deepEqual(await namesFound(page, 1), ["cover (2)"]);
  }));

test("two tabs that change the catalogue at once both keep their changes", () =>
  onPage("tabs", {}, async (page) => {
    const tab = await openTab(page);
    await holdAdding(page);
    await page.setInputFiles("#add", [named("first.png", GEAR), named("held.png", COINS)]);
    await said(page, "Adding held.png");
    await remove(tab, "crab");
    await page.evaluate(() => globalThis.release());
    await said(tab, "Another tab changed the catalogue: 25 objects.");
    assert.equal(await tab.locator("#undo").isVisible(), false);
    await said(page, "Added 2 pictures.");
    await reloadAndFind(page, 25);
    assert.deepEqual((await listed(page)).filter((id) => ["crab", "first", "held"].includes(id)), ["first", "held"]);
  }));

test("full storage is said to be so, and no download ends the warning", () =>
  onPage("full", PHONE, async (page) => {
    await fillStorage(page);
    await remove(page, "crab");
    await alerted(page, "storage is full");
    await save(page, "full.vote");
    assert.ok(await warnsOnLeaving(page));
    await page.evaluate(() => globalThis.makeRoom());
    await remove(page, "petra");
    assert.equal(await page.textContent("#warning"), "");
    await reloadAndFind(page, 22);
  }));

test("changes that could not be stored neither yield to another tab's nor overwrite them", () =>
  onPage("diverged", {}, async (page) => {
    await fillStorage(page);
    await remove(page, "crab");
    const tab = await openTab(page);
    await remove(tab, "petra");
    await page.evaluate(() => globalThis.makeRoom());
    await remove(page, "giraffe");
    await alerted(page, "this tab's changes are not stored");
    assert.ok((await listed(page)).includes("petra"));
    await reloadAndFind(tab, 23);
  }));

test("refused storage is said to be so, and the page still works", () =>
  onPage("refused", {}, async (page) => {
    await page.addInitScript(() => {
      IDBFactory.prototype.open = () => {
        throw new DOMException("", "SecurityError");
      };
    });
    await page.reload();
    await alerted(page, "refuses storage");
    await remove(page, "crab");
    assert.ok(await warnsOnLeaving(page));
  }));

test("a stored catalogue that cannot be opened is kept until the user starts empty", () =>
  onPage("unreadable", {}, async (page) => {
    await page.evaluate(async () => (await import("./storage.js")).write({ file: new Blob(["damaged"]) }, () => true));
    await page.reload();
    await remove(page, "crab");
    await alerted(page, "The stored catalogue cannot be opened");
    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "Start empty");
    await said(page, "Started empty, and cleared");
    assert.equal(await page.textContent("#warning"), "");
    await reloadAndFind(page, 0);
  }));

test("a replaced catalogue can be had back after a reload, and in another tab", () =>
  onPage("replaced", {}, async (page) => {
    await page.setInputFiles("#add", COINS);
    await said(page, "Added coins.");
    for (let time = 0; time < 2; time++) {
      await press(page, "Open the demo");
      await said(page, "in place of the catalogue");
      await reloadAndFind(page, 24);
    }
    await page.setInputFiles("#add", GEAR);
    await said(page, "Added gear.");
    const tab = await openTab(page);
    tab.once("dialog", (dialog) => dialog.dismiss());
    await press(tab, "Undo opening the demo gallery");
    await said(tab, "Nothing was undone.");
    tab.once("dialog", (dialog) => dialog.accept());
    await press(tab, "Undo opening the demo gallery");
    await said(tab, "Undid");
    await reloadAndFind(page, 25);
    assert.ok((await listed(page)).includes("coins"));
    assert.equal(await page.locator("#undo").isVisible(), false);
  }));

test("starting empty asks before it deletes the user's pictures, even replaced ones", () =>
  onPage("empty-asks", {}, async (page) => {
    await page.setInputFiles("#add", COINS);
    await press(page, "Open the demo");
    await said(page, "in place of the catalogue");
    page.once("dialog", (dialog) => dialog.dismiss());
    await press(page, "Start empty");
    await said(page, "Nothing was removed.");
    await reloadAndFind(page, 24);
    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "Start empty");
    await said(page, "Started empty, and cleared");
    await reloadAndFind(page, 0);
    assert.equal(await page.locator("#undo").isVisible(), false);
  }));

test("storage that is deleted under an open tab is written again", () =>
  onPage("deleted", {}, async (page) => {
    await remove(page, "crab");
    await page.evaluate(async () => {
      const deletion = indexedDB.deleteDatabase((await import("./storage.js")).STORAGE_NAME);
      await new Promise((resolve) => (deletion.onsuccess = resolve));
      dispatchEvent(new Event("focus"));
    });
    // Saving waits for the work before it.
    await save(page, "deleted.vote");
    await reloadAndFind(page, 23);
  }));

test("on a phone, Undo leaves the message its width, and each quick press undoes a step", () =>
  onPage("quick-undo", PHONE, async (page) => {
    for (const id of ["crab", "petra", "giraffe"]) await remove(page, id);
    assert.ok((await page.locator("#status").boundingBox()).width > 350);
    await page.locator("#undo").click({ clickCount: 3 });
    await said(page, "Undid removing crab.");
    assert.equal((await listed(page)).length, 24);
  }));
