package app

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// changeGrid shows the records of a diff or a blame, asked for with
// api.ChangeArgs.Lines: tinted lines, and old → new in each changed cell.
type changeGrid struct {
	records records
	// widest has the letters of each changed column's longest old → new so far,
	// since the first lines, to which a grid fits itself, may have none.
	widest map[string]int
}

// changeRecords says where the parts of such a record lie.
type changeRecords struct {
	columns []api.ResultColumn
	kind    int // the row's own columns come before it
	changed int // their old values follow it
}

func changeRecordsOf(columns []api.ResultColumn) changeRecords {
	return changeRecords{columns, columnIndex(columns, api.ChangeTypeColumn), columnIndex(columns, api.ChangedColumn)}
}

func (c changeRecords) old(column int) int { return c.changed + 1 + column }

// changedColumns reads a value of api.ChangedColumn.
func changedColumns(list string) (columns []int) {
	for item := range strings.SplitSeq(list, ",") {
		if column, err := strconv.Atoi(item); err == nil {
			columns = append(columns, column)
		}
	}
	return columns
}

// cellText is a cell's line, and "" for null.
func cellText(row api.Row, column int) string {
	if column < 0 || column >= len(row.Cells) || row.Cells[column] == nil {
		return ""
	}
	return *row.Cells[column]
}

// rowMark gives the tint, the sign and the word for a change of a row.
func rowMark(kind string) (class, sign, word string) {
	class, sign = diffMark(kind != api.ChangeInsert, kind != api.ChangeDelete, true)
	return class, sign, map[string]string{"add": "inserted", "remove": "deleted", "change": "updated"}[class]
}

// render draws the grid with the columns named first at its left, and then
// those that the first lines change, so that no change hides beyond the edge.
func (g *changeGrid) render(p *page, l listing, first []string) ui.Node {
	adjust := l.Adjust
	l.Adjust = func(table *ui.Table) {
		layout := changeRecordsOf(g.records.columns())
		g.arrange(p, table, layout, g.shownColumns(layout, first))
		if l.Details {
			g.drawSheet(p, l.Request, layout, first)
		}
		if adjust != nil {
			adjust(table)
		}
	}
	return ui.Pane(g.records.render(p, l)).Class("changes")
}

