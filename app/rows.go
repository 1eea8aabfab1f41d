package app

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// rowsView shows the rows of the selected snapshot.
type rowsView struct{ records records }

func (v *rowsView) render(p *page) ui.Node {
	link := withoutCell(p.link)
	request, absent := link.Request(api.OpRows), api.SplitList(link.Get("absent"))
	chosen := slices.Clone(request.Select)
	if request.Select = slices.DeleteFunc(request.Select, func(name string) bool { return slices.Contains(absent, name) }); len(request.Select) == 0 {
		request.Select = nil
	}
	maps.DeleteFunc(request.Cast, func(name, _ string) bool { return slices.Contains(absent, name) })

	l := listing{Label: "Rows", Request: request, Lazy: true, Details: true, Empty: emptyRows(p), Sort: func(orderBy string) { v.sort(p, orderBy) }}
	if link.Where != "" || link.Select != "" || link.Cast != "" || link.OrderBy != "" {
		l.Mend = ui.LinkButton(link.Open(api.ViewRows), "Show all rows and columns")
	}
	grid := v.records.render(p, l)
	summary, countFailed := v.count(p, request)
	return ui.Pane(ui.Toolbar(
		p.PickerButton(ui.Picker{Label: "Columns", Choices: rowChoices(p.overview), Chosen: chosen, Apply: func(chosen []string) {
			casts := maps.Clone(request.Cast)
			maps.DeleteFunc(casts, func(name, _ string) bool { return chosen != nil && !slices.Contains(chosen, name) })
			stillAbsent := slices.DeleteFunc(absent, func(name string) bool { return !slices.Contains(chosen, name) })
			p.navigate(selecting(link, chosen).With("cast", joinCasts(casts)).With("absent", api.JoinList(stillAbsent)))
		}}),
		castButton(p, request),
		ui.FilterBox("Filter, as in SQL: "+filterExample(p.overview.Fields), link.Where, func(where string) { p.navigate(link.With("where", where)) }),
		ui.El("span", "muted summary", summary).Attr("role", "status"), countFailed,
		ui.Toggle("Count", link.Get("count") != "", func(on bool) { p.replace(p.link.With("count", flag(on))) }).Attr("title", "Count every row, after deletes"),
		p.downloadButton(request, "rows"), p.copyAsButton(request),
	), ui.If(len(absent) > 0, ui.Note("", ui.Text("Not in this snapshot's schema: "+api.Printable(strings.Join(absent, ", "))+"."))), grid)
}

// rowsSortedUnasked is how many rows a click on a header may read.
const rowsSortedUnasked = 1_000_000

// sort orders the rows, which takes reading all of them.
func (v *rowsView) sort(p *page, orderBy string) {
	sorted, total := withoutCell(p.link).With("order-by", orderBy), p.overview.Totals.Records
	if p.link.OrderBy != "" || v.records.feed.done || total == nil || *total <= rowsSortedUnasked {
		p.navigate(sorted)
		return
	}
	p.Dialog("Sort all rows?", func() ui.Node {
		return ui.Div("stack", ui.El("p", "", ui.Text("Sorting reads every row that matches into this tab, and the snapshot has about "+
			api.Count(*total)+". A filter or fewer columns make it quicker.")),
			ui.Div("row", ui.Link(sorted, "button primary", ui.Text("Sort")), ui.Button("Cancel", p.Close)))
	})
}

func emptyRows(p *page) ui.Node {
	switch {
	case p.overview.Commit == nil:
		return p.nothingCommitted()
	case p.link.Where != "":
		return ui.Empty("No rows match this filter.", clearFilter(p.link))
	}
	return ui.Empty("This snapshot has no rows.", ui.If(p.stepper(older) != nil, ui.Button("Show the snapshot before", p.stepper(older))))
}

