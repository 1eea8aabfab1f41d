// What Go's wasm_exec.js defines, and what the glue leaves for Go to find.

declare module "*/wasm_exec.js";

declare class Go {
  env: Record<string, string>;
  importObject: WebAssembly.Imports;
  run(instance: WebAssembly.Instance): Promise<void>;
}

declare var fs: { writeSync(descriptor: number, bytes: Uint8Array): number };

interface Files {
  worker: string;
  engine: string;
  page: string;
}

/** Set by the npm package's element, in its frame. */
declare var bergscopeFiles: Files | undefined;

/** Read by wasm/engine. */
declare var bergscopeWorker: object;

/** Read by app/client. */
declare var bergscopePage: {
  call(message: string, signal: AbortSignal, heard: (reply: string) => void): Promise<Uint8Array>;
  download(message: string, signal: AbortSignal, heard: (reply: string) => void, fileName: string): Promise<void>;
  fetch(path: string, body: Uint8Array<ArrayBuffer> | null, signal: AbortSignal): Promise<{ status: number; body: Uint8Array }>;
  save(fileName: string, data: Uint8Array<ArrayBuffer>): void;
  pickFolder(): void;
  listen(heard: (kind: string, value?: unknown) => void): void;
};
