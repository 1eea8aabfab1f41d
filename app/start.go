package app

import (
	"slices"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// startView is what a link without a table shows.
type startView struct {
	typed   string
	greeted string   // the showing in which the field was given the keyboard
	recent  []string // the fragments of recent tables, newest first
}

const maxRecent = 12

func (v *startView) visited(link api.Link) {
	if embedded() || !api.CanRemember(link) {
		return
	}
	entry := tableOnly(link).Fragment()
	recall(recentKey, &v.recent) // another tab may have added to them
	v.recent = slices.DeleteFunc(v.recent, func(other string) bool { return other == entry })
	v.recent = append([]string{entry}, v.recent[:min(len(v.recent), maxRecent-1)]...)
	remember(recentKey, v.recent)
}

// pasted reads what a user gives as a table: a location, a name, or a whole
// link to any copy of the page.
func pasted(text string) api.Link {
	text = strings.Trim(text, " \t\"'")
	if _, fragment, ok := strings.Cut(text, "#"); ok {
		if link, err := api.ParseLink(fragment); err == nil && (link.Table != "" || link.Share != "") {
			return link
		}
	}
	return api.Link{Table: text}
}

// onlyTable returns the table of a server that was given just one, if the page
// was opened without a link. The start page is a click away.
func (p *page) onlyTable() (api.Link, bool) {
	site := p.site.Value
	if p.openings > 1 || p.link != (api.Link{}) || !site.Server || site.Browse || len(site.Tables) != 1 {
		return api.Link{}, false
	}
	return api.Link{Table: site.Tables[0].Name}, true
}

func (v *startView) render(p *page) ui.Node {
	open := func() {
		if link := pasted(v.typed); link != (api.Link{}) {
			p.navigate(link)
		} else {
			ui.Focus("main input")
		}
	}
	if v.greeted != p.viewID && !embedded() && !narrow() {
		v.greeted = p.viewID
		p.After(func() { ui.Focus(".start input") })
	}
	field := ui.Input("Table", "https://example.com/warehouse/orders", v.typed, func(text string) { v.typed = text }).Class("mono grow")
	ui.On(field, "keydown", func(e ui.Event) {
		if ui.Key(e) == "Enter" {
			open()
		}
	})
	return ui.Scroll("Start", ui.Div("start",
		ui.El("h1", "title", ui.Text("Open an Iceberg table")),
		ui.Div("stack",
			ui.Div("line", field, ui.Button("Open", open).Class("primary")),
			ui.El("p", "muted", ui.Text("Paste the URL of a table's folder or of a metadata file, or a share link.")),
			ui.Div("row", ui.ButtonWithIcon("folder", "Choose a folder…", p.client.PickFolder).Class("labelled"),
				ui.Span("muted", "or drop one here. It is read in your browser, and never uploaded."))),
		v.drawListed(p), v.drawRecent()))
}

func tableLine(link api.Link, location string) ui.Node {
	if location == tableName(link) {
		location = ""
	}
	return ui.Link(link, "nav-item", ui.Icon("table"), ui.Span("clip start-name", tableName(link)),
		ui.Span("clip grow muted small", api.Printable(location)))
}

func (v *startView) drawListed(p *page) ui.Node {
	site := p.site.Value
	if api.CodeOf(p.site.Err) == api.AccessDenied || api.CodeOf(p.site.Err) == api.NoCredentials {
		return p.Error(p.site.Err, p.retry)
	}
	if len(site.Tables) == 0 && !site.Browse {
		return nil
	}
	lines := ui.Each(site.Tables, func(table api.SiteTable) ui.Node {
		return tableLine(api.Link{Table: table.Name}, table.Location)
	})
	return ui.Section("Tables", ui.Div("", lines...),
		ui.If(site.Browse, ui.El("p", "muted", ui.Text("Browse and search the server's tables in the navigator, or press Ctrl+K."))))
}

func (v *startView) drawRecent() ui.Node {
	if len(v.recent) == 0 {
		return nil
	}
	lines := ui.Each(v.recent, func(entry string) ui.Node {
		link, err := api.ParseLink(entry)
		return ui.If(err == nil, tableLine(link, link.Table))
	})
	return ui.Section("Recent", ui.Div("stack", ui.Div("", lines...), ui.Div("", ui.Button("Clear recent tables", func() {
		v.recent = nil
		remember(recentKey, v.recent)
	}))))
}
