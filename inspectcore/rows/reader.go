package rows

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Query says what to read from each file.
type Query struct {
	// Columns come from [Select], [Columns] or [MetadataColumn]. With none, batches only count rows.
	Columns []expr.Column
	// Filter is bound to the same schema as Columns, or to [Readable] of it.
	Filter *expr.Predicate
	Shard  Shard
	// Limit, if positive, ends a read after that many rows.
	Limit int64
	// Eager says that the caller will take every row, so reading may run ahead
	// from the start. Otherwise it fetches little until the caller has taken more.
	Eager bool
}

// Reader reads tasks, of any snapshots, under one query. It remembers delete
// files that several data files share. It is safe for concurrent use.
type Reader struct {
	table  *source.Table
	query  Query
	names  *naming
	fields []iceberg.NestedField // the schema cut down to what is selected or filtered
	schema *arrow.Schema

	positionFiles *sync.Map // path → *lazy[positionsByFile]
	keyIndexes    *sync.Map // equality ids → *keyIndex
	recall        *recall
}

// NewReader prepares a query.
func NewReader(t *source.Table, query Query) *Reader {
	r := &Reader{table: t, query: query, names: newNaming(t.Meta), positionFiles: new(sync.Map), keyIndexes: new(sync.Map)}
	for _, column := range slices.Concat(query.Columns, query.Filter.Columns()) {
		r.fields = addColumn(r.fields, column)
	}
	r.schema = values.ArrowSchema(OutputFields(query.Columns))
	return r
}

// Eager returns a reader with Query.Eager set, which shares what this one remembers.
func (r *Reader) Eager() *Reader {
	eager := *r
	eager.query.Eager = true
	return &eager
}

// Recalling returns a reader for a caller that may read each file twice. Where the
// filter leaves few rows, it keeps them for the second time. The caller must not release its batches.
func (r *Reader) Recalling() *Reader {
	recalling := *r
	recalling.recall = &recall{parts: map[partID][]arrow.RecordBatch{}}
	return &recalling
}

// Schema is that of the batches.
func (r *Reader) Schema() *arrow.Schema { return r.schema }

// project picks the query's columns from a batch of the fields that were read.
func (r *Reader) project(batch arrow.RecordBatch) arrow.RecordBatch {
	columns := make([]arrow.Array, len(r.query.Columns))
	for i, column := range r.query.Columns {
		columns[i] = values.Narrow(column.In(batch), r.schema.Field(i).Type)
	}
	return array.NewRecordBatch(r.schema, columns, batch.NumRows())
}

// Count returns how many rows [Reader.Read] would give. Without columns, a
// filter or equality deletes, it reads only footers and position deletes.
func (r *Reader) Count(ctx context.Context, tasks Tasks) (int64, error) {
	var count int64
	for batch, err := range r.Read(ctx, tasks) {
		if err != nil {
			return 0, err
		}
		count += batch.NumRows()
	}
	return count, nil
}

// Read yields the rows of the tasks, in their order and in file order, while
// later files are opened and decoded. No batch is empty.
func (r *Reader) Read(ctx context.Context, tasks Tasks) values.Stream {
	stream := func(yield func(arrow.RecordBatch, error) bool) {
		pace := pace{query: r.query}
		opened := parallel.Flatten(ctx, r.announced(ctx, tasks, &pace), pace.filesAhead, 1, func(ctx context.Context, task Task) iter.Seq2[[]part, error] {
			return func(yield func([]part, error) bool) { yield(r.open(ctx, task)) }
		})
		parts := func(yield func(pacedPart, error) bool) {
			for parts, err := range opened {
				if err != nil {
					yield(pacedPart{}, err)
					return
				}
				for _, part := range parts {
					pace.partBytes = part.split.Length
					if !yield(pacedPart{part, pace.wanted()}, nil) {
						return
					}
					pace.parts, pace.searched = pace.parts+1, pace.searched+part.split.Rows
				}
				pace.files++
				progress.Step(ctx, "data files", pace.files, pace.planned)
			}
		}
		read := func(ctx context.Context, p pacedPart) values.Stream { return r.recall.read(ctx, p.part, p.wantedRows) }
		for batch, err := range parallel.Flatten(ctx, parts, pace.partsAhead, batchesAhead, read) {
			if err == nil && batch.NumRows() == 0 {
				continue
			}
			if !yield(batch, err) || err != nil {
				return
			}
			pace.rows += batch.NumRows()
		}
	}
	if r.query.Limit > 0 {
		return values.Limit(stream, r.query.Limit)
	}
	return stream
}

type pacedPart struct {
	part
	wantedRows int64
}

const maxGroup = 256

// announced tells the store of files in growing groups, so that it can sign their URLs together.
func (r *Reader) announced(ctx context.Context, tasks Tasks, pace *pace) Tasks {
	return func(yield func(Task, error) bool) {
		var group []Task
		size, seen := 1, 0
		flush := func() bool {
			var paths []string
			for _, task := range group {
				paths = append(paths, task.File.Path)
				for _, d := range task.Deletes[:min(len(task.Deletes), maxGroup)] {
					paths = append(paths, d.Path)
				}
			}
			r.table.Prepare(ctx, paths)
			for _, task := range group {
				if !yield(task, nil) {
					return false
				}
			}
			group, size = group[:0], min(size*16, maxGroup)
			return true
		}
		for task, err := range tasks {
			if err != nil {
				_ = flush() && yield(task, err)
				return
			}
			seen++
			if group = append(group, task); len(group) == size && !flush() {
				return
			}
		}
		pace.planned = seen
		flush()
	}
}
