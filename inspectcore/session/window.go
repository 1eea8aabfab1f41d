package session

import (
	"context"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// maxWindowRows is far more than a screen shows.
const maxWindowRows = 100_000

// arranged is the rows of a result that a filter keeps, in order. The latest
// one is kept, so that scrolling costs no more than its window.
type arranged struct {
	api.Arrangement
	filter *expr.Predicate
	keys   order.Keys

	places  []order.Place
	batches int // how many have been filtered
	sorted  bool
}

// arrange brings an arrangement up to s, and returns it as it then stands.
func (h *held) arrange(ctx context.Context, wanted api.Arrangement, s state) (_ arranged, err error) {
	select {
	case h.arranging <- struct{}{}:
		defer func() { <-h.arranging }()
	case <-ctx.Done():
		return arranged{}, ctx.Err()
	}
	a := h.arranged
	if a == nil || a.Arrangement != wanted {
		a = &arranged{Arrangement: wanted}
		if a.filter, err = expr.Compile(wanted.Where, s.fields, true); err != nil {
			return arranged{}, err
		}
		if a.keys, err = order.Parse(wanted.OrderBy, s.fields, true); err != nil {
			return arranged{}, err
		}
		h.arranged = a
	}
	for ; a.batches < len(s.batches); a.batches++ {
		if err := progress.Check(ctx); err != nil {
			return arranged{}, err
		}
		for _, row := range a.filter.Matches(s.batches[a.batches]) {
			a.places = append(a.places, order.Place{Batch: int32(a.batches), Row: row})
		}
	}
	if len(a.keys) > 0 && s.done && !a.sorted {
		places, err := a.keys.Sort(ctx, s.batches, slices.Clone(a.places))
		if err != nil {
			return arranged{}, err
		}
		a.places, a.sorted = places, true
	}
	return *a, nil
}

func (h *held) window(ctx context.Context, query api.WindowQuery) (api.Window, error) {
	if query.Offset < 0 || query.Count < 0 || query.Count > maxWindowRows {
		return api.Window{}, api.Errorf(api.Invalid, "a window has up to %s rows, from row 0 on", api.Count(maxWindowRows))
	}
	var a arranged
	awaited, err := h.await(ctx, func(s state) (enough bool, err error) {
		a, err = h.arrange(ctx, query.Arrangement, s)
		return !query.ToEnd && len(a.keys) == 0 && int64(len(a.places)-query.Count) >= query.Offset, err
	})
	if err != nil {
		return api.Window{}, err
	}
	s := h.current() // another call may have arranged batches that came after awaited
	window := api.Window{
		Offset: query.Offset, Rows: []api.Row{},
		Matched: int64(len(a.places)), Loaded: s.rows, Done: awaited.done, Notes: h.allNotes(),
	}
	if !query.Headless {
		window.Columns = resultColumns(s.fields)
	}
	columns := query.Columns
	if columns == nil {
		for c := range s.fields {
			columns = append(columns, c)
		}
	}
	if slices.ContainsFunc(columns, func(c int) bool { return c < 0 || c >= len(s.fields) }) {
		return api.Window{}, api.Errorf(api.Invalid, "the result has only %s", api.Plural(len(s.fields), "column"))
	}
	places := a.places[min(query.Offset, window.Matched):]
	for _, place := range places[:min(query.Count, len(places))] {
		row := api.Row{Index: s.starts[place.Batch] + int64(place.Row), Cells: make([]*string, len(columns))}
		for i, c := range columns {
			row.Cells[i] = cell(s.fields[c].Type, values.At(s.batches[place.Batch].Column(c), int(place.Row)), query.Brief)
		}
		window.Rows = append(window.Rows, row)
	}
	return window, nil
}

func (h *held) record(ctx context.Context, index int64) ([]api.Value, error) {
	s, err := h.await(ctx, func(s state) (bool, error) { return s.rows > index, nil })
	if err != nil {
		return nil, err
	}
	if index < 0 || index >= s.rows {
		return nil, api.Errorf(api.BadArgument, "the result has no row %d", index)
	}
	after, _ := slices.BinarySearch(s.starts, index+1)
	batch, row := s.batches[after-1], int(index-s.starts[after-1])
	record := make([]api.Value, len(s.fields))
	for c, field := range s.fields {
		record[c] = fullValue(field, values.At(batch.Column(c), row))
	}
	return record, nil
}
