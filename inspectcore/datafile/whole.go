package datafile

import (
	"context"
	"iter"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Whole makes a file without a footer fail if it was cut between two blocks,
// which leaves it valid. The size and the row count that a manifest records are
// each wrong in some real tables, so it must fall short of both.
func Whole(r Reader, path string, size, rows int64) Reader {
	if splits := r.Splits(); len(splits) == 1 && splits[0].Rows < 0 && splits[0].Length < size {
		return suspect{r, path, rows}
	}
	return r
}

type suspect struct {
	Reader
	path string
	rows int64
}

func (s suspect) Read(ctx context.Context, split Split, query Query) iter.Seq2[Batch, error] {
	return func(yield func(Batch, error) bool) {
		var end int64
		for batch, err := range s.Reader.Read(ctx, split, query) {
			if end = batch.FirstRow + int64(batch.Rows); !yield(batch, err) || err != nil {
				return
			}
		}
		if end < s.rows {
			yield(Batch{}, api.Errorf(api.Corrupt, "the file is cut short: it has %s of its %s", api.Count(end), api.Plural(s.rows, "row")).
				In(s.path).Try("Restore the file from a copy, or choose a snapshot that does not need it."))
		}
	}
}
