package metatable

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// These functions fill Arrow's buffers directly. Its builders box each value
// and grow as they go, which costs several times as much on wide scans.

// validity is a bitmap that is made only when the first null appears.
type validity struct {
	bits        []byte
	rows, nulls int
}

func (v *validity) setNull(i int) {
	if v.bits == nil {
		v.bits = make([]byte, bitutil.BytesForBits(int64(v.rows)))
		memory.Set(v.bits, 0xff)
	}
	bitutil.ClearBit(v.bits, i)
	v.nulls++
}

func (v *validity) array(dt arrow.DataType, children []arrow.ArrayData, data ...[]byte) arrow.Array {
	buffers := make([]*memory.Buffer, 1, 1+len(data))
	if v.bits != nil {
		buffers[0] = memory.NewBufferBytes(v.bits)
	}
	for _, bytes := range data {
		buffers = append(buffers, memory.NewBufferBytes(bytes))
	}
	return array.MakeFromData(array.NewData(dt, v.rows, buffers, children, v.nulls, 0))
}

func numbers[R any, T int32 | int64 | float64](dt arrow.DataType, rows []R, get func(R) (T, bool)) arrow.Array {
	valid, data := validity{rows: len(rows)}, make([]T, len(rows))
	for i, row := range rows {
		if v, ok := get(row); ok {
			data[i] = v
		} else {
			valid.setNull(i)
		}
	}
	return valid.array(dt, nil, arrow.GetBytes(data))
}

func byteStrings[R any, T string | []byte](dt arrow.DataType, rows []R, get func(R) (T, bool)) arrow.Array {
	valid, offsets, cells := validity{rows: len(rows)}, make([]int32, len(rows)+1), make([]T, len(rows))
	for i, row := range rows {
		if v, ok := get(row); ok {
			cells[i] = v
		} else {
			valid.setNull(i)
		}
		offsets[i+1] = offsets[i] + int32(len(cells[i]))
	}
	data := make([]byte, offsets[len(rows)])
	for i, cell := range cells {
		copy(data[offsets[i]:], cell)
	}
	return valid.array(dt, nil, arrow.GetBytes(offsets), data)
}

// lists builds lists or maps, of which a nil one is null. elements builds the
// child array from all the items in a row.
func lists[R, E any](dt arrow.DataType, rows []R, get func(R) []E, elements func(arrow.DataType, []E) arrow.Array) arrow.Array {
	valid, offsets := validity{rows: len(rows)}, make([]int32, len(rows)+1)
	for i, row := range rows {
		items := get(row)
		if offsets[i+1] = offsets[i] + int32(len(items)); items == nil {
			valid.setNull(i)
		}
	}
	all := make([]E, 0, offsets[len(rows)])
	for _, row := range rows {
		all = append(all, get(row)...)
	}
	child := elements(dt.(arrow.ListLikeType).Elem(), all)
	return valid.array(dt, []arrow.ArrayData{child.Data()}, arrow.GetBytes(offsets))
}

// structs joins members into structs, none of them null.
func structs(dt arrow.DataType, rows int, members ...arrow.Array) arrow.Array {
	children := make([]arrow.ArrayData, len(members))
	for i, member := range members {
		children[i] = member.Data()
	}
	return (&validity{rows: rows}).array(dt, children)
}

// members builds the struct f from just the members that it has.
func members[R any](
	f iceberg.NestedField, dt arrow.DataType, rows []R, build func(iceberg.NestedField, arrow.DataType, []R) arrow.Array,
) arrow.Array {
	fields := values.Children(f.Type)
	arrays := make([]arrow.Array, len(fields))
	for i, member := range fields {
		arrays[i] = build(member, dt.(*arrow.StructType).Field(i).Type, rows)
	}
	return structs(dt, len(rows), arrays...)
}

// boxed builds a column of any type from Go values.
func boxed[R any](dt arrow.DataType, rows []R, get func(R) any) arrow.Array {
	b := values.NewBuilder(dt)
	b.Reserve(len(rows))
	for _, row := range rows {
		values.Append(b, get(row))
	}
	return b.NewArray()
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
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array { return boxed(dt, rows, get) }}
}

func numberColumn[R any, T int32 | int64 | float64](f iceberg.NestedField, get func(R) (T, bool)) column[R] {
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array { return numbers(dt, rows, get) }}
}

func bytesColumn[R any, T string | []byte](f iceberg.NestedField, get func(R) (T, bool)) column[R] {
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return byteStrings(dt, rows, get)
	}}
}

func listColumn[R, E any](f iceberg.NestedField, get func(R) []E, elements func(arrow.DataType, []E) arrow.Array) column[R] {
	return column[R]{f, func(_ iceberg.NestedField, dt arrow.DataType, rows []R) arrow.Array {
		return lists(dt, rows, get, elements)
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

// pointee reads an optional number.
func pointee[T int | int32 | int64](p *T) (int64, bool) {
	if p == nil {
		return 0, false
	}
	return int64(*p), true
}

// pointee32 reads an optional int.
func pointee32[T int | int32 | int64](p *T) (int32, bool) {
	v, ok := pointee(p)
	return int32(v), ok
}
