import { borrow } from "./buffers.js";
import { BergscopeError } from "./failure.js";

/** Longer than the page's server works on any request. */
const serverPatienceMs = 6 * 60_000;

/**
 * When each host last sent anything.
 * @type {Map<string, number>}
 */
const lastHeard = new Map();

/**
 * Makes a request for the engine: remote.Fetcher in Go. Cookies go to the
 * page's own origin only, and nobody is told the referrer.
 * @param {string} url
 * @param {string} range the Range header, or ""
 * @param {Uint8Array<ArrayBuffer> | null} body JSON to POST
 * @param {AbortSignal} signal
 * @param {number} [maxBytes]
 * @param {number} [patienceMs] how long the host may stay silent
 */
export async function fetchBytes(url, range, body, signal, maxBytes = Infinity, patienceMs = serverPatienceMs) {
  const host = URL.parse(url)?.host ?? "the host";
  const watch = watchHost(host, signal, patienceMs);
  /** @type {RequestInit} */
  const init = { signal: watch.signal, cache: "no-store", credentials: "same-origin", referrerPolicy: "no-referrer" };
  if (range) init.headers = { Range: range };
  if (body) Object.assign(init, { method: "POST", body, headers: { "Content-Type": "application/json" } });

  /** @param {number} size of the reply, as far as it is known */
  const arrived = (size) => {
    lastHeard.set(host, performance.now());
    if (size > maxBytes) watch.fail({ code: "too_large", cause: "the reply is too large" });
    watch.signal.throwIfAborted();
  };
  try {
    const response = await fetch(url, init).catch(() => fetchAgain(url, init));
    const header = (/** @type {string} */ name) => response.headers.get(name) ?? "";
    const expected = Number(header("Content-Length"));
    arrived(expected);
    const bytes = await readBody(response, expected, arrived).catch(() => {
      throw new BergscopeError({ code: "unavailable", cause: "the connection was dropped during the reply", next: "Try again." });
    });
    return {
      status: response.status,
      contentRange: header("Content-Range"),
      contentType: header("Content-Type"),
      retryAfter: header("Retry-After"),
      body: bytes,
    };
  } catch (thrown) {
    throw watch.signal.reason instanceof BergscopeError ? watch.signal.reason : thrown;
  } finally {
    watch.stop();
  }
}

/**
 * Gives a signal that follows the caller's, and also aborts once the host has
 * fallen silent. Any reply from the host counts, because the browser holds a
 * request back while others to the same host are still arriving.
 * @param {string} host
 * @param {AbortSignal} caller
 * @param {number} patienceMs
 */
function watchHost(host, caller, patienceMs) {
  const controller = new AbortController();
  const follow = () => controller.abort();
  const fail = (/** @type {import("./failure.js").Details} */ details) => controller.abort(new BergscopeError(details));
  const check = () => {
    const left = (lastHeard.get(host) ?? -Infinity) + patienceMs - performance.now();
    if (left > 0) timer = setTimeout(check, left);
    else fail({ code: "unavailable", cause: `${host} sent nothing for ${patienceMs / 1000}s`, next: "Check the network, then try again." });
  };
  let timer = setTimeout(check, patienceMs);
  if (caller.aborted) follow();
  caller.addEventListener("abort", follow);
  const stop = () => {
    clearTimeout(timer);
    caller.removeEventListener("abort", follow);
  };
  return { signal: controller.signal, fail, stop };
}

/**
 * Reads a reply. One of some size goes into a spare buffer, where the browser can.
 * @param {Response} response
 * @param {number} expected its stated length, or 0
 * @param {(size: number) => void} arrived
 */
async function readBody(response, expected, arrived) {
  const reader = expected > 32 << 10 && readerIntoBuffers(response);
  if (!reader) return gatherBody(response, arrived);
  // Only a read with room left can tell of the end. A compressed reply outgrows its stated length.
  for (let { buffer } = borrow(expected + 1), size = 0; ; ) {
    const { done, value } = await reader.read(new Uint8Array(buffer, size));
    if (!value) throw new Error("the reply was canceled");
    [buffer, size] = [value.buffer, size + value.length];
    if (done) return new Uint8Array(buffer, 0, size);
    arrived(size);
    if (size === buffer.byteLength) buffer = buffer.transferToFixedLength(2 * size);
  }
}

/**
 * @param {Response} response
 * @param {(size: number) => void} arrived
 */
async function gatherBody(response, arrived) {
  const pieces = [];
  let size = 0;
  for (const reader = response.body?.getReader(); reader; ) {
    const { value } = await reader.read();
    if (!value) break;
    pieces.push(value);
    arrived((size += value.length));
  }
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(size);
  pieces.reduce((at, piece) => (whole.set(piece, at), at + piece.length), 0);
  return whole;
}

/** @param {Response} response */
function readerIntoBuffers(response) {
  try {
    return response.body?.getReader({ mode: "byob" });
  } catch {
    return undefined;
  }
}

/**
 * The browser reports a CORS refusal and a dead host alike. A host that
 * answers an opaque request, and still cannot be read, is refusing.
 * @param {string} url
 * @param {RequestInit} init
 */
async function fetchAgain(url, init) {
  const target = URL.parse(url);
  const answers =
    target &&
    target.origin !== self.origin &&
    (await fetch(target.origin + target.pathname, { ...init, method: "HEAD", mode: "no-cors", headers: {}, body: null }).catch(() => null));
  if (!answers) {
    throw new BergscopeError({
      code: "unavailable",
      cause: `${target?.host ?? "the host"} could not be reached`,
      next: "Check the address and the network, and that the page's content security policy allows this host.",
    });
  }
  return fetch(url, init).catch(() => {
    throw new BergscopeError({ code: "blocked", cause: "the host's CORS rules do not allow this page" });
  });
}
