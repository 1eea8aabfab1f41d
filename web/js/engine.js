import { BergscopeError, detailsOf } from "./failure.js";
import { files, siteFolder } from "./files.js";
import { link } from "./rpc.js";

/**
 * The messages are api.Call and api.Reply in Go; this file only carries them.
 * @typedef {{handle: number, table: string, allow?: string[], base?: string, hook?: boolean, pinned?: string}} Source
 * @typedef {{method: string, table: Source, id?: number, result?: number, request?: object, format?: string, offset?: number}} Call
 * @typedef {{id: number, progress?: import("../bergscope.js").Progress, note?: string, done?: boolean, more?: boolean,
 *   error?: import("./failure.js").Details}} Reply
 * @typedef {{signal?: AbortSignal, onReply?: (reply: Reply) => void}} CallOptions
 * @typedef {{body: Uint8Array<ArrayBuffer>, more: boolean}} Answer
 * @typedef {{onReply?: (reply: Reply) => void, resolve: (answer: Answer) => void, reject: (error: unknown) => void}} Pending
 */

const workerScript = files.worker;

/** A worker's script must be of the page's own origin, though its imports need not be. */
function newWorker() {
  if (new URL(workerScript).origin === self.origin) return new Worker(workerScript, { type: "module" });
  const stub = new Blob([`import ${JSON.stringify(workerScript)};`], { type: "text/javascript" });
  return new Worker(URL.createObjectURL(stub), { type: "module" });
}

/** The engine in its worker. It starts on demand, and again after a crash. */
export class Engine {
  /** @type {Map<number, Pending>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {{worker: Worker, port: MessagePort} | undefined} */
  #running;
  #hasDied = false;
  #services;
  #onEvent;

  /**
   * @param {Record<string, (...args: any[]) => any>} services what the engine may ask of this thread
   * @param {(kind: "died" | "restarted", error?: Error) => void} [onEvent]
   */
  constructor(services, onEvent = () => {}) {
    this.#services = services;
    this.#onEvent = onEvent;
  }

  /** Starts the worker, unless it is running, and returns the port to it. */
  start() {
    if (this.#running) return this.#running.port;
    const worker = newWorker();
    const calls = new MessageChannel();
    const services = new MessageChannel();
    const running = (this.#running = { worker, port: calls.port1 });
    const whileRunning = (/** @type {(event: any) => void} */ handle) => (/** @type {any} */ event) => {
      if (this.#running === running) handle(event);
    };
    link(services.port1, this.#services);
    calls.port1.postMessage(services.port2, [services.port2]);
    calls.port1.onmessage = whileRunning(({ data }) => this.#receive(JSON.parse(data.reply), data.body));
    worker.onmessage = whileRunning(({ data }) => (data.unloadable ? this.stop(new BergscopeError(data.unloadable)) : this.#died(data.died)));
    worker.onerror = whileRunning((event) => this.#died(event.message ?? "its script could not be loaded"));
    worker.postMessage({ module: files.engine, role: "engine", base: siteFolder, port: calls.port2 }, [calls.port2]);
    return calls.port1;
  }

  /**
   * Ends the worker, which frees its memory, and fails the calls under way.
   * @param {Error} error
   */
  stop(error) {
    this.#running?.worker.terminate();
    this.#running = undefined;
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
  }

  /**
   * @param {Call} call
   * @param {CallOptions} [options]
   * @returns {Promise<Answer>}
   */
  call(call, { signal, onReply } = {}) {
    if (signal?.aborted) return Promise.reject(signal.reason);
    const id = ++this.#lastId;
    const cancel = () => {
      this.#pending.get(id)?.reject(signal?.reason);
      this.#pending.delete(id);
      this.#running?.port.postMessage(JSON.stringify({ id, method: "cancel" }));
    };
    signal?.addEventListener("abort", cancel);
    /** @type {Promise<Answer>} */
    const answer = new Promise((resolve, reject) => {
      this.start().postMessage(JSON.stringify({ ...call, id }));
      this.#pending.set(id, { onReply, resolve, reject });
    });
    return answer.finally(() => signal?.removeEventListener("abort", cancel));
  }

  /**
   * Yields the pieces of a read call, asking for each only when it is wanted.
   * @param {Call} call
   * @param {CallOptions} options
   */
  async *read(call, options) {
    try {
      for (let offset = 0, more = true; more; ) {
        const answer = await this.call({ ...call, offset }, options);
        offset += answer.body.length;
        more = answer.more;
        yield answer.body;
      }
    } finally {
      if (this.#running) this.call({ method: "release", table: call.table, result: call.result }).catch(() => {});
    }
  }

  /**
   * @param {Reply} reply
   * @param {Uint8Array<ArrayBuffer> | null} body
   */
  #receive(reply, body) {
    if (this.#hasDied) this.#onEvent("restarted");
    this.#hasDied = false;
    const pending = this.#pending.get(reply.id);
    if (!pending) return;
    try {
      pending.onReply?.(reply);
    } catch (thrown) {
      reportError(thrown);
    }
    if (!reply.done) return;
    this.#pending.delete(reply.id);
    if (reply.error) pending.reject(new BergscopeError(reply.error));
    else pending.resolve({ body: body ?? new Uint8Array(), more: reply.more ?? false });
  }

  /** @param {string} lastWords */
  #died(lastWords) {
    const error = new BergscopeError(
      /out of memory|cannot allocate|memory\.grow/i.test(lastWords)
        ? { code: "too_large", cause: "the engine ran out of memory", next: "Ask for fewer rows or columns, or use the command line." }
        : { ...detailsOf("the engine stopped unexpectedly"), next: "Try again: it restarts by itself.", detail: lastWords },
    );
    this.#hasDied = true;
    this.stop(error);
    this.#onEvent("died", error);
  }
}
