package manifest

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"

	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// Browser workers share no memory, so built entries cannot pass between them.
// A helper does the rest of decoding, which is most of it: it inflates a
// manifest, skips what was not asked for, and returns the wanted fields as they
// were encoded.

const (
	// minOffloadBytes is about what is decoded in the time that a helper takes to start.
	minOffloadBytes = 8 << 20
	// maxTrimmedBytes bounds a helper's heap, which never shrinks.
	maxTrimmedBytes = 128 << 20
	// countBytes hold the number of records, at the start of a trimmed manifest.
	countBytes = 8
)

// Trimmer is the work of a source.Offloader's thread. The zero value is ready.
type Trimmer struct {
	options string
	reader  *reader
	out     []byte
}

// Trim cuts a manifest down to the fields that options, the JSON of an
// [Options], asks for. The result lasts until the next call.
func (t *Trimmer) Trim(options string, data []byte) ([]byte, error) {
	if t.reader == nil || t.options != options {
		r := &reader{}
		if err := json.Unmarshal([]byte(options), &r.options); err != nil {
			return nil, err
		}
		t.options, t.reader = options, r
	}
	header, err := avro.ReadHeader(data)
	if err != nil {
		return nil, err
	}
	p, err := t.reader.plan(header)
	if err != nil {
		return nil, err
	}
	t.out = append(t.out[:0], make([]byte, countBytes)...)
	var records uint64
	err = header.EachRecord(data, func(d *avro.Decoder) {
		if records++; len(t.out) > maxTrimmedBytes {
			d.Fail(errors.New("it is too large to trim"))
		}
		t.copyWanted(d, p.fields)
	})
	binary.LittleEndian.PutUint64(t.out, records)
	return t.out, err
}

func (t *Trimmer) copyWanted(d *avro.Decoder, fields []field) {
	for i := range fields {
		f, start := &fields[i], d.Offset()
		nested := f.id == FieldDataFile
		if nested {
			nested = f.present(d)
		} else {
			d.Skip(f.schema)
		}
		if !f.skip {
			t.out = append(t.out, d.Since(start)...)
		}
		if nested {
			t.copyWanted(d, f.members)
		}
	}
}

func eachTrimmed(ctx context.Context, trimmed []byte, read func(*avro.Decoder)) error {
	return new(avro.Decoder).Each(trimmed[countBytes:], int64(binary.LittleEndian.Uint64(trimmed)), interruptible(ctx, read))
}

// offloader returns the table's helpers, or nil if the manifests are too few to share.
func offloader(t *source.Table, files []File) source.Offloader {
	if len(files) < 2 || totalLength(files) < minOffloadBytes {
		return nil
	}
	return t.Offload
}

// trim gives nil for a manifest that must be decoded whole, which is also how
// a damaged one gets its error.
func (r *reader) trim(ctx context.Context, helpers source.Offloader, data []byte) []byte {
	if helpers == nil {
		return nil
	}
	helpers.Start()
	options, _ := json.Marshal(r.options) // a plain struct
	return helpers.Trim(ctx, string(options), data)
}
