package app

import (
	"context"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// downloadButton offers every record that answers request as a file. what
// becomes part of the file's name.
func (p *page) downloadButton(request api.Request, what string) ui.Node {
	table, name := p.table, tableName(p.link)+"-"+what
	format := func(label, format string) ui.MenuItem {
		return ui.MenuItem{Label: label, Hint: "." + format, Do: func() {
			act(p, "Download", func(ctx context.Context) (struct{}, error) {
				return struct{}{}, table.Download(ctx, request, format, name+"."+format)
			}, nil)
		}}
	}
	return p.MenuButton("Download", func() []ui.MenuItem {
		return []ui.MenuItem{format("CSV", "csv"), format("JSON Lines", "jsonl"), format("Parquet", "parquet"), format("Arrow", "arrow")}
	}, ui.Icon("download"), ui.Span("wide-only", "Download"))
}
