package app

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// The directions of a step through history.
const (
	older = -1
	newer = 1
)

// travel shows the same view at another snapshot. It learns that snapshot's
// schema first, so that the view's columns can follow their renames.
func (p *page) travel(selector api.Selector) {
	table, request := p.table, api.Request{Op: api.OpOverview, Selector: selector}
	p.frame.travelling = true
	setBusy(true)
	p.act("Finding the snapshot", func(ctx context.Context) (*api.Overview, error) {
		// If this fails, so does the view, which shows why.
		there, _ := table.Ask[*api.Overview](ctx, request)
		return there, nil
	}, func(there *api.Overview) {
		steps := p.frame.steps
		p.frame.travelling, p.frame.steps = false, 0
		if p.table != table {
			return
		}
		link := withoutCell(p.link)
		link.Selector = selector
		if there != nil && p.overview != nil && link.Shown() == api.ViewRows {
			link = followColumns(link, p.overview.Fields, there.Fields)
		}
		if p.overview = there; there != nil {
			p.jobs[p.tableKey("ask", request)] = &answer[api.Overview]{job: &job{cancel: func() {}}, Value: *there}
		}
		p.navigate(link)
		if direction := min(max(steps, older), newer); direction != 0 && p.stepper(direction) != nil {
			p.stepper(direction)()
			p.frame.steps = steps - direction
		}
	}).quick = true
}

// stepper returns what steps one snapshot in a direction, or nil at the end.
func (p *page) stepper(direction int) func() {
	if p.overview == nil || !p.travels() {
		return nil
	}
	at, pinnedDiff := *p.overview, p.link.Shown() == api.ViewDiff && p.link.To != ""
	if pinnedDiff {
		at = p.diffEnd(p.link.Request(api.OpDiff)).Value
	}
	id := either(direction == newer, at.Newer, at.Older)
	switch {
	case p.frame.travelling:
		return func() { p.frame.steps += direction }
	case id == "":
		return nil
	case pinnedDiff: // to the changes of the neighbouring commit
		return func() { p.navigate(withoutCell(p.link).At("").Without("from", "only", "changed").With("to", id)) }
	}
	return func() { p.travel(api.Selector{Snapshot: id}) }
}

// travels reports whether the view can show another snapshot.
func (p *page) travels() bool { return p.link.Shown() != api.ViewScan || scanTravels(p.link.Name) }

// shownSelector names the snapshot and schema that are shown, by their ids.
func (p *page) shownSelector() api.Selector {
	selector := api.Selector{Schema: strconv.Itoa(p.overview.SchemaID)}
	if p.overview.Commit != nil {
		selector.Snapshot = p.overview.Commit.ID
	}
	return selector
}

// refTarget returns the id that a ref points at, and any other name as it is.
func (p *page) refTarget(name string) string {
	if at := slices.IndexFunc(p.overview.Refs, func(ref api.Ref) bool { return ref.Name == name }); at >= 0 {
		return p.overview.Refs[at].SnapshotID
	}
	return name
}

// drawSelector is the top bar's choice of ref, snapshot and time.
func (p *page) drawSelector() ui.Node {
	if !p.travels() {
		return ui.Span("muted wide-only", "Not tied to a snapshot")
	}
	icon, label := "branch", "current"
	switch {
	case p.link.Ref != "":
		label = p.link.Ref
		if p.overview != nil && slices.ContainsFunc(p.overview.Refs, func(r api.Ref) bool { return r.Name == label && r.Type == "tag" }) {
			icon = "tag"
		}
	case p.link.AsOf != "":
		icon, label = "clock", p.link.AsOf
	case p.link.Snapshot != "":
		icon, label = "commit", "snapshot"
	}
	var shown ui.Elem
	var when, state ui.Node
	if o := p.overview; o != nil && o.Commit != nil {
		shown = ui.Link(p.commitLink(o.Commit.ID), "button mono", ui.Text(o.Commit.ShortID)).Attr("title", "Snapshot "+o.Commit.ID)
		when = ui.Span("muted clip top-time", p.timeText(o.Commit.TimestampMs))
		if !o.Commit.Current {
			shown.Class("not-current")
			state = ui.Badge("change", ui.Text("not current")).Class("top-time")
		}
	}
	return ui.Div("line selector",
		p.PopoverButton("Choose a snapshot", p.snapshotChooser, ui.Icon(icon), ui.Span("clip ref-name", api.Printable(label))).
			Attr("title", "Choose a branch, tag, snapshot or time"),
		ui.If(shown != nil, ui.Div("joined", ui.IconButton("left", "Older snapshot", p.stepper(older)), shown,
			ui.IconButton("right", "Newer snapshot", p.stepper(newer)))),
		when, state)
}

// maxRefsListed bounds lists of refs; a search reaches the rest.
const maxRefsListed = 50

func (p *page) snapshotChooser() func() ui.Node {
	search := ""
	choose := func(selector api.Selector) {
		p.Close()
		p.travel(selector)
	}
	return func() ui.Node {
		items := []ui.MenuItem{{Label: "Current snapshot", Checked: !p.link.Travels(), Do: func() { choose(api.Selector{}) }}}
		var refs []api.Ref
		if p.overview != nil {
			refs = p.overview.Refs
		}
		for _, ref := range refs {
			if len(items) <= maxRefsListed && strings.Contains(strings.ToLower(ref.Name), strings.ToLower(search)) {
				items = append(items, ui.MenuItem{Label: api.Printable(ref.Name), Hint: ref.Type, Checked: p.link.Ref == ref.Name,
					Do: func() { choose(api.Selector{Ref: ref.Name}) }})
			}
		}
		return ui.Div("picker chooser",
			ui.If(len(refs) > 10, ui.Div("picker-bar", ui.Input("Find a branch or tag", "Find a branch or tag", search, func(text string) { search = text }).Class("grow"))),
			p.Menu("Branches and tags", items),
			ui.Div("chooser-fields",
				ui.El("label", "", ui.Span("muted", "Snapshot id"), ui.Entry("Snapshot id", "all its digits", p.link.Snapshot,
					func(id string) { choose(api.Selector{Snapshot: id}) }).Class("mono")),
				ui.El("label", "", ui.Span("muted", "As of (UTC)"), ui.Entry("As of (UTC)", "2026-03-14 09:30", p.link.AsOf,
					func(time string) { choose(api.Selector{AsOf: time}) }).Class("mono"))))
	}
}
