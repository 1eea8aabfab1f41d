package app

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	laneWidth   = 14
	lanesShown  = 10  // until the column is widened
	lanesDrawn  = 100 // of a table with thousands of branches
	laneColours = 4
	refsInRow   = 3
)

const (
	graphColumn = iota
	commitColumn
	idColumn
	timeColumn
	rowsColumn
	filesColumn
	writerColumn
)

func timelineColumns(p *page, lanes int) []ui.Column {
	commitWidth := 264
	if narrow() {
		commitWidth = 168
	}
	return []ui.Column{
		graphColumn:  {Name: "Graph", Quiet: true, Width: laneX(min(max(lanes, 1), lanesShown))},
		commitColumn: {Name: "Operation", Width: commitWidth},
		idColumn:     {Name: "Snapshot", Width: 96},
		timeColumn:   {Name: "Committed", Width: p.TextWidth(p.timeText(0) + " 10 minutes ago")},
		rowsColumn:   {Name: "Rows", Numeric: true, Width: 148},
		filesColumn:  {Name: "Files", Numeric: true, Width: 84},
		writerColumn: {Name: "Written by", Width: 200, Grow: true},
	}
}

func (v *timelineView) cell(p *page, row *api.TimelineRow, column int, now time.Time) ui.Cell {
	switch column {
	case graphColumn:
		return ui.Cell{Class: "graph", Node: drawLanes(row)}
	case commitColumn:
		return v.commitCell(p, row.Commit)
	case idColumn:
		return ui.Cell{Class: "mono", Text: row.ShortID, Title: row.ID}
	case timeColumn:
		return ui.Cell{Text: p.timeText(row.TimestampMs) + "  ", Aside: ui.Span("muted small", api.Age(row.TimestampMs, now))}
	case rowsColumn:
		return changeCell("rows in files added", row.AddedRecords, "rows in files removed", row.DeletedRecords, "deletes added", row.AddedDeletes)
	case filesColumn:
		return changeCell("files added", total(row.AddedFiles, row.AddedDeleteFiles), "files removed", total(row.DeletedFiles, row.RemovedDeleteFiles), "", nil)
	}
	return ui.Cell{Class: "muted", Text: writerOf(row.Commit), Title: row.Job}
}

// total adds counts, and is nil if none was recorded.
func total(counts ...*int64) (sum *int64) {
	for _, count := range counts {
		if count != nil {
			sum = cmp.Or(sum, new(int64))
			*sum += *count
		}
	}
	return sum
}

// changeCell shows what a summary says came and went.
func changeCell(addedMeans string, added *int64, removedMeans string, removed *int64, deletesMeans string, deletes *int64) ui.Cell {
	if total(added, removed, deletes) == nil {
		return ui.Cell{Class: "muted", Text: api.NotRecorded}
	}
	var meanings []string
	for i, count := range []*int64{added, removed, deletes} {
		if count != nil && *count != 0 {
			meanings = append(meanings, api.Count(*count)+" "+[]string{addedMeans, removedMeans, deletesMeans}[i])
		}
	}
	cell := ui.Cell{Class: "muted", Text: "0", Title: strings.Join(meanings, ", ")}
	came, gone := cmp.Or(added, new(int64)), cmp.Or(total(removed, deletes), new(int64))
	switch {
	case *came != 0:
		cell.Class, cell.Text = "add-text", "+"+api.Count(*came)
		if *gone != 0 {
			cell.Aside = ui.Span("remove-text", " −"+api.Count(*gone))
		}
	case *gone != 0:
		cell.Class, cell.Text = "remove-text", "−"+api.Count(*gone)
	}
	return cell
}

// writerOf names the job and the engine that a commit's summary records.
func writerOf(commit api.Commit) string {
	job := cmp.Or(commit.JobName, commit.Job)
	if job != "" && commit.Engine != "" {
		job += " · "
	}
	return api.Printable(job + commit.Engine)
}

// commitCell gives a commit's refs, its operation and what else it changed.
func (v *timelineView) commitCell(p *page, commit api.Commit) ui.Cell {
	parts := ui.Each(commit.Refs[:min(len(commit.Refs), refsInRow)], refBadge)
	mark := func(kind, text, title string) {
		parts = append(parts, ui.Badge(kind, ui.Span("clip", text)).Attr("title", title))
	}
	if more := len(commit.Refs) - refsInRow; more > 0 {
		mark("", "+"+api.Count(more), api.Plural(more, "more ref"))
	}
	if commit.Current && len(commit.Refs) == 0 {
		mark("accent", "current", "The current snapshot")
	}
	name := api.Printable(cmp.Or(commit.Operation, api.NotRecorded))
	operation := ui.Span("operation", name)
	if commit.Current {
		operation.Class("strong")
	}
	parts = append(parts, operation)
	if commit.RolledBack {
		mark("remove", "rolled back", "Once current, but no longer an ancestor of the current snapshot")
	}
	if n := len(commit.Restores); n > 0 {
		mark("", "restored", "The table was set back to this snapshot at "+p.timeText(commit.Restores[n-1].TimestampMs))
	}
	if commit.PreviousSchemaID != nil && commit.SchemaID != nil {
		mark("change", "schema "+strconv.Itoa(*commit.SchemaID), fmt.Sprintf("The schema changed from %d to %d", *commit.PreviousSchemaID, *commit.SchemaID))
	}
	if change, ok := v.specs[commit.ID]; ok {
		mark("change", "spec "+strconv.Itoa(change.To.ID), "The partition spec changed: "+change.From.Text+" → "+change.To.Text)
	}
	if commit.ParentExpired {
		mark("", "parent expired", "Its parent, "+commit.ParentID+", is no longer in the table")
	}
	if len(parts) == 1 {
		return ui.Cell{Text: name}
	}
	return ui.Cell{Class: "line", Node: ui.Div("line commit", parts...)}
}

func laneX(lane int) int { return laneWidth + lane*laneWidth }

func laneClass(lane int) string {
	if lane == 0 {
		return "lane-0"
	}
	return "lane-" + strconv.Itoa(1+(lane-1)%(laneColours-1))
}

// drawLanes draws one row's slice of the graph.
func drawLanes(row *api.TimelineRow) ui.Node {
	const middle, bottom = ui.RowHeight / 2, ui.RowHeight
	x := laneX(row.Lane)
	var shapes []ui.Node
	line := func(lane int, class, format string, args ...any) {
		if lane < lanesDrawn {
			shapes = append(shapes, ui.SVG("path", "class", laneClass(lane)+class, "d", fmt.Sprintf(format, args...)))
		}
	}
	for _, lane := range row.Through {
		line(lane, "", "M%d 0V%d", laneX(lane), bottom)
	}
	for _, lane := range row.Into {
		line(lane, "", "M%d 0Q%[1]d %d %d %[2]d", laneX(lane), middle, x)
	}
	if row.ParentExpired {
		line(row.Lane, " expired", "M%d %dV%d", x, middle, bottom)
	} else if row.Down {
		line(row.Lane, "", "M%d %dV%d", x, middle, bottom)
	}
	dot := laneClass(row.Lane) + " dot"
	if row.Current {
		dot += " current"
	}
	return ui.SVG("svg", "aria-hidden", true).Body(append(shapes, ui.SVG("circle", "class", dot, "cx", x, "cy", middle, "r", 3))...)
}
