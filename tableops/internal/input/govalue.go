package input

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// FromGo converts an ordinary Go value to a value of type t. A struct's
// missing keys are null and its unknown keys are ignored.
func FromGo(t iceberg.Type, v any) (any, error) {
	rv := reflect.ValueOf(v)
	for rv.Kind() == reflect.Pointer && !rv.IsNil() {
		rv = rv.Elem()
	}
	if kind := rv.Kind(); kind == reflect.Invalid || kind == reflect.Pointer || (kind == reflect.Map || kind == reflect.Slice) && rv.IsNil() {
		return nil, nil
	}
	v = rv.Interface()
	switch t := t.(type) {
	case iceberg.VariantType:
		return variantOf(v)
	case *iceberg.StructType:
		if rv.Kind() == reflect.Map && rv.Type().Key().Kind() == reflect.String {
			return structFromGo(t, rv)
		}
	case *iceberg.ListType:
		if rv.Kind() == reflect.Slice || rv.Kind() == reflect.Array {
			return listOf(rv.Len(), func(i int) (any, error) { return FromGo(t.Element, rv.Index(i).Interface()) })
		}
	case *iceberg.MapType:
		if rv.Kind() == reflect.Map {
			keys := rv.MapKeys()
			return mapOf(t, len(keys), func(i int) (any, error) { return FromGo(t.KeyType, keys[i].Interface()) },
				func(i int) (any, error) { return FromGo(t.ValueType, rv.MapIndex(keys[i]).Interface()) })
		}
	default:
		return primitiveFromGo(t, v, rv)
	}
	return nil, wrongType(t, v)
}

func wrongType(t iceberg.Type, v any) error {
	shown := clip(fmt.Sprint(v))
	if _, ok := v.(string); ok {
		shown = strconv.Quote(shown)
	}
	return api.Errorf(api.BadArgument, "expected %s, not the %T %s", values.TypeName(t), v, shown)
}

func structFromGo(t *iceberg.StructType, from reflect.Value) (any, error) {
	members := make([]any, len(t.FieldList))
	for i, field := range t.FieldList {
		if member := from.MapIndex(reflect.ValueOf(field.Name).Convert(from.Type().Key())); member.IsValid() {
			var err error
			if members[i], err = FromGo(field.Type, member.Interface()); err != nil {
				return nil, InColumn(field.Name, err)
			}
		}
	}
	return members, nil
}

type valueAt = func(i int) (any, error)

func listOf(n int, element valueAt) (any, error) {
	list := make([]any, n)
	for i := range list {
		var err error
		if list[i], err = element(i); err != nil {
			return nil, InColumn("element", err)
		}
	}
	return list, nil
}

func mapOf(t *iceberg.MapType, n int, key, value valueAt) (any, error) {
	entries, seen := make([]values.Entry, n), make(map[string]bool, n)
	for i := range entries {
		var err error
		if entries[i].Key, err = key(i); err != nil {
			return nil, InColumn("key", err)
		}
		if entries[i].Value, err = value(i); err != nil {
			return nil, InColumn("value", err)
		}
		if _, nested := t.KeyType.(iceberg.NestedType); nested {
			continue // such a key may still lack members
		}
		id := string(values.AppendValueKey(nil, entries[i].Key))
		if seen[id] {
			return nil, api.Errorf(api.Ambiguous, "the map has the key %s twice", clip(values.Text(t.KeyType, entries[i].Key)))
		}
		seen[id] = true
	}
	return entries, nil
}

func isNumeric(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.DecimalType:
		return true
	}
	return false
}

func isTimestamp(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return true
	}
	return false
}

func isGeospatial(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.GeometryType, iceberg.GeographyType:
		return true
	}
	return false
}

// exactNumber is a number in decimal digits, on its way to a numeric type.
type exactNumber = json.Number

