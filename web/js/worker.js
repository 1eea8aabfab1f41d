// Runs the engine in a Web Worker. The first message names the module, which is
// inflated and compiled here, while the page's thread starts the page.
import { borrow, recycle } from "./buffers.js";
import { detailsOf } from "./failure.js";
import { fetchBytes } from "./fetch.js";
import { link } from "./rpc.js";
import { compile, run } from "./wasm.js";

/** What Go wrote to stderr: the reason, if it dies. */
let lastWords = "";

/** @param {unknown} reason */
function die(reason) {
  self.postMessage({ died: `${lastWords}\n${reason}`.trim() });
}

self.addEventListener("unhandledrejection", (event) => die(event.reason));
self.addEventListener("error", (event) => die(event.message));

/**
 * Starts a request that the engine is about to make, and returns a fetchBytes
 * that answers it, once, from that.
 * @param {string} expected
 * @returns {typeof fetchBytes}
 */
function fetchingAhead(expected) {
  const early = new Map([[expected, fetchBytes(expected, "", null, new AbortController().signal).catch(() => null)]]);
  return async (url, ...rest) => {
    const reply = early.get(url);
    const answer = early.delete(url) ? await reply : null;
    return answer?.status === 200 ? answer : fetchBytes(url, ...rest);
  };
}

/** @param {MessageEvent<{module: WebAssembly.Module | string, role: string, base: string, port: MessagePort}>} event */
async function start({ data: { module, role, base, port } }) {
  const fetch = role === "engine" ? fetchingAhead(`${base}site.json`) : fetchBytes;
  try {
    if (typeof module === "string") module = await compile(module);
  } catch (thrown) {
    return self.postMessage({ unloadable: detailsOf(thrown) });
  }
  const turns = new MessageChannel();
  globalThis.bergscopeWorker = {
    role,
    base,
    port, // to whoever started this worker
    fetch,
    borrow,
    recycle,
    link,
    /** Calls back after the messages that are waiting, with none of a timer's delay. */
    nextTurn(/** @type {() => void} */ callback) {
      turns.port1.onmessage = callback;
      turns.port2.postMessage(null);
    },
    /** Starts the same module in a further worker, and returns the port to it. */
    spawn(/** @type {string} */ helperRole) {
      const helper = new Worker(self.location.href, { type: "module" });
      const { port1, port2 } = new MessageChannel();
      helper.onmessage = ({ data }) => data.died && die(data.died);
      helper.postMessage({ module, role: helperRole, base, port: port2 }, [port2]);
      return port1;
    },
  };

  const decoder = new TextDecoder();
  globalThis.fs.writeSync = (_descriptor, bytes) => {
    if (lastWords.length < 4000) lastWords += decoder.decode(bytes);
    return bytes.length;
  };
  await run(module, 384);
  die("the engine exited");
}

self.addEventListener("message", start, { once: true });
