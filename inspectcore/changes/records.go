package changes

import (
	"math"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/record"
	"github.com/bergscope/bergscope/inspectcore/timeline"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The specification reserves the first two ids. The rest count down from a free one.
const (
	changeTypeID = math.MaxInt32 - 104
	commitID     = math.MaxInt32 - 106
	firstOwnID   = math.MaxInt32 - 1000
)

// layout turns chunks into records.
type layout struct {
	schema *arrow.Schema
	lines  bool
	commit []commitColumn
}

type commitColumn struct {
	iceberg.NestedField
	value func(*metadata.Snapshot) any
}

func commitColumns(details bool) []commitColumn {
	text := func(id int, name string, value func(*metadata.Snapshot) string) commitColumn {
		return commitColumn{iceberg.NestedField{ID: id, Name: name, Type: iceberg.StringType{}}, func(s *metadata.Snapshot) any { return record.NonZero(value(s)) }}
	}
	columns := []commitColumn{
		{iceberg.NestedField{ID: commitID, Name: api.CommitIDColumn, Type: iceberg.Int64Type{}},
			func(s *metadata.Snapshot) any { return s.ID }},
		{iceberg.NestedField{ID: firstOwnID, Name: api.CommitTimeColumn, Type: iceberg.TimestampTzType{}},
			func(s *metadata.Snapshot) any { return s.TimestampMs * 1000 }},
		text(firstOwnID-1, api.CommitOperationColumn, (*metadata.Snapshot).Operation),
		text(firstOwnID-2, api.CommitEngineColumn, (*metadata.Snapshot).Engine),
		text(firstOwnID-3, api.CommitJobColumn, timeline.Job),
	}
	if !details {
		return columns[:1]
	}
	return columns
}

func newLayout(row []iceberg.NestedField, args api.ChangeArgs, blame bool) *layout {
	l := &layout{lines: args.Lines}
	own := []iceberg.NestedField{{ID: changeTypeID, Name: api.ChangeTypeColumn, Type: iceberg.StringType{}, Required: true}}
	if blame {
		l.commit = commitColumns(args.Details)
	}
	for _, column := range l.commit {
		own = append(own, column.NestedField)
	}
	if l.lines {
		own = append(own, iceberg.NestedField{ID: firstOwnID - 4, Name: api.ChangedColumn, Type: iceberg.StringType{}})
		for i, f := range row {
			own = append(own, iceberg.NestedField{ID: firstOwnID - 5 - i, Name: api.OldPrefix + f.Name, Type: f.Type})
		}
	}
	// A table that stores a change feed has a _change_type of its own, which must not hide ours.
	row = slices.Clone(row)
	for i := range row {
		if slices.ContainsFunc(own, func(f iceberg.NestedField) bool { return f.Name == row[i].Name }) {
			row[i].Name += " (column)"
		}
	}
	l.schema = values.ArrowSchema(append(row, own...))
	return l
}

func (l *layout) records(changes chunks) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for part, err := range changes {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(l.batch(part), nil) {
				return
			}
		}
	}
}

func (l *layout) batch(part chunk) arrow.RecordBatch {
	spelling := []any{api.ChangeInsert, api.ChangeDelete, api.ChangeBefore, api.ChangeAfter}
	if l.lines {
		spelling[after] = api.ChangeUpdate
	}
	var shown, kinds []int32
	for row, k := range part.kinds {
		if k != before || !l.lines {
			shown, kinds = append(shown, int32(row)), append(kinds, int32(k))
		}
	}
	batch := part.batch
	if len(shown) < len(part.kinds) {
		batch = values.TakeBatch(batch, shown)
	}
	columns := append(slices.Clone(batch.Columns()), values.Take(values.Array(arrow.BinaryTypes.String, spelling...), kinds))
	for _, column := range l.commit {
		var v any
		if part.commit != nil {
			v = column.value(part.commit)
		}
		columns = append(columns, values.Repeat(values.ArrowType(column.Type), v, len(shown)))
	}
	if l.lines {
		columns = append(columns, oldCells(part, shown)...)
	}
	return array.NewRecordBatch(l.schema, columns, int64(len(shown)))
}

// oldCells returns the list of changed columns for each line, then each column's old values.
func oldCells(part chunk, shown []int32) []arrow.Array {
	lists := array.NewStringBuilder(memory.DefaultAllocator)
	olds := make([]array.Builder, part.batch.NumCols())
	for i, column := range part.batch.Columns() {
		olds[i] = values.NewBuilder(column.DataType())
	}
	cells := cellComparer{batch: part.batch}
	var list []byte
	for line, row := range shown {
		if part.kinds[row] != after {
			lists.AppendNull()
			continue
		}
		list = list[:0]
		for _, i := range cells.changed(int(row) - 1) {
			list = strconv.AppendInt(append(list, ','), int64(i), 10)
			olds[i].AppendNulls(line - olds[i].Len())
			values.Append(olds[i], values.At(part.batch.Column(i), int(row)-1))
		}
		lists.BinaryBuilder.Append(list[1:])
	}
	columns := []arrow.Array{lists.NewArray()}
	for _, old := range olds {
		old.AppendNulls(len(shown) - old.Len())
		columns = append(columns, old.NewArray())
	}
	return columns
}
