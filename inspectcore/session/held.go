package session

import (
	"context"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// starter begins a request's records, which are read under its context.
type starter func(context.Context) (array.RecordReader, error)

// held is a result whose batches are kept, and pulled only while a call wants more.
type held struct {
	work
	start   starter
	isFull  func() bool
	wanted  chan struct{} // asks the puller for one batch
	pulling sync.Once

	mu    sync.Mutex
	state state

	arranging chan struct{} // a lock that a canceled call need not wait for
	arranged  *arranged
}

// state is how far a result has come. Copies stay valid, since it only grows.
type state struct {
	started bool
	fields  []iceberg.NestedField
	batches []arrow.RecordBatch
	starts  []int64 // each batch's first row
	rows    int64
	done    bool
	err     error
	changed chan struct{} // closed when there is a later state
}

func newHeld(parent context.Context, start starter, isFull func() bool) *held {
	h := &held{start: start, isFull: isFull, wanted: make(chan struct{}), arranging: make(chan struct{}, 1)}
	h.state.changed = make(chan struct{})
	h.begin(parent)
	return h
}

func (h *held) current() state {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.state
}

func (h *held) update(change func(*state)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change(&h.state)
	close(h.state.changed)
	h.state.changed = make(chan struct{})
}

// await pulls until enough is satisfied or the result ends.
func (h *held) await(ctx context.Context, enough func(state) (bool, error)) (state, error) {
	h.pulling.Do(func() {
		go func() {
			err := h.pull()
			h.update(func(s *state) { s.done, s.err = err == nil, err })
		}()
	})
	for {
		s := h.current()
		if s.started {
			if ok, err := enough(s); ok || err != nil || s.done {
				return s, err
			}
		}
		if s.err != nil {
			return s, s.err
		}
		for wanted := h.wanted; s.changed != nil; {
			select {
			case wanted <- struct{}{}:
				wanted = nil
			case <-s.changed:
				s.changed = nil
			case <-ctx.Done():
				return s, ctx.Err()
			}
		}
	}
}

func (h *held) pull() (err error) {
	defer parallel.Recover(&err)
	reader, err := h.start(h.ctx)
	if err != nil {
		return err
	}
	defer reader.Release()
	h.update(func(s *state) { s.started, s.fields = true, values.FieldsOf(reader.Schema()) })
	for {
		select {
		case <-h.wanted:
		case <-h.ctx.Done():
			return h.ctx.Err()
		}
		if h.isFull != nil && h.isFull() {
			return api.Errorf(api.TooLarge, "this tab's memory holds only the first %s", api.Plural(h.current().rows, "row")).
				Try("Choose fewer columns or add a filter, or download the rows.")
		}
		if !reader.Next() {
			return reader.Err()
		}
		batch := reader.RecordBatch()
		batch.Retain()
		h.update(func(s *state) {
			if batch.NumRows() > 0 {
				s.batches, s.starts = append(s.batches, batch), append(s.starts, s.rows)
				s.rows += batch.NumRows()
			}
		})
		if batch.NumRows() > 0 { // a check sends empty ones, and has progress of its own
			h.step(api.Progress{Stage: "rows loaded", Done: h.current().rows})
		}
		if err := progress.Check(h.ctx); err != nil {
			return err
		}
	}
}
