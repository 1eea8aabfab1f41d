// Buffers that are used again. A scan passes hundreds of MB through them, and
// the browser would leave the dead ones uncollected for most of it.

const maxSpare = 24;

/** The largest buffer worth keeping. */
const maxSpareBytes = 4 << 20;

/** @type {ArrayBuffer[]} */
const spare = [];

/**
 * Returns an array of that size, with anything in it.
 * @param {number} size
 */
export function borrow(size) {
  const step = 64 << 10;
  const at = spare.findIndex((buffer) => buffer.byteLength >= size);
  return new Uint8Array(at < 0 ? new ArrayBuffer(Math.ceil(size / step) * step) : spare.splice(at, 1)[0], 0, size);
}

/**
 * Takes an array whose buffer nothing will use again.
 * @param {Uint8Array<ArrayBuffer> | null} array
 */
export function recycle(array) {
  const size = array?.buffer.byteLength;
  if (size && size <= maxSpareBytes && spare.push(array.buffer) > maxSpare) spare.shift();
}
