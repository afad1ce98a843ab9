export type Pixels = {
    width: number;
    data: Uint8Array | Uint8ClampedArray;
};
export type Point = [x: number, y: number];
export type Detection = {
    id: string;
    /**
     * From 0 to 1.
     */
    score: number;
    inliers: number;
    /**
     * The reference's top left, top right, bottom right and bottom left.
     */
    corners: Point[];
    /**
     * Around the object itself.
     */
    outline: Point[];
    center: Point;
    scale: number;
    /**
     * In degrees, clockwise.
     */
    angle: number;
    /**
     * From the reference to the photo, by rows.
     */
    homography: number[][];
    meta: Record<string, string>;
    reference: string | null;
    mirrored: boolean;
    twins: string[];
    /**
     * The root mean square distance, in pixels, of the matched points from their places.
     */
    alignment_error: number;
};
export type FindOptions = {
    /**
     * The least score that is named.
     */
    minScore?: number;
    /**
     * Also seek mirror images.
     */
    mirrored?: boolean;
    /**
     * Search only this box.
     */
    within?: [x: number, y: number, width: number, height: number];
    /**
     * Only objects of these scales.
     */
    scale?: [least: number, greatest: number];
    /**
     * Only objects turned this far, in degrees clockwise.
     */
    angle?: [from: number, to: number];
};
export type SearchResults = {
    /**
     * What `find` gives.
     */
    detections: Detection[];
    /**
     * The likeliest different objects, best first, named or not.
     */
    candidates: Detection[];
};
export type KnownObject = {
    id: string;
    pictures: number;
    features: number;
    meta: Record<string, string>;
    sources: (string | null)[];
};
export type Exports = {
    memory: WebAssembly.Memory;
    reserve: (bytes: number) => number;
    call: (jsonBytes: number) => number;
    answer: () => number;
};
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
export declare class Index {
    #private;
    /** @private @param {WebAssembly.Instance} instance */
    private constructor();
    /**
     * An empty index.
     * @param {BufferSource} [wasm] The contents of vote.wasm, where it cannot be fetched.
     * @returns {Promise<Index>}
     */
    static create(wasm?: BufferSource): Promise<Index>;
    /**
     * Takes the contents of a `.vote` file in place of its own.
     * @param {Uint8Array} file
     */
    open(file: Uint8Array): void;
    /**
     * The contents of a `.vote` file.
     * @returns {Uint8Array<ArrayBuffer>}
     */
    save(): Uint8Array<ArrayBuffer>;
    /** @returns {KnownObject[]} In order of id. */
    list(): KnownObject[];
    /**
     * @param {string} id
     * @param {Pixels} picture
     * @param {{ meta?: Record<string, string>, replace?: boolean }} [options]
     */
    add(id: string, picture: Pixels, options?: {
        meta?: Record<string, string>;
        replace?: boolean;
    }): void;
    /** @param {string} id */
    remove(id: string): void;
    /**
     * @param {Pixels} photo
     * @param {FindOptions} [options]
     * @returns {Detection[]} Best first; none if the photo shows nothing known.
     */
    find(photo: Pixels, options?: FindOptions): Detection[];
    /**
     * What `find` gives, and the likeliest objects whether named or not.
     * @param {Pixels} photo
     * @param {number} top The most candidates to list.
     * @param {FindOptions} [options]
     * @returns {SearchResults}
     */
    search(photo: Pixels, top: number, options?: FindOptions): SearchResults;
}
