package app

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// fileSheet is the drawer of the tree's selected node. The link's tab key says
// which side of it is shown.
type fileSheet struct {
	stats, blobs ui.Grid
	footer       footerSheet
	related      fileList
	rows         records
}

// The values of the tab key. Without one the drawer shows the decoded record.
const (
	rawTab         = "raw"
	footerTab      = "footer"
	deletesTab     = "deletes"
	rowsTab        = "rows"
	deletedRowsTab = "deleted-rows"
)

func fileTabs(kind api.NodeKind) [][2]string {
	tabs := [][2]string{{"", "Record"}, {rawTab, "Raw"}}
	switch kind {
	case api.NodeData:
		return append(tabs, [][2]string{{footerTab, "Footer"}, {deletesTab, "Deletes"}, {rowsTab, "Rows"}, {deletedRowsTab, "Deleted rows"}}...)
	case api.NodePositionDeletes, api.NodeEqualityDeletes:
		return append(tabs, [][2]string{{footerTab, "Footer"}, {deletesTab, "Applies to"}, {rowsTab, "Rows"}}...)
	case api.NodeDeletionVector:
		return append(tabs, [][2]string{{deletesTab, "Applies to"}, {rowsTab, "Rows"}}...)
	case api.NodePartitionStatistics:
		return append(tabs, [2]string{footerTab, "Footer"})
	}
	return tabs
}

// A chosenFile is a node, and a snapshot that has it.
type chosenFile struct {
	api.FileArgs
	at api.Selector
}

func (c chosenFile) request(op api.Op) api.Request {
	return api.Request{Op: op, Selector: c.at}.WithArgs(c.FileArgs)
}

// render opens the drawer, if the link selects a file, and returns its place in
// the tree: a node, or -1, and an entry of it from 1, or -1 until that is known.
func (s *fileSheet) render(p *page, tree *fileTree) (node, entry int) {
	file := chosenFile{api.FileArgs{Path: p.link.Get("path"), Manifest: p.link.Get("manifest"), Offset: p.link.Get("offset")}, p.link.Selector}
	if file.Path == "" {
		return -1, 0
	}
	file.Entry, _ = strconv.Atoi(p.link.Get("entry"))
	unselected := withoutFile(tree.withBranch(p.link, 0, nil)).Without("tab")
	sheet := details{Key: file.Path + p.link.Get("tab"), Close: func() { p.replace(unselected) }}
	title := ui.El("h2", "strong mono sheet-name", ui.Path(api.Printable(strings.TrimPrefix(path.Base(file.Path), ":"))))
	sheet.Heading = []ui.Node{title}
	defer func() { p.showDetails(sheet) }()

	if tree.find(cmp.Or(file.Manifest, file.Path)) < 0 {
		if file, sheet.Body = locate(p, tree, file); sheet.Body != nil {
			return -1, 0
		}
	}
	if node = tree.find(cmp.Or(file.Manifest, file.Path)); file.at != p.link.Selector {
		node = -1
	}
	if file.Manifest != "" {
		entry = cmp.Or(file.Entry, -1)
	}
	record := p.ask[api.FileRecord](file.request(api.OpFileRecord))
	if sheet.Body = p.pending(record); sheet.Body != nil {
		return node, entry
	}
	tabs, tab := fileTabs(record.Value.Kind), p.link.Get("tab")
	if !slices.ContainsFunc(tabs, func(choice [2]string) bool { return choice[0] == tab }) {
		tab = ""
	}
	sheet.Heading = append(sheet.Heading, ui.If(record.Value.Path != "", p.CopyButton("Path", record.Value.Path)),
		linkTabs(tabs, tab, func(tab string) api.Link { return p.link.With("tab", tab).Without("order-by") }))
	if file.at != p.link.Selector {
		there := p.fileLink(file.Path).At(file.at.Snapshot).With("manifest", file.Manifest)
		sheet.Heading = append(sheet.Heading, ui.Badge("change", ui.Text("not in this snapshot")),
			ui.LinkButton(there, "Show it in "+api.ShortID(file.at.Snapshot)))
	}
	sheet.Body = s.drawTab(p, tab, file, record.Value)
	return node, record.Value.Entry
}

