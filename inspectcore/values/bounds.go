package values

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Stats is what is recorded about one column of a file, page or manifest.
type Stats struct {
	// Lower and Upper enclose every value but null and NaN. They need not
	// occur: strings are truncated. Each is nil where unknown.
	Lower, Upper any
	// Values counts nulls and NaNs too. Each count is -1 where unknown.
	Values, Nulls, NaNs int64
}

// Unknown returns statistics that rule nothing out.
func Unknown() Stats { return Stats{Values: -1, Nulls: -1, NaNs: -1} }

// StatsFunc gives the statistics of a field, or [Unknown].
type StatsFunc func(fieldID int) Stats

// FromBound decodes Iceberg's single-value serialization. It goes by width,
// since a bound written before a promotion has the narrower type's. A
// geometry's bound is a corner of its box, and comes as a point.
func FromBound(t iceberg.Type, b []byte) (any, error) {
	switch t := t.(type) {
	case iceberg.BooleanType:
		if len(b) == 1 {
			return b[0] != 0, nil
		}
	case iceberg.Int32Type, iceberg.DateType:
		if v, ok := littleEndian(b); ok && v == int64(int32(v)) {
			return int32(v), nil
		}
	case iceberg.Int64Type, iceberg.TimeType:
		if v, ok := littleEndian(b); ok {
			return v, nil
		}
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		if v, ok := littleEndian(b); ok && len(b) == 4 {
			return scaleTime(v, ticksPerDay(t), t)
		} else if ok {
			return v, nil
		}
	case iceberg.Float32Type:
		if len(b) == 4 {
			return math.Float32frombits(binary.LittleEndian.Uint32(b)), nil
		}
	case iceberg.Float64Type:
		if len(b) == 4 {
			return float64(math.Float32frombits(binary.LittleEndian.Uint32(b))), nil
		} else if len(b) == 8 {
			return math.Float64frombits(binary.LittleEndian.Uint64(b)), nil
		}
	case iceberg.DecimalType:
		if v, ok := DecimalFromBytes(b); ok {
			return v, nil
		}
	case iceberg.StringType:
		return string(b), nil
	case iceberg.UUIDType:
		if len(b) == 16 {
			return b, nil
		}
	case iceberg.BinaryType, iceberg.FixedType:
		return b, nil
	case iceberg.GeometryType, iceberg.GeographyType:
		if point := cornerAsPoint(b); point != nil {
			return point, nil
		}
	}
	return nil, api.Errorf(api.Corrupt, "%d bytes are not a bound of type %s", len(b), TypeName(t))
}

func littleEndian(b []byte) (int64, bool) {
	switch len(b) {
	case 4:
		return int64(int32(binary.LittleEndian.Uint32(b))), true
	case 8:
		return int64(binary.LittleEndian.Uint64(b)), true
	}
	return 0, false
}

// DecimalFromBytes decodes a big-endian two's complement integer. It fails if
// there are no bytes or the number needs more than 128 bits.
func DecimalFromBytes(b []byte) (decimal128.Num, bool) {
	if len(b) == 0 {
		return decimal128.Num{}, false
	}
	sign := int64(int8(b[0])) >> 7
	high, low := sign, uint64(sign)
	for _, next := range b {
		if high>>55 != sign {
			return decimal128.Num{}, false
		}
		high, low = high<<8|int64(low>>56), low<<8|uint64(next)
	}
	return decimal128.New(high, low), true
}
