package inspectcore

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

var (
	textType = iceberg.StringType{}
	intType  = iceberg.Int32Type{}
	longType = iceberg.Int64Type{}
	boolType = iceberg.BooleanType{}
	timeType = iceberg.TimestampTzType{}
)

// columns says how values of T become records.
type columns[T any] []struct {
	name  string
	typ   iceberg.Type
	value func(T) any
}

// fields numbers the columns upwards from firstID.
func (cs columns[T]) fields(firstID int) []iceberg.NestedField {
	fields := make([]iceberg.NestedField, len(cs))
	for i, c := range cs {
		fields[i] = iceberg.NestedField{ID: firstID + i, Name: c.name, Type: c.typ}
	}
	return fields
}

func (cs columns[T]) row(item T) []any {
	row := make([]any, len(cs))
	for i, c := range cs {
		row[i] = c.value(item)
	}
	return row
}

func (cs columns[T]) records(items []T) array.RecordReader {
	const batchRows = 4096
	schema := values.ArrowSchema(cs.fields(1))
	return values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
		for chunk := range slices.Chunk(items, batchRows) {
			rows := make([][]any, len(chunk))
			for i, item := range chunk {
				rows[i] = cs.row(item)
			}
			if !yield(values.Batch(schema, rows), nil) {
				return
			}
		}
	})
}

// listType is the type of a column that holds several such records.
func (cs columns[T]) listType(firstID int) iceberg.Type {
	return &iceberg.ListType{ElementID: firstID, ElementRequired: true, Element: &iceberg.StructType{FieldList: cs.fields(firstID + 1)}}
}

func (cs columns[T]) list(items []T) any {
	list := make([]any, len(items))
	for i, item := range items {
		list[i] = cs.row(item)
	}
	return list
}

func optional[T any](v *T) any {
	if v == nil {
		return nil
	}
	return *v
}

func nonEmpty(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func snapshotID(text string) any {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil {
		return id
	}
	return nil
}
