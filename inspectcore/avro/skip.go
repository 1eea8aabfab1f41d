package avro

import (
	"encoding/binary"
	"math/bits"
)

// Skip passes over one value without building it.
func (d *Decoder) Skip(s *Schema) {
	if s = d.Branch(s); s == nil || s.empty {
		return
	}
	switch s.Kind {
	case Int, Long, Enum:
		d.Long()
	case Boolean:
		d.Fixed(1)
	case Float:
		d.Fixed(4)
	case Double:
		d.Fixed(8)
	case Fixed:
		d.Fixed(s.Size)
	case Bytes, String:
		d.Bytes()
	case Record:
		for _, member := range s.stored {
			d.Skip(member)
		}
	case Array, Map:
		for n := d.Items(); n > 0; n = d.Items() {
			d.skipItems(s, n)
		}
	}
}

// skipItems has fast paths for the two shapes of column statistics, which are
// nine tenths of a manifest.
func (d *Decoder) skipItems(s *Schema, n int) {
	item := s.Items
	switch {
	case s.Kind == Array && item.empty:
		return
	case s.Kind == Array && item.varints > 0:
		d.skipVarints(n * item.varints)
		return
	case s.Kind == Array && len(item.Fields) == 2 && item.Fields[0].Type.Kind == Int && item.Fields[1].Type.Kind == Bytes:
		n = d.skipShortPairs(n)
	}
	for ; n > 0 && d.err == nil; n-- {
		if s.Kind == Map {
			d.Bytes()
		}
		d.Skip(item)
	}
}

// skipVarints counts last bytes, those with a clear top bit, eight at a time.
func (d *Decoder) skipVarints(n int) {
	buf, pos := d.buf, d.pos
	for ; n >= 8 && pos+8 <= len(buf); pos += 8 {
		n -= bits.OnesCount64(^binary.LittleEndian.Uint64(buf[pos:]) & 0x8080808080808080)
	}
	for ; n > 0 && pos < len(buf); pos++ {
		n -= int(^buf[pos] >> 7)
	}
	d.pos = pos
	if n > 0 {
		d.Fail(ErrTruncated)
	}
}

// skipShortPairs skips (int, bytes) pairs while the bytes are under 64 long,
// and returns how many of the n are left.
func (d *Decoder) skipShortPairs(n int) int {
	buf, pos := d.buf, d.pos
	for ; n > 0 && pos+3+63 <= len(buf); n-- {
		at := pos + 1 + int(buf[pos]>>7) // past a key of one or two bytes
		length := buf[at]
		if buf[at-1] >= 0x80 || length&0x81 != 0 {
			break
		}
		pos = at + 1 + int(length>>1)
	}
	d.pos = pos
	return n
}
