package changes

import (
	"bytes"
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cespare/xxhash/v2"

	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
)

// mark stands for one row of a side, by the hashes of its key or else of all of it.
type mark struct {
	check   uint64
	hash    uint32
	ordinal int32
}

// markRoom is how many rows can be matched. Marks may take twice a bag's
// memory, since fewer columns or fewer sides are being read beside them.
func (c *comparer) markRoom() int64 { return 2 * c.options.Memory / 16 }

func compareMarks(a, b mark) int {
	if a.check != b.check {
		return cmp.Compare(a.check, b.check)
	}
	return cmp.Compare(a.hash, b.hash)
}

// matching tells, for each row of each side in order, whether the other side has its partner.
type matching [2][]bool

// match finds the partners from hashes alone, so that a change too large for a
// bag can be streamed in one more pass. It returns nil if even the hashes do
// not fit or, with a key, if one repeats or the sides have them in different orders.
func (c *comparer) match(ctx context.Context, change fileChange) (*matching, error) {
	var marks [2][]mark
	var m matching
	reader, seed := rows.NewReader(c.table, rows.Query{Columns: c.dividers, Filter: c.filter, Eager: true}), maphash.MakeSeed()
	room, total := c.markRoom(), change.records()
	all := make([]mark, 0, total)
	for i, tasks := range change.sides() {
		first := len(all)
		var encoded []byte
		for batch, err := range reader.Read(quietly(ctx), rows.TasksOf(tasks...)) {
			if err != nil || int64(len(all))+batch.NumRows() > room {
				return nil, err
			}
			for row := range int(batch.NumRows()) {
				encoded = rows.AppendRowKey(encoded[:0], batch.Columns(), row)
				all = append(all, mark{maphash.Bytes(seed, encoded), uint32(xxhash.Sum64(encoded)), int32(len(all) - first)})
			}
			progress.Step(ctx, "rows to match", len(all), max(len(all), int(total)))
		}
		marks[i], m[i] = all[first:], make([]bool, len(all)-first)
	}
	for _, side := range marks {
		slices.SortFunc(side, func(a, b mark) int { return cmp.Or(compareMarks(a, b), int(a.ordinal-b.ordinal)) })
		for i := 1; i < len(side) && c.key != nil; i++ {
			if compareMarks(side[i-1], side[i]) == 0 {
				return nil, nil
			}
		}
		if err := progress.Check(ctx); err != nil {
			return nil, err
		}
	}
	if inOrder := m.pair(marks[0], marks[1]); c.key != nil && !inOrder {
		return nil, nil
	}
	return &m, nil
}

// pair merges two sides' sorted marks, and reports whether the partners lie in the same order.
func (m *matching) pair(from, to []mark) (inOrder bool) {
	partners := make([]int32, len(from))
	for len(from) > 0 && len(to) > 0 {
		order := compareMarks(from[0], to[0])
		if order == 0 {
			m[0][from[0].ordinal], m[1][to[0].ordinal], partners[from[0].ordinal] = true, true, to[0].ordinal+1
		}
		if order <= 0 {
			from = from[1:]
		}
		if order >= 0 {
			to = to[1:]
		}
	}
	return slices.IsSorted(slices.DeleteFunc(partners, func(partner int32) bool { return partner == 0 }))
}

// streamed yields a matched change while it reads the sides again, holding one batch of each.
func (c *comparer) streamed(ctx context.Context, change fileChange, m matching, yield func(chunk, error) bool) error {
	var both [2]side
	var row [2]int // the next of each side's batch
	for i, tasks := range change.sides() {
		if c.key == nil && !slices.Contains(m[i], false) {
			continue // equal rows need not be seen again
		}
		next, stop := iter.Pull2(c.reader.Eager().Read(quietly(ctx), rows.TasksOf(tasks...)))
		defer stop()
		both[i].next = next
		if err := both[i].advance(); err != nil {
			return err
		}
	}
	var was, is []byte
	for both[0].batch != nil || both[1].batch != nil {
		var places []order.Place
		var kinds []kind
		take := func(i int, k kind, shown bool) {
			if shown {
				places, kinds = append(places, order.Place{Batch: int32(i), Row: int32(row[i])}), append(kinds, k)
			}
			row[i]++
			both[i].taken++
		}
		alone := func(i int) bool { return both[i].batch != nil && (c.key == nil || !m[i][both[i].taken]) }
		spent := func(i int) bool { return both[i].batch != nil && int64(row[i]) == both[i].batch.NumRows() }
		for !spent(0) && !spent(1) && len(places) < chunkRows {
			switch {
			case alone(0):
				take(0, deleted, !m[0][both[0].taken])
			case alone(1):
				take(1, inserted, !m[1][both[1].taken])
			default:
				was, is = rows.AppendRowKey(was[:0], both[0].batch.Columns(), row[0]), rows.AppendRowKey(is[:0], both[1].batch.Columns(), row[1])
				changed := !bytes.Equal(was, is)
				take(0, before, changed)
				take(1, after, changed)
			}
		}
		if places != nil {
			batches := []arrow.RecordBatch{cmp.Or(both[0].batch, both[1].batch), cmp.Or(both[1].batch, both[0].batch)}
			if batch, err := order.Gather(batches, places); err != nil || !yield(chunk{batch: batch, kinds: kinds}, nil) {
				return err
			}
		}
		progress.Step(ctx, "rows to show", int(both[0].taken+both[1].taken), len(m[0])+len(m[1]))
		err := progress.Check(ctx)
		for i := range both {
			if err == nil && spent(i) {
				row[i], err = 0, both[i].advance()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
