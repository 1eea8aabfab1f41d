package order

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const batchRows = 8192

// Stream sorts a stream and gives its first limit rows, or all of them if limit
// is negative. With a limit it holds only about twice that many rows.
func (keys Keys) Stream(ctx context.Context, stream values.Stream, limit int64) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		held, places, err := keys.collect(ctx, stream, limit)
		if err != nil {
			yield(nil, err)
			return
		}
		for chunk := range slices.Chunk(places, batchRows) {
			batch, err := Gather(held, chunk)
			if err == nil {
				err = progress.Check(ctx)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

func (keys Keys) collect(ctx context.Context, stream values.Stream, limit int64) ([]arrow.RecordBatch, []Place, error) {
	var held []arrow.RecordBatch
	best := func() ([]Place, error) {
		places, err := keys.Sort(ctx, held, Places(held))
		if limit >= 0 && int64(len(places)) > limit {
			places = places[:limit]
		}
		return places, err
	}
	rows := int64(0)
	for batch, err := range stream {
		if err != nil {
			return nil, nil, err
		}
		held, rows = append(held, batch), rows+batch.NumRows()
		if limit < 0 || rows < batchRows || rows/2 < limit {
			continue
		}
		places, err := best()
		if err != nil {
			return nil, nil, err
		}
		kept, err := Gather(held, places)
		if err != nil {
			return nil, nil, err
		}
		held, rows = []arrow.RecordBatch{kept}, kept.NumRows()
	}
	places, err := best()
	return held, places, err
}

// Gather copies rows of the batches, of which there is at least one, into one
// batch, in the order given.
func Gather(batches []arrow.RecordBatch, places []Place) (arrow.RecordBatch, error) {
	// Take from each batch once, join the pieces, and then put the rows in order.
	rows, final := make([][]int32, len(batches)), make([]int32, len(places))
	for i, p := range places {
		final[i], rows[p.Batch] = int32(len(rows[p.Batch])), append(rows[p.Batch], p.Row)
	}
	starts := make([]int32, len(batches)+1)
	for b := range batches {
		starts[b+1] = starts[b] + int32(len(rows[b]))
	}
	for i, p := range places {
		final[i] += starts[p.Batch]
	}
	columns := make([]arrow.Array, batches[0].NumCols())
	for c := range columns {
		var pieces []arrow.Array
		for b, batch := range batches {
			if len(rows[b]) > 0 || b == 0 {
				pieces = append(pieces, values.Take(batch.Column(c), rows[b]))
			}
		}
		joined, err := array.Concatenate(pieces, memory.DefaultAllocator)
		if err != nil {
			return nil, api.Errorf(api.TooLarge, "the sorted rows do not fit in one batch: %w", err).
				Try("Select fewer columns, or set a limit.")
		}
		columns[c] = values.Take(joined, final)
	}
	return array.NewRecordBatch(batches[0].Schema(), columns, int64(len(places))), nil
}
