package changes

import (
	"context"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
)

// chunkRows is about how many changed rows are given at a time.
const chunkRows = 4096

// emitter gives out what is left in a bag.
type emitter struct {
	ctx   context.Context
	bag   *bag
	yield func(chunk, error) bool

	places    []order.Place
	kinds     []kind
	postponed []item
	stopped   bool
}

// all reports whether the consumer wants more.
func (e *emitter) all() bool {
	b := e.bag
	b.slots = nil
	firstItem := make([]int32, len(b.batches)) // a batch's rows are consecutive items
	var places []order.Place
	for i, it := range b.items {
		if it.Row == 0 {
			firstItem[it.Batch] = int32(i)
		}
		if it.count != 0 {
			places = append(places, it.Place)
		}
	}
	if b.key == nil {
		for _, sign := range []int64{-1, 1} {
			for _, it := range b.items {
				if it.count*sign > 0 {
					e.plain(it)
				}
			}
		}
		return e.flush()
	}
	keys := make(order.Keys, len(b.key))
	for i, column := range b.key {
		keys[i].Column = column
	}
	places, err := keys.Sort(e.ctx, b.batches, places)
	if err != nil {
		e.yield(chunk{}, err)
		return false
	}
	batchKeys := make([]rows.Keys, len(b.batches))
	for i, batch := range b.batches {
		batchKeys[i] = b.keysOf(batch)
	}
	var group []item
	var previous order.Place
	for _, p := range places {
		if !batchKeys[p.Batch].Equal(int(p.Row), batchKeys[previous.Batch], int(previous.Row)) {
			e.sameKey(group)
			group = group[:0]
		}
		group, previous = append(group, b.items[firstItem[p.Batch]+p.Row]), p
	}
	e.sameKey(group)
	return e.flush()
}

func (e *emitter) sameKey(group []item) {
	if len(group) > 0 && e.bag.unfinished(group[0]) {
		// Three rows are enough to show the next pass that the key is a duplicate.
		held := min(len(group), 3)
		e.postponed, group = append(e.postponed, group[:held]...), group[held:]
	} else if len(group) == 2 && group[0].count*group[1].count == -1 {
		old := max(group[0].count, 0) // the index of the deleted one
		e.places, e.kinds = append(e.places, group[old].Place, group[1-old].Place), append(e.kinds, before, after)
		group = nil
	}
	slices.SortStableFunc(group, func(a, b item) int { return int(min(a.count, 1) - min(b.count, 1)) })
	for _, it := range group {
		e.plain(it)
	}
	if len(e.places) >= chunkRows {
		e.flush()
	}
}

func (e *emitter) plain(it item) {
	k := inserted
	if it.count < 0 {
		k = deleted
	}
	for n := max(it.count, -it.count); n > 0 && !e.stopped; n-- {
		if e.places, e.kinds = append(e.places, it.Place), append(e.kinds, k); len(e.places) >= chunkRows {
			e.flush()
		}
	}
}

func (e *emitter) flush() (more bool) {
	if len(e.places) > 0 && !e.stopped {
		batch, err := order.Gather(e.bag.batches, e.places)
		if err == nil {
			err = progress.Check(e.ctx)
		}
		e.stopped = !e.yield(chunk{batch: batch, kinds: e.kinds}, err) || err != nil
	}
	e.places, e.kinds = e.places[:0], nil
	return !e.stopped
}
