package puffin

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Positions is a set of row positions in one data file.
type Positions = dv.RoaringPositionBitmap

// maxVectorBytes holds two thousand million positions, however they are spread.
const maxVectorBytes = 256 << 20

// ReadDeletionVector reads the vector that a manifest entry places at offset.
// The file need not be Puffin: Databricks points into Delta's files, and DuckDB
// has written bare blobs. The blob's own checksum vouches for it.
func ReadDeletionVector(ctx context.Context, file *store.File, offset, length int64) (*Positions, error) {
	switch {
	case offset < 0 || length < 0:
		return nil, api.Errorf(api.Corrupt, "a deletion vector is recorded at offset %d with length %d", offset, length).In(file.Name).
			Try("Choose a snapshot that does not need this file.")
	case length > maxVectorBytes:
		return nil, api.Errorf(api.TooLarge, "a deletion vector is larger than the limit of %s", api.Size(maxVectorBytes)).In(file.Name).
			Try("Read this snapshot with a query engine.")
	}
	if err := checkWhole(ctx, file); err != nil {
		return nil, api.Damaged(file.Name, what, err)
	}
	blob, err := file.ReadRange(ctx, offset, length)
	if err != nil {
		return nil, err
	}
	positions, err := decodeVector(blob)
	return positions, api.Damaged(file.Name, "deletion vector", err)
}

// checkWhole refuses a file that begins as Puffin does and does not end so.
// Most are shorter than the tail, so that its one request brings the blob too.
func checkWhole(ctx context.Context, file *store.File) error {
	tail, size, err := file.Tail(ctx, firstTail)
	if err != nil || bytes.HasSuffix(tail, []byte(magic)) {
		return err
	}
	head, err := file.ReadRange(ctx, 0, min(size, int64(len(magic))))
	if string(head) == magic {
		return errors.New("it does not end in PFA1, so it was cut short")
	}
	return err
}

// decodeVector decodes a deletion-vector-v1 blob: length, magic, bitmap and checksum.
func decodeVector(blob []byte) (*Positions, error) {
	const header, checksum = 8, 4
	if len(blob) >= header+checksum && binary.LittleEndian.Uint32(blob[4:]) == dv.DVMagicNumber {
		if err := checkKeys(blob[header : len(blob)-checksum]); err != nil {
			return nil, err
		}
	}
	return dv.DeserializeDV(blob, -1)
}

// checkKeys walks a bitmap without copying it. iceberg-go sizes a map by the
// count before it has seen that many buckets, and accepts negative positions.
func checkKeys(data []byte) error {
	errShort := errors.New("the bitmap is cut short")
	if len(data) < 8 {
		return errShort
	}
	count, rest := binary.LittleEndian.Uint64(data), data[8:]
	for range count {
		if len(rest) < 4 {
			return errShort
		}
		if key := binary.LittleEndian.Uint32(rest); key >= math.MaxInt32 {
			return fmt.Errorf("the bitmap has the key %d, beyond any row position", key)
		}
		n, err := roaring.New().FromBuffer(rest[4:])
		if err != nil {
			return err
		}
		rest = rest[4+n:]
	}
	return nil
}
