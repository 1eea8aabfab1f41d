// Package datafile is the contract between the row reader and the file formats.
//
// A format says what a file holds and decodes chosen columns into Arrow. It
// knows nothing of table schemas: matching by field id, name mapping, defaults,
// promotions and deletes are the row reader's, so they are written once.
package datafile

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Format opens a file, reading no more than its footer or header.
type Format func(ctx context.Context, file *store.File) (Reader, error)

// Reader is an open data or delete file. Several reads may run at once.
type Reader interface {
	// Fields returns the top-level columns as the file has them.
	Fields() []Field
	// Splits returns the parts that can be read alone, in file order.
	Splits() []Split
	// Read decodes one split. Batches come in file order, in bounded sizes,
	// and bytes are fetched as they are needed, so stopping early saves them.
	Read(ctx context.Context, split Split, query Query) iter.Seq2[Batch, error]
}

// NoID marks a field for which the file records no field id.
const NoID = -1

// Kind is the shape of a field.
type Kind int

// A list has one child, its element. A map has two, its key and its value.
const (
	Primitive Kind = iota
	Struct
	List
	Map
)

// Field is a column in the file's own terms.
type Field struct {
	ID   int
	Name string
	Kind Kind
	// Type is the Iceberg type nearest to a primitive's physical one, or nil
	// if there is none. An annotated variant is a primitive.
	Type     iceberg.Type
	Children []Field
}

// Split is a Parquet row group, an ORC stripe or a whole Avro file.
type Split struct {
	Index          int
	Offset, Length int64 // in bytes
	FirstRow       int64
	Rows           int64 // -1 if only decoding can tell
}

// Column asks for one field of the file.
type Column struct {
	// Index is the field's place among its siblings in the file.
	Index int
	// Field is the table's field. Its type settles what the physical one
	// leaves open, such as the unit of an INT96 or a group that is a variant.
	// The array may have any type that values.Promote turns into it.
	Field iceberg.NestedField
	// Children are the wanted members of a struct (at least one, in the order
	// wanted), a list's element, or a map's key and value.
	Children []Column
}

// Query says what to decode.
type Query struct {
	// Columns may be empty, which gives batches that only count rows.
	Columns []Column
	// MayMatch, if set, is asked about the split and its pages, with the
	// statistics of Columns by Field.ID in the table's types. Rows for which
	// it returns false may be left out.
	MayMatch func(values.StatsFunc) bool
	// Filtered lists the field ids that MayMatch looks at.
	Filtered []int
	// Wanted, if set, reports whether any of count rows from the position
	// first is needed. Other rows may be left out.
	Wanted func(first, count int64) bool
	// Limit, if positive, is about how many rows the caller wants, so that
	// the first fetch can be small. Reading goes on past it if asked.
	Limit int64
}

// Batch is a run of consecutive rows.
type Batch struct {
	FirstRow int64 // position in the file
	Rows     int
	// Columns has one array per Query.Columns. Inside a null struct every
	// member is null.
	Columns []arrow.Array
}
