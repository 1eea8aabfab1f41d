package app

import (
	"slices"
	"strconv"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// fieldChart draws a field's statistics over commits.
type fieldChart struct {
	plot  commitPlot
	shown *api.FieldChart
}

const (
	// nullJump is the rise in the share of nulls that is called out.
	nullJump       = 0.05
	maxJumpsListed = 3
)

func (c *fieldChart) render(p *page, history api.FieldHistory) ui.Node {
	asked := p.ask[api.FieldChart](withCommits(p, api.Request{Op: api.OpFieldChart, Field: strconv.Itoa(history.Field.ID), Selector: p.link.Selector}))
	chart := latest(&c.shown, asked)
	if api.CodeOf(asked.Err) == api.NotGranted { // the lineage above needs only the metadata file
		return ui.Span("muted", "The chart needs the table's manifests, which this link does not include.")
	}
	if chart == nil {
		return p.pending(asked)
	}
	points := chart.Points
	more := moreCommits(p, len(points), chart.Commits)
	if !slices.ContainsFunc(points, func(point api.ChartPoint) bool { return !point.Absent }) {
		return ui.Div("row", ui.Span("muted", "None of these commits was written with this field."), more)
	}
	commits := make([]plotCommit, len(points))
	for i, point := range points {
		commits[i] = plotCommit{point.CommitStamp, point.Operation, point.Absent, point.RolledBack}
	}
	return ui.Div("stack", drawJumps(p, points),
		c.plot.draw(p, commits, "Enter opens it", func(id string) { p.navigate(p.commitLink(id)) }, strips(chart, history.Field)...),
		ui.Div("row muted small", ui.Span("swatch live", ""), ui.Text("all live files"), ui.Span("swatch added", ""), ui.Text("files the commit added"), ui.Spacer(), more),
		ui.El("p", "muted small", ui.Text("From manifest statistics, which still count rows that delete files remove. Bounds of long values are shortened.")))
}

// drawJumps names the newest commits whose own files raised the share of nulls.
func drawJumps(p *page, points []api.ChartPoint) ui.Node {
	var notes []ui.Node
	for i := len(points) - 1; i > 0 && len(notes) < maxJumpsListed; i-- {
		point, parent := points[i], i-1
		for parent > 0 && points[parent].RolledBack && !point.RolledBack {
			parent--
		}
		before, wasKnown := points[parent].Live.NullShare()
		after, _ := point.Live.NullShare()
		added, known := point.Added.NullShare()
		if !known || !wasKnown || point.Absent || points[parent].Absent || after <= before || after-before < nullJump && added-before < 10*nullJump {
			continue
		}
		notes = append(notes, ui.Note("change", ui.Text("Nulls jump at "), p.snapshotLink(point.ID),
			ui.Text(": "+percent(added)+" of what it added is null, against "+percent(before)+" of the table before."),
			ui.If(point.RolledBack, ui.Text(" It was rolled back."))))
	}
	return ui.If(notes != nil, ui.Div("jumps", notes...))
}
