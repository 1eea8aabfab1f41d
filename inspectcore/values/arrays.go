package values

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// IsNull reports whether row i is null. Unlike Arrow's method, it holds for
// the null type too, which has no validity bitmap.
func IsNull(a arrow.Array, i int) bool {
	return a.IsNull(i) || a.DataType().ID() == arrow.NULL
}

// At returns row i of an array of an [ArrowType] as a Go value. Strings and
// bytes share the array's memory.
func At(a arrow.Array, i int) any {
	if IsNull(a, i) {
		return nil
	}
	switch a := a.(type) {
	case *array.Boolean:
		return a.Value(i)
	case *array.Int32:
		return a.Value(i)
	case *array.Int64:
		return a.Value(i)
	case *array.Float32:
		return a.Value(i)
	case *array.Float64:
		return a.Value(i)
	case *array.Decimal128:
		return a.Value(i)
	case *array.Date32:
		return int32(a.Value(i))
	case *array.Time64:
		return int64(a.Value(i))
	case *array.Timestamp:
		return int64(a.Value(i))
	case *array.String:
		return a.Value(i)
	case *array.Binary:
		return a.Value(i)
	case *array.FixedSizeBinary:
		return a.Value(i)
	case *array.Struct:
		members := make([]any, a.NumField())
		for m := range members {
			members[m] = At(a.Field(m), i)
		}
		return members
	case *array.Map:
		start, end := a.ValueOffsets(i)
		entries := make([]Entry, 0, end-start)
		for e := int(start); e < int(end); e++ {
			entries = append(entries, Entry{At(a.Keys(), e), At(a.Items(), e)})
		}
		return entries
	case *array.List:
		start, end := a.ValueOffsets(i)
		elements := make([]any, 0, end-start)
		for e := int(start); e < int(end); e++ {
			elements = append(elements, At(a.ListValues(), e))
		}
		return elements
	case array.ExtensionArray:
		return At(a.Storage(), i)
	}
	panic(fmt.Sprintf("values: %s is not the Arrow form of an Iceberg type", a.DataType()))
}

// NewBuilder returns a builder for [Append].
func NewBuilder(dt arrow.DataType) array.Builder {
	return array.NewBuilder(memory.DefaultAllocator, dt)
}

// Append adds a Go value of the builder's type.
func Append(b array.Builder, v any) {
	if v == nil {
		b.AppendNull()
		return
	}
	switch b := b.(type) {
	case *array.BooleanBuilder:
		b.Append(v.(bool))
	case *array.Int32Builder:
		b.Append(v.(int32))
	case *array.Int64Builder:
		b.Append(v.(int64))
	case *array.Float32Builder:
		b.Append(v.(float32))
	case *array.Float64Builder:
		b.Append(v.(float64))
	case *array.Decimal128Builder:
		b.Append(v.(decimal128.Num))
	case *array.Date32Builder:
		b.Append(arrow.Date32(v.(int32)))
	case *array.Time64Builder:
		b.Append(arrow.Time64(v.(int64)))
	case *array.TimestampBuilder:
		b.Append(arrow.Timestamp(v.(int64)))
	case *array.StringBuilder:
		b.Append(v.(string))
	case *array.BinaryBuilder:
		b.Append(v.([]byte))
	case *array.FixedSizeBinaryBuilder:
		b.Append(v.([]byte))
	case *array.StructBuilder:
		b.Append(true)
		for m, member := range v.([]any) {
			Append(b.FieldBuilder(m), member)
		}
	case *array.MapBuilder:
		b.Append(true)
		for _, entry := range v.([]Entry) {
			Append(b.KeyBuilder(), entry.Key)
			Append(b.ItemBuilder(), entry.Value)
		}
	case *array.ListBuilder:
		b.Append(true)
		for _, element := range v.([]any) {
			Append(b.ValueBuilder(), element)
		}
	default:
		panic(fmt.Sprintf("values: cannot append a %T to %s", v, b.Type()))
	}
}

// Array returns the Go values as an array.
func Array(dt arrow.DataType, vs ...any) arrow.Array {
	b := NewBuilder(dt)
	b.Reserve(len(vs))
	for _, v := range vs {
		Append(b, v)
	}
	return b.NewArray()
}

// Repeat returns an array that holds v n times.
func Repeat(dt arrow.DataType, v any, n int) arrow.Array {
	return Take(Array(dt, v), make([]int32, n))
}
