// vote's recogniser, for a page, a worker or Node. It needs only vote.wasm beside it.

/**
 * Red, green, blue and opacity, row after row, as in an `ImageData`.
 * @typedef {{ width: number, data: Uint8Array | Uint8ClampedArray }} Pixels
 */

/** @typedef {[x: number, y: number]} Point */

/**
 * A known object in a photo, as `vote find --json` gives it.
 * @typedef {object} Detection
 * @property {string} id
 * @property {number} score From 0 to 1.
 * @property {number} inliers
 * @property {Point[]} corners The reference's top left, top right, bottom right and bottom left.
 * @property {Point[]} outline Around the object itself.
 * @property {Point} center
 * @property {number} scale
 * @property {number} angle In degrees, clockwise.
 * @property {number[][]} homography From the reference to the photo, by rows.
 * @property {Record<string, string>} meta
 * @property {string | null} reference
 * @property {boolean} mirrored
 * @property {string[]} twins
 * @property {number} alignment_error The root mean square distance, in pixels, of the matched points from their places.
 */

/**
 * @typedef {object} FindOptions
 * @property {number} [minScore] The least score that is named.
 * @property {boolean} [mirrored] Also seek mirror images.
 * @property {[x: number, y: number, width: number, height: number]} [within] Search only this box.
 * @property {[least: number, greatest: number]} [scale] Only objects of these scales.
 * @property {[from: number, to: number]} [angle] Only objects turned this far, in degrees clockwise.
 */

/**
 * @typedef {object} SearchResults
 * @property {Detection[]} detections What `find` gives.
 * @property {Detection[]} candidates The likeliest different objects, best first, named or not.
 */

/**
 * @typedef {object} KnownObject
 * @property {string} id
 * @property {number} pictures
 * @property {number} features
 * @property {Record<string, string>} meta
 * @property {(string | null)[]} sources
 */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(bytes: number) => number} reserve
 * @property {(jsonBytes: number) => number} call
 * @property {() => number} answer
 */

/** Pictures of known objects. A call that fails throws an `Error`, and changes nothing. */
export class Index {
  /** @type {Exports} */
  #wasm;

  /** @private @param {WebAssembly.Instance} instance */
  constructor(instance) {
    this.#wasm = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
  }

  /**
   * An empty index.
   * @param {BufferSource} [wasm] The contents of vote.wasm, where it cannot be fetched.
   * @returns {Promise<Index>}
   */
  static async create(wasm) {
    wasm ??= await fetchModule();
    return new Index((await WebAssembly.instantiate(wasm)).instance);
  }

  /**
   * Takes the contents of a `.vote` file in place of its own.
   * @param {Uint8Array} file
   */
  open(file) {
    this.#call({ do: "open" }, file);
  }

  /**
   * The contents of a `.vote` file.
   * @returns {Uint8Array<ArrayBuffer>}
   */
  save() {
    return this.#call({ do: "save" });
  }

  /** @returns {KnownObject[]} In order of id. */
  list() {
    return parse(this.#call({ do: "list" }));
  }

  /**
   * @param {string} id
   * @param {Pixels} picture
   * @param {{ meta?: Record<string, string>, replace?: boolean }} [options]
   */
  add(id, picture, options = {}) {
    this.#call({ ...options, do: "add", id, width: picture.width }, picture.data);
  }

  /** @param {string} id */
  remove(id) {
    this.#call({ do: "remove", id });
  }

  /**
   * @param {Pixels} photo
   * @param {FindOptions} [options]
   * @returns {Detection[]} Best first; none if the photo shows nothing known.
   */
  find(photo, options = {}) {
    return parse(this.#call({ do: "find", width: photo.width, options: { ...options } }, photo.data));
  }

  /**
   * What `find` gives, and the likeliest objects whether named or not.
   * @param {Pixels} photo
   * @param {number} top The most candidates to list.
   * @param {FindOptions} [options]
   * @returns {SearchResults}
   */
  search(photo, top, options = {}) {
    const request = { do: "search", width: photo.width, top, options: { ...options } };
    return parse(this.#call(request, photo.data));
  }

  /**
   * @param {object} request
   * @param {Uint8Array | Uint8ClampedArray} [bytes]
   */
  #call(request, bytes = new Uint8Array()) {
    const json = new TextEncoder().encode(JSON.stringify(request));
    // Addresses come back signed.
    const address = this.#wasm.reserve(json.length + bytes.length) >>> 0;
    if (address === 0) throw new RangeError("there is not enough memory for it");
    const room = new Uint8Array(this.#wasm.memory.buffer, address);
    room.set(json);
    room.set(bytes, json.length);
    const length = this.#wasm.call(json.length);
    const start = this.#wasm.answer() >>> 0;
    const answer = new Uint8Array(this.#wasm.memory.buffer, start, Math.abs(length)).slice();
    if (length < 0) throw new Error(new TextDecoder().decode(answer));
    return answer;
  }
}

async function fetchModule() {
  const response = await fetch(new URL("vote.wasm", import.meta.url));
  if (!response.ok) throw new Error(`the server answered ${response.status} for vote.wasm`);
  return response.arrayBuffer();
}

/** @param {Uint8Array} json */
function parse(json) {
  return JSON.parse(new TextDecoder().decode(json));
}
