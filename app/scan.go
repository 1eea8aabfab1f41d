package app

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// scanView shows a metadata table.
type scanView struct {
	records records
	columns feed   // of the whole metadata table, for the picker
	whole   string // the key of the unfiltered scan, if the engine holds it
}

const defaultScan = "files"

// scanTravels reports whether a metadata table takes a selector.
func scanTravels(name string) bool {
	return !slices.Contains(api.MetadataTables(), api.MetadataTable{Name: name, Travels: false})
}

func (v *scanView) render(p *page) ui.Node {
	link := withoutCell(p.link)
	request := link.Request(api.OpScan)
	request.Name = cmp.Or(request.Name, defaultScan)
	request.IgnoreCase = link.Get("ignore-case") != ""
	counting := link.Get("count") != ""

	l := v.listing(p, request)
	l.Empty = ui.Empty("This metadata table has no rows.")
	if link.Where != "" {
		l.Mend = clearFilter(link)
		l.Empty = ui.Empty("No rows match this filter.", clearFilter(link))
	}
	if link.Travels() && !scanTravels(request.Name) {
		l.Mend = ui.LinkButton(link.At(""), "Show it without a snapshot")
	}
	if counting {
		l = listing{Label: "Count", Mend: l.Mend, Request: counted(request)}
	}
	grid := v.records.render(p, l)
	return ui.Pane(ui.Toolbar(
		p.MenuButton("Metadata table", func() []ui.MenuItem { return v.tables(p, request.Name) }, ui.Icon("table"), ui.Span("strong clip", request.Name)),
		v.picker(p, request),
		ui.FilterBox("Filter, as in SQL: "+scanExample(request.Name), link.Where, func(where string) { p.navigate(link.With("where", where)) }),
		ui.If(!counting, ui.Span("muted summary", v.records.summary()).Attr("role", "status")),
		ui.Toggle("Count", counting, func(on bool) { p.navigate(link.With("count", flag(on))) }).Attr("title", "Count the rows without building them"),
		p.downloadButton(request, request.Name),
	), grid)
}

// listing filters and sorts in the engine's held rows where it can, which is at
// once, and otherwise asks for a new scan, which can prune.
func (v *scanView) listing(p *page, request api.Request) listing {
	l := listing{Label: request.Name, Details: true, Sort: func(orderBy string) {
		p.navigate(withoutCell(p.link).With("order-by", orderBy))
	}}
	l.Request = request.WithArgs(api.ScanArgs{Held: true})
	sorted, _ := sortedBy(request.OrderBy)
	everything := request.Select == nil && !request.IgnoreCase
	if everything && !namesStatistics(request.OrderBy) || slices.ContainsFunc(request.Select, func(name string) bool { return api.QuoteName(name) == sorted }) {
		l.View.OrderBy, l.Request.OrderBy = request.OrderBy, ""
	}
	unfiltered := l.Request
	unfiltered.Where = ""
	needsMore := v.lacksStatistics() && namesStatistics(request.Where)
	if key := p.tableKey(unfiltered); everything && (request.Where == "" || v.whole == key && !needsMore) {
		v.whole, l.Request, l.View.Where = key, unfiltered, request.Where
	} else {
		v.whole = ""
	}
	return l
}

// lacksStatistics reports whether the grid lists files without their statistics.
func (v *scanView) lacksStatistics() bool {
	has := func(name string) bool { return columnIndex(v.records.columns(), name) >= 0 }
	return (has("file_format") || has("data_file")) && !has("readable_metrics")
}

func namesStatistics(text string) bool {
	return slices.ContainsFunc(api.StatisticsColumns(), func(name string) bool { return strings.Contains(strings.ToLower(text), name) })
}

func (v *scanView) tables(p *page, shown string) []ui.MenuItem {
	var items []ui.MenuItem
	heading := ""
	for _, table := range api.MetadataTables() {
		link, group := p.link.Open(api.ViewScan).With("name", table.Name), "Of the selected snapshot"
		if !table.Travels {
			link, group = link.At(""), "Of all snapshots"
		}
		if group != heading {
			items, heading = append(items, ui.MenuItem{Label: group}), group
		}
		items = append(items, ui.MenuItem{Label: table.Name, Checked: table.Name == shown, Do: func() { p.navigate(link) }})
	}
	return items
}

func (v *scanView) picker(p *page, request api.Request) ui.Node {
	columns := v.records.columns()
	if request.Select == nil && v.lacksStatistics() {
		for _, column := range columns {
			request.Select = append(request.Select, column.Name)
		}
	}
	if request.Select != nil || p.link.Get("count") != "" {
		result, key := p.result(api.Request{Op: api.OpScan, Name: request.Name, Selector: request.Selector, Limit: new(int64)})
		if v.columns.key != key {
			v.columns = feed{key: key, result: result}
		}
		v.columns.fetch(p, 0, blockRows, false)
		columns = v.columns.columns
	}
	picker := ui.Picker{Label: "Columns", Chosen: request.Select, Apply: func(chosen []string) {
		p.navigate(selecting(withoutCell(p.link), chosen))
	}}
	for _, column := range columns {
		picker.Choices = append(picker.Choices, ui.Choice{Name: column.Name, Type: column.Type})
	}
	return p.PickerButton(picker)
}

func scanExample(name string) string {
	switch name {
	case "snapshots":
		return "operation = 'overwrite'"
	case "history":
		return "is_current_ancestor = FALSE"
	case "refs":
		return "type = 'TAG'"
	case "metadata_log_entries":
		return "timestamp >= '2026-01-31'"
	case "manifests", "all_manifests":
		return "added_data_files_count > 10"
	case "entries", "all_entries":
		return "status = 2"
	case "position_deletes":
		return "pos < 100"
	}
	return "record_count > 1000"
}

// counted asks for the number of a request's records.
func counted(request api.Request) api.Request {
	request.Count, request.Select, request.Cast, request.OrderBy = true, nil, nil, ""
	return request
}
