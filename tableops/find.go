package tableops

import (
	"context"
	"iter"
	"math"
	"runtime"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// storedRow is a live row of the table.
type storedRow struct {
	file     *manifest.Entry
	position int64
	values   []any // one for each column, and then in a v3 table the row's id
}

type storedRows = iter.Seq2[storedRow, error]

func filesAtOnce() int { return min(max(runtime.GOMAXPROCS(0), 2), 8) }

func keepsLineage(t *source.Table) bool { return t.Meta.FormatVersion >= 3 }

// findInTable yields the rows that have one of the chunk's keys, from the files that statistics cannot rule out.
func (c *chunk) findInTable(ctx context.Context, t *source.Table, filter *expr.Predicate) storedRows {
	tasks := rows.Plan(ctx, t, t.Meta.Current(), rows.PlanOptions{Filter: filter})
	return c.findInFiles(ctx, t, tasks, filter, func(key []byte) bool {
		_, found := c.byKey.find(key)
		return found
	})
}

// findInFiles yields the rows whose keys pass the filter and are wanted. It
// reads the key columns first, and the others only where a key matched.
func (c *chunk) findInFiles(ctx context.Context, t *source.Table, tasks rows.Tasks, filter *expr.Predicate, wanted func(key []byte) bool) storedRows {
	position := []expr.Column{rows.MetadataColumn(t.Meta, rows.PosID)}
	keyColumns, allColumns := slices.Clone(position), slices.Concat(position, rows.Columns(c.schema.Fields()))
	for _, column := range c.key {
		keyColumns = append(keyColumns, expr.ByID(c.schema.Fields(), column.Field.ID))
	}
	if keepsLineage(t) {
		allColumns = append(allColumns, rows.MetadataColumn(t.Meta, rows.RowID))
	}
	keys := rows.NewReader(t, rows.Query{Columns: keyColumns, Filter: filter, Eager: true})
	whole := rows.NewReader(t, rows.Query{Columns: allColumns, Eager: true})
	const batchesAhead = 2
	return func(yield func(storedRow, error) bool) {
		for found, err := range parallel.Flatten(ctx, tasks, filesAtOnce, batchesAhead, func(ctx context.Context, task rows.Task) iter.Seq2[fileBatch, error] {
			return matchesIn(ctx, task, keys, whole, wanted)
		}) {
			if err != nil {
				yield(storedRow{}, err)
				return
			}
			columns := found.Columns()[1:]
			for n, position := range positionsOf(found) {
				row := storedRow{found.file, position, make([]any, len(columns), len(columns)+stockColumns)}
				for i, column := range columns {
					row.values[i] = values.At(column, n)
				}
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

type fileBatch struct {
	arrow.RecordBatch
	file *manifest.Entry
}

func positionsOf(batch arrow.RecordBatch) []int64 {
	return batch.Column(0).(*array.Int64).Int64Values()
}

func matchesIn(ctx context.Context, task rows.Task, keys, whole *rows.Reader, wanted func(key []byte) bool) iter.Seq2[fileBatch, error] {
	return func(yield func(fileBatch, error) bool) {
		positions, err := positionsWanted(keys.Read(ctx, rows.TasksOf(task)), wanted)
		if err != nil {
			yield(fileBatch{}, err)
			return
		} else if positions.IsEmpty() {
			return
		}
		missing := int64(positions.GetCardinality())
		for batch, err := range whole.Read(ctx, rows.TasksOf(rows.Task{File: task.File, Positions: positions})) {
			if !yield(fileBatch{batch, task.File}, err) || err != nil {
				return
			}
			missing -= batch.NumRows()
		}
		if missing != 0 { // a row that went unseen would be inserted a second time
			yield(fileBatch{}, api.Errorf(api.Corrupt, "the file no longer gives all the rows that had matched a moment before").
				In(task.File.Path).Try("Run bergscope check on the table."))
		}
	}
}

func positionsWanted(batches values.Stream, wanted func(key []byte) bool) (*roaring.Bitmap, error) {
	found := roaring.New()
	var key []byte
	for batch, err := range batches {
		if err != nil {
			return nil, err
		}
		columns := batch.Columns()[1:]
		for n, position := range positionsOf(batch) {
			key = key[:0]
			for _, column := range columns {
				key = values.AppendKey(key, column, n) // the bytes that appendKey gives for the same values
			}
			if !wanted(key) {
				continue
			} else if position > math.MaxUint32 {
				return nil, api.Errorf(api.TooLarge, "rows cannot be updated in a file of more than %s rows", api.Count(int64(math.MaxUint32))).
					Try("Compact the table into smaller files.")
			}
			found.Add(uint32(position))
		}
	}
	return found, nil
}
