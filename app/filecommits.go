package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// drawFileCommits says which commits added and removed a file.
func (p *page) drawFileCommits(h api.FileHistory) ui.Node {
	added, removed := ui.Node(ui.Span("muted", "not recorded")), ui.Node(ui.Span("muted", "not known; the current snapshot does not need it"))
	switch {
	case h.Added != nil:
		added = p.drawFileCommit(*h.Added)
	case h.Removed != nil:
		added = ui.Span("muted", "a commit that has expired")
	}
	switch {
	case h.Removed != nil:
		removed = p.drawFileCommit(*h.Removed)
	case h.Live:
		removed = ui.Span("muted", "none: it is live")
	}
	p.After(func() {
		// A search leaves the keyboard on <main>, so that one more Enter opens the commit.
		if active := ui.Document().Get("activeElement"); active.Truthy() && active.Get("tagName").String() == "MAIN" && active.Call("matches", ":focus-visible").Bool() {
			ui.Focus(".file-commits a")
		}
	})
	// The other kinds belong to one commit, and no later one removes them.
	carried := h.Kind != api.NodeMetadata && h.Kind != api.NodeManifestList && h.Kind != api.NodeStatistics
	return ui.Facts(ui.Fact("Added by", added), ui.If(carried, ui.Fact("Removed by", removed))).Class("file-commits")
}

func (p *page) drawFileCommit(c api.FileCommit) ui.Node {
	if c.Expired {
		return ui.El("span", "", ui.Span("mono", c.ID), ui.Span("muted", " expired"))
	}
	return ui.Div("",
		ui.Link(p.commitLink(c.ID), "mono", ui.Text(c.ID)), ui.Text(" "+api.Printable(c.Operation)),
		ui.Div("", p.drawTime(c.TimestampMs)),
		ui.If(c.Job+c.Engine != "", ui.Div("muted", ui.Text(writerOf(api.Commit{Job: c.Job, Engine: c.Engine})))))
}
