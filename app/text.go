package app

import (
	"encoding/json"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// timeText gives a commit's time in UTC or, if the link says so, local time.
func (p *page) timeText(ms int64) string {
	if p.link.Get("times") == "local" {
		return api.TimeIn(ms, localZone(ms))
	}
	return api.Time(ms)
}

// drawTime is a commit's time with its age beside it.
func (p *page) drawTime(ms int64) ui.Node {
	return ui.El("span", "", ui.Span("nowrap", p.timeText(ms)), ui.Text(" "), ui.Span("muted small nowrap", api.Age(ms, time.Now())))
}

// snapshotLink is a short id that opens the commit in the timeline.
func (p *page) snapshotLink(id string) ui.Node {
	return ui.Link(p.commitLink(id), "mono", ui.Text(api.ShortID(id))).Attr("title", id)
}

// copyable is an id or a path in full, with a button that copies it.
func (p *page) copyable(what, text string) ui.Node {
	return ui.El("span", "", ui.Span("mono", api.Printable(text)+" "), p.CopyButton(what, text))
}

// pathCell shows a recorded path from the table's folder on, cut in the middle.
func (p *page) pathCell(path string) ui.Cell {
	short := path
	for _, folder := range []string{p.overview.RecordedLocation, p.overview.Location} {
		if rest, ok := strings.CutPrefix(path, strings.TrimRight(folder, "/")+"/"); ok && folder != "" {
			short = rest
		}
	}
	return ui.Cell{Text: short, Title: path, Class: "mono", Node: ui.Path(short)}
}

// drawSize is a size in binary units with the exact bytes beside it.
func drawSize(bytes int64) ui.Node {
	return ui.El("span", "", ui.Text(api.Size(bytes)+" "), ui.If(bytes >= 1024, ui.Span("muted small nowrap", api.Plural(bytes, "byte"))))
}

// rowJSON is a row as a line of JSON Lines.
func rowJSON(cell chosenCell) string {
	members := make([]string, len(cell.Columns))
	for i, column := range cell.Columns {
		name, _ := json.Marshal(column.Name) // a string
		members[i] = string(name) + ":" + string(cell.Values[i].JSON)
	}
	return "{" + strings.Join(members, ",") + "}"
}

// both joins two filters, of which the first may be empty.
func both(where, and string) string {
	switch {
	case where == "":
		return and
	case strings.Contains(strings.ToLower(where), "or"):
		return "(" + where + ") AND " + and
	}
	return where + " AND " + and
}
