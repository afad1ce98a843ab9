// What the tests of the page share: files, a fresh page, and a user's steps on it.

import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { after } from "node:test";
import { inRepository, launch, serve } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

export const SCENE = inRepository("datasets/scenes/table.jpg");
export const COINS = inRepository("datasets/coins.png");
export const GEAR = inRepository("datasets/parts/gear.png");
export const OUT = inRepository("target/web-tests");
export const PHONE = { viewport: { width: 390, height: 720 }, hasTouch: true };

mkdirSync(OUT, { recursive: true });

/**
 * Gives a function that runs `steps` on a fresh page, which must ask nothing of any other address and throw nothing.
 * @param {string[]} flags
 * @returns {Promise<(name: string, options: object, steps: (page: Page) => Promise<void>) => Promise<void>>}
 */
export async function startBrowser(...flags) {
  const server = await serve();
  const browser = await launch(...flags);
  after(() => browser.close().finally(server.stop));
  return async (name, options, steps) => {
    const context = await browser.newContext(options);
    const page = await context.newPage();
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().message));
    context.on("request", (request) => {
      const isOwnFile = request.method() === "GET" && request.url().startsWith(server.address);
      if (!isOwnFile && !request.url().startsWith("blob:")) faults.push(request.url());
    });
    try {
      await page.goto(server.address);
      await said(page, "Opened the demo gallery: 24 objects.");
      await steps(page);
    } finally {
      await page.screenshot({ path: `${OUT}/${name}.png` });
      await context.close();
    }
    assert.deepEqual(faults, []);
  };
}

/** @type {(page: Page, name: string) => Promise<void>} */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/** @type {(page: Page, text: string) => Promise<void>} */
export const said = (page, text) => page.getByRole("status").getByText(text).waitFor();

/** @type {(page: Page, text: string) => Promise<void>} */
export const alerted = (page, text) => page.getByRole("alert").getByText(text).waitFor();

/** @type {(page: Page, count: number) => Promise<string[]>} */
export async function namesFound(page, count) {
  await said(page, `Found ${count}.`);
  return (await page.locator("#found li").allTextContents()).map((text) => text.replace(/ \([\d.]+\)$/, "")).sort();
}

/** @type {(page: Page, name: string) => Promise<string>} Gives the saved file's path. */
export async function save(page, name) {
  const download = page.waitForEvent("download");
  await press(page, "Save the index");
  await (await download).saveAs(`${OUT}/${name}`);
  return `${OUT}/${name}`;
}
