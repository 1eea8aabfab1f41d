package changes

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// How many later commits are planned, and read, while one is given out.
const (
	plansAhead   = 12
	commitsAhead = 3
)

// BlameRequest asks for each change to the rows that match Where, along the
// ancestry of the selected snapshot and under the selected schema.
type BlameRequest struct {
	api.Selector
	Options
}

// Blame is a request that was checked against a table.
type Blame struct {
	*comparer
	ancestry []*metadata.Snapshot // oldest first
	layout   *layout
}

// NewBlame resolves a request. It reads no file.
func NewBlame(t *source.Table, r BlameRequest) (*Blame, error) {
	if strings.TrimSpace(r.Where) == "" {
		return nil, api.Errorf(api.Invalid, "blame needs a filter that says which rows to follow").Try("Give one such as id = 42.")
	}
	selected, err := t.Meta.Select(r.Selector)
	if err != nil {
		return nil, err
	}
	b := &Blame{ancestry: slices.Collect(t.Meta.Ancestors(selected.Snapshot))}
	slices.Reverse(b.ancestry)
	if b.comparer, err = newComparer(t, selected.Schema, r.Options); err != nil {
		return nil, err
	}
	b.reader = b.reader.Recalling() // one commit adds a file, and another removes it
	b.layout = newLayout(b.fields, r.ChangeArgs, true)
	return b, nil
}

// Schema is that of the records.
func (b *Blame) Schema() *arrow.Schema { return b.layout.schema }

// step is one commit's change. Its commit is nil for what was there before the history that is left.
type step struct {
	commit   *metadata.Snapshot
	from, to []manifest.File
	change   fileChange
}

// Read yields the records, oldest commit first. It notes, through package
// progress, where expired history cuts them short.
func (b *Blame) Read(ctx context.Context) values.Stream {
	if len(b.ancestry) > 0 && b.ancestry[0].ParentID != nil {
		oldest := b.ancestry[0]
		progress.Note(ctx, "The history before snapshot %d (%s) has expired. Rows that may be older than it are shown as inserted, with no commit.",
			oldest.ID, api.Time(oldest.TimestampMs))
	}
	return b.layout.records(func(yield func(chunk, error) bool) {
		quiet := quietly(ctx)
		planned := parallel.Flatten(quiet, b.steps(quiet), func() int { return plansAhead }, 2, b.plan)
		done, ahead := 0, commitsAhead
		withRows := func(yield func(step, error) bool) {
			for s, err := range planned {
				if s.commit != nil {
					done++
					progress.Step(ctx, "commits", done, len(b.ancestry))
				}
				if err == nil && len(s.change.removed)+len(s.change.added) == 0 {
					continue
				}
				if ahead = commitsAhead; s.change.records() > groupRows {
					ahead = 0 // a large one is read alone
				}
				if !yield(s, err) {
					return
				}
			}
		}
		parallel.Flatten(quiet, withRows, func() int { return ahead }, 2, b.changesOf)(yield)
	})
}

func (b *Blame) steps(ctx context.Context) iter.Seq2[step, error] {
	return func(yield func(step, error) bool) {
		var previous []manifest.File
		for listing, err := range manifest.Lists(ctx, b.table, b.ancestry) {
			if !yield(step{commit: listing.Snapshot, from: previous, to: listing.Files}, err) {
				return
			}
			previous = listing.Files
		}
	}
}

func (b *Blame) plan(ctx context.Context, s step) iter.Seq2[step, error] {
	return func(yield func(step, error) bool) {
		change, err := b.finder.between(ctx, s.from, s.to)
		if err != nil || s.commit != b.ancestry[0] || s.commit.ParentID == nil {
			yield(step{commit: s.commit, change: change}, err)
			return
		}
		// Without the parent, only an append shows which rows were the commit's own.
		var older, own []rows.Task
		for _, task := range change.added {
			if s.commit.Operation() == "append" && task.File.SnapshotID == s.commit.ID {
				own = append(own, task)
			} else {
				older = append(older, task)
			}
		}
		_ = yield(step{change: fileChange{added: older}}, nil) && yield(step{commit: s.commit, change: fileChange{added: own}}, nil)
	}
}

func (b *Blame) changesOf(ctx context.Context, s step) chunks {
	return func(yield func(chunk, error) bool) {
		for part, err := range b.net(ctx, s.change) {
			if part.commit = s.commit; !yield(part, err) {
				return
			}
		}
	}
}
