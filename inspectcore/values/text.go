package values

import (
	"bytes"
	"encoding/hex"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
	"uuid"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
)

// AppendJSON appends v as the jsonl format encodes it: longs, decimals, times
// and bytes as strings, a struct as an object, a map as [key, value] pairs.
func AppendJSON(buf []byte, t iceberg.Type, v any) []byte {
	if v == nil {
		return append(buf, "null"...)
	}
	switch t := t.(type) {
	case iceberg.BooleanType, iceberg.Int32Type:
		return appendPrimitive(buf, t, v)
	case iceberg.Float32Type, iceberg.Float64Type:
		return appendJSONFloat(buf, widen(v))
	case iceberg.StringType:
		return AppendQuoted(buf, v.(string))
	case iceberg.VariantType:
		return append(appendVariant(append(buf, `{"variant":`...), v), '}')
	case *iceberg.StructType:
		members := v.([]any)
		return appendJoined(buf, '{', '}', len(members), func(buf []byte, i int) []byte {
			return AppendJSON(append(AppendQuoted(buf, t.FieldList[i].Name), ':'), t.FieldList[i].Type, members[i])
		})
	case *iceberg.ListType:
		elements := v.([]any)
		return appendJoined(buf, '[', ']', len(elements), func(buf []byte, i int) []byte {
			return AppendJSON(buf, t.Element, elements[i])
		})
	case *iceberg.MapType:
		entries := v.([]Entry)
		return appendJoined(buf, '[', ']', len(entries), func(buf []byte, i int) []byte {
			buf = append(AppendJSON(append(buf, '['), t.KeyType, entries[i].Key), ',')
			return append(AppendJSON(buf, t.ValueType, entries[i].Value), ']')
		})
	}
	return append(appendPrimitive(append(buf, '"'), t, v), '"')
}

// AppendQuoted appends text as a JSON string. Bytes that are not UTF-8 become
// U+FFFD. The standard library cannot append, and others add 0.4 MB to the page.
func AppendQuoted(buf []byte, text string) []byte {
	buf = append(buf, '"')
	copied := 0
	for i := 0; i < len(text); {
		c := text[i]
		if c >= ' ' && c < utf8.RuneSelf && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 {
			buf, copied = appendEscaped(append(buf, text[copied:i]...), r), i+1
		}
		i += size
	}
	return append(append(buf, text[copied:]...), '"')
}

func appendEscaped(buf []byte, r rune) []byte {
	if i := strings.IndexRune("\"\\\n\r\t\b\f", r); i >= 0 {
		return append(buf, '\\', `"\nrtbf`[i])
	}
	if r == utf8.RuneError {
		return utf8.AppendRune(buf, r)
	}
	return hex.AppendEncode(append(buf, `\u00`...), []byte{byte(r)})
}

func appendJoined(buf []byte, open, end byte, n int, item func([]byte, int) []byte) []byte {
	buf = append(buf, open)
	for i := range n {
		if i > 0 {
			buf = append(buf, ',')
		}
		buf = item(buf, i)
	}
	return append(buf, end)
}

// Text returns v for people and for CSV: as [AppendJSON] gives it, without the
// quotes around a primitive, and with geometry as WKT. Null is "NULL".
func Text(t iceberg.Type, v any) string {
	if text, ok := v.(string); ok {
		return text
	}
	return string(AppendText(nil, t, v))
}

// AppendText appends [Text].
func AppendText(buf []byte, t iceberg.Type, v any) []byte {
	if v == nil {
		return append(buf, "NULL"...)
	}
	switch t.(type) {
	case iceberg.GeometryType, iceberg.GeographyType:
		return appendGeometry(buf, v.([]byte))
	case iceberg.VariantType, iceberg.NestedType:
		return AppendJSON(buf, t, v)
	}
	return appendPrimitive(buf, t, v)
}

