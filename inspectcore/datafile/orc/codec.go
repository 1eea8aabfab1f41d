package orc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/inflate"
)

// The codecs, numbered as in the PostScript.
const (
	codecNone = iota
	codecZlib
	codecSnappy
	codecLZO
	codecLZ4
	codecZstd
	codecBrotli
)

const (
	chunkHeaderSize  = 3
	maxBlockSize     = 1 << 23 // what a chunk header can express
	defaultBlockSize = 256 << 10
)

var errChunkTooLong = errors.New("a chunk is longer than the file's block size")

// codec decompresses the chunks that every stream and footer is cut into.
type codec struct {
	kind      uint64
	blockSize int
	scratch   *sync.Pool // of *decompressor
}

func newCodec(kind uint64, blockSize int64) (codec, error) {
	if kind > codecBrotli {
		return codec{}, api.Errorf(api.Unsupported, "it is compressed with ORC codec number %d, which is unknown", kind).
			Try("Rewrite the file with zlib, Snappy, LZO, LZ4, Zstandard or Brotli.")
	}
	if blockSize == 0 {
		blockSize = defaultBlockSize
	}
	c := codec{kind: kind, blockSize: int(min(blockSize, maxBlockSize))}
	c.scratch = &sync.Pool{New: func() any { return &decompressor{} }}
	return c, nil
}

// chunkHeader returns a chunk's stored length, and whether it was left uncompressed.
func chunkHeader(b []byte) (length int, plain bool) {
	header := int(b[0]) | int(b[1])<<8 | int(b[2])<<16
	return header >> 1, header&1 == 1
}

// decompressAll returns the content of a footer.
func (c codec) decompressAll(stored []byte) ([]byte, error) {
	if c.kind == codecNone {
		return stored, nil
	}
	var all []byte
	for len(stored) > 0 {
		if len(stored) < chunkHeaderSize {
			return nil, errShortStream
		}
		length, plain := chunkHeader(stored)
		if stored = stored[chunkHeaderSize:]; length > len(stored) {
			return nil, errShortStream
		}
		if plain {
			all = append(all, stored[:length]...)
		} else {
			var err error
			if all, err = c.appendChunk(all, stored[:length]); err != nil {
				return nil, err
			}
		}
		if len(all) > maxFooterBytes {
			return nil, errFooterTooLarge()
		}
		stored = stored[length:]
	}
	return all, nil
}

// appendChunk decompresses one chunk onto dst. It goes by way of a shared
// block, so that a thousand short streams do not hold a whole block each.
func (c codec) appendChunk(dst, chunk []byte) ([]byte, error) {
	d := c.scratch.Get().(*decompressor)
	defer c.scratch.Put(d)
	plain, err := d.decompress(c.kind, chunk, c.blockSize)
	if err != nil {
		return nil, fmt.Errorf("a chunk does not decompress: %w", err)
	}
	if len(plain) > c.blockSize {
		return nil, errChunkTooLong
	}
	return append(dst, plain...), nil
}

// decompressor keeps the state that is costly to set up for each chunk.
type decompressor struct {
	block []byte
	flate inflate.Inflater
	zstd  *zstd.Decoder
}

func (d *decompressor) decompress(kind uint64, chunk []byte, limit int) (plain []byte, err error) {
	switch kind {
	case codecZlib:
		return d.flate.Inflate(chunk, limit)
	case codecBrotli:
		buffer := bytes.NewBuffer(d.block[:0])
		_, err = buffer.ReadFrom(io.LimitReader(brotli.NewReader(bytes.NewReader(chunk)), int64(limit)+1))
		plain = buffer.Bytes()
	case codecSnappy:
		if n, _ := s2.DecodedLen(chunk); n > limit {
			return nil, errChunkTooLong
		}
		plain, err = s2.Decode(d.block[:cap(d.block)], chunk)
	case codecLZO:
		plain, err = decompressLZO(d.block[:0], chunk, limit)
	case codecLZ4:
		const maxRatio = 255
		size := min(limit, len(chunk)*maxRatio)
		plain = slices.Grow(d.block[:0], size)[:size]
		size, err = lz4.UncompressBlock(chunk, plain)
		plain = plain[:max(size, 0)]
	case codecZstd:
		if d.zstd == nil {
			if d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlockSize)); err != nil {
				return nil, err
			}
		}
		plain, err = d.zstd.DecodeAll(chunk, d.block[:0])
	}
	d.block = plain
	return plain, err
}