func primitiveFromGo(t iceberg.Type, v any, rv reflect.Value) (any, error) {
	switch v := v.(type) {
	case time.Time:
		return fromTime(t, v)
	case time.Duration:
		if _, ok := t.(iceberg.TimeType); ok && v >= 0 && v < 24*time.Hour && v%time.Microsecond == 0 {
			return v.Microseconds(), nil
		}
		return nil, wrongType(t, v)
	case iceberg.Decimal:
		return FromGo(t, exactNumber(v.Val.ToString(int32(v.Scale))))
	case decimal128.Num:
		if t, ok := t.(iceberg.DecimalType); ok && v.FitsInPrecision(int32(t.Precision())) {
			return v, nil
		}
		return nil, wrongType(t, v)
	case exactNumber:
		if !isNumeric(t) {
			return nil, wrongType(t, v)
		}
		return values.Parse(t, string(v))
	}
	switch kind := rv.Kind(); {
	case kind == reflect.Bool && t.Equals(iceberg.BooleanType{}):
		return rv.Bool(), nil
	case kind == reflect.String:
		return fromString(t, rv.String())
	case rv.CanInt() && isNumeric(t):
		return fromInteger(t, rv.Int())
	case rv.CanUint() && isNumeric(t):
		return values.Parse(t, strconv.FormatUint(rv.Uint(), 10))
	case rv.CanFloat() && isNumeric(t):
		return fromFloat(t, rv.Float(), rv.Type().Bits())
	case (kind == reflect.Slice || kind == reflect.Array) && rv.Type().Elem().Kind() == reflect.Uint8:
		bytes := make([]byte, rv.Len())
		reflect.Copy(reflect.ValueOf(bytes), rv)
		if fitsBytes(t, len(bytes)) {
			return bytes, nil
		}
	}
	return nil, wrongType(t, v)
}

func fitsBytes(t iceberg.Type, n int) bool {
	switch t := t.(type) {
	case iceberg.UUIDType:
		return n == 16
	case iceberg.FixedType:
		return n == t.Len()
	}
	return t.Equals(iceberg.BinaryType{}) || isGeospatial(t)
}

// fromString accepts text for the types that Go has no plain value for.
func fromString(t iceberg.Type, text string) (any, error) {
	switch t.(type) {
	case iceberg.StringType:
		if !utf8.ValidString(text) {
			return nil, api.Errorf(api.BadArgument, "the string %q is not valid UTF-8", clip(text))
		}
		return text, nil
	case iceberg.DecimalType, iceberg.DateType, iceberg.TimeType, iceberg.UUIDType:
		return values.Parse(t, text)
	}
	if isTimestamp(t) {
		return values.Parse(t, text)
	}
	return nil, wrongType(t, text)
}

func fromInteger(t iceberg.Type, n int64) (any, error) {
	switch t.(type) {
	case iceberg.Int64Type:
		return n, nil
	case iceberg.Int32Type:
		if n == int64(int32(n)) {
			return int32(n), nil
		}
	}
	return values.Parse(t, strconv.FormatInt(n, 10))
}

func fromFloat(t iceberg.Type, f float64, bits int) (any, error) {
	switch t.(type) {
	case iceberg.Float64Type:
		return f, nil
	case iceberg.Int32Type, iceberg.Int64Type:
		if exact := map[int]float64{32: 1 << 24, 64: 1 << 53}[bits]; math.Abs(f) >= exact {
			return nil, api.Errorf(api.BadArgument, "%g is too large for a floating-point number to hold every digit", f).
				Try("Write the column as integers.")
		}
	}
	return values.Parse(t, strconv.FormatFloat(f, 'g', -1, bits))
}

// fromTime takes the instant for a type with a zone, and the clock's reading for the others.
func fromTime(t iceberg.Type, at time.Time) (any, error) {
	switch t.(type) {
	case iceberg.TimestampTzType, iceberg.TimestampTzNsType:
		at = at.UTC()
	case iceberg.TimestampType, iceberg.TimestampNsType, iceberg.DateType:
	default:
		return nil, wrongType(t, at)
	}
	_, offset := at.Zone()
	at = at.UTC().Add(time.Duration(offset) * time.Second)
	if t.Equals(iceberg.TimestampType{}) || t.Equals(iceberg.TimestampTzType{}) {
		if micros := at.UnixMicro(); time.UnixMicro(micros).Equal(at) {
			return micros, nil
		}
	}
	return values.Parse(t, at.Format("2006-01-02T15:04:05.999999999"))
}
