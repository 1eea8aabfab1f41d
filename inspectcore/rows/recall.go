package rows

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// maxRecalled bounds the parts and rows, together, that a recall holds.
const maxRecalled = 20_000

// recall keeps the few rows that a filter left of a part until the part is read again.
type recall struct {
	mu    sync.Mutex
	parts map[partID][]arrow.RecordBatch
	held  int64
}

// partID holds all that bears on the rows of a part without deletes.
type partID struct {
	path, partition      string
	sequence, firstRowID int64
	split                int
}

// read is [part.read], from memory where it can be. A nil recall keeps nothing.
func (r *recall) read(ctx context.Context, p part, wanted int64) values.Stream {
	if r == nil || p.only != nil || p.gone.keys != nil || !p.gone.positions.IsEmpty() {
		return p.read(ctx, wanted)
	}
	id := partID{p.entry.Path, PartitionKey(p.entry), p.entry.SequenceNumber, -1, p.split.Index}
	if p.entry.FirstRowID != nil {
		id.firstRowID = *p.entry.FirstRowID
	}
	return func(yield func(arrow.RecordBatch, error) bool) {
		batches, known := r.take(id)
		for _, batch := range batches {
			if !yield(batch, nil) {
				return
			}
		}
		if known {
			return
		}
		var rows int64
		for batch, err := range p.read(ctx, wanted) {
			if !yield(batch, err) || err != nil {
				return
			}
			if rows += batch.NumRows(); rows < firstRows {
				batches = append(batches, batch)
			}
		}
		if rows < firstRows {
			r.keep(id, batches)
		}
	}
}

func (r *recall) take(id partID) ([]arrow.RecordBatch, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	batches, known := r.parts[id]
	if known {
		delete(r.parts, id)
		r.held -= weight(batches)
	}
	return batches, known
}

func (r *recall) keep(id partID, batches []arrow.RecordBatch) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.parts[id]; !known && r.held+weight(batches) <= maxRecalled {
		r.parts[id], r.held = batches, r.held+weight(batches)
	}
}

func weight(batches []arrow.RecordBatch) int64 {
	n := int64(1)
	for _, batch := range batches {
		n += batch.NumRows()
	}
	return n
}
