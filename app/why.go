package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

const whyTitle = "Why this value"

// drawWhy draws the drawer's section that says where a cell's value came from.
func drawWhy(p *page, cell chosenCell, debut *ui.Debut) ui.Node {
	request := api.Request{Op: api.OpOrigin, Selector: cell.Request.Selector, Field: cell.Columns[cell.Column].Name}
	_, ownFile := fieldNamed(p.overview.Fields, "_file")
	if _, ownPos := fieldNamed(p.overview.Fields, "_pos"); ownFile || ownPos {
		return ui.Section(whyTitle, ui.Span("muted", "The table's own _file or _pos column hides where its rows lie."))
	}
	places, key := p.result(placesRequest(cell))
	if !debut.Over(&p.Screen, [2]int64{cell.Index, int64(cell.Column)}) {
		return ui.Section(whyTitle, loading())
	}
	place := p.load(p.tableKey(key, "place", cell.Index), func(ctx context.Context) (api.OriginArgs, error) {
		values, err := places.Record(ctx, cell.Index)
		if err != nil {
			return api.OriginArgs{}, err
		}
		pos, err := strconv.ParseInt(values[1].Text, 10, 64)
		return api.OriginArgs{File: values[0].Text, Pos: pos}, err
	})
	if waiting := p.pending(place); waiting != nil {
		return ui.Section(whyTitle, waiting)
	}
	return drawOrigin(p, p.ask[api.Origin](request.WithArgs(place.Value)), request.Selector)
}

// placesRequest asks for the same rows again with just their files and
// positions, so that the grid itself need not carry them.
func placesRequest(cell chosenCell) api.Request {
	request := cell.Request
	request.Select = []string{"_file", "_pos"}
	if request.OrderBy == "" {
		request.Cast = nil
	} else {
		for _, column := range cell.Columns {
			if !slices.Contains(request.Select, column.Name) {
				request.Select = append(request.Select, column.Name)
			}
		}
	}
	return request
}

// originLabel puts Origin.How in a few words, and tints a value that the file does not hold.
func originLabel(how string) (kind, label string) {
	switch how {
	case api.ValueStored, api.ValueMetadata:
		return "", how
	case api.ValuePromoted:
		return "accent", "promoted"
	case api.ValueByNameMapping:
		return "accent", "name mapping"
	case api.ValueByPosition:
		return "accent", "matched by position"
	case api.ValueFromPartition:
		return "change", "from the partition"
	case api.ValueInitialDefault:
		return "change", "initial-default"
	}
	return "change", "not in the file"
}

func drawOrigin(p *page, asked *answer[api.Origin], at api.Selector) ui.Node {
	if waiting := p.pending(asked); waiting != nil {
		return ui.Section(whyTitle, waiting)
	}
	o := asked.Value
	kind, label := originLabel(o.How)
	file := p.fileLink(o.File)
	file.Selector = at
	var stored ui.Node
	if o.StoredName != "" {
		stored = ui.Fact("In the file", ui.Span("mono", api.Printable(o.StoredName+" "+o.StoredType)))
	}
	return ui.Section(whyTitle,
		ui.El("p", "wrap", ui.Badge(kind, ui.Text(label)), ui.Text(" "+api.Printable(o.Why))),
		ui.Facts(
			ui.Fact("File added by", p.drawFileCommit(o.Commit),
				ui.If(o.Commit.Operation != "append", ui.Span("muted small block", "A rewrite carries older values along. Blame shows when this one changed."))),
			ui.Fact("File", ui.Link(file, "mono", ui.Path(api.Printable(o.Relative))).Attr("title", o.File)),
			ui.Fact("Position", ui.Text(strconv.FormatInt(o.Pos, 10))),
			ui.If(o.Partition != "", ui.Fact("Partition", ui.Span("mono", api.Printable(o.Partition)))),
			stored,
			ui.If(o.How != api.ValueMetadata, ui.Fact("Lineage", ui.TextLink(p.fieldLink(o.FieldID), api.Printable(o.Column)+", field "+strconv.Itoa(o.FieldID)))),
		)).Class("why")
}
