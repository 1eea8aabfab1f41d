package timeline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Window returns some rows of the timeline, newest first.
func (t *Timeline) Window(args api.TimelineArgs) api.Timeline {
	filter := strings.ToLower(strings.TrimSpace(args.Filter))
	places, g := t.matching(filter), t.lanes()
	window := api.Timeline{Total: len(places), Lanes: 1, Offset: min(max(args.Offset, 0), len(places)), Found: -1}
	if id, err := strconv.ParseInt(args.Find, 10, 64); err == nil && t.at(id) != nil {
		window.Found = slices.Index(places, t.at(id).Place())
	}
	if filter == "" {
		window.Lanes = g.width
	}
	places = places[window.Offset:]
	for _, place := range places[:min(max(args.Count, 0), len(places))] {
		row := api.TimelineRow{Commit: t.Commit(t.commits[place].Snapshot)}
		if lines := g.rows[place]; filter == "" {
			row.Lane, row.Down, row.Through, row.Into = int(lines.lane), lines.down, lines.through.list(), lines.into.list()
		}
		window.Rows = append(window.Rows, row)
	}
	return window
}

// matching returns the places of the commits that pass a filter, newest first.
// Scrolling asks again and again, so the last answer is kept.
func (t *Timeline) matching(filter string) []int {
	t.filterMu.Lock()
	defer t.filterMu.Unlock()
	if t.filtered == nil || t.filter != filter {
		t.filter, t.filtered = filter, []int{}
		for place := len(t.commits) - 1; place >= 0; place-- {
			if filter == "" || t.commits[place].mentions(filter) {
				t.filtered = append(t.filtered, place)
			}
		}
	}
	return t.filtered
}

func (c commit) mentions(text string) bool {
	holds := func(s string) bool { return strings.Contains(strings.ToLower(s), text) }
	if strings.HasPrefix(api.ID(c.ID), text) || slices.ContainsFunc(c.refs, func(r api.Ref) bool { return holds(r.Name) }) {
		return true
	}
	for key, value := range c.Summary.All() {
		// Counts would match nearly any digits.
		if _, isCount := c.Count(key); !isCount && holds(value) {
			return true
		}
	}
	return holds(c.Engine()) || strings.HasPrefix(strings.ToLower(api.Time(c.TimestampMs)), text)
}
