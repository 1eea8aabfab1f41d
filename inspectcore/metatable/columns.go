package metatable

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/columnar"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// members builds the struct f from just the members that it has.
func members[R any](
	f iceberg.NestedField, dt arrow.DataType, rows []R, build func(iceberg.NestedField, arrow.DataType, []R) arrow.Array,
) arrow.Array {
	fields := values.Children(f.Type)
	arrays := make([]arrow.Array, len(fields))
	for i, member := range fields {
		arrays[i] = build(member, dt.(*arrow.StructType).Field(i).Type, rows)
	}
	return columnar.Structs(dt, len(rows), arrays...)
}

// column is a column of a table whose rows are Rs.
type column[R any] struct {
	iceberg.NestedField
	// build is given the field as projected, which may lack members.
	build func(f iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array
}

// columns is a table, or the members of a struct.
type columns[R any] []column[R]

func (cs columns[R]) fields() []iceberg.NestedField {
	fields := make([]iceberg.NestedField, len(cs))
	for i, c := range cs {
		fields[i] = c.NestedField
	}
	return fields
}

// builder returns the function that builds any one of the columns.
func (cs columns[R]) builder() func(iceberg.NestedField, arrow.DataType, []R) arrow.Array {
	byID := make(map[int]*column[R], len(cs))
	for i := range cs {
		byID[cs[i].ID] = &cs[i]
	}
	return func(f iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return byID[f.ID].build(f, dt, rows)
	}
}

func valueColumn[R any](f iceberg.NestedField, get func(R) any) column[R] {
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return columnar.Boxed(dt, rows, get)
	}}
}

func numberColumn[R any, T int32 | int64 | float64](f iceberg.NestedField, get func(R) (T, bool)) column[R] {
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return columnar.Numbers(dt, rows, get)
	}}
}

func bytesColumn[R any, T string | []byte](f iceberg.NestedField, get func(R) (T, bool)) column[R] {
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return columnar.Bytes(dt, rows, get)
	}}
}

func listColumn[R, E any](f iceberg.NestedField, get func(R) []E, elements func(arrow.DataType, []E) arrow.Array) column[R] {
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return columnar.Lists(dt, rows, get, elements)
	}}
}

// structColumn gives f the type that its members make.
func structColumn[R any](f iceberg.NestedField, cs columns[R]) column[R] {
	build := cs.builder()
	f.Type = structOf(cs.fields()...)
	return column[R]{f, func(f iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return members(f, dt, rows, build)
	}}
}
