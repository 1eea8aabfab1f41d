// Package columnar builds Arrow arrays from rows of any Go type.
//
// It fills their buffers directly. Arrow's builders box each value and grow as
// they go, which costs several times as much.
package columnar

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/bergscope/bergscope/inspectcore/values"
)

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

// Dense wraps the buffers of a column that has no null and no child.
func Dense(dt arrow.DataType, rows int, buffers ...[]byte) arrow.Array {
	return (&validity{rows: rows}).array(dt, nil, buffers...)
}

// Numbers builds a column of any fixed-width type that is stored as T. A row
// for which get gives false is null.
func Numbers[R any, T int32 | int64 | float64](dt arrow.DataType, rows []R, get func(R) (T, bool)) arrow.Array {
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

// Bytes builds a column of strings or binaries.
func Bytes[R any, T string | []byte](dt arrow.DataType, rows []R, get func(R) (T, bool)) arrow.Array {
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

// Lists builds lists or maps, of which a nil one is null. elements builds the
// child array from all the items in a row.
func Lists[R, E any](dt arrow.DataType, rows []R, get func(R) []E, elements func(arrow.DataType, []E) arrow.Array) arrow.Array {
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

// Structs joins members into structs, none of them null.
func Structs(dt arrow.DataType, rows int, members ...arrow.Array) arrow.Array {
	children := make([]arrow.ArrayData, len(members))
	for i, member := range members {
		children[i] = member.Data()
	}
	return (&validity{rows: rows}).array(dt, children)
}

// Boxed builds a column of any type from Go values.
func Boxed[R any](dt arrow.DataType, rows []R, get func(R) any) arrow.Array {
	b := values.NewBuilder(dt)
	b.Reserve(len(rows))
	for _, row := range rows {
		values.Append(b, get(row))
	}
	return b.NewArray()
}

// Optional reads an optional number.
func Optional[T int | int32 | int64](p *T) (int64, bool) {
	if p == nil {
		return 0, false
	}
	return int64(*p), true
}

// Optional32 reads an optional int.
func Optional32[T int | int32 | int64](p *T) (int32, bool) {
	v, ok := Optional(p)
	return int32(v), ok
}