func (g *changeGrid) shownColumns(layout changeRecords, first []string) []int {
	rank := make([]int, layout.kind)
	for at := range blockRows {
		row, _ := g.records.row(at)
		for _, column := range changedColumns(cellText(row, layout.changed)) {
			rank[column] = -1
			g.editCell(layout, at, column)
		}
	}
	own := make([]int, layout.kind)
	for column := range own {
		own[column] = column
		if at := slices.Index(first, layout.columns[column].Name); at >= 0 {
			rank[column] = at - len(first) - 1
		}
	}
	slices.SortStableFunc(own, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	commit := columnIndex(layout.columns, api.CommitIDColumn)
	if commit < 0 {
		return append([]int{layout.kind}, own...)
	}
	var about []int
	for _, name := range []string{api.CommitTimeColumn, api.CommitOperationColumn, api.CommitJobColumn} {
		about = append(about, columnIndex(layout.columns, name))
	}
	if narrow() {
		return slices.Concat([]int{commit, layout.kind}, own, about)
	}
	return slices.Concat([]int{commit}, about, []int{layout.kind}, own)
}

// arrange turns a table of all the records' columns into one of those shown.
func (g *changeGrid) arrange(p *page, table *ui.Table, layout changeRecords, shown []int) {
	all := table.Columns
	table.Columns = make([]ui.Column, len(shown))
	for i, column := range shown {
		switch heading := all[column]; {
		case column < layout.kind:
			heading.ID = heading.Name + table.Key // each answer fits its own widths
			if letters := g.widest[heading.Name]; letters > 0 {
				heading.Width = min(8*max(letters, len(heading.Name))+16, maxEditWidth)
			}
			table.Columns[i] = heading
		case column == layout.kind:
			table.Columns[i] = ui.Column{Name: "Change", ID: heading.Name, Width: p.TextWidth("~ updated ")}
		default:
			table.Columns[i] = blameHeading(heading.Name)
		}
	}
	table.Cell = func(at, column int) ui.Cell { return g.cell(p, layout, at, shown[column]) }
	table.RowKey = g.records.rowKey(p, fmt.Sprint(shown))
	table.RowClass = func(at int) string {
		if g.startsCommit(layout, at) {
			return "first-of-commit"
		}
		return ""
	}
	for _, handler := range []*func(row, column int){&table.OnClick, &table.OnOpen, &table.OnSelect, &table.OnCopy} {
		if inner := *handler; inner != nil {
			*handler = func(row, column int) { inner(row, shown[column]) }
		}
	}
	// The link names a column of the records, which the grid shows in another place.
	if row, column, ok := g.records.grid.Cursor(); g.records.sheet.followed != "" {
		if place := max(slices.Index(shown, columnIndex(layout.columns, p.link.Get("column"))), 0); !ok || column != place {
			g.records.grid.SelectCell(row, place)
		}
	}
}

func (g *changeGrid) cell(p *page, layout changeRecords, at, column int) ui.Cell {
	row, loaded := g.records.row(at)
	if !loaded {
		return ui.Cell{}
	}
	class, sign, word := rowMark(cellText(row, layout.kind))
	cell := g.records.cell(at, column)
	switch {
	case column == layout.kind:
		return ui.Cell{Text: sign + " " + word, Class: class}
	case column > layout.kind:
		return blameCell(p, row, layout, column, g.startsCommit(layout, at))
	case class != "change":
		cell.Class += " tint-" + class
	case slices.Contains(changedColumns(cellText(row, layout.changed)), column):
		return g.editCell(layout, at, column)
	}
	return cell
}

const (
	// maxEditLetters keeps a long old value from pushing the new one out of its cell.
	maxEditLetters = 32
	maxEditWidth   = 560
)

func (g *changeGrid) editCell(layout changeRecords, at, column int) ui.Cell {
	was, now := g.records.cell(at, layout.old(column)), g.records.cell(at, column)
	title := was.Text + " → " + now.Text
	was.Text, now.Text = aroundDifference(was.Text, now.Text)
	text, name := was.Text+" → "+now.Text, api.Printable(layout.columns[column].Name)
	if g.widest == nil {
		g.widest = map[string]int{}
	}
	g.widest[name] = max(g.widest[name], utf8.RuneCountInString(text))
	return ui.Cell{Text: text, Title: title, Class: "tint-change",
		Node: ui.El("span", "edit", ui.El("del", "", ui.Span(was.Class, was.Text)), ui.Text(" → "), ui.El("ins", "", ui.Span(now.Class, now.Text)))}
}

// aroundDifference cuts long values, such as structs, down to where they begin to differ.
func aroundDifference(was, now string) (string, string) {
	const context = 12
	a, b := []rune(was), []rune(now)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	cut := func(text []rune) string {
		if start := same - context; start > 0 && max(len(a), len(b)) > maxEditLetters {
			text = append([]rune("…"), text[start:]...)
		}
		if len(text) > maxEditLetters {
			return string(text[:maxEditLetters-1]) + "…"
		}
		return string(text)
	}
	return cut(a), cut(b)
}

// startsCommit reports whether a line of a blame is the first of its commit.
func (g *changeGrid) startsCommit(layout changeRecords, at int) bool {
	commit := columnIndex(layout.columns[layout.kind:layout.changed], api.CommitIDColumn)
	if commit < 0 {
		return false
	}
	row, _ := g.records.row(at)
	above, known := g.records.row(at - 1)
	return at == 0 || !known || cellText(above, layout.kind+commit) != cellText(row, layout.kind+commit)
}

// rowKey is a ui.Table.RowKey for lines that depend on their record, the one
// above it, the links' own keys, and whatever else more stands for.
func (r *records) rowKey(p *page, more string) func(int) any {
	f, more := r.shown, more+p.commitLink("").Fragment()
	return func(at int) any { return [3]any{f.blocks[at/blockRows], f.blocks[(at-1)/blockRows], more} }
}

// blameOnClick makes each line of a grid that has no drawer open its row's blame.
func (r *records) blameOnClick(p *page, table *ui.Table) {
	p.blameLink(nil, nil) // loads what the link is made from
	blame := func(row, _ int) {
		r.withValues(p, row, func(values []api.Value) {
			if link, ok := p.blameLink(r.columns(), values); ok {
				p.navigate(link)
			}
		})
	}
	table.OnClick, table.OnOpen = blame, blame
	table.OnKey = func(key string, row int) bool {
		if key == "b" {
			blame(row, 0)
		}
		return key == "b"
	}
}
