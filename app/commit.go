package app

import (
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// commitDrawer shows the timeline's selected commit.
type commitDrawer struct {
	shown   *api.CommitDetails
	changes commitChanges
}

// maxChangesListed bounds a commit's schema changes; the diff has them all.
const maxChangesListed = 20

func (d *commitDrawer) render(p *page, timeline *timelineView) {
	closeDrawer := func() { p.navigate(p.link.At("")) }
	asked := p.ask[api.CommitDetails](api.Request{Op: api.OpCommit, Selector: p.link.Selector})
	c := latest(&d.shown, asked)
	if c == nil {
		p.showDetails(details{Body: p.pending(asked), Close: closeDrawer})
		return
	}
	at := func(view api.View, label string) ui.Node {
		return ui.LinkButton(p.link.Open(view).At(c.ID), label)
	}
	var changes ui.Node
	if c.ParentID != "" && !c.ParentExpired {
		changes = ui.LinkButton(p.diffLink(c.ParentID, c.ID), "Row changes")
	}
	compare := ui.Toggle("Compare…", timeline.picking, func(on bool) {
		timeline.picking = on
		timeline.grid.Focus()
	}).Attr("title", "Or Ctrl-click another snapshot")
	p.showDetails(details{
		Key: c.ID, Close: closeDrawer,
		Heading: []ui.Node{ui.El("h2", "strong", ui.Text("Snapshot "), ui.Span("mono", c.ID)), p.CopyButton("Snapshot id", c.ID),
			at(api.ViewRows, "Rows"), at(api.ViewFiles, "Files"), changes, compare, rollbackButton(p, c.ID)},
		Body: ui.Div("commit-details",
			ui.Div("stack", ui.Section("Commit", commitFacts(p, c)),
				ui.Section("The table after it", ui.Facts(append(totalFacts(c.Totals),
					ui.If(c.ManifestList != "", ui.Fact("Manifest list", p.copyable("Path", c.ManifestList))))...))),
			ui.Div("stack", drawShapeChanges(p, c, timeline.specs), d.changes.render(p, c.ID, c.ParentID),
				ui.Section("Summary", drawProperties(c.Summary)))),
	})
}

func commitFacts(p *page, c *api.CommitDetails) ui.Node {
	parent := ui.Node(ui.Span("muted", "none"))
	if c.ParentExpired {
		parent = ui.El("span", "", ui.Span("mono", c.ParentID), ui.Span("muted", " expired"))
	} else if c.ParentID != "" {
		parent = p.snapshotLink(c.ParentID)
	}
	facts := []ui.Node{
		ui.Fact("Operation", ui.Div("row", append([]ui.Node{ui.Text(api.Printable(c.Operation))}, ui.Each(c.Refs[:min(len(c.Refs), maxRefsListed)], refBadge)...)...)),
		ui.Fact("Committed", p.drawTime(c.TimestampMs)),
		ui.If(writerOf(c.Commit) != "", ui.Fact("Written by", ui.Text(writerOf(c.Commit)))),
		ui.If(c.Job != "", ui.Fact("Job id", p.copyable("Job id", c.Job))),
		ui.Fact("Parent", parent),
		ui.If(len(c.Children) > 0, ui.Fact("Children", ui.Div("row", ui.Each(c.Children[:min(len(c.Children), maxRefsListed)], p.snapshotLink)...))),
		ui.Fact("Sequence number", ui.Text(strconv.FormatInt(c.SequenceNumber, 10))),
		ui.If(c.RolledBack, ui.Fact("Rolled back", ui.Span("remove-text", "It was once current, and is no longer part of the table."))),
	}
	for _, restore := range c.Restores {
		facts = append(facts, ui.Fact("Restored", ui.Text(p.timeText(restore.TimestampMs)+", from "), p.snapshotLink(restore.From)))
	}
	return ui.Facts(facts...)
}

// drawShapeChanges lists how the schema and partition spec differ from the parent's.
func drawShapeChanges(p *page, c *api.CommitDetails, specs map[string]api.SpecChange) ui.Node {
	var facts []ui.Node
	if c.PreviousSchemaID != nil && c.SchemaID != nil {
		facts = append(facts, ui.Fact("Schema", ui.TextLink(p.versionsLink("", *c.PreviousSchemaID, *c.SchemaID),
			"schema "+strconv.Itoa(*c.PreviousSchemaID)+" → "+strconv.Itoa(*c.SchemaID)+", "+api.Plural(len(c.SchemaChanges), "change"))))
	}
	for _, change := range c.SchemaChanges[:min(len(c.SchemaChanges), maxChangesListed)] {
		facts = append(facts, ui.Div("fact", ui.El("dt", "", ui.TextLink(p.fieldLink(change.FieldID), api.Printable(change.Name))),
			ui.El("dd", "", ui.Text(api.Printable(change.Text())))))
	}
	if change, ok := specs[c.ID]; ok {
		facts = append(facts, ui.Fact("Partition spec", ui.Link(p.versionsLink(specsPart, change.From.ID, change.To.ID), "mono",
			ui.Text(api.Printable(change.From.Text+" → "+change.To.Text)))))
	}
	return ui.If(facts != nil, ui.Section("Changed with this commit", ui.Facts(facts...)))
}
