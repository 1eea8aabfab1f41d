package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/bytestreamsplit"
	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const plainDictionary = format.PlainDictionary //nolint:staticcheck // deprecated, and still written

// decoder appends a page's next n values to a vector.
type decoder func(out *vector, n int) error

// newDecoder starts on the values of a page, of which there are at most count.
func (c *cursor) newDecoder(encoding format.Encoding, data []byte, count int) (decoder, error) {
	leaf, indices := c.leaf, encoding == plainDictionary || encoding == format.RLEDictionary
	// Even a page of nulls loads the dictionary, whose values decide the size of batches.
	if indices && c.dictionary == nil && c.completeDictionary != nil {
		if err := c.completeDictionary(); err != nil {
			return nil, err
		}
	}
	switch {
	case len(data) == 0: // a page of nulls
		return func(*vector, int) error { return errShortPage }, nil
	case encoding == format.Plain:
		return plainDecoder(leaf, data), nil
	case indices:
		return c.dictionaryDecoder(data)
	case encoding == format.RLE && leaf.physical() == format.Boolean:
		runs, _, err := cutPrefixed(data)
		c.indices.reset(runs, 1)
		return func(out *vector, n int) error {
			bools, err := out.extend(n)
			if err != nil {
				return err
			}
			// Any byte but zero repeats as true.
			return readRuns(&c.indices, bools, 0xff)
		}, err
	case encoding == format.DeltaBinaryPacked && leaf.isInteger():
		return deltaIntegerDecoder(data, count)
	case encoding == format.DeltaLengthByteArray && leaf.isBytes():
		return deltaBytesDecoder(nil, data, count)
	case encoding == format.DeltaByteArray && leaf.isBytes():
		prefixes, rest, err := decodeDeltas(data, count)
		if err != nil {
			return nil, err
		}
		return deltaBytesDecoder(prefixes, rest, count)
	case encoding == format.ByteStreamSplit && leaf.width() > 0 && leaf.physical() != format.Boolean:
		joined, err := new(bytestreamsplit.Encoding).DecodeFixedLenByteArray(nil, data, leaf.width())
		return plainDecoder(leaf, joined), err
	}
	return nil, api.Errorf(api.Unsupported, "column %s holds %s values in Parquet encoding %d, which Bergscope cannot read",
		leaf.path, leaf.physical(), encoding).Try("Leave the column out, or rewrite the file.")
}

// cutPrefixed splits off the bytes that a 4-byte length announces.
func cutPrefixed(data []byte) (part, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, errShortPage
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	if end > len(data) {
		return nil, nil, errShortPage
	}
	return data[4:end], data[end:], nil
}

func plainDecoder(leaf *node, data []byte) decoder {
	switch leaf.physical() {
	case format.Boolean:
		bit := 0
		return func(out *vector, n int) error {
			if bit+n > 8*len(data) {
				return errShortPage
			}
			bools, err := out.extend(n)
			for i := range bools {
				bools[i] = data[bit/8] >> (bit % 8) & 1
				bit++
			}
			return err
		}
	case format.ByteArray:
		return func(out *vector, n int) error {
			after := data
			for range n {
				var err error
				if _, after, err = cutPrefixed(after); err != nil {
					return err
				}
			}
			if err := out.reserve(len(data) - len(after) - 4*n); err != nil {
				return err
			}
			for range n {
				var value []byte
				value, data, _ = cutPrefixed(data) // checked above
				out.append(value)
			}
			return nil
		}
	}
	return func(out *vector, n int) error {
		if n*out.width > len(data) {
			return errShortPage
		}
		fixed, err := out.extend(n)
		data = data[copy(fixed, data):]
		return err
	}
}
