package values

import (
	"iter"
	"slices"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/parallel"
)

// Stream is a sequence of batches. It ends after its first error.
type Stream = iter.Seq2[arrow.RecordBatch, error]

// Batch returns rows of Go values as one batch.
func Batch(schema *arrow.Schema, rows [][]any) arrow.RecordBatch {
	columns := make([]arrow.Array, schema.NumFields())
	for c := range columns {
		b := NewBuilder(schema.Field(c).Type)
		b.Reserve(len(rows))
		for _, row := range rows {
			Append(b, row[c])
		}
		columns[c] = b.NewArray()
	}
	return array.NewRecordBatch(schema, columns, int64(len(rows)))
}

// Records returns rows of Go values as a record stream.
func Records(fields []iceberg.NestedField, rows [][]any) array.RecordReader {
	const batchRows = 4096
	schema := ArrowSchema(fields)
	return Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
		for chunk := range slices.Chunk(rows, batchRows) {
			if !yield(Batch(schema, chunk), nil) {
				return
			}
		}
	})
}

// Count returns the answer to a request for a count: one record, one column.
func Count(n int64) array.RecordReader {
	return Records([]iceberg.NestedField{{ID: 1, Name: "count", Type: iceberg.Int64Type{}, Required: true}}, [][]any{{n}})
}

// Reader turns a stream into a record reader. Its batches stay valid after
// Next, a panic in the stream becomes its error, and Release stops the stream.
func Reader(schema *arrow.Schema, stream Stream) array.RecordReader {
	r := &reader{schema: schema}
	r.next, r.stop = iter.Pull2(stream)
	r.holders.Store(1)
	return r
}

type reader struct {
	schema  *arrow.Schema
	next    func() (arrow.RecordBatch, error, bool)
	stop    func()
	holders atomic.Int64
	batch   arrow.RecordBatch
	err     error
}

func (r *reader) Schema() *arrow.Schema          { return r.schema }
func (r *reader) RecordBatch() arrow.RecordBatch { return r.batch }
func (r *reader) Record() arrow.RecordBatch      { return r.batch }
func (r *reader) Err() error                     { return r.err }
func (r *reader) Retain()                        { r.holders.Add(1) }

func (r *reader) Release() {
	if r.holders.Add(-1) == 0 {
		r.stop()
	}
}

func (r *reader) Next() (more bool) {
	if r.err != nil {
		return false
	}
	defer parallel.Recover(&r.err)
	r.batch, r.err, more = r.next()
	if r.err != nil {
		r.stop()
	}
	return more && r.err == nil
}

// Batches turns a record reader into a stream, and releases it at the end.
// The batches stay valid.
func Batches(r array.RecordReader) Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		defer r.Release()
		for r.Next() {
			batch := r.RecordBatch()
			batch.Retain()
			if !yield(batch, nil) {
				return
			}
		}
		if err := r.Err(); err != nil {
			yield(nil, err)
		}
	}
}

// Limit ends a stream after n rows, without asking it for more.
func Limit(stream Stream, n int64) Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		left := n
		if left <= 0 {
			return
		}
		for batch, err := range stream {
			if err != nil {
				yield(nil, err)
				return
			}
			if batch.NumRows() > left {
				batch = batch.NewSlice(0, left)
			}
			if left -= batch.NumRows(); !yield(batch, nil) || left == 0 {
				return
			}
		}
	}
}
