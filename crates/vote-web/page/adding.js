// Adding many pictures, and storing them as it goes.

import { ask } from "./ask.js";
import { decode } from "./files.js";
import { catalogueLine } from "./status.js";
import { counted, reasonOf } from "./words.js";

/** Storing writes the whole catalogue, so a large one is stored only after adding for this many times as long. */
const ADDING_PER_STORING = 4;
const MOST_RENAMES_TOLD = 3;

/** @typedef {{ file: File, id?: string, problem?: string }} Attempt */

/**
 * A picture that fails is named, and the rest go on. Says what was done.
 * @param {import("./catalogue.js").Catalogue} catalogue
 * @param {File[]} files
 * @param {(position: number) => void} beforeEach
 */
export async function addAll(catalogue, files, beforeEach) {
  const action = { name: `adding ${files.length === 1 ? files[0].name : counted(files.length, "picture")}` };
  /** @type {Attempt[]} */
  const attempts = [];
  let storingTime = 0;
  while (attempts.length < files.length) {
    /** @type {Attempt[]} */
    let batch = [];
    let addedAt = 0;
    await catalogue.change(action, async () => {
      const deadline = performance.now() + ADDING_PER_STORING * storingTime;
      const taken = new Set(catalogue.objects.map(({ id }) => id));
      batch = [];
      for (let position = attempts.length; position < files.length; position++) {
        beforeEach(position);
        batch.push(await addOne(files[position], taken));
        addedAt = performance.now();
        if (addedAt >= deadline) break;
      }
      return batch.some(({ id }) => id);
    });
    storingTime = performance.now() - addedAt;
    attempts.push(...batch);
    for (const { file, problem } of batch) if (problem) catalogueLine.complain(`${file.name}: ${problem}`);
  }
  return summary(attempts);
}

/**
 * @param {File} file
 * @param {Set<string>} taken Gains the picture's id.
 * @returns {Promise<Attempt>}
 */
async function addOne(file, taken) {
  let id = stemOf(file);
  for (let number = 2; taken.has(id); number++) id = `${stemOf(file)} (${number})`;
  try {
    await ask("add", id, await decode(file));
  } catch (error) {
    return { file, problem: reasonOf(error) };
  }
  taken.add(id);
  return { file, id };
}

/** @param {File} file */
function stemOf({ name }) {
  return name.replace(/(?!^)\.[^.]*$/, "");
}

/** @param {Attempt[]} attempts */
function summary(attempts) {
  const added = attempts.filter(({ id }) => id);
  if (added.length === 0) return "Nothing was added.";
  const share = added.length < attempts.length ? `${added.length} of ` : "";
  const what = attempts.length === 1 ? added[0].id : share + counted(attempts.length, "picture");
  const renames = added
    .filter(({ file, id }) => id !== stemOf(file))
    .map(({ file, id }) => `${file.name} is called ${id}, as its name was taken.`);
  const told = renames.length > MOST_RENAMES_TOLD ? [`${renames.length} were numbered, as their names were taken.`] : renames;
  return [`Added ${what}.`, ...told].join(" ");
}
