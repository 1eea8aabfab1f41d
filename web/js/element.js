import { callSignHook, frameName } from "./frame.js";
import { link } from "./rpc.js";

// A list, since a link may hold any key, and an attribute of any name could run script.
const linkKeys = `table view snapshot ref as-of schema name field from to key select cast where order-by allow share times
  absent all-snapshots changed column commit commits count entry filter group ignore-case manifest offset only open part
  partition path row size tab unfold unkeyed verdict`.split(/\s+/);

/** @type {URL} */
let page;
/** @type {((frame: HTMLIFrameElement) => void) | undefined} */
let pageLoaded;

/**
 * @param {URL} url the page that the element's frame shows
 * @param {typeof pageLoaded} [loaded]
 */
export function defineElement(url, loaded) {
  [page, pageLoaded] = [url, loaded];
  if (!customElements.get("bergscope-table")) customElements.define("bergscope-table", BergscopeTable);
}

/**
 * The page as an element. It lives in a frame, because it takes over its
 * window's address and keys.
 */
export class BergscopeTable extends HTMLElement {
  static observedAttributes = linkKeys;

  #frame = document.createElement("iframe");
  /** @type {ReturnType<typeof link> | undefined} */
  #askPage;
  /** @type {import("../bergscope.js").Sign | null} */
  #sign = null;
  #reflecting = false;
  #updateQueued = false;

  constructor() {
    super();
    const styles = new CSSStyleSheet();
    styles.replaceSync(":host{display:block;height:480px}:host([hidden]){display:none}iframe{display:block;width:100%;height:100%;border:0}");
    Object.assign(this.#frame, { name: frameName, title: "Bergscope table explorer", allow: "clipboard-write", src: page });
    this.#frame.onload = () => pageLoaded?.(this.#frame);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [styles];
    root.append(this.#frame);

    // A value set before this script loaded would hide the accessor.
    const early = Object.getOwnPropertyDescriptor(this, "sign");
    if (early && Reflect.deleteProperty(this, "sign")) this.#sign = early.value;
  }

  get sign() {
    return this.#sign;
  }

  set sign(sign) {
    const wasHooked = Boolean(this.#sign);
    this.#sign = sign;
    // A table that is already open was reached the other way, so start afresh.
    if (this.#askPage && wasHooked !== Boolean(sign)) this.shadowRoot?.append(this.#frame);
  }

  connectedCallback() {
    addEventListener("message", this.#greeted);
  }

  disconnectedCallback() {
    removeEventListener("message", this.#greeted);
    this.#askPage = undefined;
  }

  attributeChangedCallback() {
    if (this.#reflecting || this.#updateQueued) return;
    this.#updateQueued = true; // attributes that are set together make one view
    queueMicrotask(() => {
      this.#updateQueued = false;
      this.#show();
    });
  }

  /** @param {MessageEvent} event */
  #greeted = ({ source, origin, data, ports }) => {
    if (source !== this.#frame.contentWindow || origin !== page.origin || data !== frameName) return;
    this.#askPage = link(ports[0], {
      sign: (paths) => callSignHook(this.#sign, JSON.parse(paths)),
      navigated: (fragment) => this.#navigated(fragment),
    });
    this.#show();
  };

  #show() {
    this.#askPage?.("show", `#${this.#keys()}`, document.baseURI, Boolean(this.#sign));
  }

  /** The attributes as a link's keys. A table that is itself a link supplies those not set. */
  #keys() {
    const table = this.getAttribute("table") ?? "";
    const linked = new URLSearchParams(/^https?:[^#]*#(.*)/.exec(table)?.[1]);
    const keys = linked.has("table") ? linked : new URLSearchParams();
    if (table && !keys.has("table")) {
      const isRelativeURL = table.includes("/") && !/^[a-z][a-z0-9+.-]*:/i.test(table);
      keys.set("table", isRelativeURL ? new URL(table, document.baseURI).href : table);
    }
    for (const key of linkKeys.slice(1)) {
      const value = this.getAttribute(key);
      if (value) keys.set(key, value);
    }
    return keys;
  }

  /** @param {string} fragment */
  #navigated(fragment) {
    const [before, after] = [this.#keys(), new URLSearchParams(fragment.slice(1))];
    this.#reflecting = true;
    for (const key of linkKeys) {
      const value = after.get(key);
      if (value === before.get(key)) continue;
      if (value === null) this.removeAttribute(key);
      else this.setAttribute(key, value);
    }
    this.#reflecting = false;
    const detail = { keys: Object.fromEntries(after), link: page + fragment };
    this.dispatchEvent(new CustomEvent("navigate", { detail, bubbles: true, composed: true }));
  }
}
