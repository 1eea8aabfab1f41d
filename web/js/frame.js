// The talk between a <bergscope-table> element and the page in its frame.
import { BergscopeError } from "./failure.js";
import { link } from "./rpc.js";

/** The name of the element's frame, and the message that the page greets it with. */
export const frameName = "bergscope-embedded";

/**
 * Calls a site's sign hook, and returns its URLs as JSON for the engine.
 * @param {import("../bergscope.js").Sign | null | undefined} sign
 * @param {string[]} paths
 */
export async function callSignHook(sign, paths) {
  try {
    const urls = await sign?.(paths);
    if (!Array.isArray(urls)) throw new Error("it must resolve to an array of URLs");
    return JSON.stringify(urls.map((url) => (url ? new URL(url, document.baseURI).href : "")));
  } catch (thrown) {
    const cause = `the site's sign hook failed: ${thrown instanceof Error ? thrown.message : thrown}`;
    throw new BergscopeError({ code: "no_credentials", cause, next: "Check that you are signed in to the site." });
  }
}

/**
 * @typedef {object} Host
 * @property {string} base what a relative table is resolved against
 * @property {boolean} hook whether the host signs URLs
 * @property {(paths: string) => Promise<string>} sign
 */

/**
 * In an element's frame, follows the element and reports navigation to it. A
 * frame shares its host's history, so nothing here adds an entry.
 * @returns {Promise<Host | undefined>} once the first view is known
 */
export async function joinHost() {
  if (window.parent === window || window.name !== frameName) return undefined;
  document.documentElement.dataset.embedded = "";
  const replaceState = history.replaceState.bind(history);
  const announce = () => dispatchEvent(new HashChangeEvent("hashchange"));
  const { port1, port2 } = new MessageChannel();

  return new Promise((resolve) => {
    /** @type {Host} */
    const host = { base: "", hook: false, sign: (paths) => ask("sign", paths) };
    const ask = link(port1, {
      show(/** @type {string} */ fragment, /** @type {string} */ base, /** @type {boolean} */ hook) {
        resolve(Object.assign(host, { base, hook }));
        replaceState(null, "", fragment);
        announce();
      },
    });
    history.pushState = history.replaceState = (state, unused, url) => {
      const before = location.hash;
      replaceState(state, unused, url);
      // Start-up hides the fragment from go-app and puts it back, by whole URLs.
      if (location.hash !== before && String(url).startsWith("#")) ask("navigated", location.hash);
    };
    addEventListener("click", (event) => {
      const target = event.target instanceof Element && event.target.closest('a[href^="#"]')?.getAttribute("href");
      if (!target || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      history.replaceState(null, "", target);
      announce();
    });
    window.parent.postMessage(frameName, "*", [port2]);
  });
}
