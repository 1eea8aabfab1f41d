// Package record turns Go values into Arrow records, by a list of named columns.
//
// It boxes each cell, which suits the answers that are made to be read by a
// person. Package columnar is for those with many rows.
package record

import (
	"iter"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// Short names for the usual types of columns.
var (
	Text iceberg.StringType
	Int  iceberg.Int32Type
	Long iceberg.Int64Type
	Bool iceberg.BooleanType
	Time iceberg.TimestampTzType
)

// Columns says how values of T become records. Value gives a value of package values, or nil for null.
type Columns[T any] []struct {
	Name  string
	Type  iceberg.Type
	Value func(T) any
}

// fields numbers the columns upwards from firstID.
func (cs Columns[T]) fields(firstID int) []iceberg.NestedField {
	fields := make([]iceberg.NestedField, len(cs))
	for i, c := range cs {
		fields[i] = iceberg.NestedField{ID: firstID + i, Name: c.Name, Type: c.Type}
	}
	return fields
}

func (cs Columns[T]) row(item T) []any {
	row := make([]any, len(cs))
	for i, c := range cs {
		row[i] = c.Value(item)
	}
	return row
}

func (cs Columns[T]) rows(items []T) [][]any {
	rows := make([][]any, len(items))
	for i, item := range items {
		rows[i] = cs.row(item)
	}
	return rows
}

// Schema is that of the records.
func (cs Columns[T]) Schema() *arrow.Schema { return values.ArrowSchema(cs.fields(1)) }

// Records gives a record for each item.
func (cs Columns[T]) Records(items ...T) array.RecordReader {
	return values.Records(cs.fields(1), cs.rows(items))
}

// Batch gives the items' records as one batch.
func (cs Columns[T]) Batch(items []T) arrow.RecordBatch {
	return values.Batch(cs.Schema(), cs.rows(items))
}

// Stream gives a record for each item as the items come. Those before an error are given too.
func (cs Columns[T]) Stream(items iter.Seq2[T, error], batchRows int) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		var held []T
		flush := func() bool {
			more := len(held) == 0 || yield(cs.Batch(held), nil)
			held = held[:0]
			return more
		}
		for item, err := range items {
			if err != nil {
				_ = flush() && yield(nil, err)
				return
			}
			if held = append(held, item); len(held) == batchRows && !flush() {
				return
			}
		}
		flush()
	}
}

// ListType is the type of a column that holds several such records.
func (cs Columns[T]) ListType(firstID int) iceberg.Type {
	return &iceberg.ListType{ElementID: firstID, ElementRequired: true, Element: &iceberg.StructType{FieldList: cs.fields(firstID + 1)}}
}

// List is a value of [Columns.ListType].
func (cs Columns[T]) List(items []T) any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = cs.row(item)
	}
	return list
}

// Optional is null for a nil pointer.
func Optional[T any](v *T) any {
	if v == nil {
		return nil
	}
	return *v
}

// NonZero is null for "" or 0.
func NonZero[T string | int64](v T) any {
	var zero T
	if v == zero {
		return nil
	}
	return v
}

// SnapshotID is the number that an id of package api spells, or null for none.
func SnapshotID(text string) any {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil {
		return id
	}
	return nil
}
