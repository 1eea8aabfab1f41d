import { Engine } from "./engine.js";
import { BergscopeError } from "./failure.js";
import { callSignHook } from "./frame.js";

/** @import { Sign, OpenOptions } from "../bergscope.js" */

/** The sign hook, if any, of each open table. @type {Map<number, Sign | undefined>} */
const openTables = new Map();
const engine = new Engine({
  sign: (handle, paths) => callSignHook(openTables.get(handle), JSON.parse(paths)),
  hasFolder: () => false,
});
let lastHandle = 0;

/** How long the engine outlives its last table, in case another is opened. */
const idleMs = 10_000;
let idleTimer = 0;

/** @param {string} cause */
const misuse = (cause) => new BergscopeError({ code: "invalid", cause });

/**
 * Takes a 64-bit id, or a name, as text.
 * @param {string} name
 * @param {unknown} value
 */
function text(name, value) {
  if (typeof value === "number" && !Number.isSafeInteger(value)) {
    throw misuse(`${name} is ${value}, which a JavaScript number cannot hold exactly: pass it as a string or a bigint`);
  }
  return String(value instanceof Date ? value.getTime() : value);
}

/** @type {(name: string, value: any) => unknown} */
const same = (_name, value) => value;
/** @type {(name: string, value: any) => string[]} */
const names = (_name, value) => (typeof value === "string" ? value.split(",").map((name) => name.trim()) : value);

/** @type {(given: string | object) => object} */
const withFilter = (given) => (typeof given === "string" ? { where: given } : given);

const selector = { snapshot: text, ref: text, asOf: text, schema: text };
const query = { select: names, where: same, limit: same, count: same };
const ordering = { orderBy: same, ignoreCase: same };

/**
 * The options of each method, and how each becomes a field of the request.
 * @type {Record<string, Record<string, typeof same>>}
 */
const optionsOf = {
  describe: selector,
  log: {},
  rows: { ...selector, ...query, ...ordering, cast: same, shard: same },
  scan: { ...selector, ...query, ...ordering, name: text },
  schema: { ...selector, from: text, to: text },
  lineage: { field: text },
  diff: { ...query, from: text, to: text, key: names },
  blame: { ...selector, ...query, key: names },
  why: { ...selector, select: names, where: same, limit: same },
  check: { ...selector, allSnapshots: same },
};

/**
 * @param {{signal?: AbortSignal, onProgress?: OpenOptions["onProgress"], onNote?: OpenOptions["onNote"]}} options
 * @returns {import("./engine.js").CallOptions}
 */
function callOptions({ signal, onProgress, onNote = (note) => console.warn(`Bergscope: ${note}`) }) {
  return { signal, onReply: ({ progress, note }) => (progress ? onProgress?.(progress) : note && onNote(note)) };
}

/**
 * @param {string | URL} url
 * @param {OpenOptions} [options]
 * @returns {Promise<import("../bergscope.js").Table>}
 */
export async function openTable(url, options = {}) {
  if (!url) throw misuse("openTable needs the URL of a table");
  const { sign, allow } = options;
  /** @type {import("./engine.js").Source} */
  const source = { handle: ++lastHandle, table: String(url), allow, base: document.baseURI, hook: Boolean(sign) };
  const closing = new AbortController();
  clearTimeout(idleTimer);
  openTables.set(source.handle, sign);

  function close() {
    if (!openTables.delete(source.handle)) return;
    closing.abort(misuse("the table is closed"));
    engine.call({ method: "release", table: source }).catch(() => {});
    if (!openTables.size) idleTimer = setTimeout(() => engine.stop(closing.signal.reason), idleMs);
  }

  /**
   * @param {string} op
   * @param {Record<string, any>} [given]
   * @returns {Promise<any>}
   */
  async function ask(op, { format = "jsonl", signal, onProgress = options.onProgress, onNote = options.onNote, ...asked } = {}) {
    /** @type {Record<string, unknown>} */
    const request = { op };
    for (const [name, value] of Object.entries(asked)) {
      if (!Object.hasOwn(optionsOf[op], name)) throw misuse(`${op}() has no option "${name}"`);
      if (value !== undefined && value !== null) request[name] = optionsOf[op][name](name, value);
    }
    const either = signal ? AbortSignal.any([signal, closing.signal]) : closing.signal;
    const call = { method: "read", table: source, result: ++lastHandle, request, format };
    const pieces = engine.read(call, callOptions({ signal: either, onProgress, onNote }));
    return format === "jsonl" ? parseLines(pieces) : new Uint8Array(await new Blob(await Array.fromAsync(pieces)).arrayBuffer());
  }

  const { body } = await engine.call({ method: "open", table: source }, callOptions(options)).catch((error) => {
    close();
    throw error;
  });
  const { location, metadataFile, notes = [] } = JSON.parse(new TextDecoder().decode(body));
  source.pinned = metadataFile;
  return {
    location,
    metadataFile,
    notes,
    describe: (given) => ask("describe", given),
    log: (given) => ask("log", given),
    rows: (given) => ask("rows", given),
    scan: (name, given) => ask("scan", { ...given, name }),
    schema: (given) => ask("schema", given),
    lineage: (field, given) => ask("lineage", { ...given, field }),
    diff: (from, to, given) => ask("diff", { ...given, from, to }),
    blame: (given) => ask("blame", withFilter(given)),
    why: (given) => ask("why", withFilter(given)),
    check: (given) => ask("check", given),
    close,
  };
}

/** @param {AsyncIterable<Uint8Array>} pieces of JSON Lines, cut anywhere */
async function parseLines(pieces) {
  const decoder = new TextDecoder();
  const records = [];
  let unfinished = "";
  for await (const piece of pieces) {
    const text = unfinished + decoder.decode(piece, { stream: true });
    const end = text.lastIndexOf("\n");
    unfinished = text.slice(end + 1);
    // One call for many records is about twice as quick as one for each.
    if (end > 0) for (const record of JSON.parse(`[${text.slice(0, end).replaceAll("\n", ",")}]`)) records.push(record);
  }
  return records;
}
