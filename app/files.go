package app

import (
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

func (v *filesView) render(p *page) ui.Node {
	part := p.link.Get("part")
	var body, control ui.Node
	switch {
	case part != "" && p.overview.Commit == nil:
		body = ui.Empty("Nothing has been committed to this table yet.", ui.LinkButton(p.link.Open(api.ViewFiles), "Show its metadata file"))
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
