// What bergscope.d.ts must accept and refuse. tsc checks this file; nothing runs it.
import { BergscopeError, openTable, type Row } from "../bergscope.js";

const table = await openTable("https://example.com/orders", { sign: async (paths) => paths, signal: AbortSignal.timeout(1) });
export const records: Row[][] = [
  await table.describe(),
  await table.log(),
  await table.rows({ snapshot: "3350645522663493875", select: ["id"], where: "id > 5", limit: 100 }),
  await table.scan("files", { select: ["file_path", "record_count"] }),
  await table.schema({ from: 0, to: 1 }),
  await table.lineage("point.x"),
  await table.diff("audit", 1n, { key: ["id"] }),
  await table.blame({ where: "id = 5" }),
  await table.why("id = 5"),
  await table.check({ allSnapshots: true }),
];
export const bytes: Uint8Array = await table.rows({ format: "arrow" });
export const codeOf = (error: unknown) => error instanceof BergscopeError && error.code;

// @ts-expect-error there is no such option
await table.rows({ filter: "id > 5" });
// @ts-expect-error the answer is bytes
export const wrong: Row[] = await table.log({ format: "arrow" });
// @ts-expect-error blame needs a filter
await table.blame({ limit: 1 });

const element = document.createElement("bergscope-table");
element.sign = async (paths) => paths.map(() => null);
element.addEventListener("navigate", (event) => event.detail.keys.view);
