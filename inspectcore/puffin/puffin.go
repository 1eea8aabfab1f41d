// Package puffin reads Puffin files: their footers, their blobs, and the
// deletion vectors that format v3 keeps in them.
//
// iceberg-go parses the bytes. This package fetches them by range, bounds what
// they may allocate, decompresses blobs and words the failures.
package puffin

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/apache/iceberg-go/puffin"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// MaxBlobSize bounds a blob, as stored and once decompressed.
const MaxBlobSize = puffin.DefaultMaxBlobSize

const (
	what        = "Puffin file"
	magic       = "PFA1"
	trailerSize = 12       // payload size, flags, magic
	firstTail   = 64 << 10 // holds the footer of a few hundred blobs
)

// Blob describes one blob of a file.
type Blob = puffin.BlobMetadata

// Footer lists a file's blobs and properties.
type Footer struct {
	Blobs      []Blob
	Properties map[string]string
	FileSize   int64
}

// ReadFooter reads the end of the file, and none of its blobs.
func ReadFooter(ctx context.Context, file *store.File) (*Footer, error) {
	tail, size, err := file.Tail(ctx, firstTail)
	if err != nil {
		return nil, err
	}
	if len(tail) >= trailerSize && bytes.HasSuffix(tail, []byte(magic)) {
		payload := int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
		if need := payload + trailerSize + int64(len(magic)); need > int64(len(tail)) && need <= size && payload <= puffin.DefaultMaxFooterSize {
			if tail, size, err = file.Tail(ctx, need); err != nil {
				return nil, err
			}
		}
	}
	reader, err := puffin.NewReader(io.NewSectionReader(&tailReader{ctx, file, tail, size - int64(len(tail))}, 0, size))
	if err != nil {
		return nil, api.Damaged(file.Name, what, err)
	}
	return &Footer{Blobs: reader.Blobs(), Properties: reader.Properties(), FileSize: size}, nil
}

// tailReader serves what it can from the end of the file, which is already here.
type tailReader struct {
	ctx   context.Context
	file  *store.File
	tail  []byte
	start int64
}

func (r *tailReader) ReadAt(p []byte, offset int64) (int, error) {
	if offset >= r.start {
		return bytes.NewReader(r.tail).ReadAt(p, offset-r.start)
	}
	data, err := r.file.ReadRange(r.ctx, offset, int64(len(p)))
	return copy(p, data), err
}

// ReadBlob returns a blob's bytes, decompressed.
func ReadBlob(ctx context.Context, file *store.File, blob Blob) ([]byte, error) {
	data, err := readStored(ctx, file, blob.Offset, blob.Length)
	if err != nil || blob.CompressionCodec == nil {
		return data, err
	}
	var plain io.Reader
	switch codec := *blob.CompressionCodec; codec {
	case "":
		return data, nil
	case "lz4":
		plain = lz4.NewReader(bytes.NewReader(data))
	case "zstd":
		decoder, err := zstd.NewReader(bytes.NewReader(data), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxBlobSize))
		if err != nil {
			return nil, api.Damaged(file.Name, what, err)
		}
		defer decoder.Close()
		plain = decoder
	default:
		return nil, api.Errorf(api.Unsupported, "a blob is compressed with %q, and Puffin defines only lz4 and zstd", codec).In(file.Name)
	}
	data, err = io.ReadAll(io.LimitReader(plain, MaxBlobSize+1))
	if err != nil {
		return nil, api.Damaged(file.Name, what, err)
	}
	if len(data) > MaxBlobSize {
		return nil, tooLarge(file)
	}
	return data, nil
}

func readStored(ctx context.Context, file *store.File, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 {
		return nil, api.Errorf(api.Corrupt, "a blob is recorded at offset %d with length %d", offset, length).In(file.Name).
			Try("Choose a snapshot that does not need this file.")
	}
	if length > MaxBlobSize {
		return nil, tooLarge(file)
	}
	return file.ReadRange(ctx, offset, length)
}

func tooLarge(file *store.File) error {
	return api.Errorf(api.TooLarge, "a blob is larger than the limit of %d MiB", MaxBlobSize>>20).In(file.Name).
		Try("Read this snapshot with a query engine.")
}
