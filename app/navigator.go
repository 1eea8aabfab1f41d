package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// navigator lists the site's tables at the top of the left pane.
type navigator struct{}

func (n *navigator) render(p *page) ui.Node {
	tables := p.site.Value.Tables
	if len(tables) == 0 {
		return nil
	}
	return navSection("Tables", ui.Each(tables, func(table api.SiteTable) ui.Node {
		return navItem(api.Link{Table: table.Name}, table.Name == p.link.Table, ui.Icon("table"), ui.Span("clip", table.Name))
	})...)
}
