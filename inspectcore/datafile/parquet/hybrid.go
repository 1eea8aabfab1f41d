package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/bitpack"
)

var errShortPage = errors.New("a page holds fewer values than it claims")

func errTooHigh(value, limit int) error {
	return fmt.Errorf("a page holds the level or dictionary index %d, where %d is the highest", value, limit)
}

// stride is how many values are decoded at a time. Nothing is allocated for a
// count until the values before it have been found to exist.
const stride = 2048

// hybrid decodes the mix of repeated and bit-packed runs that holds levels,
// dictionary indices and booleans. It decodes only as far as it is asked to.
type hybrid struct {
	data     []byte
	bits     uint
	repeats  int // left in the current repeated run
	repeated int32
	groups   int     // groups of 8 left in the current bit-packed run
	ready    []int32 // unpacked and not yet read
	unpacked [512]int32
}

func (h *hybrid) reset(data []byte, bits uint) {
	h.data, h.bits, h.repeats, h.groups, h.ready = data, bits, 0, 0, nil
}

// readRuns fills out, and fails if a value is above limit.
func readRuns[T uint8 | int32](h *hybrid, out []T, limit int) error {
	for len(out) > 0 {
		var n int
		var highest uint32
		switch {
		case h.repeats > 0:
			n, highest = min(h.repeats, len(out)), uint32(h.repeated)
			value, run := T(h.repeated), out[:n]
			for i := range run {
				run[i] = value
			}
			h.repeats -= n
		case len(h.ready) > 0:
			n = min(len(h.ready), len(out))
			for i, value := range h.ready[:n] {
				out[i], highest = T(value), max(highest, uint32(value))
			}
			h.ready = h.ready[n:]
		default:
			if err := h.advance(); err != nil {
				return err
			}
			continue
		}
		if int(highest) > limit {
			return errTooHigh(int(highest), limit)
		}
		out = out[n:]
	}
	return nil
}

// skipRepeats passes over the next n values if they are one run of value.
func (h *hybrid) skipRepeats(value int32, n int) bool {
	if h.repeats == 0 && len(h.ready) == 0 && h.advance() != nil {
		return false
	}
	if h.repeats < n || h.repeated != value {
		return false
	}
	h.repeats -= n
	return true
}

// advance unpacks more of the current run, or starts the next one.
func (h *hybrid) advance() error {
	if h.groups == 0 {
		header, n := binary.Uvarint(h.data)
		if n <= 0 || header>>32 != 0 {
			return errShortPage
		}
		h.data = h.data[n:]
		if header&1 == 0 {
			return h.startRepeats(int(header >> 1))
		}
		if h.groups = int(header >> 1); h.groups == 0 {
			return nil
		}
	}
	groups := min(h.groups, len(h.unpacked)/8)
	count, bytes := groups*8, groups*int(h.bits)
	if bytes > len(h.data) { // some writers leave out the last group's padding
		count, bytes = len(h.data)*8/int(h.bits), len(h.data)
	}
	if count == 0 {
		return errShortPage
	}
	h.ready = h.unpacked[:count]
	unpack(h.ready, h.data, h.bits)
	h.groups, h.data = h.groups-groups, h.data[bytes:]
	return nil
}

func (h *hybrid) startRepeats(count int) error {
	bytes := bitpack.ByteCount(h.bits)
	if bytes > len(h.data) {
		return errShortPage
	}
	var word [4]byte
	copy(word[:], h.data[:bytes])
	h.repeats, h.repeated, h.data = count, int32(binary.LittleEndian.Uint32(word[:])), h.data[bytes:]
	return nil
}

// unpack gives bitpack.Unpack the padding that it reads past the values.
func unpack[T int32 | int64](out []T, packed []byte, bits uint) {
	if bits == 0 {
		clear(out)
		return
	}
	if need := bitpack.ByteCount(bits*uint(len(out))) + bitpack.PaddingInt64; len(packed) < need {
		packed = append(make([]byte, 0, need), packed...)[:need]
	}
	bitpack.Unpack(out, packed, bits)
}

// repackLevels restates the deprecated BIT_PACKED levels, whose bits run from
// the high end of each byte, as one bit-packed run of the hybrid encoding.
func repackLevels(packed []byte, bits uint) []byte {
	width := int(bits)
	count := len(packed) * 8 / width
	header := binary.AppendUvarint(nil, uint64((count+7)/8)<<1|1)
	run := make([]byte, len(packed))
	for from := range count * width {
		to := from - from%width + width - 1 - from%width
		run[to/8] |= (packed[from/8] >> (7 - from%8) & 1) << (to % 8)
	}
	return append(header, run...)
}
