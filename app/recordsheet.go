package app

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// A chosenCell is a cell of a records grid, with the whole of its row.
type chosenCell struct {
	Request api.Request // what the grid shows
	Index   int64       // the row's place in the answer to Request
	Columns []api.ResultColumn
	Values  []api.Value
	Column  int
}

// recordSheet is the state of a grid's details. The link's row (from 1) and
// column keys say which cell is open.
type recordSheet struct {
	followed string // the keys that the grid's cursor was last moved to
	cell     *chosenCell
	values   ui.Memo
	debut    ui.Debut // a held key passes cells without reading their files
}

// withoutCell returns the link with no cell open, for a change of the rows.
func withoutCell(link api.Link) api.Link { return link.Without("row", "column") }

// details makes the grid open cells in the drawer, and draws the open one.
func (r *records) details(p *page, l listing, table *ui.Table) {
	f := r.shown
	open := func(row, column int) {
		p.replace(p.link.With("row", strconv.Itoa(row+1)).With("column", f.columns[column].Name))
	}
	table.OnClick, table.OnOpen = open, open
	if blamable(l.Request.Op) {
		p.currentFields()
		table.OnKey = func(key string, row int) bool {
			if key == "b" {
				r.withValues(p, row, func(values []api.Value) {
					if link, ok := p.blameLink(f.columns, values); ok {
						p.navigate(link)
					}
				})
			}
			return key == "b"
		}
	}

	number, _ := strconv.Atoi(p.link.Get("row"))
	if number < 1 || f.done && int64(number) > f.matched || len(f.columns) == 0 {
		r.sheet = recordSheet{}
		return
	}
	at, column := number-1, max(columnIndex(f.columns, p.link.Get("column")), 0)
	table.OnSelect = open
	if f == r.feed {
		r.follow(p, l, at, column)
	}
	r.drawSheet(p, number)
}

// follow loads the row that the link names, and moves the cursor to it.
func (r *records) follow(p *page, l listing, at, column int) {
	f := r.feed
	row, values := f.record(p, at)
	if values == nil {
		return
	}
	if place := p.tableKey(f.key, at, column); r.sheet.followed != place {
		r.sheet.followed = place
		r.grid.SelectCell(at, column)
	}
	if values.Err != nil {
		f.err = values.Err
	}
	if values.Ready() && len(values.Value) == len(f.columns) {
		r.sheet.cell = &chosenCell{Request: l.Request, Index: row.Index, Columns: f.columns, Values: values.Value, Column: column}
	}
}

// maxSheetColumns bounds the list of a row's values; the grid has the rest.
const maxSheetColumns = 40

func (r *records) drawSheet(p *page, number int) {
	sheet := details{
		Heading: []ui.Node{ui.El("h2", "strong", ui.Text("Row "+api.Count(number)))},
		Close:   func() { p.replace(withoutCell(p.link)) },
	}
	cell := r.sheet.cell
	if cell == nil {
		p.showDetails(sheet)
		return
	}
	column, value := cell.Columns[cell.Column], cell.Values[cell.Column]
	var blame, filter, why ui.Node
	if blamable(cell.Request.Op) {
		if link, ok := p.blameLink(cell.Columns, cell.Values); ok {
			blame = ui.Link(link, "button", ui.Icon("clock"), ui.Text("Blame this row")).Attr("title", link.Where)
		}
	}
	if op := cell.Request.Op; value.Match != "" && (op == api.OpRows && cell.Request.Cast[column.Name] == "" || op == api.OpScan) {
		filter = ui.Link(withoutCell(p.link).With("where", both(p.link.Where, value.Match)), "button", ui.Icon("filter"), ui.Text("Filter by this value"))
	}
	if cell.Request.Op == api.OpRows {
		why = drawWhy(p, *cell, &r.sheet.debut)
	}
	sheet.Heading = append(sheet.Heading, blame, filter, drawReferent(p, cell.Request.Op, column.Name, value),
		ui.Button("Copy row", func() { p.Copy("Row", rowJSON(*cell)) }))
	first := cell.Column / maxSheetColumns * maxSheetColumns
	sheet.Body = ui.Div("sections",
		ui.Div("stack",
			ui.El("section", "section",
				ui.Div("section-title line", ui.El("h3", "clip", ui.Text(api.Printable(column.Name))), ui.Span("mono muted clip grow value-type", column.Type),
					ui.If(!value.Null, p.CopyButton("Value", value.Text))),
				ui.El("pre", "code wrap", drawValue(value, "", maxValueShown))), why),
		r.sheet.values.Draw(&cell.Values[first], func() ui.Node { return drawRowValues(cell, first) }))
	p.showDetails(sheet)
}

// drawReferent links to the file or commit that a value names.
func drawReferent(p *page, op api.Op, column string, value api.Value) ui.Node {
	switch {
	case value.Null:
	case holdsPaths(op, column):
		return ui.Link(p.fileLink(value.Text), "button", ui.Icon("file"), ui.Text("Show this file"))
	case op == api.OpScan && (strings.HasSuffix(column, "snapshot_id") || column == "parent_id"):
		return ui.Link(p.commitLink(value.Text), "button", ui.Icon("commit"), ui.Text("Show this commit"))
	}
	return nil
}

func drawRowValues(cell *chosenCell, first int) ui.Node {
	var facts []ui.Node
	for i := first; i < min(first+maxSheetColumns, len(cell.Columns)); i++ {
		facts = append(facts, ui.Fact(api.Printable(cell.Columns[i].Name), drawValue(cell.Values[i], "clip block", 200)))
	}
	title := "Row"
	if len(facts) < len(cell.Columns) {
		title = "Row: columns " + api.Count(first+1) + " to " + api.Count(first+len(facts)) + " of " + api.Count(len(cell.Columns))
	}
	return ui.Section(title, ui.Facts(facts...).Class("one-line"))
}

// maxValueShown keeps a huge value from stalling the page; Copy has all of it.
const maxValueShown = 100_000

func drawValue(value api.Value, class string, most int) ui.Node {
	switch {
	case value.Null:
		return ui.Span("null", "NULL")
	case value.Text == "":
		return ui.Span("muted mono", `""`)
	case len(value.Text) > most:
		return ui.Span(class, value.Text[:most]+"… ("+api.Size(int64(len(value.Text)))+" in all)")
	}
	return ui.Span(class, value.Text)
}

func (r *records) copyCell(p *page, row, column int) {
	r.withValues(p, row, func(values []api.Value) { p.Copy("Value", values[column].Text) })
}

// withValues fetches the whole of a row, of which the grid has only a line.
func (r *records) withValues(p *page, at int, use func([]api.Value)) {
	if row, ok := r.row(at); ok && r.shown == r.feed {
		result := r.feed.result
		p.act("Reading the row", func(ctx context.Context) ([]api.Value, error) { return result.Record(ctx, row.Index) }, use)
	}
}

func blamable(op api.Op) bool { return op == api.OpRows || op == api.OpDiff }

// rowJSON is a row as a line of JSON Lines.
func rowJSON(cell chosenCell) string {
	members := make([]string, len(cell.Columns))
	for i, column := range cell.Columns {
		name, _ := json.Marshal(column.Name) // a string
		members[i] = string(name) + ":" + string(cell.Values[i].JSON)
	}
	return "{" + strings.Join(members, ",") + "}"
}