// locate finds a file for which the link does not say where it is: in the
// snapshot shown if that has it, and else in the newest that does.
func locate(p *page, tree *fileTree, named chosenFile) (file chosenFile, waiting ui.Node) {
	history := fileHistory(p)
	if waiting := p.pending(history); waiting != nil {
		return named, waiting
	}
	found := history.Value
	file = chosenFile{api.FileArgs{Path: found.Path, Manifest: found.Manifest}, named.at}
	if found.Kind == api.NodeManifest {
		file.Manifest = ""
	}
	if found.Kind == api.NodeMetadata || tree.find(cmp.Or(file.Manifest, file.Path)) >= 0 {
		return file, nil
	}
	if found.Snapshot == "" {
		return file, ui.Div("stack", ui.Span("muted", "Every snapshot that held it has expired."), p.drawFileCommits(found))
	}
	if file.Manifest != "" { // this snapshot may list it in another manifest
		here := chosenFile{api.FileArgs{Path: found.Path}, named.at}
		record := p.ask[api.FileRecord](here.request(api.OpFileRecord))
		if record.running {
			return file, p.pending(record)
		}
		if here.Manifest = record.Value.Manifest; record.Ready() {
			return here, nil
		}
	}
	file.at = api.Selector{Snapshot: found.Snapshot}
	return file, nil
}

func fileHistory(p *page) *answer[api.FileHistory] {
	return p.ask[api.FileHistory](api.Request{Op: api.OpFileHistory, Name: p.link.Get("path")}.WithArgs(api.FileHistoryArgs{Manifest: p.link.Get("manifest")}))
}

func (s *fileSheet) drawTab(p *page, tab string, file chosenFile, record api.FileRecord) ui.Node {
	switch tab {
	case rawTab:
		return drawRaw(p, file)
	case footerTab:
		return s.footer.render(p, file)
	case deletesTab:
		empty := "It applies to no live data file of this snapshot."
		if record.Kind == api.NodeData {
			empty = "No delete file applies to it in this snapshot."
		}
		return s.related.render(p, listRequest(file.at, api.FileListArgs{Related: &file.FileArgs}), empty)
	case rowsTab:
		return s.drawRows(p, file.request(api.OpFileRows), record, "It has no live rows.")
	case deletedRowsTab:
		return s.drawRows(p, file.request(api.OpDeletedRows), record, "No delete removes a row of it in this snapshot.")
	}
	return s.drawRecord(p, file, record)
}

func (s *fileSheet) drawRows(p *page, request api.Request, record api.FileRecord, empty string) ui.Node {
	return ui.Pane(s.rows.render(p, listing{Label: "Rows of the file", Request: request, Lazy: true, Empty: ui.Empty(empty), Adjust: func(table *ui.Table) {
		if record.Kind == api.NodeData || record.Kind == api.NodeEqualityDeletes {
			s.rows.blameOnClick(p, table)
			table.OnClick = nil // a click only selects, for copying
		}
	}})).Class("fill")
}

func (s *fileSheet) drawRecord(p *page, file chosenFile, record api.FileRecord) ui.Node {
	facts := ui.Each(record.Facts, func(fact api.Property) ui.Node {
		return ui.Fact(api.Printable(fact.Key), drawValue(api.Value{Text: fact.Value}, "", longProperty))
	})
	var about, blobs, columns ui.Node
	if record.Kind != api.NodeSnapshot {
		var commits ui.Node
		if record.Kind != api.NodeMetadata {
			history := fileHistory(p)
			if commits = p.pending(history); history.Ready() {
				commits = p.drawFileCommits(history.Value)
			} else if record.Deleted && api.CodeOf(history.Err) == api.NotFound {
				commits = ui.Span("muted", "Every snapshot that held it has expired.")
			}
		}
		about = ui.Div("stack", ui.If(commits != nil, ui.Section("History", commits)),
			ui.Section("File", ui.El("p", "mono wrap", ui.Text(api.Printable(record.Path))), drawProbe(p, file, record)))
	}
	if record.Kind == api.NodeStatistics || record.Kind == api.NodeDeletionVector && !record.Deleted {
		blobs = ui.Section("Blobs", s.drawBlobs(p, file)).Class("full")
	}
	if len(record.Columns) > 0 {
		columns = ui.Section("Column statistics", s.stats.Render(&p.Screen, columnStatsTable(record))).Class("full")
	}
	return ui.Div("sections halves", about, ui.Section("Record: "+string(record.Kind), ui.Facts(facts...)), blobs, columns)
}

