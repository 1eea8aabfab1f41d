package orc

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// primitive returns the decoder of a leaf, for a type that readAs gave.
func (s *stripe) primitive(n *node, as iceberg.Type) (decoder, error) {
	switch n.kind {
	case kindBoolean:
		data := booleanRuns(s.stream(n, streamData))
		return leaf(func(at slots) []*memory.Buffer {
			return []*memory.Buffer{bitmap(spread(at, data.read(at.count), func(b bool) bool { return b }))}
		}), nil
	case kindByte:
		return converted(byteRuns(s.stream(n, streamData)), func(b byte) int32 { return int32(int8(b)) }), nil
	case kindShort, kindInt, kindDate:
		return converted(s.integers(n, streamData, true), func(v int64) int32 {
			if int64(int32(v)) != v {
				s.fail(fmt.Errorf("its 32-bit column %q holds %d", n.name, v))
			}
			return int32(v)
		}), nil
	case kindLong:
		return converted(s.integers(n, streamData, true), func(v int64) int64 { return v }), nil
	case kindFloat:
		return s.floats(n, arrow.Float32SizeBytes), nil
	case kindDouble:
		return s.floats(n, arrow.Float64SizeBytes), nil
	case kindDecimal:
		return s.decimals(n, as.(iceberg.DecimalType)), nil
	case kindTimestamp, kindInstant:
		return s.timestamps(n, values.ArrowType(as).(*arrow.TimestampType).Unit)
	}
	var next byteDecoder
	if s.encodings[n.column].hasDictionary() {
		next = s.dictionaryBytes(n)
	} else {
		next = s.storedStrings(n, streamData)
	}
	return leaf(func(at slots) []*memory.Buffer {
		offsets, data := next(at)
		if n.kind == kindChar && s.err == nil {
			data = trimPadding(offsets, data)
		}
		return append(buffersOf(offsets), memory.NewBufferBytes(data))
	}), nil
}

func leaf(decode func(slots) []*memory.Buffer) decoder {
	return func(at slots) ([]*memory.Buffer, []arrow.ArrayData) { return decode(at), nil }
}

func converted[From any, To arrow.FixedWidthType](data *runs[From], convert func(From) To) decoder {
	return leaf(func(at slots) []*memory.Buffer { return buffersOf(spread(at, data.read(at.count), convert)) })
}

// floats are stored as Arrow holds them, but for the gaps.
func (s *stripe) floats(n *node, width int) decoder {
	data := s.stream(n, streamData)
	return leaf(func(at slots) []*memory.Buffer {
		stored := data.take(at.count * width)
		if s.err != nil {
			return nil
		}
		out := make([]byte, at.n*width)
		if at.valid == nil {
			copy(out, stored)
		}
		for i, valid := range at.valid {
			if valid {
				stored = stored[copy(out[i*width:], stored[:width]):]
			}
		}
		return buffersOf(out)
	})
}

// trimPadding drops the spaces that fill a CHAR to its length, as ORC's Java reader does.
func trimPadding(offsets []int32, data []byte) []byte {
	trimmed, start := data[:0], int32(0)
	for i := 1; i < len(offsets); i++ {
		trimmed = append(trimmed, bytes.TrimRight(data[start:offsets[i]], " ")...)
		start, offsets[i] = offsets[i], int32(len(trimmed))
	}
	return trimmed
}

// byteDecoder returns Arrow's offsets and data for strings or binaries.
type byteDecoder func(slots) ([]int32, []byte)

func (s *stripe) storedStrings(n *node, kind uint64) byteDecoder {
	lengths, data := s.integers(n, streamLengths, false), s.stream(n, kind)
	return func(at slots) ([]int32, []byte) {
		offsets, total := s.offsets(at, lengths.read(at.count), &s.text)
		return offsets, data.appendBytes(make([]byte, 0, min(total, batchBytes)), total)
	}
}

func (s *stripe) dictionaryBytes(n *node) byteDecoder {
	size := s.encodings[n.column].dictionarySize
	entries, indexes := s.storedStrings(n, streamDictionary), s.integers(n, streamData, false)
	var starts []int32
	var text []byte
	var lengths []int64
	return func(at slots) ([]int32, []byte) {
		if starts == nil && s.spend(&s.elements, size) {
			starts, text = entries(slots{n: int(size), count: int(size)})
		}
		chosen := indexes.read(at.count)
		lengths = lengths[:0]
		for _, i := range chosen {
			if i < 0 || i >= size {
				s.fail(errors.New("a value lies outside its dictionary"))
				break
			}
			lengths = append(lengths, int64(starts[i+1]-starts[i]))
		}
		offsets, total := s.offsets(at, lengths, &s.text)
		if s.err != nil {
			return nil, nil
		}
		data := make([]byte, 0, total)
		for _, i := range chosen {
			data = append(data, text[starts[i]:starts[i+1]]...)
		}
		return offsets, data
	}
}

// decimals brings each value to the column's scale: Hive drops trailing zeros
// and records a scale per value.
func (s *stripe) decimals(n *node, as iceberg.DecimalType) decoder {
	data := s.stream(n, streamData)
	target := int64(as.Scale())
	return converted(s.integers(n, streamSecondary, true), func(scale int64) decimal128.Num {
		v := data.varint128()
		if scale == target || v.Sign() == 0 {
			return v
		}
		if scale >= target-maxPrecision && scale <= target+maxPrecision {
			scaled, err := v.Rescale(int32(scale), int32(target))
			if err == nil && (scale > target || v.FitsInPrecision(int32(max(1, maxPrecision-(target-scale))))) {
				return scaled
			}
		}
		s.fail(fmt.Errorf("its column %q holds a value that does not fit %s", n.name, as))
		return decimal128.Num{}
	})
}

// varint128 reads a zigzag varint of up to 128 bits.
func (s *stream) varint128() decimal128.Num {
	var high, low uint64
	for shift := 0; ; shift += 7 {
		b := s.byte()
		part := uint64(b & 0x7f)
		switch {
		case shift == 126 && b > 3:
			s.stripe.fail(errors.New("a decimal is longer than 128 bits"))
			return decimal128.Num{}
		case shift < 64:
			low, high = low|part<<shift, high|part>>(64-shift)
		default:
			high |= part << (shift - 64)
		}
		if b < 0x80 {
			sign := -(low & 1)
			return decimal128.New(int64(high>>1^sign), (low>>1|high<<63)^sign)
		}
	}
}
