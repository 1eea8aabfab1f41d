package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// drawSheet fills the drawer with the open line of a diff or a blame, in place
// of its bare record.
func (g *changeGrid) drawSheet(p *page, request api.Request, layout changeRecords, key []string) {
	cell := g.records.sheet.cell
	if cell == nil || len(cell.Values) != len(layout.columns) {
		return
	}
	line := changeLine{layout, cell.Values}
	class, sign, word := rowMark(line.values[layout.kind].Text)
	heading := []ui.Node{ui.El("h2", "strong", ui.Text("Row")), ui.Badge(class, ui.Text(sign+" "+word))}
	if link, ok := p.blameLink(layout.columns[:layout.kind], line.values); ok && (request.Op != api.OpBlame || link.Where != request.Where) {
		heading = append(heading, ui.Link(link, "button", ui.Icon("clock"), ui.Text("Blame this row")).Attr("title", link.Where))
	}
	at := line.snapshotWithRow(p, request)
	if commit := line.commit(); commit != "" {
		heading = append(heading, ui.Link(p.commitLink(commit), "button", ui.Icon("commit"), ui.Text("Open the commit")),
			ui.LinkButton(p.diffLink("", commit), "All its changes"))
	}
	row := chosenCell{Columns: layout.columns[:layout.kind], Values: line.values}
	heading = append(heading, ui.Button("Copy row", func() { p.Copy("Row", rowJSON(row)) }))

	changed := changedColumns(line.values[layout.changed].Text)
	column := cell.Column
	if column >= layout.kind {
		column = slices.Concat(changed, []int{0})[0]
	}
	var why ui.Node
	if where, exact := rowMatch(layout.columns[:layout.kind], line.values); at.Travels() && (exact || len(key) > 0) {
		why = drawOrigin(p, p.ask[api.Origin](api.Request{Op: api.OpOrigin, Selector: at, Field: layout.columns[column].Name, Where: where}), at)
	}
	p.showDetails(details{Heading: heading, Close: func() { p.replace(withoutCell(p.link)) },
		Body: ui.Div("sections", ui.Div("stack", line.drawCells(changed, column), why), drawRowValues(&row, column/maxSheetColumns*maxSheetColumns))})
}

// changeLine is one record of a diff or a blame, in full.
type changeLine struct {
	changeRecords
	values []api.Value
}

// commit is the id of the snapshot that made a blame's line, or "".
func (l changeLine) commit() string {
	if at := columnIndex(l.columns, api.CommitIDColumn); at >= 0 && !l.values[at].Null {
		return l.values[at].Text
	}
	return ""
}

// snapshotWithRow selects the snapshot that holds the line's row, under the
// schema that the line is shown in. It is empty while that is unknown.
func (l changeLine) snapshotWithRow(p *page, request api.Request) api.Selector {
	if request.Op == api.OpBlame {
		if request.To = l.commit(); request.To == "" {
			return api.Selector{}
		}
		request.Schema = strconv.Itoa(p.overview.SchemaID)
	}
	to := p.diffEnd(request).Value
	if to.Commit == nil {
		return api.Selector{}
	}
	at := api.Selector{Snapshot: to.Commit.ID, Schema: strconv.Itoa(to.SchemaID)}
	if l.values[l.kind].Text == api.ChangeDelete {
		if at.Snapshot = to.Commit.ParentID; request.From != "" {
			at.Snapshot = p.refTarget(request.From)
		}
	}
	return at
}

// drawCells shows the changed cells and the chosen one, whole.
func (l changeLine) drawCells(changed []int, chosen int) ui.Node {
	shown := changed[:min(len(changed), maxSheetColumns)]
	if !slices.Contains(shown, chosen) {
		shown = append([]int{chosen}, shown...)
	}
	return ui.Div("stack", ui.Each(shown, func(column int) ui.Node {
		side := func(class, sign string, value api.Value) ui.Node {
			return ui.El("pre", "code wrap side "+class, ui.Span("sign", sign), drawValue(value, "", maxValueShown))
		}
		body := ui.El("pre", "code wrap", drawValue(l.values[column], "", maxValueShown))
		if slices.Contains(changed, column) {
			body = ui.Div("", side("tint-remove", "− ", l.values[l.old(column)]), side("tint-add", "+ ", l.values[column]))
		}
		return ui.El("section", "section", ui.Div("section-title line", ui.El("h3", "clip", ui.Text(api.Printable(l.columns[column].Name))),
			ui.Span("mono muted clip grow value-type", l.columns[column].Type)), body)
	})...)
}

// rowMatch is a filter for the rows that have these values. It is exact unless
// some column cannot be compared.
func rowMatch(columns []api.ResultColumn, values []api.Value) (where string, exact bool) {
	var tests []string
	for i := range columns {
		if values[i].Match != "" {
			tests = append(tests, values[i].Match)
		}
	}
	return strings.Join(tests, " AND "), len(tests) == len(columns)
}
