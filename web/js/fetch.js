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
  const buffer = await response.arrayBuffer().catch(() => {
    throw new BergscopeError({ code: "unavailable", cause: "the connection was dropped during the reply", next: "Try again." });
  });
  return {
    status: response.status,
    contentRange: header("Content-Range"),
    contentType: header("Content-Type"),
    body: new Uint8Array(buffer),
  };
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
