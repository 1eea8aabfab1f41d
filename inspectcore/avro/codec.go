package avro

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/inflate"
)

// maxBlockSize is the most that one block may hold once decompressed. Writers
// aim for 64 kB, or put a whole manifest of some tens of MB in one.
const maxBlockSize = 256 << 20

// Decompressor decompresses blocks, reusing its tables and its buffer. The
// zero value is ready; it serves one goroutine at a time.
type Decompressor struct {
	in    bytes.Reader
	out   bytes.Buffer
	flate inflate.Inflater
	zstd  *zstd.Decoder
}

// Decompress returns a block's records, which last until the next call.
func (z *Decompressor) Decompress(codec string, block []byte) ([]byte, error) {
	switch codec {
	case "null":
		return block, nil
	case "deflate":
		return z.inflate(block)
	case "snappy":
		return z.snappy(block)
	case "zstandard", "zstd":
		return z.zstandard(block)
	case "bzip2":
		z.in.Reset(block)
		return z.drain(bzip2.NewReader(&z.in))
	}
	return nil, api.Errorf(api.Unsupported, "its Avro blocks are compressed with %q", codec).
		Try("Rewrite it with deflate, snappy, zstd or bzip2.")
}

func (z *Decompressor) inflate(block []byte) ([]byte, error) {
	data, err := z.flate.Inflate(block, maxBlockSize)
	switch {
	case errors.Is(err, inflate.ErrTooLarge):
		return nil, blockTooLarge()
	case err != nil:
		return nil, undecodable(err)
	}
	return data, nil
}

func (z *Decompressor) zstandard(block []byte) (data []byte, err error) {
	if z.zstd == nil {
		// With a concurrency of one it starts no goroutine, so it needs no Close.
		z.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBlockSize))
		if err != nil {
			return nil, err
		}
	}
	z.in.Reset(block)
	if err := z.zstd.Reset(&z.in); err != nil {
		return nil, undecodable(err)
	}
	return z.drain(z.zstd)
}

func (z *Decompressor) snappy(block []byte) ([]byte, error) {
	const checksumSize, bestRatio = 4, 32
	end := max(len(block)-checksumSize, 0)
	size, err := s2.DecodedLen(block[:end])
	switch {
	case err != nil:
		return nil, undecodable(err)
	case size > end*bestRatio:
		return nil, undecodable(s2.ErrCorrupt)
	case size > maxBlockSize:
		return nil, blockTooLarge()
	}
	z.out.Reset()
	z.out.Grow(size)
	data, err := s2.Decode(z.out.AvailableBuffer(), block[:end])
	if err != nil {
		return nil, undecodable(err)
	}
	if crc32.ChecksumIEEE(data) != binary.BigEndian.Uint32(block[end:]) {
		return nil, errors.New("a block's checksum is wrong")
	}
	return data, nil
}

func (z *Decompressor) drain(r io.Reader) ([]byte, error) {
	z.out.Reset()
	if _, err := z.out.ReadFrom(io.LimitReader(r, maxBlockSize+1)); err != nil {
		return nil, undecodable(err)
	}
	if z.out.Len() > maxBlockSize {
		return nil, blockTooLarge()
	}
	return z.out.Bytes(), nil
}

func undecodable(err error) error { return fmt.Errorf("a block does not decompress: %w", err) }

func blockTooLarge() error {
	return api.Errorf(api.TooLarge, "an Avro block holds more than %d MiB", maxBlockSize>>20).
		Try("Rewrite the file with smaller blocks.")
}