// drawProbe opens a manifest, or a data or delete file's footer, so that one
// that is missing or damaged says so at once.
func drawProbe(p *page, file chosenFile, record api.FileRecord) ui.Node {
	if record.Kind == api.NodeManifest {
		result, key := p.result(listRequest(file.at, api.FileListArgs{Manifest: file.Path}))
		entries := p.load(key+"probe", func(ctx context.Context) (api.Window, error) {
			return result.Window(ctx, api.WindowQuery{ToEnd: true})
		})
		return cmp.Or(p.pending(entries), ui.Node(ui.El("p", "muted", ui.Text("It reads well: "+api.Plural(entries.Value.Loaded, "record")+"."))))
	}
	if record.Deleted || !slices.Contains(fileTabs(record.Kind), [2]string{footerTab, "Footer"}) {
		return nil
	}
	footer := p.ask[api.Footer](file.request(api.OpFileFooter))
	if api.CodeOf(footer.Err) == api.NotGranted {
		return ui.El("p", "muted", ui.Text("Only its metadata was shared."))
	}
	if waiting := p.pending(footer); waiting != nil {
		return waiting
	}
	return ui.El("p", "muted", ui.Text("Its footer reads well: "+footerInBrief(footer.Value)+"."))
}

func columnStatsTable(record api.FileRecord) ui.Table {
	type stats = api.ColumnStats
	return itemTable("Column statistics", record.Path, record.Columns,
		textColumn("Column", func(c stats) ui.Cell { return textCell(c.Name) }),
		numberColumn("Size", func(c stats) ui.Cell { return optionalCell(c.Bytes, sizeCell) }),
		numberColumn("Values", func(c stats) ui.Cell { return optionalCell(c.Values, countCell) }),
		numberColumn("Nulls", func(c stats) ui.Cell { return optionalCell(c.Nulls, countCell) }),
		numberColumn("NaNs", func(c stats) ui.Cell { return optionalCell(c.NaNs, countCell) }),
		textColumn("Lower bound", func(c stats) ui.Cell { return optionalCell(c.Lower, boundCell) }),
		textColumn("Upper bound", func(c stats) ui.Cell { return optionalCell(c.Upper, boundCell) }))
}

func (s *fileSheet) drawBlobs(p *page, file chosenFile) ui.Node {
	asked := p.ask[api.Blobs](file.request(api.OpFileBlobs))
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	table := itemTable("Blobs", file.Path, asked.Value.Blobs,
		textColumn("Type", func(b api.Blob) ui.Cell { return textCell(b.Type) }),
		textColumn("Columns", func(b api.Blob) ui.Cell { return textCell(strings.Join(b.Columns, ", ")) }),
		textColumn("Properties", func(b api.Blob) ui.Cell { return textCell(propertiesInLine(b.Properties)) }),
		numberColumn("Offset", func(b api.Blob) ui.Cell { return countCell(b.Offset) }),
		numberColumn("Size", func(b api.Blob) ui.Cell { return sizeCell(b.Bytes) }),
		textColumn("Codec", func(b api.Blob) ui.Cell { return textCell(b.Codec) }),
		textColumn("Snapshot", func(b api.Blob) ui.Cell { return textCell(b.Snapshot) }))
	table.Empty = ui.Empty("It holds no blobs.")
	return ui.Div("stack", s.blobs.Render(&p.Screen, table), ui.Span("muted small wrap", api.Printable(propertiesInLine(asked.Value.Properties))))
}

func propertiesInLine(properties []api.Property) string {
	parts := make([]string, len(properties))
	for i, property := range properties {
		parts[i] = property.Key + ": " + property.Value
	}
	return strings.Join(parts, ", ")
}

func drawRaw(p *page, file chosenFile) ui.Node {
	asked := p.ask[[]api.RawRecord](file.request(api.OpFileRaw))
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	return ui.Div("sections", ui.Each(asked.Value, func(raw api.RawRecord) ui.Node {
		return ui.El("section", "section",
			ui.Div("section-title line", ui.El("h3", "", ui.Text(raw.Title)), p.CopyButton("Raw record", raw.Text),
				ui.If(raw.Cut, ui.Badge("change", ui.Text("first "+api.Size(int64(len(raw.Text))))))),
			ui.Code(raw.Text).Class("wrap"))
	})...)
}
