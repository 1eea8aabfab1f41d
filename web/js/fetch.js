import { borrow, maxSpareBytes } from "./buffers.js";
import { BergscopeError } from "./failure.js";

/**
 * Makes a request for the engine: remote.Fetcher in Go. Cookies go to the
 * page's own origin only, and nobody is told the referrer.
 * @param {string} url
 * @param {string} range the Range header, or ""
 * @param {Uint8Array<ArrayBuffer> | null} body JSON to POST
 * @param {AbortSignal} signal
 * @param {number} [maxBytes]
 */
export async function fetchBytes(url, range, body, signal, maxBytes = Infinity) {
  /** @type {RequestInit} */
  const init = { signal, cache: "no-store", credentials: "same-origin", referrerPolicy: "no-referrer" };
  if (range) init.headers = { Range: range };
  if (body) Object.assign(init, { method: "POST", body, headers: { "Content-Type": "application/json" } });

  const response = await fetch(url, init).catch(() => fetchAgain(url, init));
  const header = (/** @type {string} */ name) => response.headers.get(name) ?? "";
  if (Number(header("Content-Length")) > maxBytes) {
    response.body?.cancel().catch(() => {});
    throw new BergscopeError({ code: "too_large", cause: "the reply is too large" });
  }
  const bytes = await readBody(response).catch(() => {
    throw new BergscopeError({ code: "unavailable", cause: "the connection was dropped during the reply", next: "Try again." });
  });
  return {
    status: response.status,
    contentRange: header("Content-Range"),
    contentType: header("Content-Type"),
    body: bytes,
  };
}

/**
 * Reads a reply of middling size into a spare buffer, where the browser can.
 * @param {Response} response
 */
async function readBody(response) {
  const expected = Number(response.headers.get("Content-Length"));
  const reader = expected > 32 << 10 && expected < maxSpareBytes && readerIntoBuffers(response);
  if (!reader) return new Uint8Array(await response.arrayBuffer());
  // Only a read with room left can tell of the end. A compressed reply outgrows its stated length.
  for (let { buffer } = borrow(expected + 1), size = 0; ; ) {
    const { done, value } = await reader.read(new Uint8Array(buffer, size));
    if (!value) throw new Error("the reply was canceled");
    [buffer, size] = [value.buffer, size + value.length];
    if (done) return new Uint8Array(buffer, 0, size);
    if (size === buffer.byteLength) buffer = buffer.transferToFixedLength(2 * size);
  }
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