func appendPrimitive(buf []byte, t iceberg.Type, v any) []byte {
	switch t := t.(type) {
	case iceberg.BooleanType:
		return strconv.AppendBool(buf, v.(bool))
	case iceberg.Int32Type:
		return strconv.AppendInt(buf, int64(v.(int32)), 10)
	case iceberg.Int64Type:
		return strconv.AppendInt(buf, v.(int64), 10)
	case iceberg.Float32Type, iceberg.Float64Type:
		return AppendFloat(buf, widen(v))
	case iceberg.DecimalType:
		return appendDecimal(buf, v.(decimal128.Num), t.Scale())
	case iceberg.DateType:
		return time.Unix(int64(v.(int32))*86_400, 0).UTC().AppendFormat(buf, time.DateOnly)
	case iceberg.TimeType:
		return appendTimeOfDay(buf, v.(int64))
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return appendTimestamp(buf, t, v.(int64))
	case iceberg.StringType:
		return append(buf, v.(string)...)
	case iceberg.UUIDType:
		return append(buf, uuid.UUID(v.([]byte)).String()...)
	}
	return hex.AppendEncode(buf, v.([]byte))
}

// appendTimeOfDay does not wrap at midnight: DuckDB and PostgreSQL have 24:00.
func appendTimeOfDay(buf []byte, micros int64) []byte {
	size := uint64(micros)
	if micros < 0 {
		buf, size = append(buf, '-'), -size
	}
	const perHour = 3600e6
	if size < 10*perHour {
		buf = append(buf, '0')
	}
	return time.UnixMicro(int64(size%perHour)).UTC().AppendFormat(strconv.AppendUint(buf, size/perHour, 10), ":04:05.000000")
}

func appendTimestamp(buf []byte, t iceberg.Type, ticks int64) []byte {
	perSecond, zone := int64(1e6), ""
	switch t.(type) {
	case iceberg.TimestampTzType:
		zone = "+00:00"
	case iceberg.TimestampNsType:
		perSecond = 1e9
	case iceberg.TimestampTzNsType:
		perSecond, zone = 1e9, "+00:00"
	}
	seconds, fraction := ticks/perSecond, ticks%perSecond
	if fraction < 0 {
		seconds, fraction = seconds-1, fraction+perSecond
	}
	// This layout alone has a quick path. The point goes over a leading 1, in place of its Z.
	buf = time.Unix(seconds, 0).UTC().AppendFormat(buf, time.RFC3339)
	point := len(buf) - 1
	buf = strconv.AppendInt(buf[:point], perSecond+fraction, 10)
	buf[point] = '.'
	return append(buf, zone...)
}

func widen(v any) float64 {
	if f, ok := v.(float32); ok {
		return float64(f)
	}
	return v.(float64)
}

func appendJSONFloat(buf []byte, f float64) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return append(AppendFloat(append(buf, '"'), f), '"')
	}
	return AppendFloat(buf, f)
}

// AppendFloat writes the shortest digits that read back as f, with an exponent
// only where JavaScript would use one.
func AppendFloat(buf []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(buf, "Infinity"...)
	case math.IsInf(f, -1):
		return append(buf, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(buf, f, 'e', -1, 64)
	case size < 1e9 && float64(uint64(size*1e6+0.5))/1e6 == size:
		// Prices and measures need no search: no two numbers of 15 digits are the same float.
		if math.Signbit(f) {
			buf = append(buf, '-')
		}
		return appendMillionths(buf, uint64(size*1e6+0.5))
	}
	return strconv.AppendFloat(buf, f, 'f', -1, 64)
}

func appendMillionths(buf []byte, n uint64) []byte {
	buf = strconv.AppendUint(buf, n/1e6, 10)
	if n %= 1e6; n > 0 {
		buf = append(buf, '.')
	}
	for ; n > 0; n = n % 1e5 * 10 {
		buf = append(buf, byte('0'+n/1e5))
	}
	return buf
}

func appendDecimal(buf []byte, n decimal128.Num, scale int) []byte {
	var space [48]byte
	var digits []byte
	if small := int64(n.LowBits()); n.HighBits() == small>>63 {
		digits = strconv.AppendInt(space[:0], small, 10)
	} else {
		digits = n.BigInt().Append(space[:0], 10)
	}
	if unsigned, negative := bytes.CutPrefix(digits, []byte("-")); negative {
		buf, digits = append(buf, '-'), unsigned
	}
	for range scale + 1 - len(digits) {
		buf = append(buf, '0')
	}
	buf = append(buf, digits...)
	if scale == 0 {
		return buf
	}
	point := len(buf) - scale
	buf = append(buf, 0)
	copy(buf[point+1:], buf[point:])
	buf[point] = '.'
	return buf
}
