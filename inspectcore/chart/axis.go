package chart

import (
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// axis places bounds between 0 and 1: by size where they are finite numbers,
// and otherwise by their order.
type axis struct {
	of     iceberg.Type
	bounds []any // sorted and distinct
	ranked bool
}

func newAxis(of iceberg.Type, points []point) axis {
	a := axis{of: of}
	for _, p := range points {
		for _, t := range []tally{p.live, p.added} {
			if t.lower != nil {
				a.bounds = append(a.bounds, t.lower, t.upper)
			}
		}
	}
	slices.SortFunc(a.bounds, values.Compare)
	a.bounds = slices.CompactFunc(a.bounds, func(x, y any) bool { return values.Compare(x, y) == 0 })
	if len(a.bounds) > 1 {
		a.ranked = !(a.span() > 0 && a.span() <= math.MaxFloat64)
	}
	return a
}

func (a axis) span() float64 { return magnitude(a.bounds[len(a.bounds)-1]) - magnitude(a.bounds[0]) }

// magnitude is NaN for a value that has none.
func magnitude(v any) float64 {
	switch v := v.(type) {
	case int32:
		return float64(v)
	case int64:
		return float64(v)
	case float32:
		return float64(v)
	case float64:
		return v
	case decimal128.Num:
		return v.ToFloat64(0)
	}
	return math.NaN()
}

func (a axis) bound(v any) *api.Bound {
	if v == nil {
		return nil
	}
	bound := &api.Bound{Text: values.Text(a.of, v), Place: 0.5}
	if a.ranked {
		rank, _ := slices.BinarySearchFunc(a.bounds, v, values.Compare)
		bound.Place = float64(rank) / float64(len(a.bounds)-1)
	} else if len(a.bounds) > 1 {
		bound.Place = (magnitude(v) - magnitude(a.bounds[0])) / a.span()
	}
	return bound
}

func (a axis) stats(t tally) api.FieldStats {
	stats := t.counts
	stats.Lower, stats.Upper = a.bound(t.lower), a.bound(t.upper)
	if t.sized {
		stats.Bytes = &t.bytes
	}
	return stats
}
