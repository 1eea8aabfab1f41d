package app

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// commitPlot draws measures over commits, as strips that share one axis. To the
// keyboard and to screen readers it is a slider over the commits.
type commitPlot struct {
	cursor string // the commit pointed at; by default the newest that is not blank
}

// plotCommit is one place on the axis.
type plotCommit struct {
	api.CommitStamp
	operation  string
	blank      bool // the measures do not apply to it
	rolledBack bool
}

// A strip is one measure. Its drawing is 1 wide for each commit and stripHeight high.
type strip struct {
	name        string
	top, bottom string // the ends of its scale
	shapes      []ui.Node
	reading     func(at int) (value, detail string)
}

const stripHeight = 100

// withCommits limits a request to as many commits as the link's commits key says.
func withCommits(p *page, request api.Request) api.Request {
	if commits, err := strconv.ParseInt(p.link.Get("commits"), 10, 32); err == nil && commits > 0 {
		request.Limit = &commits
	}
	return request
}

func moreCommits(p *page, shown, all int) ui.Node {
	if shown == all {
		return ui.Span("muted", api.Plural(shown, "commit"))
	}
	more := min(5*shown, all)
	return ui.Div("line", ui.Span("muted", "newest "+api.Count(shown)+" of "+api.Plural(all, "commit")),
		ui.Button("Show "+api.Count(more), func() { p.replace(p.link.With("commits", strconv.Itoa(more))) }))
}

// draw needs at least one commit. A click or Enter calls open, as hint says.
func (c *commitPlot) draw(p *page, commits []plotCommit, hint string, open func(id string), strips ...strip) ui.Node {
	at := slices.IndexFunc(commits, func(commit plotCommit) bool { return commit.ID == c.cursor })
	if at < 0 {
		for at = len(commits) - 1; at > 0 && commits[at].blank; at-- {
		}
	}
	pointed, spoken := commits[at], "Snapshot "+api.ShortID(commits[at].ID)
	lines := ui.Each(strips, func(s strip) ui.Node {
		value, _ := s.reading(at)
		spoken += ", " + s.name + ": " + value
		return c.drawStrip(s, commits, at, open)
	})
	plot := ui.Div("chart", append(lines, ui.Div("strip", ui.Div(""), ui.Div("chart-times muted small",
		ui.Span("", p.timeText(commits[0].TimestampMs)), ui.Span("", p.timeText(commits[len(commits)-1].TimestampMs)))))...).
		TabIndex(0).Attr("role", "slider").Aria("label", "Commit; "+hint).
		Aria("valuemin", 1).Aria("valuemax", len(commits)).Aria("valuenow", at+1).Aria("valuetext", spoken)
	ui.Watch(plot, "keydown", func(e ui.Event) bool {
		if ui.Key(e) == "Enter" {
			open(pointed.ID)
			return true
		}
		to, moves := map[string]int{"ArrowLeft": at - 1, "ArrowRight": at + 1, "PageUp": at - 10, "PageDown": at + 10, "Home": 0, "End": len(commits) - 1}[ui.Key(e)]
		if moves {
			e.PreventDefault()
			c.cursor = commits[min(max(to, 0), len(commits)-1)].ID
		}
		return moves
	})
	return ui.Div("stack", ui.Div("line", ui.Span("muted", "At"), p.snapshotLink(pointed.ID), ui.Text(api.Printable(pointed.operation)),
		ui.Span("muted clip", p.timeText(pointed.TimestampMs)), ui.If(pointed.rolledBack, ui.Badge("remove", ui.Text("rolled back")))), plot)
}

func (c *commitPlot) drawStrip(s strip, commits []plotCommit, at int, open func(id string)) ui.Node {
	band := func(class string, within func(plotCommit) bool) ui.Node {
		return bars(class, len(commits), 0, func(i int) (low, high float64, ok bool) { return 0, 1, within(commits[i]) })
	}
	shapes := slices.Concat([]ui.Node{
		band("absent", func(commit plotCommit) bool { return commit.blank }),
		band("rolled-back", func(commit plotCommit) bool { return commit.rolledBack }),
	}, s.shapes, []ui.Node{ui.SVG("rect", "class", "pointed", "x", at, "width", 1, "height", stripHeight)})
	drawing := ui.SVG("svg", "viewBox", fmt.Sprintf("0 0 %d %d", len(commits), stripHeight), "preserveAspectRatio", "none", "aria-hidden", "true").Body(shapes...)
	under := func(e ui.Event) string {
		area, _ := ui.Closest(e, ".strip-plot")
		box := area.Call("getBoundingClientRect")
		share := (e.Get("clientX").Float() - box.Get("left").Float()) / box.Get("width").Float()
		return commits[min(max(int(share*float64(len(commits))), 0), len(commits)-1)].ID
	}
	plot := ui.Div("strip-plot", drawing, ui.Span("scale top clip", api.Printable(s.top)), ui.Span("scale bottom clip", api.Printable(s.bottom)))
	ui.Watch(plot, "pointermove", func(e ui.Event) bool {
		before := c.cursor
		c.cursor = under(e)
		return c.cursor != before
	})
	ui.On(plot, "click", func(e ui.Event) {
		c.cursor = under(e)
		open(c.cursor)
	})
	value, detail := s.reading(at)
	return ui.Div("strip", ui.Div("strip-label", ui.Span("strong", s.name), ui.Span("clip", api.Printable(value)).Attr("title", value),
		ui.Span("clip muted small", api.Printable(detail)).Attr("title", detail)), plot)
}

// bars draws, as one path, a bar from low to high (0 to 1) at each commit that
// has one. inset narrows the bars.
func bars(class string, commits int, inset float64, extent func(i int) (low, high float64, ok bool)) ui.Node {
	const thinnest = 2.0
	var path strings.Builder
	for i := range commits {
		if low, high, ok := extent(i); ok {
			height := math.Max((high-low)*stripHeight, thinnest)
			top := math.Min((1-high)*stripHeight, stripHeight-height)
			fmt.Fprintf(&path, "M%.2f %.1fh%.2fv%.1fh%.2fz", float64(i)+inset, top, 1-2*inset, height, 2*inset-1)
		}
	}
	return ui.SVG("path", "class", class, "d", path.String())
}
