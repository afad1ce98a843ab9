// The catalogue's copy in IndexedDB, which all tabs share. Each write gives it a new revision.

/** Copies of the page in different folders of one site keep different catalogues. */
export const STORAGE_NAME = `vote ${new URL(".", import.meta.url).pathname}`;
const STORE = "catalogue";

/** @typedef {import("./history.js").State} State */
/** @typedef {{ name: string, bytes: ArrayBuffer, source: State["source"] }} StoredReplaced */

/**
 * What is stored. Of the `known` revision only that is given, and an empty catalogue has no file.
 * @param {string | undefined} known
 * @returns {Promise<{ revision: string } & Partial<State> | undefined>}
 */
export async function readNewer(known) {
  /** @type {IDBRequest[]} */
  let reads = [];
  const revision = await transact("readonly", (store, stored) => {
    if (stored !== known) reads = ["file", "source", "replaced"].map((key) => store.get(key));
  });
  if (revision === undefined) return undefined;
  const [bytes, source, replaced] = reads.map(({ result }) => result);
  const unpack = (/** @type {StoredReplaced} */ { bytes, ...rest }) => ({ ...rest, file: new Blob([bytes]) });
  return { revision, file: bytes && new Blob([bytes]), source, replaced: replaced?.map(unpack) };
}

/**
 * Gives the new revision, or nothing if `mayReplace` refuses the stored one.
 * @param {Partial<State>} parts Those to be written. Without a file, the storage is cleared.
 * @param {(stored: string) => boolean} mayReplace
 */
export async function write({ file, source, replaced }, mayReplace) {
  // Safari's private windows store bytes, but no blobs.
  const bytes = await file?.arrayBuffer();
  const packing = replaced?.map(async ({ file, ...rest }) => ({ ...rest, bytes: await file.arrayBuffer() }));
  const packed = packing && (await Promise.all(packing));
  /** @type {string | undefined} */
  let revision;
  await transact("readwrite", (store, stored) => {
    if (stored !== undefined && !mayReplace(stored)) return;
    revision = crypto.getRandomValues(new Uint32Array(4)).join("-");
    if (bytes) {
      store.put(bytes, "file");
      store.put(source, "source");
      if (packed) store.put(packed, "replaced");
    } else {
      store.clear();
    }
    store.put(revision, "revision");
  });
  return revision;
}

/**
 * Reads the revision and does `work` in one transaction, so that no tab can write in between.
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore, revision: string | undefined) => void} work
 * @returns {Promise<string | undefined>} The revision that was read.
 */
async function transact(mode, work) {
  const database = await connect();
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE, mode, { durability: "strict" });
    const store = transaction.objectStore(STORE);
    const revision = store.get("revision");
    revision.onsuccess = () => {
      try {
        work(store, revision.result);
      } catch (error) {
        reject(error);
        transaction.abort();
      }
    };
    transaction.oncomplete = () => resolve(revision.result);
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close());
}

/**
 * A connection is not kept, since browsers close those of idle tabs.
 * @returns {Promise<IDBDatabase>}
 */
function connect() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open(STORAGE_NAME, 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
