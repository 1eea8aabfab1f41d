package parquet

import (
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"
)

// maxVectorBytes is what Arrow's 32-bit offsets can address.
const maxVectorBytes = math.MaxInt32

// vector holds decoded values that are not null, laid out as Arrow's are.
type vector struct {
	width   int // bytes per value, or 0 if offsets delimit them
	data    []byte
	offsets []int32
}

func newVector(width, capacity int) vector {
	if width == 0 {
		return vector{offsets: make([]int32, 1, capacity+1)}
	}
	return vector{width: width, data: make([]byte, 0, min(width*capacity, batchBytes))}
}

func (v *vector) len() int {
	if v.width == 0 {
		return len(v.offsets) - 1
	}
	return len(v.data) / v.width
}

func (v *vector) at(i int) []byte {
	if v.width == 0 {
		return v.data[v.offsets[i]:v.offsets[i+1]]
	}
	return v.data[i*v.width:][:v.width]
}

func (v *vector) append(value []byte) {
	v.data = append(v.data, value...)
	if v.width == 0 {
		v.offsets = append(v.offsets, int32(len(v.data)))
	}
}

// reserve makes room for more bytes of values.
func (v *vector) reserve(bytes int) error {
	if bytes > maxVectorBytes-len(v.data) {
		return tooLarge("one batch of a column", 2, "GiB")
	}
	v.data = slices.Grow(v.data, bytes)
	return nil
}

// extend adds n values of fixed width, and returns their bytes to be filled.
func (v *vector) extend(n int) ([]byte, error) {
	if err := v.reserve(n * v.width); err != nil {
		return nil, err
	}
	start := len(v.data)
	v.data = v.data[:start+n*v.width]
	return v.data[start:], nil
}

// gather appends the dictionary's values at the indices, which are in range.
func (v *vector) gather(dictionary *vector, indices []int32) error {
	if v.width == 0 {
		bytes := 0
		for _, i := range indices {
			bytes += int(dictionary.offsets[i+1] - dictionary.offsets[i])
		}
		const short = 16 // copying this much costs less than a call that copies fewer
		if err := v.reserve(bytes + short); err != nil {
			return err
		}
		data, end, offsets := v.data[:cap(v.data)], len(v.data), v.offsets
		for _, i := range indices {
			from, length := dictionary.data[dictionary.offsets[i]:], int(dictionary.offsets[i+1]-dictionary.offsets[i])
			if length <= short && len(from) >= short {
				*(*[short]byte)(data[end:]) = [short]byte(from)
			} else {
				copy(data[end:], from[:length])
			}
			end += length
			offsets = append(offsets, int32(end))
		}
		v.data, v.offsets = data[:end], offsets
		return nil
	}
	out, err := v.extend(len(indices))
	switch {
	case err != nil:
	case v.width == 4:
		gatherWords[uint32](out, dictionary.data, indices)
	case v.width == 8:
		gatherWords[uint64](out, dictionary.data, indices)
	default:
		for n, i := range indices {
			copy(out[n*v.width:], dictionary.at(int(i)))
		}
	}
	return err
}

func gatherWords[T uint32 | uint64](out, dictionary []byte, indices []int32) {
	to, from := unsafecast.Slice[T](out)[:len(indices)], unsafecast.Slice[T](dictionary)
	for n, i := range indices {
		to[n] = from[i]
	}
}

// spread moves the values apart so that each slot has one: zero or empty where
// the slot is null. It works backwards, in place.
func (v *vector) spread(s slots) error {
	if s.nulls == 0 {
		return nil
	}
	from := v.len()
	if v.width == 0 {
		v.offsets = slices.Grow(v.offsets, s.nulls)[:s.count+1]
		for to := s.count; to > from; to-- {
			v.offsets[to] = v.offsets[from]
			if s.isValid(to - 1) {
				from--
			}
		}
		return nil
	}
	if _, err := v.extend(s.nulls); err != nil {
		return err
	}
	switch v.width {
	case 4:
		spreadWords(unsafecast.Slice[uint32](v.data), from, s)
	case 8:
		spreadWords(unsafecast.Slice[uint64](v.data), from, s)
	default:
		for to := s.count - 1; to >= from; to-- {
			if s.isValid(to) {
				from--
				copy(v.at(to), v.at(from))
			} else {
				clear(v.at(to))
			}
		}
	}
	return nil
}

func spreadWords[T uint32 | uint64](words []T, from int, s slots) {
	for to := s.count - 1; to >= from; to-- {
		if s.isValid(to) {
			from--
			words[to] = words[from]
		} else {
			words[to] = 0
		}
	}
}
