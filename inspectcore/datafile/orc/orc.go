// Package orc reads ORC data and delete files into Arrow, by byte range.
//
// It is written from the ORC v1 specification, and owns the file's layout,
// codecs, run-length encodings and statistics. Iceberg's type attributes give
// field ids and the types that ORC lacks.
package orc

import (
	"context"
	"iter"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// The limits, each far above what writers produce.
const (
	maxFooterBytes   = 256 << 20 // a footer or the stripe statistics, decompressed
	maxMessageFields = 1 << 20   // each takes twenty times its stored size
	maxDepth         = 100       // nesting of types
	maxBatchValues   = 1 << 26   // list elements or dictionary entries in one batch
	maxBatchBytes    = 1 << 30   // text in one batch, with the dictionaries that it loads
)

const (
	what       = "ORC file"
	batchRows  = 8192
	batchBytes = 2 << 20 // as stored; wide rows come in smaller batches
)

type reader struct {
	file *store.File
	*tail

	statsLock   sync.Mutex
	stripeStats [][]byte // one encoded message per stripe; nil until a filter needs them
}

// Open reads the file's footer.
func Open(ctx context.Context, file *store.File) (datafile.Reader, error) {
	t, err := readTail(ctx, file)
	if err != nil {
		return nil, api.Damaged(file.Name, what, err)
	}
	return &reader{file: file, tail: t}, nil
}

func (r *reader) Fields() []datafile.Field { return r.root.describe().Children }

func (r *reader) Splits() []datafile.Split {
	splits := make([]datafile.Split, len(r.stripes))
	for i, s := range r.stripes {
		splits[i] = datafile.Split{
			Index: i, Offset: s.offset, Length: s.indexLength + s.dataLength + s.footerLength,
			FirstRow: s.firstRow, Rows: s.rows,
		}
	}
	return splits
}

func (r *reader) Read(ctx context.Context, split datafile.Split, query datafile.Query) iter.Seq2[datafile.Batch, error] {
	return func(yield func(datafile.Batch, error) bool) {
		err := r.read(ctx, split.Index, query, func(b datafile.Batch) bool { return yield(b, nil) })
		if err != nil {
			yield(datafile.Batch{}, api.Damaged(r.file.Name, what, err))
		}
	}
}

func (r *reader) read(ctx context.Context, index int, query datafile.Query, yield func(datafile.Batch) bool) error {
	info := r.stripes[index]
	if info.rows == 0 {
		return nil
	}
	if match, err := r.mayMatch(ctx, index, query); err != nil || !match {
		return err
	}
	var s *stripe
	columns := make([]*column, len(query.Columns))
	step := int64(batchRows)
	if len(columns) > 0 {
		var err error
		if s, err = r.openStripe(ctx, info); err != nil {
			return err
		}
		for i, want := range query.Columns {
			if columns[i], err = s.childColumn(r.root, want); err != nil {
				return err
			}
		}
		step = max(1, min(step, batchBytes/(s.storedBytes()/info.rows+1)))
		s.planFetches(query.Limit)
	}
	n := step
	if query.Limit > 0 {
		n = min(n, query.Limit)
	}
	for done := int64(0); done < info.rows; done, n = done+n, step {
		if err := progress.Check(ctx); err != nil {
			return err
		}
		n = min(n, info.rows-done)
		batch := datafile.Batch{FirstRow: info.firstRow + done, Rows: int(n), Columns: make([]arrow.Array, len(columns))}
		if s != nil {
			s.startBatch()
		}
		for i, c := range columns {
			data := c.next(int(n), nil)
			if s.err != nil {
				return s.err
			}
			batch.Columns[i] = array.MakeFromData(data)
		}
		if !yield(batch) {
			break
		}
	}
	return nil
}

func tooLarge(format string, args ...any) error {
	return api.Errorf(api.TooLarge, format, args...).Try("Read this file with a query engine, or select other columns.")
}
