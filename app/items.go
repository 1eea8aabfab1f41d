package app

import (
	"cmp"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// An itemColumn is one column of a grid of items that are all at hand.
type itemColumn[T any] struct {
	ui.Column
	cell func(T) ui.Cell
}

func textColumn[T any](name string, cell func(T) ui.Cell) itemColumn[T] {
	return itemColumn[T]{ui.Column{Name: name}, cell}
}

func numberColumn[T any](name string, cell func(T) ui.Cell) itemColumn[T] {
	return itemColumn[T]{ui.Column{Name: name, Numeric: true}, cell}
}

// itemTable describes such a grid within a document. key tells these items from others.
func itemTable[T any](label, key string, items []T, columns ...itemColumn[T]) ui.Table {
	table := ui.Table{Label: label, Key: key, Rows: len(items), Inline: true,
		Cell: func(row, column int) ui.Cell { return columns[column].cell(items[row]) }}
	for _, column := range columns {
		column.ID = column.Name + key
		table.Columns = append(table.Columns, column.Column)
	}
	return table
}

// places lists the places of a slice, for a grid whose cells need them.
func places[T any](items []T) []int {
	all := make([]int, len(items))
	for i := range all {
		all[i] = i
	}
	return all
}

// recordedCell takes a negative figure as not recorded.
func recordedCell(figure int64, cell func(int64) ui.Cell) ui.Cell {
	if figure < 0 {
		return optionalCell(nil, cell)
	}
	return cell(figure)
}

func sizeCell(bytes int64) ui.Cell {
	return ui.Cell{Text: api.Size(bytes), Title: api.Plural(bytes, "byte")}
}

// optionalCell shows a figure, or that it is not recorded.
func optionalCell[T any](value *T, cell func(T) ui.Cell) ui.Cell {
	if value == nil {
		return ui.Cell{Text: api.NotRecorded, Class: "muted"}
	}
	return cell(*value)
}

func countCell(n int64) ui.Cell { return ui.Cell{Text: api.Count(n)} }

func textCell(text string) ui.Cell {
	return ui.Cell{Text: api.Printable(text), Title: text}
}

func boundCell(text string) ui.Cell { return textCell(cmp.Or(text, `""`)) }
