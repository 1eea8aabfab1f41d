package app

import (
	"context"
	"net/url"
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// rollbackButton is the Roll back button in a commit's details.
func rollbackButton(p *page, snapshotID string) ui.Node {
	if snapshotID == p.overview.CurrentSnapshotID || p.table.Grant != nil {
		return nil
	}
	return ui.Button("Roll back…", func() { confirmRollback(p, snapshotID) }).Attr("title", "Make this snapshot current")
}

// rollbackDialog shows what a rollback would change, and then does it or gives its command.
type rollbackDialog struct {
	from, to string // from was current when the dialog opened, and may be ""
	diff     rowDiff
	sending  bool
	failure  error
}

func confirmRollback(p *page, snapshotID string) {
	d := &rollbackDialog{from: p.overview.CurrentSnapshotID, to: snapshotID}
	p.Dialog("Roll back to "+api.ShortID(snapshotID), func() ui.Node { return d.render(p) })
}

func (d *rollbackDialog) render(p *page) ui.Node {
	if p.table == nil || p.overview == nil {
		return loading()
	}
	changes, compared := d.drawChanges(p)
	return ui.Div("stack rollback",
		ui.El("p", "wrap", ui.Text("Snapshot "), ui.Span("mono", d.to), ui.Text(" becomes current"),
			ui.If(d.from != "", ui.El("span", "", ui.Text(", in place of "), ui.Span("mono", d.from))),
			ui.Text(". Every snapshot stays, so this can be undone. The schema does not change.")),
		changes, d.drawAction(p, compared))
}

// drawChanges draws the diff, and reports whether there is no more to wait for.
func (d *rollbackDialog) drawChanges(p *page) (_ ui.Node, compared bool) {
	if d.from == "" {
		return ui.Note("", ui.Text("The table has no current snapshot, so every row of this one comes back.")), true
	}
	current := p.ask[api.Overview](api.Request{Op: api.OpOverview})
	if waiting := p.pending(current); waiting != nil {
		return waiting, current.Err != nil
	}
	request := api.Request{
		Op: api.OpDiffTotals, From: d.from, To: d.to, Key: identifierNames(current.Value.Fields),
		Schema: strconv.Itoa(current.Value.CurrentSchemaID),
	}
	totals := p.ask[api.DiffTotals](request)
	if err := api.AsError(totals.Err); err != nil { // the current snapshot may be the very one that cannot be read
		return ui.Note("change", ui.Text("The rows could not be compared: "+api.Printable(err.Error()))), true
	}
	request.Op = api.OpDiff
	return ui.Div("stack", ui.If(totals.Ready(), ui.El("p", "strong", ui.Text(api.RollbackEffect(totals.Value)))),
		d.diff.render(p, listing{Request: request, Adjust: func(table *ui.Table) { table.Inline = true }})), totals.Ready()
}

func (d *rollbackDialog) drawAction(p *page, compared bool) ui.Node {
	site, command := p.site.Value, api.RollbackCommand{Table: "TABLE", Snapshot: d.to, ExpectCurrent: d.from}
	served := false
	if site.Server {
		path := api.ResolvePath + "?" + url.Values{"table": {p.link.Table}}.Encode()
		resolved := p.load(p.tableKey("resolve"), func(ctx context.Context) (api.Resolved, error) {
			return p.client.Server[api.Resolved](ctx, path, nil)
		})
		if resolved.running {
			return nil
		}
		// A table that the page reads by itself, such as a dropped folder, may share a served one's name.
		if served = resolved.Ready() && resolved.Value.Location == p.table.Location; served {
			command = command.For(resolved.Value)
		}
	}
	if served && site.Writes {
		return d.drawConfirmation(p, compared)
	}
	advice := "This page only reads the table. To roll it back, run this with the table's folder, or its name and --catalog, for TABLE:"
	if served {
		advice = "This server only reads the table, since it was started without --allow-writes. To roll it back, run:"
	}
	return ui.Div("stack", ui.El("p", "wrap", ui.Text(advice)), ui.Code(command.String()).Class("wrap"),
		ui.Div("row actions", ui.Button("Copy command", func() { p.Copy("Command", command.String()) }).Class("primary")))
}

func (d *rollbackDialog) drawConfirmation(p *page, compared bool) ui.Node {
	if api.CodeOf(d.failure) == api.Conflict {
		return p.Error(d.failure, nil, ui.Button("Load the newer commits", func() {
			p.Close()
			p.reopen()
		}).Class("primary"))
	}
	var failure ui.Node
	if d.failure != nil {
		failure = p.Error(d.failure, nil)
	}
	label, send := "Roll back", func() { d.send(p) }
	if d.sending {
		label = "Rolling back…"
	}
	if d.sending || !compared {
		send = nil
	}
	return ui.Div("stack", failure, ui.Div("row actions", ui.If(!d.sending, ui.Button("Cancel", p.Close)), ui.Button(label, send).Class("danger")))
}

// send is seen through even if the dialog is closed: a commit cannot be called back.
func (d *rollbackDialog) send(p *page) {
	d.sending, d.failure = true, nil
	request := api.RollbackRequest{Table: p.link.Table, Snapshot: d.to, ExpectCurrent: d.from}
	go func() {
		_, err := p.client.Server[api.RollbackReply](context.Background(), api.RollbackPath, request)
		p.Post(func() {
			d.sending, d.failure = false, err
			switch {
			case err == nil:
				p.Close()
				p.reopen()
				p.Toast("Snapshot " + api.ShortID(d.to) + " is now current")
			case !p.Covered() || p.link.Table != request.Table:
				p.Dialog("Roll back to "+api.ShortID(d.to), func() ui.Node { return p.Error(err, nil) })
			}
		})
	}()
}
