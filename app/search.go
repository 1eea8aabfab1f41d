package app

import "github.com/bergscope/bergscope/app/ui"

// openSearch opens the Ctrl+K box. No table may be open: see p.table.
func openSearch(p *page) {
	p.Overlay("Search", "", func() ui.Node { return p.Menu("Commands", p.commands()) })
}
