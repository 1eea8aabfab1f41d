/**
 * Where the site's other files lie. Each is named by `new URL` and a literal,
 * which both web/build and an application's bundler follow and rewrite. A page
 * that a bundler has moved is told the new addresses: see package.js.
 * @type {Files}
 */
export const files = globalThis.bergscopeFiles ?? {
  worker: new URL("./worker.js", import.meta.url).href,
  engine: new URL("./engine.wasm.gz", import.meta.url).href,
  page: new URL("./page.wasm.gz", import.meta.url).href,
};

/** The folder above the assets, which holds index.html and site.json. */
export const siteFolder = new URL("..", files.worker).href;
