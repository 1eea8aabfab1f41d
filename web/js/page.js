// Starts the page, and gives its Go code what app/client needs of the browser.
import { Engine } from "./engine.js";
import { BergscopeError, detailsOf } from "./failure.js";
import { fetchBytes } from "./fetch.js";
import { files } from "./files.js";
import { Folders } from "./folders.js";
import { joinHost } from "./frame.js";
import { compile, run } from "./wasm.js";

/** @type {(kind: string, value?: unknown) => void} */
let listener = () => {};

/**
 * @param {string} fileName
 * @param {BlobPart[]} parts
 */
function save(fileName, ...parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function start() {
  const pageModule = compile(files.page);
  const folders = new Folders((name) => listener("folder", `folder:${name}`));
  const engine = new Engine(
    {
      sign: (_handle, paths) => host?.sign(paths),
      hasFolder: (path) => folders.has(path),
      file: (path) => folders.file(path),
      list: (dir) => folders.list(dir),
    },
    (kind, error) => listener(kind, error),
  );
  engine.start();
  const host = await joinHost();

  /** @type {(message: string, signal: AbortSignal, heard: (reply: string) => void) => [import("./engine.js").Call, import("./engine.js").CallOptions]} */
  const prepare = (message, signal, heard) => {
    const call = JSON.parse(message);
    Object.assign(call.table, { base: host?.base ?? document.baseURI.split("#")[0], hook: host?.hook });
    return [call, { signal, onReply: (reply) => heard(JSON.stringify(reply)) }];
  };
  globalThis.bergscopePage = {
    call: async (message, signal, heard) => (await engine.call(...prepare(message, signal, heard))).body,
    async download(message, signal, heard, fileName) {
      // The browser keeps blobs outside the tab's memory, on disk if need be.
      const parts = [];
      for await (const piece of engine.read(...prepare(message, signal, heard))) parts.push(new Blob([piece]));
      save(fileName, ...parts);
    },
    fetch: (path, body, signal) => fetchBytes(new URL(path, document.baseURI).href, "", body, signal),
    save,
    pickFolder: () => folders.pick(),
    listen: (heard) => (listener = heard),
  };

  await run(await pageModule, 128);
  throw new BergscopeError({ code: "internal", cause: "the page stopped unexpectedly", next: "Reload it." });
}

start().catch((thrown) => {
  const status = document.getElementById("boot-status") ?? document.body.insertAdjacentElement("afterbegin", document.createElement("p"));
  status?.setAttribute("role", "alert");
  status?.replaceChildren(new BergscopeError(detailsOf(thrown)).message);
  document.querySelector("main")?.setAttribute("aria-busy", "false");
});
