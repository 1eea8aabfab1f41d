package parquet

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	maxPageBytes = 512 << 20

	// No valid input expands by more than these, so a page that claims to is
	// refused before room is made for it.
	maxBlockRatio = 256 // Snappy and LZ4
	maxZstdRatio  = 1 << 15
)

// codecs holds the decompressors that a file's reads share.
type codecs struct {
	once    sync.Once
	zstd    *zstd.Decoder
	zstdErr error
}

// decompress expands src to exactly size bytes, in buf if it has room.
func (c *codecs) decompress(codec format.CompressionCodec, buf, src []byte, size int) (out []byte, err error) {
	if size > maxPageBytes {
		return nil, tooLarge("a page", maxPageBytes>>20, "MiB")
	}
	if size == 0 {
		return buf[:0], nil
	}
	switch codec {
	case format.Snappy, format.Lz4, format.Lz4Raw:
		if size <= maxBlockRatio*len(src) {
			out, err = expandBlock(codec, slices.Grow(buf[:0], size)[:size], src)
		}
	case format.Zstd:
		if size <= maxZstdRatio*len(src) {
			out, err = c.expandZstd(buf, src, size)
		}
	case format.Gzip:
		var stream io.Reader
		if stream, err = gzip.NewReader(bytes.NewReader(src)); err == nil {
			out, err = expandStream(buf, stream, size)
		}
	case format.Brotli:
		out, err = expandStream(buf, brotli.NewReader(bytes.NewReader(src)), size)
	default:
		return nil, api.Errorf(api.Unsupported, "the file is compressed with %s (Parquet codec %d), which Bergscope cannot read",
			codec, int(codec)).Try("Rewrite it with zstd, snappy, gzip, lz4 or brotli.")
	}
	if err != nil {
		return nil, fmt.Errorf("a %s page does not decompress: %w", codec, err)
	}
	if len(out) != size {
		return nil, fmt.Errorf("a %s page does not hold the %d bytes that it claims", codec, size)
	}
	return out, nil
}

func (c *codecs) expandZstd(buf, src []byte, size int) ([]byte, error) {
	c.once.Do(func() {
		c.zstd, c.zstdErr = zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
	})
	if c.zstdErr != nil {
		return nil, c.zstdErr
	}
	const slack = 16 // lets the decoder copy in whole words
	return c.zstd.DecodeAll(src, slices.Grow(buf[:0], size+slack))
}

func expandStream(buf []byte, stream io.Reader, size int) ([]byte, error) {
	out := bytes.NewBuffer(buf[:0])
	_, err := out.ReadFrom(io.LimitReader(stream, int64(size)+1))
	return out.Bytes(), err
}

func expandBlock(codec format.CompressionCodec, out, src []byte) ([]byte, error) {
	if codec == format.Snappy {
		if size, err := snappy.DecodedLen(src); err != nil || size != len(out) {
			return nil, err
		}
		return snappy.Decode(out, src)
	}
	// Writers disagree on what the deprecated LZ4 codec means: Hadoop's frames,
	// or the bare block that LZ4_RAW later named.
	if codec == format.Lz4 && expandHadoopLZ4(out, src) {
		return out, nil
	}
	n, err := lz4.UncompressBlock(src, out)
	return out[:max(n, 0)], err
}

// expandHadoopLZ4 reports whether src is Hadoop frames that fill out exactly.
// A frame is its expanded length, then blocks that each follow their length.
func expandHadoopLZ4(out, src []byte) bool {
	length := func(limit int) (n int, ok bool) {
		if len(src) < 4 {
			return 0, false
		}
		n, src = int(binary.BigEndian.Uint32(src)), src[4:]
		return n, n <= limit
	}
	for len(src) > 0 {
		size, ok := length(len(out))
		if !ok {
			return false
		}
		frame := out[:size]
		for out = out[size:]; len(frame) > 0; {
			block, ok := length(len(src) - 4)
			if !ok {
				return false
			}
			n, err := lz4.UncompressBlock(src[:block], frame)
			if err != nil {
				return false
			}
			frame, src = frame[n:], src[block:]
		}
	}
	return len(out) == 0
}
