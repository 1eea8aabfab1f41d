package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// strips gives the measures that apply to a field. Only primitives have null
// counts and bounds.
func strips(chart *api.FieldChart, field api.Field) []strip {
	points := chart.Points
	size := amountStrip("Bytes", points, func(most float64) string { return api.Size(int64(most)) }, readSize, func(s api.FieldStats) (float64, bool) {
		if s.Bytes == nil {
			return 0, false
		}
		return float64(*s.Bytes), true
	})
	older := amountStrip("Files that predate it", points, func(most float64) string { return api.Count(int64(most)) },
		func(s api.FieldStats) string { return api.Count(s.FilesBefore) + " of " + api.Plural(s.Files, "file") },
		func(s api.FieldStats) (float64, bool) { return float64(s.FilesBefore), true })
	if field.Nested {
		return []strip{size, older}
	}
	return []strip{amountStrip("Null share", points, percent, readNulls, api.FieldStats.NullShare), boundsStrip(chart), size, older}
}

// liveAndAdded draws an extent of the live files, and over it that of the added ones.
func liveAndAdded(points []api.ChartPoint, extent func(api.FieldStats) (low, high float64, ok bool)) []ui.Node {
	const addedInset = 0.3
	of := func(stats func(api.ChartPoint) api.FieldStats) func(int) (float64, float64, bool) {
		return func(i int) (float64, float64, bool) {
			low, high, ok := extent(stats(points[i]))
			return low, high, ok && !points[i].Absent
		}
	}
	return []ui.Node{
		bars("live", len(points), 0, of(func(point api.ChartPoint) api.FieldStats { return point.Live })),
		bars("added", len(points), addedInset, of(func(point api.ChartPoint) api.FieldStats { return point.Added })),
	}
}

// readingOf puts a measure of the live files in words, and then that of the added ones.
func readingOf(points []api.ChartPoint, text func(api.FieldStats) string) func(int) (string, string) {
	return func(at int) (value, detail string) {
		switch point := points[at]; {
		case point.Absent:
			return "not in this schema", ""
		case point.Added.Files == 0:
			return text(point.Live), ""
		default:
			return text(point.Live), "added: " + text(point.Added)
		}
	}
}

// amountStrip scales a measure from zero to the greatest that it reaches.
func amountStrip(name string, points []api.ChartPoint, label func(float64) string,
	reading func(api.FieldStats) string, amount func(api.FieldStats) (float64, bool),
) strip {
	most := 0.0
	for _, point := range points {
		if !point.Absent {
			live, _ := amount(point.Live)
			added, _ := amount(point.Added)
			most = max(most, live, added)
		}
	}
	s := strip{name: name, reading: readingOf(points, reading), shapes: liveAndAdded(points, func(stats api.FieldStats) (float64, float64, bool) {
		value, known := amount(stats)
		return 0, value / most, known && value > 0
	})}
	if most > 0 {
		s.top = label(most)
	}
	return s
}

func boundsStrip(chart *api.FieldChart) strip {
	s := strip{name: "Bounds", reading: readingOf(chart.Points, readBounds)}
	if chart.Ranked {
		s.name = "Bounds, in order"
	}
	lowest, highest := 1.0, 0.0
	for _, point := range chart.Points {
		if live := point.Live; live.Lower != nil && !point.Absent {
			if live.Lower.Place <= lowest {
				lowest, s.bottom = live.Lower.Place, live.Lower.Text
			}
			if live.Upper.Place >= highest {
				highest, s.top = live.Upper.Place, live.Upper.Text
			}
		}
	}
	s.shapes = liveAndAdded(chart.Points, func(stats api.FieldStats) (float64, float64, bool) {
		switch {
		case stats.Lower == nil:
			return 0, 0, false
		case highest <= lowest:
			return 0.5, 0.5, true
		}
		return (stats.Lower.Place - lowest) / (highest - lowest), (stats.Upper.Place - lowest) / (highest - lowest), true
	})
	return s
}

// partly marks a figure to which some files contribute nothing.
func partly(text string, without int64) string {
	if without == 0 {
		return text
	}
	return "≈ " + text + " (not recorded for " + api.Plural(without, "file") + ")"
}

func readNulls(s api.FieldStats) string {
	share, known := s.NullShare()
	if !known {
		return api.NotRecorded
	}
	return partly(percent(share)+", "+api.Count(s.Nulls)+" of "+api.Count(s.Values), s.Uncounted)
}

func readBounds(s api.FieldStats) string {
	switch {
	case s.Lower != nil:
		return partly(s.Lower.Text+" to "+s.Upper.Text, s.Unbounded)
	case s.Unbounded == 0:
		return "no values"
	}
	return api.NotRecorded
}

func readSize(s api.FieldStats) string {
	if s.Bytes == nil {
		return api.NotRecorded
	}
	return api.Size(*s.Bytes)
}
