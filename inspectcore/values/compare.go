package values

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// Compare orders two values of one type as Spark does: null first, NaN last
// and equal to itself, -0 equal to 0.
func Compare(a, b any) int {
	if a == nil || b == nil {
		return compareBools(a != nil, b != nil)
	}
	switch a := a.(type) {
	case bool:
		return compareBools(a, b.(bool))
	case int32:
		return cmp.Compare(a, b.(int32))
	case int64:
		return cmp.Compare(a, b.(int64))
	case float32:
		return CompareFloats(a, b.(float32))
	case float64:
		return CompareFloats(a, b.(float64))
	case string:
		return cmp.Compare(a, b.(string))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case decimal128.Num:
		return a.Cmp(b.(decimal128.Num))
	case []any:
		return slices.CompareFunc(a, b.([]any), Compare)
	}
	// Maps have no order of their own; any consistent one will do.
	return bytes.Compare(AppendValueKey(nil, a), AppendValueKey(nil, b))
}

// CompareFloats is [Compare] for floats.
func CompareFloats[T float32 | float64](a, b T) int {
	return cmp.Compare(-b, -a) // cmp.Compare puts NaN first
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

const nullKey, presentKey = 0, 1

// AppendValueKey appends bytes that identify v among values of its type. No
// key is a prefix of another, so keys can be joined. Every NaN has one key,
// a map's key ignores the order of its entries, and -0 differs from 0.
func AppendValueKey(buf []byte, v any) []byte {
	if v == nil {
		return append(buf, nullKey)
	}
	buf = append(buf, presentKey)
	switch v := v.(type) {
	case bool:
		return append(buf, byte(compareBools(v, false)))
	case int32:
		return binary.AppendVarint(buf, int64(v))
	case int64:
		return binary.AppendVarint(buf, v)
	case float32:
		return appendFloatKey(buf, float64(v))
	case float64:
		return appendFloatKey(buf, v)
	case string:
		return appendBytesKey(buf, v)
	case []byte:
		return appendBytesKey(buf, v)
	case decimal128.Num:
		return binary.AppendUvarint(binary.AppendVarint(buf, v.HighBits()), v.LowBits())
	case []any:
		buf = binary.AppendUvarint(buf, uint64(len(v)))
		for _, member := range v {
			buf = AppendValueKey(buf, member)
		}
		return buf
	case []Entry:
		return appendUnordered(buf, len(v), func(i int) []byte {
			return AppendValueKey(AppendValueKey(nil, v[i].Key), v[i].Value)
		})
	}
	panic(fmt.Sprintf("values: a %T is not a value", v))
}

// AppendKey is [AppendValueKey] for row i of an array, except that a variant
// is identified by what it holds, however a writer laid that out.
func AppendKey(buf []byte, a arrow.Array, i int) []byte {
	if a.IsNull(i) {
		return append(buf, nullKey)
	}
	switch a := a.(type) {
	case *array.Int32:
		return binary.AppendVarint(append(buf, presentKey), int64(a.Value(i)))
	case *array.Int64:
		return binary.AppendVarint(append(buf, presentKey), a.Value(i))
	case *array.Timestamp:
		return binary.AppendVarint(append(buf, presentKey), int64(a.Value(i)))
	case *array.Float64:
		return appendFloatKey(append(buf, presentKey), a.Value(i))
	case *array.String:
		return appendBytesKey(append(buf, presentKey), a.Value(i))
	case *array.Struct:
		buf = append(buf, presentKey)
		if isVariant(a.DataType().(*arrow.StructType)) {
			return appendVariantKey(buf, At(a, i))
		}
		buf = binary.AppendUvarint(buf, uint64(a.NumField()))
		for m := range a.NumField() {
			buf = AppendKey(buf, a.Field(m), i)
		}
		return buf
	case *array.Map:
		start, end := a.ValueOffsets(i)
		return appendUnordered(append(buf, presentKey), int(end-start), func(e int) []byte {
			return AppendKey(AppendKey(nil, a.Keys(), int(start)+e), a.Items(), int(start)+e)
		})
	case *array.List:
		start, end := a.ValueOffsets(i)
		buf = binary.AppendUvarint(append(buf, presentKey), uint64(end-start))
		for e := int(start); e < int(end); e++ {
			buf = AppendKey(buf, a.ListValues(), e)
		}
		return buf
	}
	return AppendValueKey(buf, At(a, i))
}

func appendFloatKey(buf []byte, f float64) []byte {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	return binary.LittleEndian.AppendUint64(buf, math.Float64bits(f))
}

func appendBytesKey[T string | []byte](buf []byte, v T) []byte {
	return append(binary.AppendUvarint(buf, uint64(len(v))), v...)
}

func appendUnordered(buf []byte, n int, key func(int) []byte) []byte {
	keys := make([][]byte, n)
	for i := range keys {
		keys[i] = key(i)
	}
	slices.SortFunc(keys, bytes.Compare)
	return append(binary.AppendUvarint(buf, uint64(n)), slices.Concat(keys...)...)
}

// IsNaN reports whether v is a float that is not a number.
func IsNaN(v any) bool {
	switch v.(type) {
	case float32, float64:
		return math.IsNaN(widen(v))
	}
	return false
}
