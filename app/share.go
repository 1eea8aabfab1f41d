package app

import (
	"context"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// shareButton is the top bar's Share button. Only the server can sign.
func shareButton(p *page) ui.Node {
	if access := p.table.Status.Access; !p.site.Value.Server || access != api.AccessSigned && access != api.AccessStreamed {
		return nil
	}
	return ui.ButtonWithIcon("share", "Share", func() {
		d := &shareDialog{request: api.ShareRequest{Fragment: p.pinned().Fragment(), Expires: "24h"}}
		p.Dialog("Share this view", func() ui.Node { return d.draw(p) })
	})
}

type shareDialog struct {
	request api.ShareRequest
	attempt string // names the link that was asked for, until a choice changes
}

func (d *shareDialog) draw(p *page) ui.Node {
	if !strings.Contains(p.table.Location, "://") {
		return ui.Div("stack share",
			ui.Text("This table is on the server's disk, which a link cannot reach. Copy it to a bucket, or write a site that holds it:"),
			ui.Code("bergscope export DIR TABLE --with-rows"))
	}
	form := d.drawForm(p)
	if d.attempt == "" {
		return ui.Div("stack share", form, ui.Div("line", ui.Button("Create link", func() { d.attempt = p.NewID() }).Class("primary")))
	}
	request := d.request
	made := p.load(d.attempt, func(ctx context.Context) (api.Shared, error) {
		return p.client.Server[api.Shared](ctx, api.SharePath, request)
	})
	switch {
	case made.running:
		return ui.Div("stack share", form, ui.Span("muted", "Signing…").Attr("role", "status"))
	case made.Err != nil:
		return ui.Div("stack share", form, p.failure(made.Err))
	}
	return ui.Div("stack share", form, drawShared(p, made.Value))
}

func (d *shareDialog) drawForm(p *page) ui.Node {
	lives := []ui.Option{{Value: "1h", Label: "1 hour"}, {Value: "24h", Label: "24 hours"}, {Value: "3d", Label: "3 days"}, {Value: "7d", Label: "7 days"}}
	var page ui.Node
	if p.site.Value.Page == "" {
		page = ui.El("label", "stack", ui.Text("Where is the static site hosted? bergscope export writes it."),
			ui.Input("Where is the static site hosted?", "https://example.com/bergscope/", d.request.Page,
				func(text string) { d.request.Page, d.attempt = text, "" }))
	}
	return ui.Div("stack",
		ui.Span("muted", "The link opens this view with no server and no credentials. It grants the table's metadata, and only what else you choose."),
		page,
		ui.Checkbox(d.request.WithRows, func(on bool) { d.request.WithRows, d.attempt = on, "" }, ui.Text("Include the rows")),
		ui.Checkbox(d.request.AllSnapshots, func(on bool) { d.request.AllSnapshots, d.attempt = on, "" }, ui.Text("Cover every snapshot, not only this one")),
		ui.El("label", "line", ui.Text("Expires in"),
			ui.Select("Expires in", d.request.Expires, lives, func(life string) { d.request.Expires, d.attempt = life, "" })))
}

func drawShared(p *page, shared api.Shared) ui.Node {
	var file ui.Node
	if shared.File != nil {
		file = ui.Note("change", ui.Div("stack",
			ui.Span("wrap", "The URLs are too many for a link. It works once you place the share file at "+shared.FileURL),
			ui.Div("line", ui.Button("Download share file", func() { p.client.Save(shared.FileName, shared.File) }))))
	}
	link := ui.Input("Share link", "", shared.Link, func(string) {}).Attr("readonly", true).Class("mono grow")
	return ui.Div("stack share-result",
		ui.Div("line", link, ui.Button("Copy", func() { p.Copy("Share link", shared.Link) }).Class("primary")),
		file,
		ui.El("ul", "share-notes", ui.Each(shared.Notes, func(note string) ui.Node {
			sentence, rule, hasRule := strings.Cut(note, "\n")
			return ui.El("li", "", ui.Text(sentence), ui.If(hasRule, ui.Code(rule)))
		})...))
}

// grantStatus is what the status line says of a share link.
func grantStatus(p *page) ui.Node {
	if p.table == nil || p.table.Grant == nil {
		return nil
	}
	grant := p.table.Grant
	if time.Now().After(grant.Expires) {
		return ui.Badge("remove", ui.Text("This link has expired"))
	}
	scope := "metadata only"
	if grant.WithRows {
		scope = "with rows"
	}
	return ui.Badge("", ui.Text(scope))
}
