package app

import (
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// drawNavigator draws the left pane: the site's tables, then the open table's parts.
func (p *page) drawNavigator() ui.Node {
	pane := ui.El("nav", "navigator", p.navigator.render(p), p.drawRefList(), p.drawColumnList()).Aria("label", "Navigator")
	switch {
	case p.frame.navigatorToggled && narrow():
		pane.Class("opened")
	case p.frame.navigatorToggled:
		pane.Class("closed")
	}
	return pane
}

// navSection is a titled list in the navigator.
func navSection(title string, items ...ui.Node) ui.Node {
	return ui.Div("", ui.El("h2", "nav-heading", ui.Text(title)), ui.Div("", items...))
}

// navItem is one line of the navigator.
func navItem(to api.Link, current bool, children ...ui.Node) ui.Elem {
	item := ui.Link(to, "nav-item", children...)
	if current {
		item.Aria("current", true)
	}
	return item
}

// refsInNavigator and columnsInNavigator bound the pane's lists.
const (
	refsInNavigator    = 8
	columnsInNavigator = 30
)

func (p *page) drawRefList() ui.Node {
	if p.overview == nil || len(p.overview.Refs) == 0 {
		return nil
	}
	refs := p.overview.Refs
	items := ui.Each(refs[:min(len(refs), refsInNavigator)], func(ref api.Ref) ui.Node {
		link := p.link.Open(p.link.View)
		if !p.travels() || link.View == api.ViewDiff || link.View == api.ViewField {
			link.View = api.ViewTimeline
		}
		link.Name, link.Selector = p.link.Name, api.Selector{Ref: ref.Name}
		return navItem(link, p.link.Ref == ref.Name, ui.Icon(ref.Type), ui.Span("clip grow", api.Printable(ref.Name)),
			ui.Span("mono muted", api.ShortID(ref.SnapshotID))).Attr("title", ref.Type+" "+ref.Name)
	})
	if len(refs) > len(items) {
		items = append(items, navItem(p.allRefs(), false, ui.Span("muted", "All "+api.Count(len(refs))+"…")))
	}
	return navSection("Branches and tags", items...)
}

func (p *page) drawColumnList() ui.Node {
	if p.overview == nil {
		return nil
	}
	link, fields := p.link.Open(api.ViewField).With("field", p.link.Field), p.overview.Fields
	return p.frame.columnList.Draw([3]any{link, p.openings, p.overview.SchemaID}, func() ui.Node { return drawColumns(link, fields) })
}

func drawColumns(link api.Link, fields []api.Field) ui.Node {
	var items []ui.Node
	for _, field := range fields {
		if field.Depth > 0 {
			continue
		}
		if len(items) == columnsInNavigator {
			items = append(items, navItem(link.Open(api.ViewSchema), false, ui.Span("muted", "All columns…")))
			break
		}
		id := strconv.Itoa(field.ID)
		items = append(items, navItem(link.With("field", id), link.Field == id || link.Field == field.Name, ui.Span("clip grow", api.Printable(field.Name)),
			ui.Span("mono muted clip", field.Type)).Attr("title", field.Name+" "+field.Type))
	}
	return navSection("Columns", items...)
}
