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
			p.act("Download", func(ctx context.Context) (struct{}, error) {
				return struct{}{}, table.Download(ctx, request, format, name+"."+format)
			}, nil)
		}}
	}
	return p.MenuButton("Download", func() []ui.MenuItem {
		return []ui.MenuItem{format("CSV", "csv"), format("JSON Lines", "jsonl"), format("Parquet", "parquet"), format("Arrow", "arrow")}
	}, ui.Icon("download"), ui.Span("wide-only", "Download"))
}

// copyAsButton gives a view of rows as other tools would ask for it.
func (p *page) copyAsButton(request api.Request) ui.Node {
	request.Op = api.OpCopyAs
	request = request.WithArgs(api.CopyAsArgs{Identifier: p.identifier()})
	return ui.ButtonWithIcon("copy", "Copy as", func() {
		p.Dialog("Copy as", func() ui.Node {
			snippets := p.ask[[]api.Snippet](request)
			if waiting := p.pending(snippets); waiting != nil {
				return waiting
			}
			return ui.Div("stack snippets", ui.Each(snippets.Value, p.drawSnippet)...)
		})
	}).Aria("haspopup", "dialog")
}

func (p *page) drawSnippet(snippet api.Snippet) ui.Node {
	return ui.Div("stack",
		ui.Div("line", ui.El("h3", "strong grow", ui.Text(snippet.Tool)), ui.If(snippet.Code != "",
			ui.Button("Copy", func() {
				p.Close()
				p.Copy(snippet.Tool+" code", snippet.Code)
			}).Aria("label", "Copy for "+snippet.Tool))),
		ui.If(snippet.Code != "", ui.Code(snippet.Code).Class("wrap")),
		ui.If(snippet.Note != "", ui.El("p", "muted small", ui.Text(snippet.Note))))
}
