package changes

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
)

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
	var keys [2]rows.Keys // of each side's batch, once needed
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
				for i := range both {
					if keys[i] == nil {
						keys[i] = rows.NewKeys(both[i].batch.Columns())
					}
				}
				changed := !keys[0].Equal(row[0], keys[1], row[1])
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
				row[i], keys[i], err = 0, nil, both[i].advance()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
