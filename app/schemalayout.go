package app

import (
	"cmp"
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// drawLayout shows a partition spec or a sort order, or the difference of two.
func drawLayout(p *page, grid *ui.Grid, part, from, to string) ui.Node {
	type termColumn struct {
		name string
		text func(*api.Term) string
	}
	source, transform := termColumn{"Column", func(t *api.Term) string { return t.Source }}, termColumn{"Transform", func(t *api.Term) string { return t.Transform }}
	op, noun, empty := api.OpSpecDiff, "Partition spec", "This spec is unpartitioned."
	shown := []termColumn{{"Partition field", func(t *api.Term) string { return t.Name }}, source, transform, {"Id", func(t *api.Term) string { return strconv.Itoa(t.FieldID) }}}
	if part == sortOrdersPart {
		op, noun, empty = api.OpSortOrderDiff, "Sort order", "This order is unsorted."
		shown = []termColumn{source, transform, {"Direction", func(t *api.Term) string { return t.Direction }}, {"Nulls", func(t *api.Term) string { return t.NullOrder }}}
	}
	asked := p.ask[api.LayoutDiff](api.Request{Op: op, From: cmp.Or(from, to), To: to})
	if waiting := p.pending(asked); waiting != nil {
		return ui.Pane(waiting)
	}
	terms, key := asked.Value.Terms, part+from+" "+to
	classes, signs := make([]string, len(terms)), make([]string, len(terms))
	for i, term := range terms {
		classes[i], signs[i] = diffMark(term.Before != nil, term.After != nil, term.Changed)
	}
	columns := []ui.Column{gutterColumn()}
	for _, column := range shown {
		columns = append(columns, ui.Column{Name: column.name, ID: column.name + key})
	}
	return ui.Pane(ui.If(from != "", drawDiffTotals(noun, from, to, signs)), grid.Render(&p.Screen, ui.Table{
		Label: noun, Key: key, Columns: columns, Rows: len(terms), WholeRows: true, Empty: ui.Empty(empty),
		RowClass: func(at int) string { return classes[at] },
		Cell: func(at, column int) ui.Cell {
			if column == 0 {
				return ui.Cell{Class: "mono", Text: signs[at]}
			}
			term := terms[at]
			cell := ui.Cell{Text: became(term.Before, term.After, shown[column-1].text)}
			if shown[column-1].name == source.name {
				cell.Node = ui.TextLink(p.fieldLink(cmp.Or(term.After, term.Before).SourceID), cell.Text).TabIndex(-1)
			}
			return cell
		},
	}))
}
