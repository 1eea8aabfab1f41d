package app

import (
	"strconv"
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

// linkTabs joins links into a row of buttons. Each choice is a value and its label.
func linkTabs(choices [][2]string, current string, to func(value string) api.Link) ui.Node {
	return ui.Div("joined link-tabs", ui.Each(choices, func(choice [2]string) ui.Node {
		link := ui.LinkButton(to(choice[0]), choice[1])
		if choice[0] == current {
			link.Aria("current", true)
		}
		return link
	})...)
}

// nothingCommitted stands for a view of a table that has no snapshot.
func (p *page) nothingCommitted() ui.Node {
	return ui.Empty("Nothing has been committed to this table yet.", ui.LinkButton(p.link.Open(api.ViewSchema), "Show the schema"))
}

// either picks one of two words.
func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// percent never rounds a few nulls to none, or nearly all to all.
func percent(share float64) string {
	switch text := strings.TrimSuffix(strconv.FormatFloat(100*share, 'f', 1, 64), ".0"); {
	case text == "0" && share > 0:
		return "<0.1%"
	case text == "100" && share < 1:
		return ">99.9%"
	default:
		return text + "%"
	}
}
