package app

import (
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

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
	p.showDetails(details{Body: body, Close: func() { p.replace(unmarked.Without("order-by")) }, Heading: []ui.Node{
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
