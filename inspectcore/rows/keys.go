package rows

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// Keys identifies the rows of some columns by bytes, which are equal where
// those of values.AppendKey are. It settles each column's layout once, since a
// call for each cell was most of a diff's time. A part of it is the Keys of those columns.
type Keys []keyColumn

// keyColumn has words, data with offsets or a width, or else only the array.
type keyColumn struct {
	arrow.Array
	hasNulls bool
	words    []uint64
	data     []byte
	offsets  []int32
	width    int
}

// NewKeys prepares columns of one length.
func NewKeys(columns []arrow.Array) Keys {
	keys := make(Keys, len(columns))
	for i, column := range columns {
		c := &keys[i]
		if c.Array, c.hasNulls = column, column.NullN() > 0; column.NullN() == column.Len() {
			continue // it may have no buffers
		}
		switch data := column.Data(); column.(type) {
		case *array.Int64, *array.Time64, *array.Timestamp:
			c.words = arrow.GetValues[uint64](data, 1)
		case *array.Int32, *array.Date32:
			c.words = make([]uint64, column.Len())
			for row, n := range arrow.GetValues[uint32](data, 1) {
				c.words[row] = uint64(n)
			}
		case *array.Float32:
			c.words = floatWords(arrow.GetValues[float32](data, 1))
		case *array.Float64:
			c.words = floatWords(arrow.GetValues[float64](data, 1))
		case *array.String, *array.Binary:
			if c.offsets = arrow.GetOffsets[int32](data, 1); data.Buffers()[2] != nil {
				c.data = data.Buffers()[2].Bytes()
			}
		case *array.Decimal128, *array.FixedSizeBinary:
			c.width = column.DataType().(arrow.FixedWidthDataType).Bytes()
			c.data = data.Buffers()[1].Bytes()[data.Offset()*c.width:]
		}
	}
	return keys
}

// floatWords gives every NaN the same bits.
func floatWords[T float32 | float64](floats []T) []uint64 {
	words := make([]uint64, len(floats))
	for i, f := range floats {
		if words[i] = math.Float64bits(float64(f)); math.IsNaN(float64(f)) {
			words[i] = math.MaxUint64
		}
	}
	return words
}

func (c *keyColumn) text(row int) []byte { return c.data[c.offsets[row]:c.offsets[row+1]] }

// Equal reports whether a row has the same key as one of other, whose columns have the same types.
func (k Keys) Equal(row int, other Keys, otherRow int) bool {
	for i := range k {
		var equal bool
		switch a, b := &k[i], &other[i]; {
		case a.hasNulls && a.IsNull(row) || b.hasNulls && b.IsNull(otherRow):
			equal = a.IsNull(row) == b.IsNull(otherRow)
		case a.words != nil:
			equal = a.words[row] == b.words[otherRow]
		case a.offsets != nil:
			equal = bytes.Equal(a.text(row), b.text(otherRow))
		default:
			var here, there [64]byte
			equal = bytes.Equal(k[i:i+1].Append(here[:0], row), other[i:i+1].Append(there[:0], otherRow))
		}
		if !equal {
			return false
		}
	}
	return true
}

// Append appends the bytes of one row. Null equals null.
func (k Keys) Append(buf []byte, row int) []byte {
	const null, present = 0, 1
	for i := range k {
		switch c := &k[i]; {
		case c.hasNulls && c.IsNull(row):
			buf = append(buf, null)
		case c.words != nil:
			buf = binary.LittleEndian.AppendUint64(append(buf, present), c.words[row])
		case c.offsets != nil:
			value := c.text(row)
			buf = append(binary.LittleEndian.AppendUint32(append(buf, present), uint32(len(value))), value...)
		case c.width > 0:
			buf = append(append(buf, present), c.data[row*c.width:][:c.width]...)
		default:
			buf = values.AppendKey(buf, c.Array, row)
		}
	}
	return buf
}
