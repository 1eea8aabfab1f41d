package app

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// partitionPictures shows partition skew, and a heat map of partitions over
// commits. The link's partition and commit keys name the mark whose files are listed.
type partitionPictures struct {
	skew, heat ui.Grid
	shown      *api.PartitionHeat
}

// heatLevels is how many shades the heat map has.
const heatLevels = 5

func (v *partitionPictures) render(p *page, list *fileList) ui.Node {
	unmarked := p.link.Without("partition", "commit")
	switch partition, commit := p.link.Get("partition"), p.link.Get("commit"); {
	case commit != "":
		list.show(p, "Added to "+partition+" by "+api.ShortID(commit), listRequest(api.Selector{Snapshot: commit}, api.FileListArgs{Partition: partition, Added: true}), unmarked)
	case partition != "":
		list.show(p, "Data files of "+partition, listRequest(p.link.Selector, api.FileListArgs{Partition: partition}), unmarked)
	}
	return ui.Scroll("Partitions", ui.Div("pictures",
		ui.Section("Skew", v.drawSkew(p, unmarked)), ui.Section("Written by each commit", v.drawHeat(p, unmarked))))
}

func partitionWidth() int {
	if narrow() {
		return 144
	}
	return 248
}

func partitionCell(name string) ui.Cell {
	return ui.Cell{Text: name, Title: name, Node: ui.Span("clip block", api.ShortPath(api.Printable(name), partitionWidth()/8))}
}

func largestOf(shown, all int) string {
	if shown < all {
		return "the largest " + api.Count(shown) + " of " + api.Plural(all, "partition")
	}
	return api.Plural(all, "partition")
}

func (v *partitionPictures) drawSkew(p *page, unmarked api.Link) ui.Node {
	asked := p.ask[api.PartitionSkew](api.Request{Op: api.OpPartitionSkew, Selector: p.link.Selector})
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	skew := asked.Value
	if skew.Count == 0 {
		return ui.Span("muted", "This snapshot has no data files.")
	}
	most := skew.Largest[0].Bytes
	type partition = api.Partition
	table := itemTable("Partitions by size", asked.key, skew.Largest,
		itemColumn[partition]{ui.Column{Name: "Partition", Width: partitionWidth()}, func(it partition) ui.Cell { return partitionCell(it.Name) }},
		itemColumn[partition]{ui.Column{Name: "Share", Width: 136, Grow: true}, func(it partition) ui.Cell {
			return ui.Cell{Node: ui.Div("line", ui.Span("share-text", percent(float64(it.Bytes)/float64(max(skew.All.Bytes, 1)))), ui.Div("grow", shareBar("", it.Bytes, most)))}
		}},
		numberColumn("Size", func(it partition) ui.Cell { return sizeCell(it.Bytes) }),
		numberColumn("Files", func(it partition) ui.Cell { return countCell(it.Files) }),
		numberColumn("Rows in files", func(it partition) ui.Cell { return countCell(it.Rows) }))
	open := func(row, _ int) { p.navigate(unmarked.With("partition", skew.Largest[row].Name)) }
	table.WholeRows, table.OnClick, table.OnOpen = true, open, open
	text := ui.Sentence(largestOf(len(skew.Largest), skew.Count)) + "."
	if skew.Count > 1 && skew.MedianBytes > 0 {
		text += " The largest is " + strconv.FormatFloat(float64(most)/float64(skew.MedianBytes), 'f', 1, 64) + " times the median, " + api.Size(skew.MedianBytes) + "."
	}
	return ui.Div("stack marks skew", ui.El("p", "", ui.Text(text)), v.skew.Render(&p.Screen, table))
}

func (v *partitionPictures) drawHeat(p *page, unmarked api.Link) ui.Node {
	asked := p.ask[api.PartitionHeat](withCommits(p, api.Request{Op: api.OpPartitionHeat, Selector: p.link.Selector}))
	heat := latest(&v.shown, asked)
	if heat == nil {
		return p.pending(asked)
	}
	least, most := heatRange(heat)
	open := func(row, column int) {
		link := unmarked.With("partition", heat.Partitions[row].Name)
		if column > 0 {
			link = link.With("commit", heat.Commits[column-1].ID)
		}
		p.navigate(link)
	}
	grid := v.heat.Render(&p.Screen, ui.Table{
		Label: "Partitions by commit", Columns: heatColumns(p, heat.Commits), Rows: len(heat.Partitions), Inline: true, OnClick: open, OnOpen: open,
		Empty: ui.Empty("These commits added no files."), RowKey: func(int) any { return [2]any{heat, p.link.Get("times")} },
		Cell: func(row, column int) ui.Cell {
			if column == 0 {
				return partitionCell(heat.Partitions[row].Name)
			}
			added, wrote := heat.Partitions[row].Added[column-1]
			if !wrote {
				return ui.Cell{}
			}
			commit, level := heat.Commits[column-1], heatLevels-1
			if most > least {
				level = int(math.Round((heatLevels - 1) * math.Log(float64(max(added.Bytes, 1))/float64(least)) / math.Log(float64(most)/float64(least))))
			}
			text := amountText(added) + " added by " + api.ShortID(commit.ID) + ", " + commit.Operation + ", " + p.timeText(commit.TimestampMs)
			return ui.Cell{Text: text, Title: text, Class: "heat heat-" + strconv.Itoa(level), Node: ui.Span("unseen", api.Printable(text))}
		},
	})
	legend := ui.Each(places(make([]struct{}, heatLevels)), func(level int) ui.Node { return ui.Span("swatch heat-"+strconv.Itoa(level), "") })
	first, last := heat.Commits[0], heat.Commits[len(heat.Commits)-1]
	return ui.Div("stack marks heat-map",
		ui.El("p", "", ui.Text("Bytes added to "+largestOf(len(heat.Partitions), heat.Count)+", from "+p.timeText(first.TimestampMs)+" on the left to "+p.timeText(last.TimestampMs)+".")),
		grid,
		ui.Div("row muted small", ui.If(most > 0, ui.Div("line", ui.Text(api.Size(least)), ui.Div("heat-legend", legend...), ui.Text(api.Size(most)))),
			ui.Spacer(), moreCommits(p, len(heat.Commits), heat.Ancestors)))
}

// heatColumns fits the commits to the window. Those too narrow for an id show
// the day of the month where that changes.
func heatColumns(p *page, commits []api.CommitPoint) []ui.Column {
	const roomy, dated = 88, 20
	room, least := 860, 5
	if narrow() {
		room = 216
	}
	if len(commits) > api.HeatCommits { // so many thin cells would be slow to draw
		least = dated
	}
	width := min(max(room/len(commits), least), roomy)
	columns, before := []ui.Column{{Name: "Partition", Width: partitionWidth()}}, ""
	for _, commit := range commits {
		column := ui.Column{Name: api.ShortID(commit.ID), ID: commit.ID, Width: width, Quiet: width < roomy}
		if day, _, _ := strings.Cut(p.timeText(commit.TimestampMs), " "); column.Quiet && width >= dated && day != before {
			column.Type, before = day[len(day)-2:], day
		}
		columns = append(columns, column)
	}
	return columns
}

func heatRange(heat *api.PartitionHeat) (least, most int64) {
	var sizes []int64
	for _, partition := range heat.Partitions {
		for _, added := range partition.Added {
			sizes = append(sizes, max(added.Bytes, 1))
		}
	}
	if sizes == nil {
		return 0, 0
	}
	// A scale of at least this span keeps slight differences from looking great.
	const leastSpan = 16
	most = slices.Max(sizes)
	return max(min(slices.Min(sizes), most/leastSpan), 1), most
}
