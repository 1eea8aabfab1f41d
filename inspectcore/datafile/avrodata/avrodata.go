// Package avrodata reads Avro data and delete files into Arrow.
//
// It owns the mapping from Avro's types to Iceberg's, and reads a file block by
// block, so that memory follows the batch and a short read fetches little.
package avrodata

import (
	"context"
	"errors"
	"iter"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const (
	what       = "Avro file"
	firstFetch = 64 << 10
	maxFetch   = 8 << 20
	batchRows  = 8192
	batchBytes = 8 << 20
)

type reader struct {
	file   *store.File
	size   int64
	head   []byte // the header and whatever came with it
	header *avro.Header
	schema *avro.Schema
}

// Open reads the file's header, and checks that the file ends where a block does.
func Open(ctx context.Context, file *store.File) (datafile.Reader, error) {
	r := &reader{file: file}
	if err := r.open(ctx); err != nil {
		return nil, api.Damaged(file.Name, what, err)
	}
	return r, nil
}

func (r *reader) open(ctx context.Context) (err error) {
	var end []byte
	if end, r.size, err = r.file.Tail(ctx, firstFetch); err != nil {
		return err
	}
	for n := int64(firstFetch); r.header == nil; n *= 4 {
		if r.head, err = r.file.ReadRange(ctx, 0, min(n, r.size)); err != nil {
			return err
		}
		if r.header, err = avro.ReadHeader(r.head); err != nil && (n >= r.size || !errors.Is(err, avro.ErrTruncated)) {
			return err
		}
	}
	if !r.header.CanEnd(end) {
		return avro.ErrTruncated
	}
	if r.schema, err = r.header.Schema(); err != nil {
		return err
	}
	if r.schema.NonNull().Kind != avro.Record {
		return errors.New("its rows are not records")
	}
	return nil
}

func (r *reader) Fields() []datafile.Field { return describeAll(r.schema.NonNull().Fields) }

func (r *reader) Splits() []datafile.Split { return []datafile.Split{{Length: r.size, Rows: -1}} }

// Describe adds what the header records to a footer that has the columns.
func (r *reader) Describe(_ context.Context, footer *api.Footer) error {
	footer.Bytes, footer.Codec = r.size, strings.ToUpper(r.header.Codec())
	if footer.Codec == "NULL" {
		footer.Codec = "NONE"
	}
	return nil
}

func (r *reader) Read(ctx context.Context, _ datafile.Split, query datafile.Query) iter.Seq2[datafile.Batch, error] {
	return func(yield func(datafile.Batch, error) bool) {
		err := r.read(ctx, query, func(b datafile.Batch) bool { return yield(b, nil) })
		if err != nil {
			yield(datafile.Batch{}, api.Damaged(r.file.Name, what, err))
		}
	}
}

func (r *reader) read(ctx context.Context, query datafile.Query, yield func(datafile.Batch) bool) error {
	rows, err := newRowBuilder(r.schema, query.Columns)
	if err != nil {
		return err
	}
	var (
		batch   datafile.Batch
		held    int // bytes behind the batch
		stopped bool
		z       avro.Decompressor
		d       avro.Decoder
	)
	wanted := int64(batchRows)
	if query.Limit > 0 {
		wanted = min(wanted, query.Limit)
	}
	flush := func() {
		batch.Columns = make([]arrow.Array, len(rows.columns))
		for i, b := range rows.columns {
			batch.Columns[i] = b.NewArray()
		}
		stopped = !yield(batch)
		batch, held, wanted = datafile.Batch{FirstRow: batch.FirstRow + int64(batch.Rows)}, 0, batchRows
	}
	errStopped := errors.New("stopped")
	readRow := func(d *avro.Decoder) {
		start := d.Offset()
		rows.read(d)
		batch.Rows, held = batch.Rows+1, held+d.Offset()-start
		if d.Err() == nil && (int64(batch.Rows) >= wanted || held >= batchBytes) {
			if flush(); stopped {
				d.Fail(errStopped)
			} else if err := progress.Check(ctx); err != nil {
				d.Fail(err)
			}
		}
	}
	for block, err := range r.blocks(ctx, query.Limit > 0) {
		if err != nil {
			return err
		}
		data, err := z.Decompress(r.header.Codec(), block.Data)
		if err == nil {
			err = d.Each(data, block.Records, readRow)
		}
		if stopped {
			return nil
		}
		if err != nil {
			return err
		}
	}
	if batch.Rows > 0 {
		flush()
	}
	return nil
}

// blocks yields the file's blocks, fetching as it goes. A read that may stop
// early starts with small fetches.
func (r *reader) blocks(ctx context.Context, mayStop bool) iter.Seq2[avro.Block, error] {
	return func(yield func(avro.Block, error) bool) {
		rest, fetched := r.head[r.header.Size:], int64(len(r.head))
		fetch := int64(maxFetch)
		if mayStop {
			fetch = 4 * firstFetch
		}
		for len(rest) > 0 || fetched < r.size {
			block, size, err := r.header.NextBlock(rest)
			if errors.Is(err, avro.ErrTruncated) && fetched < r.size {
				var more []byte
				if more, err = r.file.ReadRange(ctx, fetched, min(max(fetch, int64(len(rest))), r.size-fetched)); err == nil {
					rest, fetched, fetch = append(rest[:len(rest):len(rest)], more...), fetched+int64(len(more)), min(4*fetch, maxFetch)
					continue
				}
			}
			if !yield(block, err) || err != nil {
				return
			}
			rest = rest[size:]
		}
	}
}
