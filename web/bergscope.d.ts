/** A 64-bit id. A number is accepted only if it is exact. */
export type Id = string | bigint | number;

/** A record, encoded as `--format jsonl` is: longs, decimals and ids are strings. */
export type Row = Record<string, any>;

/** Returns a GET URL for each path, in order, or null for a path that may not be read. */
export type Sign = (paths: string[]) => Promise<(string | URL | null)[]> | (string | URL | null)[];

/** How far one stage has come. `total` is 0 where it is unknown. */
export interface Progress {
  stage: string;
  done: number;
  total: number;
}

export interface Watch {
  /** Cancels the work. The call rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Hears what one must know to read the answer rightly. The default is `console.warn`. */
  onNote?: (note: string) => void;
}

export interface OpenOptions extends Watch {
  /** Signs the table's paths, for a private table. */
  sign?: Sign;
  /** Prefixes outside the table's folder that its files may lie under. */
  allow?: string[];
}

/** `jsonl` gives an array of records; the others give the file's bytes. */
export type Format = "jsonl" | "arrow" | "csv" | "parquet";
export type Answer<F extends Format> = Promise<F extends "jsonl" ? Row[] : Uint8Array<ArrayBuffer>>;
export type Options<F extends Format, More = {}> = Watch & More & { format?: F };

/** At most one of `snapshot`, `ref` and `asOf`. None is the current snapshot. */
export interface Selector {
  snapshot?: Id;
  ref?: string;
  /** Epoch milliseconds, ISO 8601 or a Date. */
  asOf?: string | number | Date;
  /** Reads under this schema id instead. */
  schema?: string | number;
}

export interface Query {
  select?: string[] | string;
  /** A subset of SQL's WHERE. */
  where?: string;
  limit?: number;
  /** Answers with one record, `{ count }`. */
  count?: boolean;
}

export interface ScanQuery extends Query, Selector {
  /** As in "record_count desc, file_path". */
  orderBy?: string;
  /** Matches column names in any case. */
  ignoreCase?: boolean;
}

export interface RowsQuery extends ScanQuery {
  /** From column to Iceberg type name. */
  cast?: Record<string, string>;
  /** "I/N", with I from 0. */
  shard?: string;
}

export interface ChangesQuery extends Query {
  /** The columns that identify a row, so that a changed row is an update. */
  key?: string[] | string;
}

export interface Table {
  readonly location: string;
  readonly metadataFile: string;
  /** What one should know about how the table was opened. */
  readonly notes: string[];

  describe<F extends Format = "jsonl">(options?: Options<F, Selector>): Answer<F>;
  /** One record per snapshot, oldest first. */
  log<F extends Format = "jsonl">(options?: Options<F>): Answer<F>;
  rows<F extends Format = "jsonl">(options?: Options<F, RowsQuery>): Answer<F>;
  /** A metadata table, such as "snapshots" or "files". */
  scan<F extends Format = "jsonl">(name: string, options?: Options<F, ScanQuery>): Answer<F>;
  /** The fields or, given two schema ids, the changes between them. */
  schema<F extends Format = "jsonl">(options?: Options<F, Selector & { from?: Id; to?: Id }>): Answer<F>;
  /** The changes to a field, given its id or a current or former dotted name. */
  lineage<F extends Format = "jsonl">(field: string | number, options?: Options<F>): Answer<F>;
  /** The net row changes between two snapshots, given as ids or refs. */
  diff<F extends Format = "jsonl">(from: Id, to: Id, options?: Options<F, ChangesQuery>): Answer<F>;
  /** Each change to the matching rows, oldest first. A string is the `where`. */
  blame<F extends Format = "jsonl">(options: string | Options<F, ChangesQuery & Selector & { where: string }>): Answer<F>;
  /** Where each cell of the matching rows came from: its file, position and commit. A string is the `where`. */
  why<F extends Format = "jsonl">(options: string | Options<F, Omit<Query, "count"> & Selector & { where: string }>): Answer<F>;
  /** One record per finding. */
  check<F extends Format = "jsonl">(options?: Options<F, Selector & { allSnapshots?: boolean }>): Answer<F>;
  /** Frees the table, and rejects the calls still under way. */
  close(): void;
}

/**
 * Opens a table folder, a metadata file, a share link or an exported table's
 * name. A relative URL is resolved against the document.
 */
export function openTable(url: string | URL, options?: OpenOptions): Promise<Table>;

/** What calls reject with. Branch on `code`, never on the message. */
export class BergscopeError extends Error {
  readonly code: string;
  readonly details: { code: string; cause: string; file?: string; next?: string; detail?: string };
}

/** Where the user has gone inside an element. */
export interface Navigation {
  /** The link's keys, which the element's attributes now hold too. */
  keys: Record<string, string>;
  /** The same view on the full page. */
  link: string;
}

/** `<bergscope-table>`. Its attributes are the keys of a page link. */
export class BergscopeTable extends HTMLElement {
  sign: Sign | null;
  addEventListener(type: "navigate", listener: (event: CustomEvent<Navigation>) => void, options?: boolean | AddEventListenerOptions): void;
  addEventListener(type: string, listener: EventListenerOrEventListenerObject, options?: boolean | AddEventListenerOptions): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "bergscope-table": BergscopeTable;
  }
}
