package values

import (
	"encoding/hex"
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
	"uuid"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Parse reads a primitive value from text such as [Text] gives. Times are
// ISO 8601, with T or a space, in UTC unless they have an offset. Text that the
// type cannot hold exactly is an error, except that floats round as usual.
func Parse(t iceberg.Type, text string) (any, error) {
	if _, ok := t.(iceberg.StringType); ok {
		return text, nil
	}
	v, err := parse(t, strings.TrimSpace(text))
	if err != nil {
		return nil, api.Errorf(api.BadArgument, "%q is not a valid %s: %w", text, TypeName(t), err)
	}
	return v, nil
}

var (
	errNotNumber  = errors.New("expected a number")
	errOutOfRange = errors.New("it is out of range")
	errTooPrecise = errors.New("it has more digits after the point than the type holds")
)

func parse(t iceberg.Type, text string) (any, error) {
	switch t := t.(type) {
	case iceberg.BooleanType:
		if v := strings.EqualFold(text, "true"); v || strings.EqualFold(text, "false") {
			return v, nil
		}
		return nil, errors.New("expected true or false")
	case iceberg.Int32Type:
		v, err := parseInteger(text, 32)
		return int32(v), err
	case iceberg.Int64Type:
		return parseInteger(text, 64)
	case iceberg.Float32Type:
		v, err := parseFloat(text, 32)
		return float32(v), err
	case iceberg.Float64Type:
		return parseFloat(text, 64)
	case iceberg.DecimalType:
		return parseDecimal(text, t.Precision(), t.Scale())
	case iceberg.DateType:
		return parseDate(text)
	case iceberg.TimeType:
		return parseTimeOfDay(text)
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return parseTimestamp(t, text)
	case iceberg.UUIDType:
		id, err := uuid.Parse(text)
		return id[:], err
	case iceberg.BinaryType, iceberg.FixedType, iceberg.GeometryType, iceberg.GeographyType:
		b, err := hex.DecodeString(strings.TrimPrefix(text, "0x"))
		if err != nil {
			return nil, errors.New("expected hexadecimal digits")
		}
		if fixed, ok := ArrowType(t).(*arrow.FixedSizeBinaryType); ok && len(b) != fixed.ByteWidth {
			return nil, errors.New("it has another length")
		}
		return b, nil
	}
	return nil, errors.New("the type has no text form")
}

func parseInteger(text string, bits int) (int64, error) {
	if v, err := strconv.ParseInt(text, 10, bits); err == nil {
		return v, nil
	}
	n, err := parseDecimal(text, 38, 0) // 12.0 and 1e3 are whole numbers too
	if err != nil {
		return 0, err
	}
	v, err := strconv.ParseInt(n.BigInt().String(), 10, bits)
	if err != nil {
		return 0, errOutOfRange
	}
	return v, nil
}

func parseFloat(text string, bits int) (float64, error) {
	v, err := strconv.ParseFloat(text, bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, errOutOfRange
	case err != nil || strings.ContainsAny(text, "xX_"):
		return 0, errNotNumber
	}
	return v, nil
}

var decimalPattern = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

func parseDecimal(text string, precision, scale int) (decimal128.Num, error) {
	if !decimalPattern.MatchString(text) {
		return decimal128.Num{}, errNotNumber
	}
	n, _ := new(big.Rat).SetString(text)
	if n == nil {
		return decimal128.Num{}, errOutOfRange
	}
	n.Mul(n, new(big.Rat).SetInt(decimal128.GetScaleMultiplier(scale).BigInt()))
	if !n.IsInt() {
		return decimal128.Num{}, errTooPrecise
	}
	if n.Num().CmpAbs(decimal128.GetScaleMultiplier(precision).BigInt()) >= 0 {
		return decimal128.Num{}, errOutOfRange
	}
	return decimal128.FromBigInt(n.Num()), nil
}

func parseDate(text string) (int32, error) {
	at, _, err := ParseTime(text)
	if err != nil || at.Unix()%86_400 != 0 || at.Nanosecond() != 0 {
		return 0, errors.New("expected a date such as 2024-01-31")
	}
	if days := at.Unix() / 86_400; days == int64(int32(days)) {
		return int32(days), nil
	}
	return 0, errOutOfRange
}

func parseTimeOfDay(text string) (int64, error) {
	at, zoned, err := ParseTime("1970-01-01T" + text)
	if err != nil || zoned {
		return 0, errors.New("expected a time such as 09:30:00")
	}
	if at.Nanosecond()%1000 != 0 {
		return 0, errTooPrecise
	}
	return at.UnixMicro(), nil
}

func parseTimestamp(t iceberg.Type, text string) (int64, error) {
	at, _, err := ParseTime(text)
	if err != nil {
		return 0, err
	}
	if _, offset := at.Zone(); offset != 0 && ArrowType(t).(*arrow.TimestampType).TimeZone == "" {
		return 0, errors.New("the type has no time zone, so leave out the offset")
	}
	earliest, latest, ticks := time.Unix(0, math.MinInt64), time.Unix(0, math.MaxInt64), at.UnixNano()
	if ticksPerDay(t) == microsPerDay {
		earliest, latest, ticks = time.UnixMicro(math.MinInt64), time.UnixMicro(math.MaxInt64), at.UnixMicro()
		if at.Nanosecond()%1000 != 0 {
			return 0, errTooPrecise
		}
	}
	if at.Before(earliest) || at.After(latest) {
		return 0, errOutOfRange
	}
	return ticks, nil
}

var timePattern = regexp.MustCompile(`(?i)^([+-]?\d{4,7})-(\d\d?)-(\d\d?)` +
	`(?:(?:T|\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9})0*)?)?\s*(Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?)?$`)

// ParseTime reads ISO 8601 with T or a space, or a date alone. The time is in
// UTC unless the text has an offset; zoned tells whether it named a zone.
func ParseTime(text string) (at time.Time, zoned bool, err error) {
	part := timePattern.FindStringSubmatch(strings.TrimSpace(text))
	if part == nil {
		return at, false, errors.New("expected a time such as 2024-01-31 09:30:00")
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(part[i]) // a part that is absent is zero
		return n
	}
	part[7] = (part[7] + "000000000")[:9]
	offset := number(10)*3600 + number(11)*60
	if part[9] == "-" {
		offset = -offset
	}
	at = time.Date(number(1), time.Month(number(2)), number(3), number(4), number(5), number(6), number(7), time.FixedZone("", offset))
	// time.Date carries what overflows, which would turn 30 February into March.
	if int(at.Month()) != number(2) || at.Day() != number(3) || at.Hour() != number(4) || at.Minute() != number(5) || number(10) > 18 || number(11) > 59 {
		return at, false, errors.New("there is no such date or time")
	}
	return at, part[8] != "", nil
}
