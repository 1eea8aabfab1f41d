package values

import (
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	microsPerDay = int64(86_400_000_000)
	nanosPerDay  = microsPerDay * 1000
)

// Promote returns a primitive array as values of the type to. It allows
// Iceberg's promotions, and the spellings that writers use for one type, such
// as binary for string. Anything that could change a value is an error.
func Promote(a arrow.Array, to iceberg.Type) (arrow.Array, error) {
	target := ArrowType(to)
	if arrow.TypeEqual(a.DataType(), target) {
		return a, nil
	}
	from := TypeOf(a.DataType())
	convert, err := promotion(from, to)
	if err != nil {
		return nil, err
	}
	if convert == nil {
		data := a.Data()
		return array.MakeFromData(array.NewData(target, data.Len(), data.Buffers(), nil, data.NullN(), data.Offset())), nil
	}
	b := NewBuilder(target)
	b.Reserve(a.Len())
	for i := range a.Len() {
		v := At(a, i)
		if v != nil {
			if v, err = convert(v); err != nil {
				return nil, err
			}
		}
		Append(b, v)
	}
	return b.NewArray(), nil
}

// PromoteValue is [Promote] for one value.
func PromoteValue(v any, from, to iceberg.Type) (any, error) {
	if v == nil || from != nil && from.Equals(to) {
		return v, nil
	}
	a, err := Promote(Array(ArrowType(from), v), to)
	if err != nil {
		return nil, err
	}
	return At(a, 0), nil
}

// promotion returns how to convert a value, or nil where the bytes already serve.
func promotion(from, to iceberg.Type) (func(any) (any, error), error) {
	same := func(v any) (any, error) { return v, nil }
	switch from := from.(type) {
	case iceberg.UnknownType:
		return same, nil
	case iceberg.Int32Type:
		switch to.(type) {
		case iceberg.Int64Type:
			return func(v any) (any, error) { return int64(v.(int32)), nil }, nil
		case iceberg.DateType:
			return nil, nil
		}
	case iceberg.Int64Type:
		if _, isTime := to.(iceberg.TimeType); isTime || ticksPerDay(to) != 0 {
			return nil, nil
		}
	case iceberg.Float32Type:
		if to.Equals(iceberg.Float64Type{}) {
			return func(v any) (any, error) { return float64(v.(float32)), nil }, nil
		}
	case iceberg.DecimalType:
		if to, ok := to.(iceberg.DecimalType); ok && to.Scale() == from.Scale() {
			return nil, nil
		}
	case iceberg.DateType:
		if ticks := ticksPerDay(to); ticks != 0 {
			return func(v any) (any, error) { return scaleTime(int64(v.(int32)), ticks, to) }, nil
		}
		if to.Equals(iceberg.Int32Type{}) {
			return nil, nil
		}
	case iceberg.StringType, iceberg.BinaryType, iceberg.FixedType:
		if convert, ok := bytesPromotion(from, to); ok {
			return convert, nil
		}
	default:
		if have, want := ticksPerDay(from), ticksPerDay(to); have != 0 && want != 0 {
			return timestampPromotion(have, want, to), nil
		}
	}
	return nil, api.Errorf(api.Unsupported, "a value stored as %s cannot be read as %s", TypeName(from), TypeName(to))
}

func bytesPromotion(from, to iceberg.Type) (func(any) (any, error), bool) {
	_, fixed := from.(iceberg.FixedType)
	switch target := ArrowType(to).(type) {
	case *arrow.StringType:
		return nil, !fixed
	case *arrow.BinaryType:
		if fixed {
			return func(v any) (any, error) { return v, nil }, true
		}
		return nil, true
	case *arrow.FixedSizeBinaryType:
		return func(v any) (any, error) {
			if text, ok := v.(string); ok {
				if to.Equals(iceberg.UUIDType{}) && len(text) != target.ByteWidth {
					return Parse(to, text)
				}
				v = []byte(text)
			}
			if n := len(v.([]byte)); n != target.ByteWidth {
				return nil, api.Errorf(api.Corrupt, "a value of %d bytes cannot be read as %s", n, to)
			}
			return v, nil
		}, true
	}
	return nil, false
}

func timestampPromotion(have, want int64, to iceberg.Type) func(any) (any, error) {
	switch {
	case have < want:
		return func(v any) (any, error) { return scaleTime(v.(int64), want/have, to) }
	case have > want:
		// A table of microseconds over files of nanoseconds: engines round down.
		return func(v any) (any, error) { return floorDiv(v.(int64), have/want), nil }
	}
	return nil
}

// ticksPerDay returns the unit of a timestamp type, and 0 for any other type.
func ticksPerDay(t iceberg.Type) int64 {
	switch t.(type) {
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return microsPerDay
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return nanosPerDay
	}
	return 0
}

func scaleTime(v, factor int64, to iceberg.Type) (any, error) {
	if v > math.MaxInt64/factor || v < math.MinInt64/factor {
		return nil, api.Errorf(api.Unsupported, "a stored time lies outside the range of %s", to)
	}
	return v * factor, nil
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
