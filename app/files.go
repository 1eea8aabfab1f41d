package app

import (
	"cmp"
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// The values of the files view's part key. Without one it shows the tree.
const (
	sizesPart      = "sizes"
	partitionsPart = "partitions"
	growthPart     = "growth"
	pruningPart    = "pruning"
)

// filesView shows a snapshot's files: as a tree, in pictures, and under a filter.
type filesView struct {
	tree       fileTree
	partitions partitionPictures
	growth     growthChart
	pruning    pruningReport
	list       fileList // of the mark that was clicked
}

// fileLink opens any file of the table in the tree.
func (p *page) fileLink(path string) api.Link { return p.link.Open(api.ViewFiles).With("path", path) }

func (v *filesView) render(p *page) ui.Node {
	part := p.link.Get("part")
	var body, control ui.Node
	switch {
	case part != "" && p.overview.Commit == nil:
		body = ui.Empty("Nothing has been committed to this table yet.", ui.Link(p.link.Open(api.ViewFiles), "button", ui.Text("Show its metadata file")))
	case part == sizesPart:
		body = drawSizes(p, &v.list)
	case part == partitionsPart:
		body = v.partitions.render(p, &v.list)
	case part == growthPart:
		body = v.growth.render(p, &v.list)
	case part == pruningPart:
		body = v.pruning.render(p, &v.list)
		control = ui.FilterBox("A query's filter, as in SQL: "+filterExample(p.overview.Fields), p.link.Where, func(where string) {
			p.navigate(p.filesPart(pruningPart).With("where", where))
		})
	default:
		part, body = "", v.tree.render(p)
		control = ui.FilterBox("Find a file by its path or name", "", func(path string) { p.navigate(p.fileLink(path)) })
	}
	parts := [][2]string{{"", "Tree"}, {sizesPart, "Sizes"}, {partitionsPart, "Partitions"}, {growthPart, "Growth"}, {pruningPart, "Pruning"}}
	return ui.Pane(ui.Toolbar(linkTabs(parts, part, p.filesPart), control), ui.Keyed(part, ui.Pane(body)))
}

func (p *page) filesPart(part string) api.Link { return p.link.Open(api.ViewFiles).With("part", part) }

// linkTabs joins links into a row of buttons. Each choice is a value and its label.
func linkTabs(choices [][2]string, current string, to func(value string) api.Link) ui.Node {
	return ui.Div("joined link-tabs", ui.Each(choices, func(choice [2]string) ui.Node {
		link := ui.Link(to(choice[0]), "button", ui.Text(choice[1]))
		if choice[0] == current {
			link.Aria("current", true)
		}
		return link
	})...)
}

// fileList shows the answer to api.OpFileList. A click opens a file in the tree.
type fileList struct{ records records }

func (l *fileList) render(p *page, request api.Request, empty string) ui.Node {
	open := func(at, _ int) {
		if row, ok := l.records.row(at); ok {
			link := p.fileLink(cellText(row, api.ListedPath)).With("manifest", cellText(row, api.ListedManifest)).
				With("offset", cellText(row, api.ListedOffset))
			link.Selector = request.Selector
			p.navigate(link)
		}
	}
	return ui.Pane(l.records.render(p, listing{
		Label: "Files", Request: request, View: api.Arrangement{OrderBy: p.link.OrderBy}, Empty: ui.Empty(empty),
		Sort: func(orderBy string) { p.replace(p.link.With("order-by", orderBy)) },
		Adjust: func(table *ui.Table) {
			columns := fileColumns("File")
			for i := range columns {
				columns[i].Sorted = table.Columns[i].Sorted
			}
			table.Columns, table.OnClick, table.OnOpen = columns, open, open
			table.RowKey = l.records.rowKey(p, "")
			table.Cell = func(at, column int) ui.Cell {
				if row, ok := l.records.row(at); ok {
					return fileCell(p, fileLineOf(row), column)
				}
				return ui.Cell{}
			}
		},
	})).Class("file-list fill")
}

// show opens the list in the drawer. unmarked is the link without the mark.
func (l *fileList) show(p *page, title string, request api.Request, unmarked api.Link) {
	body := l.render(p, request, "No file is in this part of the table.")
	count := ""
	if f := l.records.feed; f.done {
		count = api.Plural(f.matched, "file")
	}
	p.showDetails(details{Body: body, Close: func() { p.replace(unmarked.With("order-by", "")) }, Heading: []ui.Node{
		ui.El("h2", "strong wrap", ui.Text(api.Printable(title))), ui.Span("muted", count).Attr("role", "status"), p.downloadButton(request, "files")}})
}

func listRequest(at api.Selector, args api.FileListArgs) api.Request {
	return api.Request{Op: api.OpFileList, Selector: at}.WithArgs(args)
}

// fileLine is one line of the tree or of a list of files. A count is -1 if it is unknown.
type fileLine struct {
	path, partition, addedBy string
	kind                     api.NodeKind
	bytes, rows              int64
	deleted                  bool
}

func fileLineOf(row api.Row) fileLine {
	line := fileLine{path: cellText(row, api.ListedPath), kind: api.NodeKind(cellText(row, api.ListedKind)), partition: cellText(row, api.ListedPartition),
		addedBy: cellText(row, api.ListedAddedBy), deleted: cellText(row, api.ListedStatus) == "deleted"}
	line.bytes, _ = strconv.ParseInt(cellText(row, api.ListedBytes), 10, 64)
	line.rows, _ = strconv.ParseInt(cellText(row, api.ListedRows), 10, 64)
	return line
}

func fileColumns(first string) []ui.Column {
	pathWidth := 400
	if narrow() {
		pathWidth = 372
	}
	return []ui.Column{
		api.ListedPath: {Name: first, Width: pathWidth, Grow: true}, api.ListedKind: {Name: "Kind", Width: 124}, api.ListedPartition: {Name: "Partition"},
		api.ListedBytes: {Name: "Size", Numeric: true}, api.ListedRows: {Name: "Rows", Numeric: true}, api.ListedAddedBy: {Name: "Added by", Width: 88},
	}
}

func fileCell(p *page, line fileLine, column int) ui.Cell {
	switch {
	case column == api.ListedPath:
		return ui.Cell{Text: line.path, Title: line.path, Class: "mono", Node: ui.Path(api.Printable(line.path))}
	case column == api.ListedKind:
		return ui.Cell{Text: string(line.kind), Class: "muted"}
	case column == api.ListedPartition && line.partition != api.Unpartitioned:
		return ui.Cell{Text: api.Printable(line.partition), Title: line.partition}
	case column == api.ListedBytes && line.bytes >= 0:
		return sizeCell(line.bytes)
	case column == api.ListedRows && line.rows >= 0:
		return ui.Cell{Text: api.Count(line.rows)}
	case column == api.ListedAddedBy && line.addedBy != "":
		return ui.Cell{Text: line.addedBy, Node: ui.Link(p.commitLink(line.addedBy), "mono", ui.Text(api.ShortID(line.addedBy))).TabIndex(-1).Attr("title", line.addedBy)}
	}
	return ui.Cell{}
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