// count says how many rows are shown and, once asked, of how many.
func (v *rowsView) count(p *page, request api.Request) (summary, failure ui.Node) {
	shown := v.records.summary()
	if shown == "" || v.records.feed.done {
		return ui.Text(shown), nil
	}
	first := "first " + api.Count(v.records.feed.matched)
	if p.link.Get("count") != "" {
		count := p.ask[[]struct{ Count string }](counted(request))
		if count.Err != nil {
			failure = p.errorButton("Count failed", count.Err)
		} else if count.Ready() && len(count.Value) == 1 {
			total, _ := strconv.ParseInt(count.Value[0].Count, 10, 64)
			return ui.Text(first + " of " + api.Plural(total, "row")), nil
		}
	}
	// Deletes can make the recorded total many times too high.
	if totals := p.overview.Totals; request.Where == "" && totals.Records != nil && *totals.Records > v.records.feed.matched &&
		totals.DeleteFiles != nil && *totals.DeleteFiles == 0 {
		return ui.Span("", first+" of ≈ "+api.Plural(*totals.Records, "row")).Attr("title", "As the snapshot's summary records. Count gives the exact number."), failure
	}
	return ui.Text(shown), failure
}

func rowChoices(o *api.Overview) []ui.Choice {
	var choices []ui.Choice
	for _, field := range o.Fields {
		if !field.Repeated {
			choices = append(choices, ui.Choice{Name: field.Name, Type: field.Type, Optional: field.Depth > 0})
		}
	}
	names := []string{"_file", "_pos", "_partition", "_spec_id"}
	if o.FormatVersion >= 3 {
		names = append(names, "_row_id", "_last_updated_sequence_number")
	}
	for _, name := range names {
		if _, taken := fieldNamed(o.Fields, name); !taken {
			choices = append(choices, ui.Choice{Name: name, Type: "metadata", Optional: true})
		}
	}
	return choices
}

// filterExample is a filter that works on this table.
func filterExample(fields []api.Field) string {
	for _, field := range fields {
		if field.Depth == 0 && (field.Type == "int" || field.Type == "long") {
			return api.QuoteName(field.Name) + " > 100"
		}
	}
	if len(fields) == 0 {
		return "id > 100"
	}
	return api.QuoteName(fields[0].Name) + " IS NOT NULL"
}

// castButton opens the list of casts, and a line that adds one.
func castButton(p *page, request api.Request) ui.Node {
	var columns []ui.Option
	for _, choice := range rowChoices(p.overview) {
		if request.Select == nil && !choice.Optional || slices.Contains(request.Select, choice.Name) {
			columns = append(columns, ui.Option{Value: choice.Name, Label: choice.Name})
		}
	}
	if len(columns) == 0 {
		return nil
	}
	cast := func(column, typeName string) {
		casts := map[string]string{}
		maps.Copy(casts, request.Cast)
		if casts[column] = typeName; typeName == "" {
			delete(casts, column)
		}
		p.navigate(withoutCell(p.link).With("cast", joinCasts(casts)))
	}
	return p.PopoverButton("Cast", func() func() ui.Node {
		column, typeName := columns[0].Value, "string"
		return func() ui.Node {
			lines := ui.Each(slices.Sorted(maps.Keys(request.Cast)), func(name string) ui.Node {
				return ui.Div("line", ui.Span("clip grow", name), ui.Span("mono", "→ "+request.Cast[name]),
					ui.IconButton("close", "Remove the cast of "+name, func() { cast(name, "") }))
			})
			typed := ui.Input("Type", "type", typeName, func(text string) { typeName = text }).Class("mono").Attr("size", 14)
			ui.On(typed, "keydown", func(e ui.Event) {
				if ui.Key(e) == "Enter" {
					e.PreventDefault()
					cast(column, typeName)
				}
			})
			return ui.Div("picker casts stack", ui.If(len(lines) > 0, ui.Div("", lines...)),
				ui.Div("line", ui.Select("Column", column, columns, func(name string) { column = name }).Class("grow"), ui.Text("→"), typed,
					ui.Button("Cast", func() { cast(column, typeName) }).Class("primary")),
				ui.Span("muted small", "Any Iceberg type, such as string, long, double, decimal(18, 2), date or timestamp."))
		}
	}, ui.Text("Cast"), ui.If(len(request.Cast) > 0, ui.Badge("accent", ui.Text(api.Count(len(request.Cast))))))
}
