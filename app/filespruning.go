package app

import (
	"slices"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// pruningReport explains what a filter spares an engine. The link's verdict key
// names the rule whose files are listed.
type pruningReport struct{ rules ui.Grid }

func (v *pruningReport) render(p *page, list *fileList) ui.Node {
	unmarked := p.link.Without("verdict")
	if p.link.Where == "" {
		example := filterExample(p.overview.Fields)
		return ui.Empty("Type a query's filter to see which manifests and files an engine must read for it, and why.",
			ui.Link(unmarked.With("where", example), "button", ui.Text("Try "), ui.Span("mono clip", api.Printable(example))))
	}
	asked := p.ask[api.Pruning](api.Request{Op: api.OpPruning, Selector: p.link.Selector, Where: p.link.Where})
	if asked.Err != nil {
		return p.failure(asked.Err, clearFilter(unmarked))
	}
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	pruning := asked.Value
	if verdict := p.link.Get("verdict"); verdict != "" {
		request := listRequest(p.link.Selector, api.FileListArgs{Verdict: verdict})
		request.Where = p.link.Where
		list.show(p, verdictLabel(verdict), request, unmarked)
	}
	all, read := pruning.All, pruning.Rules[0].Pruned
	meter := func(name string, part, whole int64, text func(int64) string) ui.Node {
		return ui.Div("meter", ui.Span("muted", name), ui.El("span", "", ui.Span("strong", text(part)), ui.Text(" of "+text(whole))),
			ui.Div("track", ui.If(part > 0, shareBar("", part, whole))))
	}
	return ui.Scroll("Pruning", ui.Div("pictures",
		ui.Section("An engine must read",
			ui.Div("meters", meter("Manifests", read.Manifests, all.Manifests, api.Count), meter("Data files", read.Data.Files, all.Data.Files, api.Count),
				ui.If(all.Deletes.Files > 0, meter("Delete files", read.Deletes.Files, all.Deletes.Files, api.Count)),
				meter("Bytes, at most", read.Data.Bytes+read.Deletes.Bytes, all.Data.Bytes+all.Deletes.Bytes, api.Size)),
			ui.If(all.Data.Files > 0 && read.Data.Files == all.Data.Files, ui.Note("change", ui.Text("This filter prunes no data file. The reasons are below.")))),
		ui.Section("By rule", ui.Div("marks", v.rules.Render(&p.Screen, ruleTable(p, asked.key, pruning.Rules, unmarked)))),
		ui.Section("By column", drawColumnPruning(p, pruning))))
}

func verdictLabel(verdict string) string {
	if verdict == api.VerdictRead {
		return "Must be read"
	}
	return "Dropped: " + verdict
}

func ruleTable(p *page, key string, rules []api.PruningRule, unmarked api.Link) ui.Table {
	type rule = api.PruningRule
	table := itemTable("Pruning rules", key, rules,
		textColumn("Verdict", func(r rule) ui.Cell { return textCell(verdictLabel(r.Name)) }),
		numberColumn("Manifests", func(r rule) ui.Cell { return countCell(r.Manifests) }),
		numberColumn("Data files", func(r rule) ui.Cell { return countCell(r.Data.Files) }),
		numberColumn("Delete files", func(r rule) ui.Cell { return countCell(r.Deletes.Files) }),
		numberColumn("Size", func(r rule) ui.Cell { return sizeCell(r.Data.Bytes + r.Deletes.Bytes) }),
		itemColumn[rule]{ui.Column{Name: "Meaning", Grow: true}, func(r rule) ui.Cell { return ui.Cell{Text: r.Meaning, Title: r.Meaning, Class: "muted"} }})
	open := func(row, _ int) { p.navigate(unmarked.With("verdict", rules[row].Name)) }
	table.WholeRows, table.OnClick, table.OnOpen = true, open, open
	return table
}

func drawColumnPruning(p *page, pruning api.Pruning) ui.Node {
	if len(pruning.Columns) == 0 {
		return ui.Span("muted", "The filter has the same value for every row, whatever its columns hold.")
	}
	return ui.Facts(ui.Each(pruning.Columns, func(column api.ColumnPruning) ui.Node {
		name := ui.Text(api.Printable(column.Name))
		if _, inSchema := fieldWithID(p.overview.Fields, column.FieldID); inSchema {
			name = ui.TextLink(p.fieldLink(column.FieldID), api.Printable(column.Name))
		}
		lines := ui.Each(column.Reasons, func(reason string) ui.Node { return ui.El("p", "", ui.Text(api.Printable(reason))) })
		return ui.Div("fact", ui.El("dt", "", name), ui.El("dd", "", slices.Insert(lines, 0, ui.Node(
			ui.El("p", "strong", ui.Text("Alone it drops "+api.Count(column.Dropped)+" of "+api.Plural(pruning.All.Data.Files, "data file")+"."))))...))
	})...)
}
