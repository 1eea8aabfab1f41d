// Bergscope for other sites: the <bergscope-table> element, and openTable for
// the engine without the page. The types are in bergscope.d.ts.
import { BergscopeTable } from "./js/element.js";

export { BergscopeError } from "./js/failure.js";
export { openTable } from "./js/table.js";
export { BergscopeTable };

if (!customElements.get("bergscope-table")) customElements.define("bergscope-table", BergscopeTable);
