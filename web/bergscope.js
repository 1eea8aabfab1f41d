// Bergscope for other sites: the <bergscope-table> element, and openTable for
// the engine without the page. The types are in bergscope.d.ts.
import { defineElement } from "./js/element.js";
import { siteFolder } from "./js/files.js";

export { BergscopeTable } from "./js/element.js";
export { BergscopeError } from "./js/failure.js";
export { openTable } from "./js/table.js";

defineElement(new URL("index.html", siteFolder));
