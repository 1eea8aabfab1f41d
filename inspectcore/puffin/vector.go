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

// ReadDeletionVector reads the vector that a manifest entry places at offset.
// One at offset 0 is a bare blob, as an early writer left them, with no footer.
func ReadDeletionVector(ctx context.Context, file *store.File, offset, length int64) (*Positions, error) {
	if offset > 0 {
		// Most files are smaller than this, so the one request brings the blob too.
		tail, _, err := file.Tail(ctx, firstTail)
		if err == nil && !bytes.HasSuffix(tail, []byte(magic)) {
			err = errors.New("it does not end in PFA1, so it was cut short or is in another format")
		}
		if err != nil {
			return nil, api.Damaged(file.Name, what, err)
		}
	}
	blob, err := readStored(ctx, file, offset, length)
	if err != nil {
		return nil, err
	}
	positions, err := DecodeDeletionVector(blob)
	return positions, api.Damaged(file.Name, "deletion vector", err)
}

// DecodeDeletionVector decodes a deletion-vector-v1 blob: length, magic,
// bitmap and checksum.
func DecodeDeletionVector(blob []byte) (*Positions, error) {
	const header, checksum = 8, 4
	if len(blob) >= header+checksum && binary.LittleEndian.Uint32(blob[4:]) == dv.DVMagicNumber {
		if err := checkKeys(blob[header : len(blob)-checksum]); err != nil {
			return nil, err
		}
	}
	return dv.DeserializeDV(blob, -1)
}

// DecodeBitmap decodes a portable 64-bit Roaring bitmap of positions.
func DecodeBitmap(data []byte) (*Positions, error) {
	if err := checkKeys(data); err != nil {
		return nil, err
	}
	return dv.DeserializeRoaringPositionBitmap(data)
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
