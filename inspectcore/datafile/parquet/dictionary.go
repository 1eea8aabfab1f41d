package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/store"
)

const (
	// previewBytes holds a page header and one zstd block, however poorly it compresses.
	previewBytes = 130 << 10
	// previewRows is the most rows that such a block can be expected to serve.
	previewRows = 4096
)

func checkDictionary(header *format.PageHeader) error {
	page, ok := header.DictionaryPageHeader.Get()
	if !ok || page.NumValues < 0 || page.Encoding != format.Plain && page.Encoding != plainDictionary {
		return errPageHeader
	}
	return nil
}

func (c *cursor) readDictionary(p page) error {
	if err := cmp.Or(p.verify(), checkDictionary(p.header)); err != nil {
		return err
	}
	data, err := c.expand(nil, p.body, int(p.header.UncompressedPageSize))
	if err != nil {
		return err
	}
	c.completeDictionary = nil
	return c.setDictionary(data, int(p.header.DictionaryPageHeader.V.NumValues))
}

func (c *cursor) setDictionary(data []byte, count int) error {
	if width := c.leaf.width(); width > 1 && count*width <= len(data) {
		c.dictionary = &vector{width: width, data: data[:count*width]}
		return nil
	}
	dictionary := newVector(c.leaf.width(), min(count, len(data)/4))
	c.dictionary = &dictionary
	return plainDecoder(c.leaf, data)(c.dictionary, count)
}

// previewable reports whether the first rows are better read with only the start of the dictionary.
// Writers number values as they meet them, so those rows seldom refer to any other part.
func (g *groupRead) previewable(c *cursor, first int64) bool {
	meta := &c.chunk.Meta
	length := meta.DataOffset - meta.start()
	return g.query.Limit > 0 && first+g.query.Limit <= previewRows && !c.indexed &&
		meta.Codec == format.Zstd && length > 2*previewBytes && length < meta.CompressedSize
}

// previewDictionary takes the values that start, the first bytes of the chunk,
// holds whole. rest is fetched only if a later value is needed. It reports
// false unless the two are just a dictionary, without a checksum to verify.
func (c *cursor) previewDictionary(ctx context.Context, start []byte, rest store.Range) bool {
	var header format.PageHeader
	n, err := unmarshal(start, &header)
	count, size := int(header.DictionaryPageHeader.V.NumValues), int(header.UncompressedPageSize)
	if err != nil || checkDictionary(&header) != nil || header.CRC != 0 || size < 0 || size > batchBytes ||
		int64(n)+int64(header.CompressedPageSize) != int64(len(start))+rest.Length {
		return false
	}
	// Where zstd meets the cut, it has given the blocks before it.
	data, err := c.stream.reader.codecs.expandZstd(nil, start[n:], size)
	if !errors.Is(err, io.ErrUnexpectedEOF) || c.setDictionary(data, min(wholeValues(c.leaf.width(), data), count)) != nil {
		return false
	}
	c.completeDictionary = func() error {
		parts, err := c.stream.reader.fetch(ctx, []store.Range{rest})
		if err != nil {
			return err
		}
		return c.readDictionary(page{&header, slices.Concat(start[n:], parts[0])})
	}
	return true
}

func wholeValues(width int, plain []byte) (count int) {
	if width > 0 {
		return len(plain) / width
	}
	for _, rest, err := cutPrefixed(plain); err == nil; _, rest, err = cutPrefixed(rest) {
		count++
	}
	return count
}

func (c *cursor) dictionaryDecoder(data []byte) (decoder, error) {
	if c.dictionary == nil {
		return nil, errors.New("a page refers to a dictionary that is missing")
	}
	if data[0] > 32 {
		return nil, fmt.Errorf("a page has dictionary indices of %d bits", data[0])
	}
	c.indices.reset(data[1:], uint(data[0]))
	return func(out *vector, n int) error {
		indices := c.scratch[:n]
		if c.completeDictionary == nil {
			if err := readRuns(&c.indices, indices, c.dictionary.len()-1); err != nil {
				return err
			}
			return out.gather(c.dictionary, indices)
		}
		err := readRuns(&c.indices, indices, math.MaxInt32)
		highest := int(slices.Max(indices))
		if err == nil && highest >= c.dictionary.len() {
			err = c.completeDictionary()
		}
		if err == nil && highest >= c.dictionary.len() {
			err = errTooHigh(highest, c.dictionary.len()-1)
		}
		if err != nil {
			return err
		}
		return out.gather(c.dictionary, indices)
	}, nil
}
