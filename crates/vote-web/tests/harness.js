// The built page, served by `cargo xtask web --serve`, in headless Chromium.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const inRepository = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** The JSON lines that the program prints. */
export function vote(...words) {
  const program = process.env.VOTE ?? inRepository("target/release/vote");
  const out = execFileSync(program, [...words, "--quiet"], { encoding: "utf8", maxBuffer: 1 << 28 });
  return out.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

export async function serve() {
  const xtask = process.env.XTASK ?? inRepository("target/release/xtask");
  const words = ["web", "--serve", "--no-build", "--port", "0"];
  const server = spawn(xtask, words, { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(server.stdout, "data");
  return { address: String(line).match(/http:\S+/)[0], stop: () => server.kill() };
}

export function launch(...args) {
  const found = () => execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? found(), args });
}
