package parquet

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/parquet-go/bitpack"
)

// The delta encodings are decoded here because parquet-go's decoders allocate
// whatever count a page states.

const (
	maxDeltaBlock  = 1 << 16
	maxDeltaValues = 1 << 26
)

var errDeltas = errors.New("a delta-encoded page is malformed")

// varints reads variable-length integers, and remembers a failure.
type varints struct {
	data   []byte
	failed bool
}

func (v *varints) unsigned() uint64 {
	value, n := binary.Uvarint(v.data)
	v.data, v.failed = v.data[max(n, 0):], v.failed || n <= 0
	return value
}

func (v *varints) signed() int64 {
	zigzag := v.unsigned()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

// decodeDeltas reads at most limit DELTA_BINARY_PACKED integers. Sums wrap, so
// the low half of each is also right for a 32-bit column.
func decodeDeltas(data []byte, limit int) (numbers []int64, rest []byte, err error) {
	in := varints{data: data}
	block, miniblocks, count, last := in.unsigned(), in.unsigned(), in.unsigned(), in.signed()
	if in.failed || block > maxDeltaBlock || miniblocks == 0 || miniblocks > block ||
		block/miniblocks%8 != 0 || count > uint64(limit) {
		return nil, nil, errDeltas
	}
	if count > maxDeltaValues {
		return nil, nil, tooLarge("a delta-encoded page", maxDeltaValues, "values")
	}
	perMiniblock, total := int(block/miniblocks), int(count)
	numbers = append(make([]int64, 0, min(total, 8*len(data))+1), last)[:min(total, 1)]
	for len(numbers) < total {
		least := in.signed()
		if in.failed || int(miniblocks) > len(in.data) {
			return nil, nil, errShortPage
		}
		widths := in.data[:miniblocks]
		in.data = in.data[miniblocks:]
		for _, bits := range widths {
			n := min(perMiniblock, total-len(numbers))
			if n == 0 {
				break
			}
			if bits > 64 || bitpack.ByteCount(uint(n)*uint(bits)) > len(in.data) {
				return nil, nil, errDeltas
			}
			numbers = slices.Grow(numbers, n)[:len(numbers)+n]
			deltas := numbers[len(numbers)-n:]
			unpack(deltas, in.data, uint(bits))
			for i, delta := range deltas {
				last += least + delta
				deltas[i] = last
			}
			in.data = in.data[min(perMiniblock/8*int(bits), len(in.data)):]
		}
	}
	return numbers, in.data, nil
}

func deltaIntegerDecoder(data []byte, count int) (decoder, error) {
	numbers, _, err := decodeDeltas(data, count)
	return func(out *vector, n int) error {
		if n > len(numbers) {
			return errShortPage
		}
		for _, number := range numbers[:n] {
			if out.width == 4 {
				out.data = binary.LittleEndian.AppendUint32(out.data, uint32(number))
			} else {
				out.data = binary.LittleEndian.AppendUint64(out.data, uint64(number))
			}
		}
		numbers = numbers[n:]
		return nil
	}, err
}

// deltaBytesDecoder reads DELTA_LENGTH_BYTE_ARRAY values. With prefixes, each
// begins with that many bytes of the one before, which is DELTA_BYTE_ARRAY.
func deltaBytesDecoder(prefixes []int64, data []byte, count int) (decoder, error) {
	lengths, data, err := decodeDeltas(data, count)
	if err == nil && prefixes != nil && len(prefixes) != len(lengths) {
		err = errDeltas
	}
	var value []byte
	next := 0
	return func(out *vector, n int) error {
		if next+n > len(lengths) {
			return errShortPage
		}
		for end := next + n; next < end; next++ {
			shared, length := 0, int(int32(lengths[next]))
			if prefixes != nil {
				shared = int(int32(prefixes[next]))
			}
			if shared < 0 || shared > len(value) || length < 0 || length > len(data) ||
				out.width != 0 && out.width != shared+length {
				return errDeltas
			}
			value, data = append(value[:shared], data[:length]...), data[length:]
			if err := out.reserve(len(value)); err != nil {
				return err
			}
			out.append(value)
		}
		return nil
	}, err
}
