package changes

import (
	"context"
	"errors"
	"hash/maphash"
	"iter"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// net yields the rows that differ, given the files that do.
func (c *comparer) net(ctx context.Context, change fileChange) chunks {
	return func(yield func(chunk, error) bool) {
		groups := c.groups(change)
		for i, group := range groups {
			inner := ctx
			if len(groups) > 1 {
				inner = quietly(ctx)
				progress.Step(ctx, "groups of files", i, len(groups))
			}
			for part, err := range c.netGroup(inner, group) {
				if !yield(part, err) || err != nil {
					return
				}
			}
		}
	}
}

func (c *comparer) netGroup(ctx context.Context, change fileChange) chunks {
	switch {
	case len(change.removed) == 0:
		return allOf(c.reader.Read(ctx, rows.TasksOf(change.added...)), inserted)
	case len(change.added) == 0:
		return allOf(c.reader.Read(ctx, rows.TasksOf(change.removed...)), deleted)
	}
	return func(yield func(chunk, error) bool) {
		err := c.inPasses(ctx, change, true, yield)
		if errors.Is(err, errOverflow) {
			var m *matching
			if m, err = c.match(ctx, change); m != nil {
				err = c.streamed(ctx, change, *m, yield)
			} else if err == nil {
				err = c.inPasses(ctx, change, false, yield)
			}
		}
		if err != nil {
			yield(chunk{}, err)
		}
	}
}

// errOverflow ends a first pass, before it has yielded anything, in favour of streaming.
var errOverflow = errors.New("the change outgrows its bag")

// inPasses compares the sides in a bag, a range of hashes at a time.
func (c *comparer) inPasses(ctx context.Context, change fileChange, mayStream bool, yield func(chunk, error) bool) error {
	b := &bag{key: c.key, memory: c.options.Memory, seed: maphash.MakeSeed(), high: math.MaxUint64}
	mayStream = mayStream && change.records() <= c.markRoom()
	for open := true; ; {
		if open {
			if more, err := c.fill(ctx, b, change, mayStream, yield); !more {
				return err
			}
		}
		out := emitter{ctx: ctx, bag: b, yield: yield}
		if !out.all() || b.high == math.MaxUint64 {
			return nil
		}
		full := b
		b, open = full.next()
		b.adopt(full, out.postponed)
	}
}

func allOf(stream values.Stream, k kind) chunks {
	return func(yield func(chunk, error) bool) {
		for batch, err := range stream {
			if err != nil {
				yield(chunk{}, err)
				return
			}
			if !yield(uniform(batch, k), nil) {
				return
			}
		}
	}
}

func uniform(batch arrow.RecordBatch, k kind) chunk {
	return chunk{batch: batch, kinds: slices.Repeat([]kind{k}, int(batch.NumRows()))}
}

// side is one side's rows, read a batch at a time.
type side struct {
	kind  kind
	sign  int64
	next  func() (arrow.RecordBatch, error, bool)
	batch arrow.RecordBatch // nil at the end
	taken int64
}

func (s *side) advance() (err error) {
	s.batch, err, _ = s.next()
	return err
}

// fill reads both sides into the bag. They advance in step, so that the rows of
// a rewrite that keeps their order cancel as they come. If one side has no rows
// the other's go straight to yield, and more is false.
func (c *comparer) fill(ctx context.Context, b *bag, change fileChange, mayStream bool, yield func(chunk, error) bool) (more bool, err error) {
	both := [2]*side{{kind: deleted, sign: -1}, {kind: inserted, sign: 1}}
	total := int(change.records())
	for i, tasks := range change.sides() {
		next, stop := iter.Pull2(c.reader.Eager().Read(quietly(ctx), rows.TasksOf(tasks...)))
		defer stop()
		both[i].next = next
	}
	first := func(_ context.Context, s *side) (*side, error) { return s, s.advance() }
	if _, err := parallel.Map(ctx, both[:], len(both), first); err != nil {
		return false, err
	}
	oneSided := both[0].batch == nil || both[1].batch == nil
	for both[0].batch != nil || both[1].batch != nil {
		s := both[0]
		if s.batch == nil || both[1].batch != nil && both[1].taken < s.taken {
			s = both[1]
		}
		if !oneSided {
			b.add(s.batch, s.sign)
		} else if !yield(uniform(s.batch, s.kind), nil) {
			return false, nil
		}
		if mayStream && b.rest != nil {
			return false, errOverflow
		}
		s.taken += s.batch.NumRows()
		done := int(both[0].taken + both[1].taken)
		progress.Step(ctx, "rows", done, max(done, total))
		if err := progress.Check(ctx); err != nil {
			return false, err
		}
		if err := s.advance(); err != nil {
			return false, err
		}
	}
	return !oneSided, nil
}
