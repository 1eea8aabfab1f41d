// Package puffin reads Puffin files: their footers, and the deletion vectors
// that format v3 keeps in them.
//
// iceberg-go parses the bytes. This package fetches them by range, bounds what
// they may allocate and words the failures.
package puffin

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"

	"github.com/apache/iceberg-go/puffin"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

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
	return &Footer{Blobs: reader.Blobs(), Properties: reader.Properties()}, nil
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
