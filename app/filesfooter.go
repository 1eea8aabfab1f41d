package app

import (
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// footerSheet shows a file's row groups, and the columns of the one that the
// link's group key names, from 1.
type footerSheet struct{ groups, columns ui.Grid }

func footerInBrief(footer api.Footer) string {
	text := api.Plural(len(footer.Columns), "column")
	if footer.Rows >= 0 { // an Avro header does not count its rows
		text = api.Plural(footer.Rows, "row") + ", " + text + ", " + api.Plural(footer.RowGroupCount, "row group")
	}
	return text
}

func (s *footerSheet) render(p *page, file chosenFile) ui.Node {
	asked := p.ask[api.Footer](file.request(api.OpFileFooter))
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	footer := asked.Value
	number, _ := strconv.Atoi(p.link.Get("group"))
	group, title := max(min(number, len(footer.RowGroups))-1, 0), "Columns"
	var chunks []api.ColumnChunk
	if group < len(footer.RowGroups) && footer.RowGroups[group].Chunks != nil {
		chunks, title = footer.RowGroups[group].Chunks, "Columns of row group "+api.Count(group+1)
	}
	listed := "Row groups"
	if len(footer.RowGroups) < footer.RowGroupCount {
		listed = "Row groups: the first " + api.Count(len(footer.RowGroups)) + " of " + api.Count(footer.RowGroupCount)
	}
	return ui.Div("sections halves",
		ui.Section("Footer", ui.Facts(ui.Fact("Holds", ui.Text(footerInBrief(footer))),
			ui.If(footer.CreatedBy != "", ui.Fact("Written by", ui.Text(api.Printable(footer.CreatedBy)))),
			ui.If(footer.Codec != "", ui.Fact("Codec", ui.Text(api.Printable(footer.Codec)))),
			ui.If(footer.Bytes > 0, ui.Fact("File size", drawSize(footer.Bytes))),
			ui.If(footer.FooterBytes > 0, ui.Fact("Footer size", drawSize(footer.FooterBytes))))),
		ui.Section(listed, s.groups.Render(&p.Screen, rowGroupTable(p, file.Path, footer.RowGroups))).Class("row-groups"),
		ui.Section(title, s.columns.Render(&p.Screen, chunkTable(file.Path, footer.Columns, chunks))).Class("full"))
}

func rowGroupTable(p *page, key string, groups []api.RowGroup) ui.Table {
	table := itemTable("Row groups", key, places(groups),
		numberColumn("Group", func(i int) ui.Cell { return countCell(int64(i + 1)) }),
		numberColumn("First row", func(i int) ui.Cell { return countCell(groups[i].FirstRow) }),
		numberColumn("Rows", func(i int) ui.Cell { return recordedCell(groups[i].Rows, countCell) }),
		numberColumn("Offset", func(i int) ui.Cell { return countCell(groups[i].Offset) }),
		numberColumn("Size", func(i int) ui.Cell { return sizeCell(groups[i].Bytes) }))
	table.WholeRows, table.OnSelect = true, func(row, _ int) { p.replace(p.link.With("group", strconv.Itoa(row+1))) }
	return table
}

func chunkTable(key string, columns []api.FooterColumn, chunks []api.ColumnChunk) ui.Table {
	shown := []itemColumn[int]{
		textColumn("Column", func(i int) ui.Cell { return textCell(columns[i].Name) }),
		numberColumn("Field id", func(i int) ui.Cell {
			if columns[i].FieldID < 0 {
				return optionalCell(nil, countCell)
			}
			return textCell(strconv.Itoa(columns[i].FieldID))
		}),
		textColumn("Type", func(i int) ui.Cell { return textCell(columns[i].Type) }),
	}
	if len(chunks) == len(columns) {
		shown = append(shown,
			numberColumn("Size", func(i int) ui.Cell { return sizeCell(chunks[i].Bytes) }),
			numberColumn("Unpacked", func(i int) ui.Cell { return recordedCell(chunks[i].UncompressedBytes, sizeCell) }),
			numberColumn("Values", func(i int) ui.Cell { return recordedCell(chunks[i].Values, countCell) }),
			numberColumn("Nulls", func(i int) ui.Cell { return optionalCell(chunks[i].Nulls, countCell) }),
			textColumn("Min", func(i int) ui.Cell { return optionalCell(chunks[i].Lower, boundCell) }),
			textColumn("Max", func(i int) ui.Cell { return optionalCell(chunks[i].Upper, boundCell) }),
			textColumn("Codec", func(i int) ui.Cell { return textCell(chunks[i].Codec) }),
			textColumn("Encodings", func(i int) ui.Cell { return textCell(strings.Join(chunks[i].Encodings, ", ")) }),
			textColumn("Stored as", func(i int) ui.Cell { return textCell(columns[i].Stored) }),
			textColumn("Page index", func(i int) ui.Cell { return textCell(either(chunks[i].PageIndex, "yes", "no")) }))
	}
	return itemTable("Columns in the footer", key, places(columns), shown...)
}
