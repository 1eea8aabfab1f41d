package manifest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// checkEvery is how many records are decoded between looks at the context.
const checkEvery = 256

// reader decodes manifests under one set of options, on any number of goroutines.
type reader struct {
	table   *source.Table
	options Options

	plans sync.Map // by schema text: a table's manifests have few schemas
}

func (r *reader) plan(header *avro.Header) (*plan, error) {
	text := string(header.SchemaText())
	if p, ok := r.plans.Load(text); ok {
		return p.(*plan), nil
	}
	p, err := newPlan(header.SchemaText(), &r.options)
	if err == nil {
		r.plans.Store(text, p)
	}
	return p, err
}

// decode builds the entries of a manifest from its bytes, and from what a
// Trimmer made of them unless that is nil.
func (r *reader) decode(ctx context.Context, f *File, data, trimmed []byte, into *storage) (entries []Entry, err error) {
	defer func() { err = api.Damaged(f.Path, "manifest", err) }()
	header, err := avro.ReadHeader(data)
	if err != nil {
		return nil, err
	}
	p, err := r.plan(header)
	if err != nil {
		return nil, err
	}
	decoder, err := r.newDecoder(f, p)
	if err != nil {
		return nil, err
	}
	decoder.storage = into
	into.entries = slices.Grow(into.entries, int(max(min(f.Entries(), int64(len(data))/16), 0)))
	if trimmed == nil {
		decoder.fields = p.fields
		err = header.EachRecord(data, interruptible(ctx, decoder.readEntry))
	} else {
		decoder.fields = p.trimmed
		err = eachTrimmed(ctx, trimmed, decoder.readEntry)
	}
	if err != nil {
		return nil, err
	}
	// A file cut between blocks is valid Avro. Recorded lengths and counts are
	// each wrong in some real tables, so it takes both to tell.
	if decoder.seen < f.Entries() && int64(len(data)) < f.Length {
		return nil, fmt.Errorf("%w: it has %d of its %d entries", avro.ErrTruncated, decoder.seen, f.Entries())
	}
	if decoder.seen == 0 && f.Entries() != 0 && int64(len(data)) < f.Length {
		return nil, avro.ErrTruncated
	}
	return decoder.entries, nil
}

func (r *reader) newDecoder(f *File, p *plan) (*entryDecoder, error) {
	decoder := &entryDecoder{options: &r.options, file: f}
	decoder.unsequenced = !slices.ContainsFunc(p.fields, func(f field) bool { return f.id == FieldSequenceNumber })
	if !r.options.wants(FieldPartition) {
		return decoder, nil
	}
	fields, err := PartitionType(r.table, f.SpecID)
	if err != nil {
		return nil, err
	}
	decoder.noValues = make([]any, len(fields))
	if p.partition != nil {
		decoder.partition, err = newPartitionReader(p.partition, fields)
	} else if len(fields) > 0 {
		err = errors.New("its records have no partition")
	}
	return decoder, err
}

// interruptible makes a reader of records look at the context now and then.
func interruptible(ctx context.Context, read func(*avro.Decoder)) func(*avro.Decoder) {
	calls := 0
	return func(d *avro.Decoder) {
		if calls++; calls%checkEvery == 1 {
			if err := progress.Check(ctx); err != nil {
				d.Fail(err)
				return
			}
		}
		read(d)
	}
}
