package orc

import (
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is one level of a protocol buffer. ORC's few messages are read by
// field number, which spares the browser protobuf's reflection runtime.
type message []protoField

type protoField struct {
	number protowire.Number
	kind   protowire.Type
	scalar uint64
	bytes  []byte
}

func parseMessage(data []byte) (message, error) {
	var m message
	for len(data) > 0 {
		if len(m) == maxMessageFields {
			return nil, tooLarge("its metadata lists more than the limit of %d columns, streams or stripes", maxMessageFields)
		}
		number, kind, n := protowire.ConsumeTag(data)
		if n >= 0 {
			f := protoField{number: number, kind: kind}
			data = data[n:]
			switch kind {
			case protowire.VarintType:
				f.scalar, n = protowire.ConsumeVarint(data)
			case protowire.Fixed64Type:
				f.scalar, n = protowire.ConsumeFixed64(data)
			case protowire.BytesType:
				f.bytes, n = protowire.ConsumeBytes(data)
			default:
				n = protowire.ConsumeFieldValue(number, kind, data)
			}
			m = append(m, f)
		}
		if n < 0 {
			return nil, fmt.Errorf("its metadata is malformed (%w)", protowire.ParseError(n))
		}
		data = data[n:]
	}
	return m, nil
}

func (m message) find(number protowire.Number) (protoField, bool) {
	for _, v := range slices.Backward(m) {
		if v.number == number {
			return v, true
		}
	}
	return protoField{}, false
}

func (m message) has(number protowire.Number) bool {
	_, ok := m.find(number)
	return ok
}

func (m message) uint(number protowire.Number) uint64 {
	f, _ := m.find(number)
	return f.scalar
}

// size reads a length or count, capped so that a few can be added without overflow.
func (m message) size(number protowire.Number) int64 { return int64(min(m.uint(number), 1<<56)) }

func (m message) bytes(number protowire.Number) []byte {
	f, _ := m.find(number)
	return f.bytes
}

// repeated returns each occurrence of a string or message field.
func (m message) repeated(number protowire.Number) [][]byte {
	var all [][]byte
	for _, f := range m {
		if f.number == number {
			all = append(all, f.bytes)
		}
	}
	return all
}

// uints returns a repeated integer field, packed or not.
func (m message) uints(number protowire.Number) []uint64 {
	var all []uint64
	for _, f := range m {
		if f.number != number {
			continue
		}
		if f.kind == protowire.VarintType {
			all = append(all, f.scalar)
		}
		for packed := f.bytes; len(packed) > 0 && len(all) <= maxMessageFields; {
			v, n := protowire.ConsumeVarint(packed)
			if n < 0 {
				break
			}
			all, packed = append(all, v), packed[n:]
		}
	}
	return all
}
