// Package parquet reads Parquet files by byte range into Arrow.
//
// It owns the footer, the choice of row groups and pages, and the decoding of
// pages. It takes the Thrift decoder, bit unpacking and codecs from libraries
// but not their file readers, which would each add megabytes to the browser's
// download and fetch whole column chunks to show a few rows.
package parquet

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	trailerBytes   = 8 // the footer's length, then the magic

	// tailBytes holds most footers, and the whole of a small file.
	tailBytes      = 64 << 10
	maxFooterBytes = 128 << 20
)

type reader struct {
	file        *store.File
	size        int64
	tail        []byte // the file's last bytes
	footerBytes int64
	meta        fileMetadata
	root        *node
	leaves      []*node
	splits      []datafile.Split
	codecs      codecs
}

// Open reads a Parquet file's footer.
func Open(ctx context.Context, file *store.File) (datafile.Reader, error) {
	r := &reader{file: file}
	if err := r.readFooter(ctx); err != nil {
		return nil, r.damaged(err)
	}
	return r, nil
}

func (r *reader) damaged(err error) error { return api.Damaged(r.file.Name, "Parquet file", err) }

// recovered turns a decoder's panic on damaged input into an error.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("decoding failed: %v", cause)
	}
}

func errEncrypted() error {
	return api.Errorf(api.Unsupported, "the file uses Parquet modular encryption, which Bergscope cannot read").
		Try("Read its rows with an engine that holds the keys.")
}

func (r *reader) readFooter(ctx context.Context) (err error) {
	defer recovered(&err)
	if r.tail, r.size, err = r.file.Tail(ctx, tailBytes); err != nil {
		return err
	}
	if len(r.tail) < len(magic)+trailerBytes {
		return fmt.Errorf("it has only %d bytes", r.size)
	}
	trailer := r.tail[len(r.tail)-trailerBytes:]
	switch string(trailer[4:]) {
	case magic:
	case encryptedMagic:
		return errEncrypted()
	default:
		return errors.New("it does not end in PAR1, so it was cut short or is in another format")
	}
	r.footerBytes = int64(binary.LittleEndian.Uint32(trailer))
	if r.footerBytes > r.size-trailerBytes {
		return fmt.Errorf("its footer claims %d of the file's %d bytes", r.footerBytes, r.size)
	}
	if r.footerBytes > maxFooterBytes {
		return tooLarge("the footer", maxFooterBytes>>20, "MiB")
	}
	footer, err := r.fetch(ctx, []store.Range{{Offset: r.size - trailerBytes - r.footerBytes, Length: r.footerBytes}})
	if err != nil {
		return err
	}
	if _, err := unmarshal(footer[0], &r.meta); err != nil {
		return fmt.Errorf("its footer does not decode: %w", err)
	}
	if r.meta.Encryption.Valid {
		return errEncrypted()
	}
	if r.root, r.leaves, err = parseSchema(r.meta.Schema); err != nil {
		return err
	}
	return r.findSplits()
}

func tooLarge(what string, limit int, unit string) error {
	return api.Errorf(api.TooLarge, "%s is past the limit of %d %s", what, limit, unit).
		Try("Read this file with a query engine, or leave the column out.")
}

func (r *reader) findSplits() error {
	var firstRow int64
	for i, group := range r.meta.RowGroups {
		if len(group.Columns) != len(r.leaves) {
			return fmt.Errorf("row group %d has %d columns, but the schema has %d", i, len(group.Columns), len(r.leaves))
		}
		if group.Rows < 0 || group.Rows > math.MaxInt64-firstRow {
			return fmt.Errorf("row group %d claims %d rows", i, group.Rows)
		}
		split := datafile.Split{Index: i, FirstRow: firstRow, Rows: group.Rows}
		for c := range group.Columns {
			meta := &group.Columns[c].Meta
			if c == 0 || meta.start() < split.Offset {
				split.Offset = meta.start()
			}
			split.Length += meta.CompressedSize
		}
		r.splits = append(r.splits, split)
		firstRow += group.Rows
	}
	return nil
}

func (r *reader) Fields() []datafile.Field { return r.root.field().Children }

func (r *reader) Splits() []datafile.Split { return r.splits }

// fetch reads ranges of the file, without a request for those in the tail.
func (r *reader) fetch(ctx context.Context, ranges []store.Range) ([][]byte, error) {
	parts := make([][]byte, len(ranges))
	tailStart := r.size - int64(len(r.tail))
	var remote []store.Range
	var places []int
	for i, part := range ranges {
		switch {
		case !r.holds(part):
			return nil, fmt.Errorf("it refers to %d bytes at offset %d, but has only %d", part.Length, part.Offset, r.size)
		case part.Offset >= tailStart:
			parts[i] = r.tail[part.Offset-tailStart:][:part.Length]
		case part.Length > 0:
			remote, places = append(remote, part), append(places, i)
		}
	}
	if len(remote) == 0 {
		return parts, nil
	}
	fetched, err := r.file.ReadRanges(ctx, remote)
	if err != nil {
		return nil, err
	}
	for i, data := range fetched {
		parts[places[i]] = data
	}
	return parts, nil
}

func (r *reader) holds(part store.Range) bool {
	return part.Offset >= 0 && part.Length >= 0 && part.Length <= r.size-part.Offset
}
