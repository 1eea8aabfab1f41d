// The npm package's bergscope.js. A bundler copies and renames files without
// looking inside them, so the element's frame is a shell that names none, and
// is given its style sheet and script from here.
import { defineElement } from "./element.js";
import { files } from "./files.js";

export { BergscopeTable } from "./element.js";
export { BergscopeError } from "./failure.js";
export { openTable } from "./table.js";

const styles = new URL("./styles.css", import.meta.url).href;
const script = new URL("./page.js", import.meta.url).href;

defineElement(new URL("./shell.html", import.meta.url), ({ contentDocument: shell, src }) => {
  if (!shell?.defaultView) throw new Error(`Bergscope: ${src} must be served from this page's own origin`);
  shell.defaultView.bergscopeFiles = files;
  shell.documentElement.dataset.packaged = "";
  const link = Object.assign(shell.createElement("link"), { rel: "stylesheet", href: styles });
  link.onload = link.onerror = () => {
    shell.body.hidden = false;
    shell.head.append(Object.assign(shell.createElement("script"), { type: "module", src: script }));
  };
  shell.head.append(link);
});
