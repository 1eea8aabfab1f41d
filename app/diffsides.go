package app

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// selectorFor selects a side of a diff, which is a ref or a snapshot id.
func (p *page) selectorFor(side string) api.Selector {
	if _, err := strconv.ParseInt(side, 10, 64); err != nil || p.refTarget(side) != side {
		return api.Selector{Ref: side}
	}
	return api.Selector{Snapshot: side}
}

// diffEnd describes a diff's newer side, under the schema that both are read in.
func (p *page) diffEnd(diff api.Request) *answer[api.Overview] {
	selector := diff.Selector
	if diff.To != "" {
		selector = p.selectorFor(diff.To)
		selector.Schema = diff.Schema
	}
	return p.ask[api.Overview](api.Request{Op: api.OpOverview, Selector: selector})
}

// pinnedDiff is the link with both sides and the schema by their ids.
func (p *page) pinnedDiff() api.Link {
	link := p.link
	if end := p.diffEnd(link.Request(api.OpDiff)).Value; end.Commit != nil {
		link.From, link.To = p.refTarget(link.From), end.Commit.ID
		link.Selector = api.Selector{Schema: strconv.Itoa(end.SchemaID)}
	}
	return link
}

// drawDiffSides shows the two snapshots, each with the button that chooses another.
func drawDiffSides(p *page, to api.Commit) ui.Node {
	link := withoutCell(p.link).Without("only", "changed")
	link.To, link.Selector = cmp.Or(link.To, link.Ref, to.ID), api.Selector{}
	from := link.From
	if from == "" && !to.ParentExpired {
		from = to.ParentID
	}
	var before *api.Commit
	var swap func()
	if from != "" {
		before = p.ask[api.Overview](api.Request{Op: api.OpOverview, Selector: p.selectorFor(from)}).Value.Commit
		swap = func() { p.navigate(link.With("from", link.To).With("to", from)) }
	}
	return ui.Toolbar(
		drawDiffSide(p, "From", from, before, func(side string) { p.navigate(link.With("from", side)) }),
		ui.Button("⇄", swap).Aria("label", "Swap the sides").Attr("title", "Swap the sides"),
		drawDiffSide(p, "To", link.To, &to, func(side string) { p.navigate(link.With("to", side)) }),
	).Class("diff-sides")
}

func drawDiffSide(p *page, label, side string, commit *api.Commit, choose func(string)) ui.Node {
	icon, name := "commit", api.ShortID(side)
	if at := slices.IndexFunc(p.overview.Refs, func(ref api.Ref) bool { return ref.Name == side }); at >= 0 {
		icon, name = p.overview.Refs[at].Type, api.Printable(side)
	}
	var about ui.Node
	if commit != nil {
		about = ui.Link(p.commitLink(commit.ID), "clip", ui.Text(api.Printable(commit.Operation)+", "+p.timeText(commit.TimestampMs)),
			ui.Span("muted", " "+writerOf(*commit))).Attr("title", "Snapshot "+commit.ID+" "+writerOf(*commit))
	}
	return ui.Div("line diff-side", ui.Span("muted", label),
		p.PopoverButton(label, func() func() ui.Node { return sideChooser(p, side, choose) }, ui.Span("unseen", label), ui.Icon(icon), ui.Span("mono clip", cmp.Or(name, "no rows"))),
		about)
}

// sideChooser lists the refs and the newest commits that match a search.
func sideChooser(p *page, side string, choose func(string)) func() ui.Node {
	search := ""
	var shown *api.Timeline
	return func() ui.Node {
		var items []ui.MenuItem
		item := func(name, label, hint string) {
			items = append(items, ui.MenuItem{Label: api.Printable(label), Hint: hint, Checked: name == side, Do: func() { choose(name) }})
		}
		for _, ref := range p.overview.Refs {
			if len(items) < refsInNavigator && strings.Contains(strings.ToLower(ref.Name), strings.ToLower(search)) {
				item(ref.Name, ref.Name, ref.Type)
			}
		}
		found := p.ask[api.Timeline](api.Request{Op: api.OpTimeline}.WithArgs(api.TimelineArgs{Count: maxRefsListed, Filter: search}))
		if commits := latest(&shown, found); commits != nil {
			items = append(items, ui.MenuItem{Label: api.Count(len(commits.Rows)) + " of " + api.Plural(commits.Total, "snapshot") + ", newest first"})
			for _, commit := range commits.Rows {
				item(commit.ID, commit.ShortID+" "+commit.Operation+" "+commit.JobName, p.timeText(commit.TimestampMs))
			}
		}
		const hint = "Find by id, operation, ref or job"
		return ui.Div("picker side-chooser", ui.Div("picker-bar", ui.Input(hint, hint, search, func(text string) { search = text }).Class("grow").Attr("autofocus", true)),
			p.Menu("Snapshots", items))
	}
}
