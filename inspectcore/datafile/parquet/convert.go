package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/parquet-go/bitpack/unsafecast"
	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const (
	decimalBytes   = 16
	julianEpochDay = 2440588
)

// toArrow turns a leaf's values into an array of its read type. It takes over
// the vector's memory, and copies nothing where the layouts agree.
func (c *column) toArrow(v vector, s slots) (arrow.Array, error) {
	t := values.ArrowType(c.readType)
	if t.ID() == arrow.NULL {
		return array.NewNull(s.count), nil
	}
	v, err := c.convert(v, t)
	if err != nil {
		return nil, err
	}
	if v.len() != s.count-s.nulls {
		return nil, errShortPage
	}
	if err := v.spread(s); err != nil {
		return nil, err
	}
	switch {
	case t.ID() == arrow.BOOL:
		bits := make([]byte, (s.count+7)/8)
		for i, b := range v.data {
			bits[i/8] |= min(b, 1) << (i % 8)
		}
		return s.array(t, nil, bits), nil
	case v.width == 0:
		return s.array(t, nil, unsafecast.Slice[byte](v.offsets), v.data), nil
	}
	return s.array(t, nil, v.data), nil
}

// convert restates values in the layout and unit of t.
func (c *column) convert(v vector, t arrow.DataType) (vector, error) {
	switch t := t.(type) {
	case *arrow.Int32Type:
		return c.toInt32(v)
	case *arrow.Int64Type:
		return c.toInt64(v)
	case *arrow.Time64Type:
		return c.toUnit(v, t.Unit.Multiplier())
	case *arrow.TimestampType:
		return c.toUnit(v, t.Unit.Multiplier())
	case *arrow.Decimal128Type:
		return c.toDecimal(v)
	case *arrow.Float32Type:
		if v.width == 2 {
			return mapWords(v, widenHalf), nil
		}
	case *arrow.StringType, *arrow.BinaryType:
		if v.width > 0 {
			v.offsets = make([]int32, v.len()+1)
			for i := range v.offsets {
				v.offsets[i] = int32(i * v.width)
			}
			v.width = 0
		}
	case *arrow.FixedSizeBinaryType:
		for i := 0; v.width != t.ByteWidth && i < v.len(); i++ {
			if len(v.at(i)) != t.ByteWidth {
				return v, c.errValue(fmt.Sprintf("of %d bytes", len(v.at(i))))
			}
		}
		v.width = t.ByteWidth
	}
	return v, nil
}

// widenHalf also handles the subnormal numbers that float16.Num does not.
func widenHalf(half uint16) float32 {
	const exponent, fraction, sign = 0x7c00, 0x03ff, 0x8000
	if half&exponent != 0 {
		return float16.FromBits(half).Float32()
	}
	magnitude := float32(half&fraction) / (1 << 24)
	return math.Float32frombits(math.Float32bits(magnitude) | uint32(half&sign)<<16)
}

func (c *column) errValue(value any) error {
	return api.Errorf(api.Unsupported, "column %s holds a value %v that does not fit the type %s",
		c.node.path, value, values.TypeName(c.readType)).Try("Leave the column out, or rewrite the file.")
}

func mapWords[From, To uint16 | int32 | uint32 | int64 | float32](v vector, f func(From) To) vector {
	in := unsafecast.Slice[From](v.data)
	out := make([]To, len(in))
	for i, word := range in {
		out[i] = f(word)
	}
	return vector{width: binary.Size(To(0)), data: unsafecast.Slice[byte](out)}
}

func (c *column) toInt64(v vector) (vector, error) {
	switch unsigned := c.node.isUnsigned(); {
	case v.width == 4 && unsigned:
		return mapWords(v, func(n uint32) int64 { return int64(n) }), nil
	case v.width == 4:
		return mapWords(v, func(n int32) int64 { return int64(n) }), nil
	case unsigned:
		for _, n := range unsafecast.Slice[uint64](v.data) {
			if n > math.MaxInt64 {
				return v, c.errValue(n)
			}
		}
	}
	return v, nil
}

func (c *column) toInt32(v vector) (vector, error) {
	if v.width == 4 && !c.node.isUnsigned() {
		return v, nil
	}
	v, err := c.toInt64(v)
	return mapWords(v, func(n int64) int32 {
		if err == nil && n != int64(int32(n)) {
			err = c.errValue(n)
		}
		return int32(n)
	}), err
}

// toUnit rounds down where the file is finer than the table, as engines do.
func (c *column) toUnit(v vector, unit time.Duration) (vector, error) {
	if c.node.physical() == format.Int96 {
		return c.fromInt96(v, unit)
	}
	v, err := c.toInt64(v)
	times := unsafecast.Slice[int64](v.data)
	switch stored := c.node.unit(); {
	case stored > unit:
		factor := int64(stored / unit)
		for i, t := range times {
			if times[i] = t * factor; times[i]/factor != t {
				return v, c.errValue(t)
			}
		}
	case stored != 0 && stored < unit:
		for i, t := range times {
			times[i] = floorDivide(t, int64(unit/stored))
		}
	}
	return v, err
}

func floorDivide(n, by int64) int64 {
	if n%by < 0 {
		return n/by - 1
	}
	return n / by
}

// fromInt96 reads nanoseconds within a day, then the day's Julian number.
func (c *column) fromInt96(v vector, unit time.Duration) (vector, error) {
	times := make([]int64, v.len())
	perDay := int64(24 * time.Hour / unit)
	for i := range times {
		within := floorDivide(int64(binary.LittleEndian.Uint64(v.at(i))), int64(unit))
		day := int64(int32(binary.LittleEndian.Uint32(v.at(i)[8:]))) - julianEpochDay
		times[i] = day*perDay + within
		// A sum that wrapped is far from the same sum in floating point.
		if math.Abs(float64(day)*float64(perDay)+float64(within)-float64(times[i])) > 1<<62 {
			return v, c.errValue(fmt.Sprintf("%d days from 1970", day))
		}
	}
	return vector{width: 8, data: unsafecast.Slice[byte](times)}, nil
}

func (c *column) toDecimal(v vector) (vector, error) {
	words := make([]int64, 2*v.len()) // low, high
	out := vector{width: decimalBytes, data: unsafecast.Slice[byte](words)}
	if c.node.isInteger() {
		if v.width == 4 {
			v = mapWords(v, func(n int32) int64 { return int64(n) })
		}
		signed := !c.node.isUnsigned()
		for i, n := range unsafecast.Slice[int64](v.data) {
			if words[2*i] = n; signed {
				words[2*i+1] = n >> 63
			}
		}
		return out, nil
	}
	for i := range v.len() {
		digits := v.at(i) // big-endian two's complement, of any length
		var low, high int64
		if len(digits) > 0 && digits[0] >= 0x80 {
			low, high = -1, -1
		}
		for _, digit := range digits {
			if high<<8>>8 != high {
				return v, c.errValue(fmt.Sprintf("of %d bytes", len(digits)))
			}
			low, high = low<<8|int64(digit), high<<8|int64(uint64(low)>>56)
		}
		words[2*i], words[2*i+1] = low, high
	}
	return out, nil
}
