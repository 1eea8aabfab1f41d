package metatable

import (
	"context"
	"iter"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// BatchRows is the most rows that a batch holds.
const BatchRows = 8192

// query is a validated scan.
type query struct {
	fields   []iceberg.NestedField // of the output
	filter   *expr.Predicate
	tested   []iceberg.NestedField // what the filter reads
	snapshot *metadata.Snapshot    // nil for an empty table, or one without time travel
}

// needs returns the id of every field that is built, at any depth.
func (q *query) needs() map[int]bool {
	ids := map[int]bool{}
	walk(slices.Concat(q.fields, q.tested), func(f iceberg.NestedField, _, _ string) { ids[f.ID] = true })
	return ids
}

// batcher turns a table's rows, of any Go type, into the query's batches.
type batcher[R any] struct {
	*query
	output, input *arrow.Schema
	// build makes the column for a field, which may be part of a struct.
	build func(f iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array
}

func newBatcher[R any](q *query, build func(iceberg.NestedField, arrow.DataType, []R) arrow.Array) *batcher[R] {
	return &batcher[R]{q, values.ArrowSchema(q.fields), values.ArrowSchema(q.tested), build}
}

// batches builds the filter's columns first, and the output only for the rows that pass.
func (b *batcher[R]) batches(rows []R) []arrow.RecordBatch {
	var batches []arrow.RecordBatch
	for chunk := range slices.Chunk(rows, BatchRows) {
		if b.filter != nil {
			matches := b.filter.Matches(b.batch(b.tested, b.input, chunk))
			kept := make([]R, len(matches))
			for i, row := range matches {
				kept[i] = chunk[row]
			}
			chunk = kept
		}
		if len(chunk) > 0 {
			batches = append(batches, b.batch(b.fields, b.output, chunk))
		}
	}
	return batches
}

func (b *batcher[R]) batch(fields []iceberg.NestedField, schema *arrow.Schema, rows []R) arrow.RecordBatch {
	columns := make([]arrow.Array, len(fields))
	for i, f := range fields {
		columns[i] = b.build(f, schema.Field(i).Type, rows)
	}
	return array.NewRecordBatch(schema, columns, int64(len(rows)))
}

// stream builds each batch only when it is asked for.
func (b *batcher[R]) stream(ctx context.Context, groups iter.Seq2[[]R, error]) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for rows, err := range groups {
			if err != nil {
				yield(nil, err)
				return
			}
			for chunk := range slices.Chunk(rows, BatchRows) {
				if err := progress.Check(ctx); err != nil {
					yield(nil, err)
					return
				}
				if !yieldAll(yield, b.batches(chunk)) {
					return
				}
			}
		}
	}
}

func yieldAll(yield func(arrow.RecordBatch, error) bool, batches []arrow.RecordBatch) bool {
	return !slices.ContainsFunc(batches, func(batch arrow.RecordBatch) bool { return !yield(batch, nil) })
}

// once defers the making of a table's rows until the stream is read.
func once[R any](rows func() ([]R, error)) iter.Seq2[[]R, error] {
	return func(yield func([]R, error) bool) { yield(rows()) }
}

// sorted reads the sort keys as extra columns after the output's, since they
// need not be among them, and drops those once the rows are in order.
func (t *Table) sorted(ctx context.Context, q *query, keys order.Keys, limit int64) values.Stream {
	schema, width := values.ArrowSchema(q.fields), len(q.fields)
	for i := range keys {
		extra := prune(t.fields, setOf(keys[i].Column.Field().ID))[0]
		extra.Name = "\x00" + strconv.Itoa(i)
		q.fields = append(slices.Clip(q.fields), extra)
		keys[i].Column = append(expr.Column{extra}, keys[i].Column[1:]...)
	}
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range keys.Stream(ctx, t.read(ctx, q), limit) {
			if err == nil {
				batch = array.NewRecordBatch(schema, batch.Columns()[:width], batch.NumRows())
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}
