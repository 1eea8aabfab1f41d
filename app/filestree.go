package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// fileTree shows the files from the metadata file down. The link's open key
// lists the open manifests, by place from 1; path, manifest and entry select.
type fileTree struct {
	grid  ui.Grid
	sheet fileSheet

	key      string // of the answer that nodes was made from
	nodes    []treeNode
	first    int // the first manifest's place in nodes
	branches []*branch
	followed string // the selection that the cursor was last moved to
}

// A treeNode is anything above a manifest's entries.
type treeNode struct {
	fileLine
	depth int
	note  string
}

// A branch is an open manifest. Its entries stay in the engine.
type branch struct {
	node    int
	entries feed
}

// maxBranches bounds the open manifests; opening one more closes the oldest.
const maxBranches = 40

func treeNodes(tree api.FileTree) (nodes []treeNode, firstManifest int) {
	add := func(depth int, kind api.NodeKind, path, note string) *treeNode {
		nodes = append(nodes, treeNode{fileLine{path: path, kind: kind, bytes: -1, rows: -1}, depth, note})
		return &nodes[len(nodes)-1]
	}
	add(0, api.NodeMetadata, tree.MetadataFile, "")
	depth := 2
	if tree.Snapshot != "" {
		add(1, api.NodeSnapshot, api.SnapshotNode, tree.Snapshot)
	}
	if tree.ManifestList != "" {
		note := api.Plural(len(tree.Manifests), "manifest")
		if tree.Error != nil {
			note = "unreadable"
		}
		add(depth, api.NodeManifestList, tree.ManifestList, note)
		depth++
	}
	firstManifest = len(nodes)
	for _, m := range tree.Manifests {
		note := ""
		if noun := either(m.Deletes, "delete file", "data file"); m.Files >= 0 {
			note = api.Plural(m.Files, noun)
		}
		node := add(depth, api.NodeManifest, m.Path, note)
		node.partition, node.addedBy, node.bytes, node.rows = m.Partitions, m.AddedBy, m.Bytes, m.Rows
	}
	for _, file := range tree.Statistics {
		node := add(1, file.Kind, file.Path, "of "+api.ShortID(file.Snapshot))
		node.bytes = file.Bytes
	}
	return nodes, firstManifest
}

// find returns the place of the node at a path, recorded or relative, or -1.
func (t *fileTree) find(path string) int {
	return slices.IndexFunc(t.nodes, func(n treeNode) bool {
		before, ok := strings.CutSuffix(path, n.path)
		return ok && (before == "" || strings.HasSuffix(before, "/"))
	})
}

func (t *fileTree) render(p *page) ui.Node {
	asked := p.ask[api.FileTree](api.Request{Op: api.OpFileTree, Selector: p.link.Selector})
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	if t.key != asked.key {
		t.key, t.branches = asked.key, nil
		t.nodes, t.first = treeNodes(asked.Value)
	}
	node, entry := t.sheet.render(p, t)
	t.openBranches(p, node, entry != 0)
	t.follow(node, entry)

	rows, links := t.rowOf(len(t.nodes)), p.commitLink("")
	choose := func(row, _ int) { t.choose(p, row, nil) }
	table := ui.Table{Label: "File tree", Key: t.key, Columns: fileColumns("File"), Rows: rows, WholeRows: true,
		Load:    func(first, end int) bool { return t.cover(p, first, end) },
		Cell:    func(row, column int) ui.Cell { return t.cell(p, row, column) },
		OnClick: func(row, _ int) { t.choose(p, row, new(true)) },
		OnOpen:  func(row, _ int) { t.choose(p, row, new(true)) },
		RowKey: func(row int) any {
			node, _ := t.at(row)
			line, _ := t.line(row)
			return [4]any{line, node, t.branch(node) != nil, links}
		},
		OnKey: func(key string, row int) bool { return t.press(p, key, row) },
	}
	if p.link.Get("path") != "" {
		table.OnSelect = choose
	}
	grid := t.grid.Render(&p.Screen, table)
	var failure ui.Node
	if err := asked.Value.Error; err != nil {
		failure = p.Error(err, func() { p.forget(asked.key) })
	}
	for _, b := range t.branches {
		if b.entries.err != nil {
			failure = p.failure(b.entries.err)
		}
	}
	return ui.Pane(failure, grid).Class("file-tree")
}

