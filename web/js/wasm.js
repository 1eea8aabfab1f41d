import { BergscopeError } from "./failure.js";

/**
 * Fetches and compiles a gzipped module, all as it arrives.
 * @param {string} url a name that holds the hash of its content
 * @returns {Promise<WebAssembly.Module>}
 */
export async function compile(url) {
  try {
    const response = await fetch(url, { cache: "force-cache" });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const wasm = await inflated(response.body);
    return await WebAssembly.compileStreaming(new Response(wasm, { headers: { "Content-Type": "application/wasm" } }));
  } catch (thrown) {
    fetch(url, { cache: "reload" }).catch(() => {}); // a bad copy must not stay in the cache
    throw new BergscopeError({
      code: "unavailable",
      file: url,
      cause: `Bergscope could not be loaded: ${thrown instanceof Error ? thrown.message : thrown}`,
      next: "Reload the page. If you host it, check that the assets folder was copied whole and that the host's policy allows 'wasm-unsafe-eval'.",
    });
  }
}

/**
 * Inflates a body, unless the host called it Content-Encoding: gzip, so that
 * the browser already has.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} body
 */
async function inflated(body) {
  const gzipMagic = 0x1f;
  const [sample, whole] = body.tee();
  const reader = sample.getReader();
  const { value } = await reader.read();
  reader.cancel().catch(() => {});
  return value?.[0] === gzipMagic ? whole.pipeThrough(new DecompressionStream("gzip")) : whole;
}
