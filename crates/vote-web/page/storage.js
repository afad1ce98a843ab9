// The catalogue's copy in IndexedDB, which all tabs share. Each write gives it a new revision.

/** Copies of the page in different folders of one site keep different catalogues. */
export const STORAGE_NAME = `vote ${new URL(".", import.meta.url).pathname}`;
const STORE = "catalogue";

/**
 * What is stored, unless that is nothing or the `known` revision. An empty catalogue has no file.
 * @param {string | undefined} known
 * @returns {Promise<{ revision: string, file?: Blob } | undefined>}
 */
export async function readNewer(known) {
  /** @type {IDBRequest<ArrayBuffer | undefined> | undefined} */
  let read;
  const revision = await transact("readonly", (store, stored) => {
    if (stored !== known) read = store.get("file");
  });
  if (revision === undefined || !read) return undefined;
  return { revision, file: read.result && new Blob([read.result]) };
}

/**
 * Gives the new revision, or nothing if `mayReplace` refuses the stored one.
 * @param {Blob | undefined} file
 * @param {(stored: string) => boolean} mayReplace
 */
export async function write(file, mayReplace) {
  // Safari's private windows store bytes, but no blobs.
  const bytes = await file?.arrayBuffer();
  /** @type {string | undefined} */
  let revision;
  await transact("readwrite", (store, stored) => {
    if (stored !== undefined && !mayReplace(stored)) return;
    revision = crypto.getRandomValues(new Uint32Array(4)).join("-");
    store.clear();
    store.put(revision, "revision");
    if (bytes) store.put(bytes, "file");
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
