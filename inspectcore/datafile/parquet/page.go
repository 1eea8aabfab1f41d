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

// nextPage moves to the next data page, taking in a dictionary on the way.
// Pages known to end at or before the row wanted are not decompressed.
func (c *cursor) nextPage(ctx context.Context, wanted int64) error {
	for c.left = 0; c.left == 0; {
		header, err := c.readHeader(ctx)
		if err != nil {
			return err
		}
		body, err := c.stream.take(ctx, int(header.CompressedPageSize))
		if err != nil {
			return err
		}
		if rows := int64(header.DataPageHeader.V.NumValues) + int64(header.DataPageHeaderV2.V.NumValues); rows > 0 &&
			c.leaf.rep == 0 && !c.indexed && c.row+rows <= wanted {
			c.row += rows
			continue
		}
		if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(body) {
			return errors.New("a page fails its checksum")
		}
		switch header.Type {
		case format.DictionaryPage:
			err = c.readDictionary(header, body)
		case format.DataPage:
			err = c.startPageV1(header, body)
		case format.DataPageV2:
			err = c.startPageV2(header, body)
		}
		if err != nil {
			return err
		}
	}
	if len(c.pageRows) > 0 {
		c.row, c.pageRows = c.pageRows[0], c.pageRows[1:]
	}
	c.ahead = nil
	return nil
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
	page, ok := header.DataPageHeader.Get()
	if !ok || page.NumValues < 0 {
		return errPageHeader
	}
	if page.NumValues == 0 {
		return nil
	}
	count := int(page.NumValues)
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
	c.left = count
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
	page, ok := header.DataPageHeaderV2.Get()
	reps, defs := int(page.RepetitionLevelsByteLength), int(page.DefinitionLevelsByteLength)
	if !ok || page.NumValues < 0 || reps < 0 || defs < 0 || reps+defs > min(len(body), int(header.UncompressedPageSize)) {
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
	c.left = int(page.NumValues)
	c.decode, err = c.newDecoder(page.Encoding, data, c.left)
	return err
}
