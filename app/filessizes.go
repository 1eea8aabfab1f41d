package app

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// drawSizes draws the histogram of file sizes. The link's size key is the
// least size of the bar whose files are listed.
func drawSizes(p *page, list *fileList) ui.Node {
	asked := p.ask[api.FileSizes](api.Request{Op: api.OpFileSizes, Selector: p.link.Selector})
	if waiting := p.pending(asked); waiting != nil {
		return waiting
	}
	sizes, unmarked := asked.Value, p.filesPart(sizesPart)
	if sizes.All.Files == 0 {
		return ui.Empty("This snapshot has no data files.")
	}
	most := slices.MaxFunc(sizes.Buckets, func(a, b api.SizeBucket) int { return int(a.Files - b.Files) }).Files
	bars := ui.Each(sizes.Buckets, func(bucket api.SizeBucket) ui.Node {
		mark, span := strconv.FormatInt(bucket.MinBytes, 10), roundSize(bucket.MinBytes)+" to "+roundSize(bucket.MaxBytes)
		bar := ui.Div("size-bar")
		if bucket.Files > 0 {
			label := span + ": " + amountText(bucket.Amount)
			bar = ui.Link(unmarked.With("size", mark), "size-bar", ui.Span("small", api.Count(bucket.Files)),
				ui.Style(ui.Div("bar"), "--share:%.4f", float64(bucket.Files)/float64(most))).Attr("title", label).Aria("label", label)
		}
		if p.link.Get("size") == mark {
			bar.Aria("current", true)
			list.show(p, "Data files of "+span, listRequest(p.link.Selector, api.FileListArgs{MinBytes: bucket.MinBytes, MaxBytes: bucket.MaxBytes}), unmarked)
		}
		column := ui.Div("size-column", bar, ui.Span("size-edge", roundSize(bucket.MinBytes)))
		if bucket.MinBytes == sizes.Target {
			column.Class("target")
		}
		return column
	})
	source := "write.target-file-size-bytes"
	if !sizes.TargetSet {
		source = "the default"
	}
	return ui.Scroll("File sizes", ui.Div("pictures",
		ui.Section("Data files by size",
			ui.El("p", "", ui.Text(amountText(sizes.All)+". The median is "+api.Size(sizes.Median)+", and the target "+roundSize(sizes.Target)+" ("+source+"). "),
				ui.If(sizes.Small.Files > 0, ui.Text("Under three quarters of the target: "+amountText(sizes.Small)+"."))),
			ui.Div("histogram", bars...),
			ui.El("p", "muted small", ui.Text("Each bar covers twice the sizes of the one before. Choose one to list its files.")))))
}

func roundSize(bytes int64) string { return strings.Replace(api.Size(bytes), ".0 ", " ", 1) }

func amountText(amount api.Amount) string {
	return api.Plural(amount.Files, "file") + ", " + api.Size(amount.Bytes)
}

// shareBar is a bar within a line, from 0 to 1 of its width.
func shareBar(class string, part, whole int64) ui.Node {
	return ui.Style(ui.Div("bar "+class), "--share:%.4f", float64(part)/float64(max(whole, 1)))
}
