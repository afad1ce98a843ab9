// The worker's jobs, as calls from the page.

/** @typedef {typeof import("./worker.js").jobs} Jobs */

const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
const broken = new Promise((_, reject) =>
  worker.addEventListener("error", () => reject(new Error("a script is missing, or this browser cannot run the worker"))),
);

/**
 * A bitmap among `inputs` is given away.
 * @template {keyof Jobs} Job
 * @param {Job} job
 * @param {Parameters<Jobs[Job]>} inputs
 * @returns {Promise<Awaited<ReturnType<Jobs[Job]>>>}
 */
export async function ask(job, ...inputs) {
  const { port1: answers, port2: reply } = new MessageChannel();
  const answered = new Promise((resolve) => (answers.onmessage = ({ data }) => resolve(data)));
  const bitmaps = /** @type {unknown[]} */ (inputs).filter((input) => input instanceof ImageBitmap);
  worker.postMessage({ job, inputs }, [reply, ...bitmaps]);
  const { result, error } = await Promise.race([answered, broken]).finally(() => answers.close());
  if (error !== undefined) throw new Error(error);
  return result;
}
