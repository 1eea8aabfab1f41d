/**
 * The engine's account of a failure: api.Error in Go.
 * @typedef {{code: string, cause: string, file?: string, next?: string, detail?: string}} Details
 */

/** A failure that names the file, the cause and the next step. */
export class BergscopeError extends Error {
  /** @param {Details} details */
  constructor(details) {
    const { file, cause, next, detail } = details;
    const what = file ? `${file}: ${cause}` : cause;
    super((next ? `${what.replace(/\.$/, "")}. ${next}` : what) + (detail ? `\n${detail}` : ""));
    this.name = "BergscopeError";
    this.code = details.code;
    this.details = details;
  }
}

/**
 * Describes anything thrown in a form that can be posted to another thread.
 * @param {unknown} thrown
 * @returns {Details}
 */
export function detailsOf(thrown) {
  if (thrown instanceof BergscopeError) return thrown.details;
  return { code: "internal", cause: thrown instanceof Error ? thrown.message : String(thrown) };
}
