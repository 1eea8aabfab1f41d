package variant

import (
	"math"
	"math/bits"
)

const maxShortString = 63

// Append appends the value's encoding, in its shortest form. An object's
// members must be in the order of their names.
func (v Value) Append(buf []byte) []byte {
	switch {
	case v.Kind >= Object:
		return v.appendMembers(buf)
	case v.Kind == String && len(v.Data) <= maxShortString:
		buf = append(buf, byte(len(v.Data))<<2|basicShortString)
	case v.Kind == String || v.Kind == Binary:
		buf = appendNumber(append(buf, byte(v.Kind)<<2), len(v.Data), 4)
	default:
		buf = append(buf, byte(v.Kind)<<2)
	}
	return append(buf, v.Data...)
}

func (v Value) appendMembers(buf []byte) []byte {
	var total, highestID, large int
	for _, member := range v.Members {
		total, highestID = total+len(member.Encoded), max(highestID, member.ID)
	}
	if len(v.Members) > math.MaxUint8 {
		large = 1
	}
	offsetSize, idSize := sizeOf(total), 0
	first := large<<4 | (offsetSize-1)<<2 | basicArray
	if v.Kind == Object {
		idSize = sizeOf(highestID)
		first = large<<6 | (idSize-1)<<4 | (offsetSize-1)<<2 | basicObject
	}
	buf = appendNumber(append(buf, byte(first)), len(v.Members), 1+3*large)
	for _, member := range v.Members {
		buf = appendNumber(buf, member.ID, idSize)
	}
	offset := 0
	for _, member := range v.Members {
		buf = appendNumber(buf, offset, offsetSize)
		offset += len(member.Encoded)
	}
	buf = appendNumber(buf, total, offsetSize)
	for _, member := range v.Members {
		buf = append(buf, member.Encoded...)
	}
	return buf
}

// AppendNames appends metadata that gives each name its index as its id.
func AppendNames(buf []byte, names []string) []byte {
	total := 0
	for _, name := range names {
		total += len(name)
	}
	const version = 1
	size := sizeOf(max(total, len(names)))
	buf = appendNumber(append(buf, byte((size-1)<<6|version)), len(names), size)
	offset := 0
	for _, name := range names {
		buf = appendNumber(buf, offset, size)
		offset += len(name)
	}
	buf = appendNumber(buf, total, size)
	for _, name := range names {
		buf = append(buf, name...)
	}
	return buf
}

func sizeOf(n int) int { return max(1, (bits.Len(uint(n))+7)/8) }

func appendNumber(buf []byte, n, size int) []byte {
	for i := range size {
		buf = append(buf, byte(n>>(8*i)))
	}
	return buf
}
