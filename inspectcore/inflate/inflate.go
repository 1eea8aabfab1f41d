// Package inflate decompresses DEFLATE (RFC 1951) from one slice to another.
//
// Inflating is most of the cost of reading a manifest. The libraries stream:
// they take a byte at a time and copy through a window, which is slow where
// all of the input is at hand, and slowest in WebAssembly.
package inflate

import (
	"encoding/binary"
	"errors"
	"slices"
)

// The ways in which inflating fails.
var (
	ErrCorrupt   = errors.New("its deflate stream is corrupt")
	ErrTruncated = errors.New("its deflate stream is cut short")
	ErrTooLarge  = errors.New("it inflates to more than the limit")
)

const (
	// padding follows the input, so that eight bytes can be loaded anywhere in
	// it and in the eight past its end that the bit buffer may hold.
	padding = 16
	// room is the most that one step writes: three literals or a longest match,
	// and the rest of a word.
	room = 3 + 258 + 8
)

// Inflater keeps its tables and buffers between streams. The zero value is
// ready; it serves one goroutine at a time.
type Inflater struct {
	in    []byte // padded
	pos   int    // of the first byte that is not in bits
	bits  uint64
	count uint // of the valid bits

	out     []byte
	written int
	limit   int

	literals, distances code
	fixed               bool // they are the fixed codes
}

// Inflate returns the content of the stream at the start of data, which lasts
// until the next call. Bytes after the stream's end are ignored.
func (z *Inflater) Inflate(data []byte, limit int) ([]byte, error) {
	z.in = append(append(slices.Grow(z.in[:0], len(data)+padding), data...), make([]byte, padding)...)
	z.pos, z.bits, z.count, z.written, z.limit = 0, 0, 0, 0, limit
	for last := false; !last; {
		last = z.take(1) == 1
		err := z.block()
		switch {
		case z.pos-int(z.count/8) > len(data):
			return nil, ErrTruncated
		case err != nil:
			return nil, err
		case z.written > limit:
			return nil, ErrTooLarge
		}
	}
	return z.out[:z.written], nil
}

// refill leaves at least 56 bits in the buffer. Past the input they are zeros.
func (z *Inflater) refill() {
	if z.pos+8 <= len(z.in) {
		z.bits |= binary.LittleEndian.Uint64(z.in[z.pos:]) << (z.count & 63)
	}
	z.pos += int(63-z.count) >> 3
	z.count |= 56
}

func (z *Inflater) take(n uint) int {
	if z.count < n {
		z.refill()
	}
	v := z.bits & (1<<(n&63) - 1)
	z.bits, z.count = z.bits>>(n&63), z.count-n
	return int(v)
}

func (z *Inflater) reserve(n int) error {
	if z.written > z.limit {
		return ErrTooLarge
	}
	if need := z.written + n; need > len(z.out) {
		size := max(min(max(4*len(z.out), 4*len(z.in)), z.limit+room+1), need)
		z.out = append(make([]byte, 0, size), z.out[:z.written]...)[:size]
	}
	return nil
}

func (z *Inflater) block() (err error) {
	switch z.take(2) {
	case 0:
		return z.stored()
	case 1:
		z.useFixedCodes()
	case 2:
		err = z.readCodes()
	default:
		err = ErrCorrupt
	}
	for ended := false; err == nil && !ended; {
		if err = z.reserve(room); err == nil {
			ended, err = z.symbols()
		}
	}
	return err
}

func (z *Inflater) stored() error {
	z.take(z.count % 8)
	size, complement := z.take(16), z.take(16)
	if size^complement != 0xffff {
		return ErrCorrupt
	}
	start := z.pos - int(z.count/8)
	if z.pos, z.bits, z.count = start+size, 0, 0; z.pos > len(z.in) {
		return ErrTruncated
	}
	if err := z.reserve(size); err != nil {
		return err
	}
	z.written += copy(z.out[z.written:], z.in[start:z.pos])
	return nil
}

// symbols decodes until the block ends or the output is nearly full. It works
// on local copies of the state, which stay in registers.
func (z *Inflater) symbols() (ended bool, err error) {
	in, pos, bits, count := z.in, z.pos, z.bits, uint64(z.count)
	out, at := z.out, z.written
	literals := &z.literals.table
	mask := z.literals.mask & (tableSize - 1)
	for at+room <= len(out) {
		if pos+8 > len(in) {
			err = ErrTruncated
			break
		}
		bits |= binary.LittleEndian.Uint64(in[pos:pos+8]) << (count & 63)
		pos, count = pos+int(63-count)>>3, count|56

		// One refill is enough for four literals from the table, or for any match.
		e := uint64(literals[bits&mask])
		if e&literal != 0 {
			next := (*[4]byte)(out[at : at+4])
			next[0], at, bits, count = byte(e>>16), at+1, bits>>(e&63), count-e&63
			if e = uint64(literals[bits&mask]); e&literal != 0 {
				next[1], at, bits, count = byte(e>>16), at+1, bits>>(e&63), count-e&63
				if e = uint64(literals[bits&mask]); e&literal != 0 {
					next[2], at, bits, count = byte(e>>16), at+1, bits>>(e&63), count-e&63
					if e = uint64(literals[bits&mask]); e&literal != 0 {
						next[3], at, bits, count = byte(e>>16), at+1, bits>>(e&63), count-e&63
						continue
					}
				}
			}
			if pos+8 > len(in) {
				continue
			}
			bits |= binary.LittleEndian.Uint64(in[pos:pos+8]) << (count & 63)
			pos, count = pos+int(63-count)>>3, count|56
		}
		if e&match == 0 {
			if e == 0 {
				e = z.literals.long(bits)
			}
			if e&match == 0 {
				if bits, count = bits>>(e&63), count-e&63; e&literal != 0 {
					out[at], at = byte(e>>16), at+1
					continue
				}
				if ended = e&end != 0; !ended {
					err = ErrCorrupt
				}
				break
			}
		}
		bits, count = bits>>(e&63), count-e&63
		extra := e >> 8 & 15
		length := int(e>>16 + bits&(1<<extra-1))
		bits, count = bits>>extra, count-extra

		if e = uint64(z.distances.table[bits&z.distances.mask&(tableSize-1)]); e == 0 {
			e = z.distances.long(bits)
		}
		bits, count = bits>>(e&63), count-e&63
		extra = e >> 8 & 15
		from := at - int(e>>16+bits&(1<<extra-1))
		if bits, count = bits>>extra, count-extra; from < 0 || e&match == 0 {
			err = ErrCorrupt
			break
		}
		stop := at + length
		if at-from < 8 {
			for ; at < stop; at, from = at+1, from+1 {
				out[at] = out[from]
			}
			continue
		}
		for {
			binary.LittleEndian.PutUint64(out[at:at+8], binary.LittleEndian.Uint64(out[from:from+8]))
			if at, from = at+8, from+8; at >= stop {
				break
			}
		}
		at = stop
	}
	z.pos, z.bits, z.count, z.written = pos, bits, uint(count), at
	return ended, err
}
