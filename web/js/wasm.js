import "./wasm_exec.js";
import { BergscopeError } from "./failure.js";

const wasmType = "application/wasm";

/**
 * Fetches and compiles a gzipped module, all as it arrives.
 * @param {string} url a name that holds the hash of its content
 * @returns {Promise<WebAssembly.Module>}
 */
export async function compile(url) {
  try {
    const response = await fetch(url, { cache: "force-cache" });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    // Only a module that comes straight from a response gets the browser's cache of compiled code.
    if (response.headers.get("Content-Type") === wasmType && response.headers.has("Content-Encoding")) return await WebAssembly.compileStreaming(response);
    const wasm = await inflated(response.body);
    return await WebAssembly.compileStreaming(new Response(wasm, { headers: { "Content-Type": wasmType } }));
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

/**
 * Runs a Go program, until it exits.
 * @param {WebAssembly.Module} module
 * @param {number} heapMiB to reserve. Go grows its memory 4 MB at a time, and
 *   each time the browser may collect its own garbage. Untouched pages cost nothing.
 */
export async function run(module, heapMiB) {
  const go = new Go();
  go.env = { GOGC: "off" }; // until main has set its own pace
  const instance = await WebAssembly.instantiate(module, go.importObject);
  try {
    /** @type {WebAssembly.Memory} */ (instance.exports.mem).grow(heapMiB * 16);
  } catch {
    // A small device refuses, and Go grows it as needed.
  }
  await go.run(instance);
}
