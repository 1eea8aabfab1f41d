package app

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// A listing says which records a grid shows, and how.
type listing struct {
	Label   string
	Request api.Request
	// View filters and sorts the result where it is held, without reading again.
	View api.Arrangement
	// Lazy reads only as far as the user scrolls, and otherwise to the end.
	Lazy bool
	// Details opens a chosen cell in the drawer and keeps it in the link. Only
	// a view's main grid may set it.
	Details bool
	// Sort, if set, makes headers sort: it gets the new order, as "name desc".
	Sort  func(orderBy string)
	Empty ui.Node
	// Mend is offered beside an error, such as a button that clears the filter.
	Mend ui.Node
	// Adjust may change anything about the grid: wrap Cell, or set RowClass.
	Adjust func(*ui.Table)
}

// records shows the records that answer a request in a virtual grid. Keep one
// in a view; its zero value is ready.
type records struct {
	grid  ui.Grid
	feed  *feed
	shown *feed // feed, or the one before until feed has rows
	sheet recordSheet

	headed *feed // the one that heads describe
	heads  []ui.Column
}

// render draws the notes, the grid and any error. Call it before summary, and
// before row and text, which read what it has loaded.
func (r *records) render(p *page, l listing) ui.Node {
	result, key := p.result(l.Request)
	key = p.tableKey(key, l.View)
	if r.feed == nil || r.feed.key != key {
		r.feed = &feed{key: key, result: result, view: l.View, brief: l.Request.Op == api.OpScan}
	}
	f := r.feed
	f.err = nil
	if !l.Lazy {
		f.finish(p)
	}
	if !f.started() {
		f.fetch(p, 0, blockRows, false)
	}
	if f.started() || f.err != nil {
		r.shown = f
	}
	switch {
	case f.err != nil && !f.started():
		return ui.Pane(ui.Notes(f.notes), nil, p.failure(f.err, l.Mend))
	case r.shown == nil || !r.shown.started():
		return ui.Pane(ui.Notes(f.notes), nil, loading())
	}

	table := r.table(p, l)
	if l.Details {
		r.details(p, l, &table)
	}
	if l.Adjust != nil {
		l.Adjust(&table)
	}
	grid := r.grid.Render(&p.Screen, table)
	pane := ui.Pane(ui.Notes(f.notes), r.interruption(p), grid)
	if r.shown != f {
		pane.Class("stale")
	}
	return pane
}

// interruption says that the rows shown are not all, and why.
func (r *records) interruption(p *page) ui.Node {
	switch err := r.feed.err; {
	case err == nil:
		return nil
	case api.CodeOf(err) == api.Canceled:
		return ui.Note("change", ui.Text("Canceled: these rows are partial. "), ui.Button("Continue", p.retry))
	default:
		return ui.Div("", p.failure(err), ui.Note("change", ui.Text("These rows are partial: they were read before the error.")))
	}
}

// headings describes the feed's columns to the grid. They are kept, since a
// table can have hundreds.
func (r *records) headings(l listing) []ui.Column {
	f := r.shown
	if r.headed == f {
		return slices.Clone(r.heads) // Adjust may change them
	}
	r.headed, r.heads = f, nil
	sorted, descending := sortedBy(cmp.Or(f.view.OrderBy, l.Request.OrderBy))
	for _, column := range f.columns {
		heading := ui.Column{Name: api.Printable(column.Name), Type: column.Type, Numeric: column.Numeric}
		if l.Request.Op == api.OpRows && column.FieldID > 0 {
			heading.ID = strconv.Itoa(column.FieldID)
		}
		if api.QuoteName(column.Name) == sorted {
			heading.Sorted = either(descending, "descending", "ascending")
		}
		r.heads = append(r.heads, heading)
	}
	return slices.Clone(r.heads)
}

func (r *records) table(p *page, l listing) ui.Table {
	f := r.shown
	table := ui.Table{Label: l.Label, Key: f.key, Rows: int(f.matched), Columns: r.headings(l)}
	plain := l.Adjust == nil // so a row is just what its block holds
	if plain {
		table.RowKey = func(at int) any { return f.blocks[at/blockRows] }
	}
	table.Cell = func(at, column int) ui.Cell {
		cell := r.cell(at, column)
		if cell.Class == "" && cell.Text != "" && holdsPaths(l.Request.Op, f.columns[column].Name) {
			return p.pathCell(cell.Text)
		}
		return cell
	}
	table.Load = func(first, end int) bool {
		if plain && len(f.columns) > 4*bandStep {
			f.band.first, f.band.end = r.grid.Span()
		}
		return f == r.feed && f.cover(p, first, end)
	}
	if f.done {
		table.Empty = l.Empty
	}
	if l.Sort != nil {
		table.OnSort = func(column int) { l.Sort(nextOrder(cmp.Or(l.View.OrderBy, l.Request.OrderBy), f.columns[column].Name)) }
	}
	table.OnCopy = func(row, column int) { r.copyCell(p, row, column) }
	return table
}

// row returns a row by its place in the grid, if it is loaded.
func (r *records) row(at int) (api.Row, bool) {
	if r.shown == nil {
		return api.Row{}, false
	}
	return r.shown.row(at)
}

func (r *records) columns() []api.ResultColumn {
	if r.shown == nil {
		return nil
	}
	return r.shown.columns
}

func columnIndex(columns []api.ResultColumn, name string) int {
	return slices.IndexFunc(columns, func(c api.ResultColumn) bool { return c.Name == name })
}

// cell draws one value: NULL, "" and the string NULL all look different.
// The engine has made its text printable.
func (r *records) cell(at, column int) ui.Cell {
	if r.shown == nil {
		return ui.Cell{}
	}
	switch text, ok := r.shown.text(at, column); {
	case !ok:
		return ui.Cell{}
	case text == nil:
		return ui.Cell{Text: "NULL", Class: "null"}
	case *text == "":
		return ui.Cell{Text: `""`, Class: "muted mono"}
	case r.shown.columns[column].Nested:
		return ui.Cell{Text: *text, Class: "mono"}
	default:
		return ui.Cell{Text: *text}
	}
}

// holdsPaths reports whether a column names the table's own files.
func holdsPaths(op api.Op, column string) bool {
	switch column {
	case "file_path", "path", "file", "manifest_list", "referenced_data_file", "delete_file_path":
		return op == api.OpScan
	}
	return column == "_file"
}

// summary counts the rows, and says so when they are not all.
func (r *records) summary() string {
	switch f := r.feed; {
	case f == nil || !f.started():
		return ""
	case !f.done:
		return "first " + api.Plural(f.matched, "row")
	case f.matched != f.loaded:
		return api.Count(f.matched) + " of " + api.Plural(f.loaded, "row")
	default:
		return api.Plural(f.matched, "row")
	}
}
