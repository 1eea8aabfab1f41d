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

// fieldChart draws a field's statistics over commits as strips that share one
// axis. The link's commits key says how many commits it covers.
type fieldChart struct {
	shown  *api.FieldChart
	cursor string // the commit pointed at; the newest by default
}

// A strip is one measure. Its drawing is 1 wide for each commit and 100 high.
type strip struct {
	name        string
	top, bottom string // the ends of its scale
	shapes      []ui.Node
	reading     func(api.FieldStats) string
}

const (
	stripHeight = 100
	// nullJump is the rise in the share of nulls that is called out.
	nullJump       = 0.05
	maxJumpsListed = 3
)

func (c *fieldChart) render(p *page, history api.FieldHistory) ui.Node {
	request := api.Request{Op: api.OpFieldChart, Field: strconv.Itoa(history.Field.ID), Selector: p.link.Selector}
	if commits, err := strconv.ParseInt(p.link.Get("commits"), 10, 32); err == nil && commits > 0 {
		request.Limit = &commits
	}
	asked := ask[api.FieldChart](p, request)
	chart := latest(&c.shown, asked)
	if chart == nil {
		return p.pending(asked)
	}
	points := chart.Points
	if !slices.ContainsFunc(points, func(point api.ChartPoint) bool { return !point.Absent }) {
		return ui.Div("row", ui.Span("muted", "None of these commits was written with this field."), moreCommits(p, chart))
	}
	at := slices.IndexFunc(points, func(point api.ChartPoint) bool { return point.ID == c.cursor })
	for last := len(points) - 1; at < 0; last-- {
		if !points[last].Absent {
			at = last
		}
	}
	all := strips(chart, history.Field)
	lines := ui.Each(all, func(s strip) ui.Node { return c.drawStrip(p, s, points, at) })
	first, last := points[0], points[len(points)-1]
	plot := ui.Div("chart", append(lines, ui.Div("strip", ui.Div(""), ui.Div("chart-times muted small",
		ui.Span("", p.timeText(first.TimestampMs)), ui.Span("", p.timeText(last.TimestampMs)))))...).
		TabIndex(0).Attr("role", "slider").Aria("label", "Commit; Enter opens it").
		Aria("valuemin", 1).Aria("valuemax", len(points)).Aria("valuenow", at+1).Aria("valuetext", chartReading(points[at], all))
	ui.Watch(plot, "keydown", func(e ui.Event) bool { return c.press(p, e, points, at) })
	return ui.Div("stack", drawJumps(p, points), drawChartCommit(p, points[at]), plot,
		ui.Div("row muted small", ui.Span("swatch live", ""), ui.Text("all live files"), ui.Span("swatch added", ""), ui.Text("files the commit added"),
			ui.Spacer(), moreCommits(p, chart)),
		ui.El("p", "muted small", ui.Text("From manifest statistics, which still count rows that delete files remove. Bounds of long values are shortened.")))
}

func moreCommits(p *page, chart *api.FieldChart) ui.Node {
	shown := len(chart.Points)
	if shown == chart.Commits {
		return ui.Span("muted", api.Plural(shown, "commit"))
	}
	more := min(5*shown, chart.Commits)
	return ui.Div("line", ui.Span("muted", "newest "+api.Count(shown)+" of "+api.Plural(chart.Commits, "commit")),
		ui.Button("Show "+api.Count(more), func() { p.replace(p.link.With("commits", strconv.Itoa(more))) }))
}

func (c *fieldChart) press(p *page, e ui.Event, points []api.ChartPoint, at int) bool {
	if ui.Key(e) == "Enter" {
		p.navigate(p.commitLink(points[at].ID))
		return true
	}
	to, moves := map[string]int{"ArrowLeft": at - 1, "ArrowRight": at + 1, "Home": 0, "End": len(points) - 1}[ui.Key(e)]
	if moves {
		e.PreventDefault()
		c.cursor = points[min(max(to, 0), len(points)-1)].ID
	}
	return moves
}

// commitLink opens a commit in the timeline.
func (p *page) commitLink(id string) api.Link { return p.link.Open(api.ViewTimeline).At(id) }

func (c *fieldChart) drawStrip(p *page, s strip, points []api.ChartPoint, at int) ui.Node {
	band := func(class string, within func(int) bool) ui.Node {
		return bars(class, points, func(i int) (low, high float64, ok bool) { return 0, 1, within(i) }, 0)
	}
	shapes := append([]ui.Node{
		band("absent", func(i int) bool { return points[i].Absent }),
		band("rolled-back", func(i int) bool { return points[i].RolledBack }),
		ui.SVG("rect", "class", "pointed", "x", at, "width", 1, "height", stripHeight),
	}, s.shapes...)
	drawing := ui.SVG("svg", "viewBox", fmt.Sprintf("0 0 %d %d", len(points), stripHeight), "preserveAspectRatio", "none", "aria-hidden", "true").Body(shapes...)
	under := func(e ui.Event) string {
		area, _ := ui.Closest(e, ".strip-plot")
		box := area.Call("getBoundingClientRect")
		share := (e.Get("clientX").Float() - box.Get("left").Float()) / box.Get("width").Float()
		return points[min(max(int(share*float64(len(points))), 0), len(points)-1)].ID
	}
	plot := ui.Div("strip-plot", drawing, ui.Span("scale top clip", api.Printable(s.top)), ui.Span("scale bottom clip", api.Printable(s.bottom)))
	ui.Watch(plot, "pointermove", func(e ui.Event) bool {
		before := c.cursor
		c.cursor = under(e)
		return c.cursor != before
	})
	ui.On(plot, "click", func(e ui.Event) { p.navigate(p.commitLink(under(e))) })

	point := points[at]
	reading, added := ui.Span("clip", api.Printable(s.reading(point.Live))), "added: "+api.Printable(s.reading(point.Added))
	if point.Absent {
		reading = ui.Span("muted", "not in this schema")
	}
	return ui.Div("strip", ui.Div("strip-label", ui.Span("strong", s.name), reading.Attr("title", s.reading(point.Live)),
		ui.If(!point.Absent && point.Added.Files > 0, ui.Span("clip muted small", added).Attr("title", added))), plot)
}

func drawChartCommit(p *page, point api.ChartPoint) ui.Node {
	return ui.Div("row", ui.Span("muted", "At"), p.snapshotLink(point.ID), ui.Text(api.Printable(point.Operation)),
		ui.Span("muted", p.timeText(point.TimestampMs)), ui.If(point.RolledBack, ui.Badge("remove", ui.Text("rolled back"))))
}

func chartReading(point api.ChartPoint, strips []strip) string {
	text := "Snapshot " + api.ShortID(point.ID)
	if point.Absent {
		return text + ", not in this schema"
	}
	for _, s := range strips {
		text += ", " + s.name + ": " + s.reading(point.Live)
	}
	return text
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

// bars draws, as one path, a bar from low to high (0 to 1) at each commit that
// has one. inset narrows the bars.
func bars(class string, points []api.ChartPoint, extent func(i int) (low, high float64, ok bool), inset float64) ui.Node {
	const thinnest = 2.0
	var path strings.Builder
	for i := range points {
		if low, high, ok := extent(i); ok {
			height := math.Max((high-low)*stripHeight, thinnest)
			top := math.Min((1-high)*stripHeight, stripHeight-height)
			fmt.Fprintf(&path, "M%.2f %.1fh%.2fv%.1fh%.2fz", float64(i)+inset, top, 1-2*inset, height, 2*inset-1)
		}
	}
	return ui.SVG("path", "class", class, "d", path.String())
}
