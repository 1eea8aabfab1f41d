package values

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
)

// TakeBatch returns the given rows of a batch, in the order given.
func TakeBatch(batch arrow.RecordBatch, rows []int32) arrow.RecordBatch {
	columns := make([]arrow.Array, batch.NumCols())
	for i := range columns {
		columns[i] = Take(batch.Column(i), rows)
	}
	return array.NewRecordBatch(batch.Schema(), columns, int64(len(rows)))
}

// Take returns a copy of the given rows of an array, in the order given. It
// stands in for Arrow's compute kernels, which would double the engine's size.
func Take(a arrow.Array, rows []int32) arrow.Array {
	return array.MakeFromData(take(a, rows))
}

func take(a arrow.Array, rows []int32) arrow.ArrayData {
	if a.DataType().ID() == arrow.NULL {
		return array.NewNull(len(rows)).Data()
	}
	buffers, nulls := []*memory.Buffer{nil}, 0
	if a.NullN() > 0 {
		var valid int
		buffers[0], valid = takeBits(a.IsValid, rows)
		nulls = len(rows) - valid
	}
	var children []arrow.ArrayData
	switch a := a.(type) {
	case *array.Boolean:
		bits, _ := takeBits(a.Value, rows)
		buffers = append(buffers, bits)
	case *array.String:
		buffers = append(buffers, takeVariable(a.Value, rows)...)
	case *array.Binary:
		buffers = append(buffers, takeVariable(a.ValueString, rows)...)
	case *array.Struct:
		for m := range a.NumField() {
			children = append(children, take(a.Field(m), rows))
		}
	case array.ListLike:
		offsets, elements := make([]int32, 1, len(rows)+1), []int32{}
		for _, row := range rows {
			for e, end := a.ValueOffsets(int(row)); e < end; e++ {
				elements = append(elements, int32(e))
			}
			offsets = append(offsets, int32(len(elements)))
		}
		buffers = append(buffers, memory.NewBufferBytes(arrow.GetBytes(offsets)))
		children = append(children, take(a.ListValues(), elements))
	default:
		buffers = append(buffers, memory.NewBufferBytes(takeFixed(a.Data(), rows)))
	}
	return array.NewData(a.DataType(), len(rows), buffers, children, nulls, 0)
}

func takeBits(bit func(int) bool, rows []int32) (bitmap *memory.Buffer, set int) {
	bits := make([]byte, bitutil.BytesForBits(int64(len(rows))))
	for i, row := range rows {
		if bit(int(row)) {
			bitutil.SetBit(bits, i)
			set++
		}
	}
	return memory.NewBufferBytes(bits), set
}

func takeVariable(value func(int) string, rows []int32) []*memory.Buffer {
	offsets := make([]int32, len(rows)+1)
	for i, row := range rows {
		offsets[i+1] = offsets[i] + int32(len(value(int(row))))
	}
	data := make([]byte, offsets[len(rows)])
	for i, row := range rows {
		copy(data[offsets[i]:], value(int(row)))
	}
	return []*memory.Buffer{memory.NewBufferBytes(arrow.GetBytes(offsets)), memory.NewBufferBytes(data)}
}

func takeFixed(data arrow.ArrayData, rows []int32) []byte {
	if len(rows) == 0 {
		return nil
	}
	width := data.DataType().(arrow.FixedWidthDataType).Bytes()
	from := data.Buffers()[1].Bytes()[data.Offset()*width:]
	switch width {
	case 4:
		return arrow.GetBytes(gather(arrow.GetData[int32](from), rows))
	case 8:
		return arrow.GetBytes(gather(arrow.GetData[int64](from), rows))
	}
	out := make([]byte, len(rows)*width)
	for i, row := range rows {
		copy(out[i*width:(i+1)*width], from[int(row)*width:])
	}
	return out
}

func gather[T any](from []T, rows []int32) []T {
	out := make([]T, len(rows))
	for i, row := range rows {
		out[i] = from[row]
	}
	return out
}
