package parquet

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/format"
)

// maxHeaderBytes leaves room for the statistics of very long values.
const maxHeaderBytes = 64 << 20

var errPageHeader = errors.New("a page header is malformed")

// page is a page as it is stored.
type page struct {
	header *format.PageHeader
	body   []byte
}

func (p page) verify() error {
	if p.header.CRC != 0 && uint32(p.header.CRC) != crc32.ChecksumIEEE(p.body) {
		return errors.New("a page fails its checksum")
	}
	return nil
}

// describe returns a data page's number of entries and its statistics.
func (p page) describe() (entries int, stats *format.Statistics, ok bool) {
	if v1 := &p.header.DataPageHeader; p.header.Type == format.DataPage {
		return int(v1.V.NumValues), &v1.V.Statistics, v1.Valid && v1.V.NumValues >= 0
	}
	v2 := &p.header.DataPageHeaderV2
	return int(v2.V.NumValues), &v2.V.Statistics, v2.Valid && v2.V.NumValues >= 0
}

// nextPage moves to the next data page that has entries. Neither that page nor
// a dictionary on the way is decompressed until a value is needed from it.
func (c *cursor) nextPage(ctx context.Context) error {
	for c.left = 0; c.left == 0; {
		header, err := c.readHeader(ctx)
		if err != nil {
			return err
		}
		body, err := c.stream.take(ctx, int(header.CompressedPageSize))
		if err != nil {
			return err
		}
		switch p := (page{header, body}); header.Type {
		case format.DictionaryPage:
			c.dictionary, c.completeDictionary = nil, func() error { return c.readDictionary(p) }
		case format.DataPage, format.DataPageV2:
			entries, _, ok := p.describe()
			if !ok {
				return errPageHeader
			}
			c.page, c.left, c.decode, c.ahead = p, entries, nil, nil
		}
	}
	if len(c.pageRows) > 0 {
		c.row, c.pageRows = c.pageRows[0], c.pageRows[1:]
	}
	return nil
}

// openPage makes the cursor ready to decode at least one entry.
func (c *cursor) openPage(ctx context.Context) error {
	if c.left == 0 {
		if err := c.nextPage(ctx); err != nil {
			return err
		}
	}
	if c.decode != nil {
		return nil
	}
	if err := c.page.verify(); err != nil {
		return err
	}
	if c.page.header.Type == format.DataPage {
		return c.startPageV1(c.page.header, c.page.body)
	}
	return c.startPageV2(c.page.header, c.page.body)
}

func (c *cursor) readHeader(ctx context.Context) (*format.PageHeader, error) {
	for need := 1; need <= maxHeaderBytes; {
		data, err := c.stream.peek(ctx, need)
		if err != nil {
			return nil, err
		}
		var header format.PageHeader
		n, err := unmarshal(data, &header)
		switch cutShort := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF); {
		case cutShort && len(data) < need:
			return nil, errShortChunk
		case cutShort:
			need = 2*len(data) + 256
		case err != nil:
			return nil, fmt.Errorf("%w: %w", errPageHeader, err)
		case header.CompressedPageSize < 0 || header.UncompressedPageSize < 0:
			return nil, errPageHeader
		default:
			c.stream.discard(n)
			return &header, nil
		}
	}
	return nil, errPageHeader
}

// expand decompresses a page, into buffer if it has room.
func (c *cursor) expand(buffer, body []byte, size int) ([]byte, error) {
	if c.chunk.Meta.Codec == format.Uncompressed {
		return body, nil
	}
	return c.stream.reader.codecs.decompress(c.chunk.Meta.Codec, buffer, body, size)
}

func levelBits(highest uint8) uint { return uint(bits.Len8(highest)) }

func (c *cursor) startPageV1(header *format.PageHeader, body []byte) error {
	page, count := &header.DataPageHeader.V, c.left
	data, err := c.expand(c.buffer, body, int(header.UncompressedPageSize))
	if c.buffer = data; err != nil {
		return err
	}
	if data, err = cutLevels(&c.reps, data, page.RepetitionLevelEncoding, c.leaf.rep, count); err != nil {
		return err
	}
	if data, err = cutLevels(&c.defs, data, page.DefinitionLevelEncoding, c.leaf.def, count); err != nil {
		return err
	}
	c.decode, err = c.newDecoder(page.Encoding, data, count)
	return err
}

// cutLevels points h at the levels that begin a version 1 page.
func cutLevels(h *hybrid, data []byte, encoding format.Encoding, highest uint8, count int) (rest []byte, err error) {
	width := levelBits(highest)
	switch size := bitpack.ByteCount(width * uint(count)); {
	case highest == 0:
		return data, nil
	case encoding == format.RLE:
		runs, rest, err := cutPrefixed(data)
		h.reset(runs, width)
		return rest, err
	case encoding == format.BitPacked && size <= len(data):
		h.reset(repackLevels(data[:size], width), width)
		return data[size:], nil
	}
	return nil, errPageHeader
}

func (c *cursor) startPageV2(header *format.PageHeader, body []byte) (err error) {
	page := &header.DataPageHeaderV2.V
	reps, defs := int(page.RepetitionLevelsByteLength), int(page.DefinitionLevelsByteLength)
	if reps < 0 || defs < 0 || reps+defs > min(len(body), int(header.UncompressedPageSize)) {
		return errPageHeader
	}
	c.reps.reset(body[:reps], levelBits(c.leaf.rep))
	c.defs.reset(body[reps:reps+defs], levelBits(c.leaf.def))
	data := body[reps+defs:]
	if compressed, stated := page.IsCompressed.Get(); compressed || !stated {
		if c.buffer, err = c.expand(c.buffer, data, int(header.UncompressedPageSize)-reps-defs); err != nil {
			return err
		}
		data = c.buffer
	}
	c.decode, err = c.newDecoder(page.Encoding, data, c.left)
	return err
}
