package app

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// The values of the schema view's part key. Without one it shows the fields.
const (
	evolutionPart  = "evolution"
	specsPart      = "specs"
	sortOrdersPart = "sort-orders"
)

// schemaView shows a schema, a partition spec or a sort order or, given from
// and to, the difference between two.
type schemaView struct {
	fields    fieldList
	layout    ui.Grid
	versions  ui.LongList
	evolution evolutionMap
}

// A version is one schema, partition spec or sort order.
type version struct {
	id      int
	text    string
	current bool
	commit  *api.CommitStamp
}

func (v *schemaView) render(p *page) ui.Node {
	part := p.link.Get("part")
	parts := linkTabs([][2]string{{"", "Fields"}, {evolutionPart, "Evolution"}, {specsPart, "Partition specs"}, {sortOrdersPart, "Sort orders"}},
		part, func(part string) api.Link { return p.link.Open(api.ViewSchema).With("part", part) })
	if part == evolutionPart {
		return v.evolution.render(p, parts)
	}
	all := p.ask[api.Versions](api.Request{Op: api.OpVersions})
	if waiting := p.pending(all); waiting != nil {
		return ui.Pane(ui.Toolbar(parts), waiting)
	}

	noun, shown, versions := "schema", p.overview.SchemaID, schemaVersions(all.Value.Schemas)
	switch part {
	case specsPart:
		noun, shown, versions = "spec", p.overview.Spec.ID, layoutVersions(all.Value.Specs)
	case sortOrdersPart:
		noun, shown, versions = "order", p.overview.SortOrder.ID, layoutVersions(all.Value.SortOrders)
	}
	to := cmp.Or(p.link.To, strconv.Itoa(shown))
	var body, filter ui.Node
	if noun == "schema" {
		body = v.fields.render(p, p.link.From, to)
		filter = p.textFilter("Filter by name or type")
	} else {
		body = drawLayout(p, &v.layout, part, p.link.From, to)
	}
	return ui.Pane(ui.Toolbar(parts, drawSides(p, noun, versions, to), filter),
		ui.Div("split", body, v.drawVersions(p, noun, versions, to)))
}

func schemaVersions(schemas []api.SchemaVersion) []version {
	versions := make([]version, len(schemas))
	for i, schema := range schemas {
		versions[i] = version{schema.ID, schema.Summary, schema.Current, schema.FirstCommit}
	}
	return versions
}

func layoutVersions(layouts []api.Layout) []version {
	versions := make([]version, len(layouts))
	for i, layout := range layouts {
		versions[i] = version{id: layout.ID, text: layout.Text, current: layout.Current}
	}
	return versions
}

// drawSides chooses the version shown, and the one it is compared with.
func drawSides(p *page, noun string, versions []version, to string) ui.Node {
	var options []ui.Option
	listed := map[int]bool{}
	for _, version := range slices.Backward(versions) {
		if id := strconv.Itoa(version.id); !listed[version.id] {
			options = append(options, ui.Option{Value: id, Label: noun + " " + id})
		}
		listed[version.id] = true
	}
	if len(options) < 2 {
		return nil
	}
	return ui.Div("line",
		ui.Select("Compare from", p.link.From, append([]ui.Option{{Label: "Compare from…"}}, options...), func(id string) {
			p.navigate(p.link.With("from", id).With("to", to))
		}), ui.Span("muted", "→"),
		ui.Select("Version", to, options, func(id string) { p.navigate(p.link.With("to", id)) }))
}

// versionHeight is the least that a line of the list of versions takes.
const versionHeight = 48

// drawVersions lists the versions, newest first. Each opens what it changed.
func (v *schemaView) drawVersions(p *page, noun string, versions []version, to string) ui.Node {
	marked := false
	list := v.versions.Draw("", len(versions), versionHeight, func(line int) ui.Node {
		i := len(versions) - 1 - line
		version := versions[i]
		link := p.versionsLink(p.link.Get("part"), versions[max(i-1, 0)].id, version.id)
		if i == 0 {
			link.From = ""
		}
		when := ""
		if version.commit != nil {
			when = p.timeText(version.commit.TimestampMs)
		}
		item := ui.Link(link, "version", ui.Span("strong", noun+" "+link.To), ui.If(version.current, ui.Badge("accent", ui.Text("current"))),
			ui.Span("muted small clip grow number", when), ui.Span("version-text", api.Printable(version.text)))
		if link.To == to && !marked {
			marked = true
			item.Aria("current", true)
		}
		return item
	})
	return ui.El("nav", "versions", ui.El("h2", "nav-heading", ui.Text(api.Plural(len(versions), "version"))), list).Aria("label", "Versions")
}