// opened lists the places in nodes that the link opens, the oldest first.
func (t *fileTree) opened(link api.Link) (nodes []int) {
	for _, item := range api.SplitList(link.Get("open")) {
		place, _ := strconv.Atoi(item)
		if node := t.first + place - 1; node >= t.first && node < len(t.nodes) && t.nodes[node].kind == api.NodeManifest && !slices.Contains(nodes, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes[max(len(nodes)-maxBranches, 0):]
}

// openBranches loads the manifests that the link opens, and the one that holds the selection.
func (t *fileTree) openBranches(p *page, selected int, within bool) {
	wanted := t.opened(p.link)
	if within && selected >= 0 && !slices.Contains(wanted, selected) {
		wanted = append(wanted, selected)
	}
	slices.Sort(wanted)
	branches := make([]*branch, len(wanted))
	for i, node := range wanted {
		result, key := p.result(listRequest(p.link.Selector, api.FileListArgs{Manifest: t.nodes[node].path}))
		if branches[i] = t.branch(node); branches[i] == nil || branches[i].entries.key != key {
			branches[i] = &branch{node, feed{key: key, result: result}}
		}
		entries := &branches[i].entries
		entries.err = nil
		if entries.finish(p); !entries.started() {
			entries.fetch(p, 0, blockRows, false)
		}
	}
	t.branches = branches
}

func (t *fileTree) branch(node int) *branch {
	if at := slices.IndexFunc(t.branches, func(b *branch) bool { return b.node == node }); at >= 0 {
		return t.branches[at]
	}
	return nil
}

func (t *fileTree) rowOf(node int) int {
	row := node
	for _, b := range t.branches {
		if b.node < node {
			row += int(b.entries.matched)
		}
	}
	return row
}

// at returns a row's node and, for a row inside a manifest, its entry from 1.
func (t *fileTree) at(row int) (node, entry int) {
	for _, b := range t.branches {
		switch count := int(b.entries.matched); {
		case row <= b.node:
			return row, 0
		case row <= b.node+count:
			return b.node, row - b.node
		default:
			row -= count
		}
	}
	return row, 0
}

func (t *fileTree) line(row int) (line treeNode, loaded bool) {
	node, entry := t.at(row)
	if entry == 0 {
		return t.nodes[node], true
	}
	record, loaded := t.branch(node).entries.row(entry - 1)
	return treeNode{fileLine: fileLineOf(record), depth: t.nodes[node].depth + 1}, loaded
}

func (t *fileTree) cover(p *page, first, end int) bool {
	for _, b := range t.branches {
		start := t.rowOf(b.node) + 1
		if from, to := max(first-start, 0), min(end-start, int(b.entries.matched)); from < to {
			b.entries.cover(p, from, to)
		}
	}
	return true
}

// follow moves the cursor to the selection, once the rows above it are counted.
func (t *fileTree) follow(node, entry int) {
	counting := slices.ContainsFunc(t.branches, func(b *branch) bool { return b.node <= node && !b.entries.done && b.entries.err == nil })
	if node < 0 || entry < 0 || counting {
		return
	}
	row := t.rowOf(node) + entry
	if place := t.key + strconv.Itoa(row); t.followed != place {
		t.followed = place
		t.grid.Select(row)
	}
}

// choose selects a row and, unless open is nil, opens or closes a manifest.
func (t *fileTree) choose(p *page, row int, open *bool) {
	node, entry := t.at(row)
	line, loaded := t.line(row)
	if !loaded {
		return
	}
	link := withoutFile(t.withBranch(p.link, node, open)).With("path", line.path)
	if entry > 0 {
		link = link.With("manifest", t.nodes[node].path).With("entry", strconv.Itoa(entry))
	}
	p.replace(link)
}

// withoutFile returns the link with no file selected.
func withoutFile(link api.Link) api.Link {
	return link.Without("path", "manifest", "entry", "offset", "group")
}

// withBranch writes the open manifests into the link, with one opened or closed.
func (t *fileTree) withBranch(link api.Link, node int, open *bool) api.Link {
	nodes := t.opened(link)
	for _, b := range t.branches {
		if !slices.Contains(nodes, b.node) {
			nodes = append(nodes, b.node)
		}
	}
	if open != nil && t.nodes[node].kind == api.NodeManifest {
		if nodes = slices.DeleteFunc(nodes, func(other int) bool { return other == node }); *open {
			nodes = append(nodes, node)
		}
	}
	places := make([]string, len(nodes))
	for i, node := range nodes {
		places[i] = strconv.Itoa(node - t.first + 1)
	}
	return link.With("open", strings.Join(places, ","))
}

// toggle opens or closes a manifest. An open drawer moves to it.
func (t *fileTree) toggle(p *page, node int, open bool) {
	t.grid.Select(t.rowOf(node))
	if p.link.Get("path") != "" {
		t.choose(p, t.rowOf(node), &open)
	} else {
		p.replace(t.withBranch(p.link, node, &open))
	}
}

func (t *fileTree) press(p *page, key string, row int) bool {
	node, entry := t.at(row)
	switch {
	case t.nodes[node].kind != api.NodeManifest:
		return false
	case key == "ArrowRight" && entry == 0:
		t.toggle(p, node, true)
	case key == "ArrowLeft":
		t.toggle(p, node, entry > 0) // from an entry, the first press goes up to its manifest
	default:
		return false
	}
	return true
}

func (t *fileTree) cell(p *page, row, column int) ui.Cell {
	line, loaded := t.line(row)
	if !loaded {
		return ui.Cell{}
	}
	if column != api.ListedPath {
		return fileCell(p, line.fileLine, column)
	}
	mark := ui.El("span", "tree-mark", ui.Icon(either(line.kind == api.NodeSnapshot, "commit", "file")))
	if node, _ := t.at(row); line.kind == api.NodeManifest {
		open := t.branch(node) != nil
		mark = ui.IconButton(either(open, "down", "right"), "Entries", func() {
			t.toggle(p, node, !open)
			t.grid.Focus()
		}).Class("inline tree-mark").TabIndex(-1).Aria("expanded", open)
	}
	name, note := ui.Path(api.Printable(line.path)).Class("mono"), ui.Span("muted small", line.note)
	switch {
	case line.kind == api.NodeSnapshot:
		name, note = ui.Span("mono", line.note), ui.Span("muted small", "")
	case line.deleted:
		name, note = name.Class("struck"), ui.Badge("remove", ui.Text("removed"))
	}
	return ui.Cell{Text: line.path, Title: line.path, Node: ui.Div("line tree-line depth-"+strconv.Itoa(line.depth),
		ui.Span("unseen", "Level "+strconv.Itoa(line.depth+1)), mark, name, note)}
}
