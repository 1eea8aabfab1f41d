// Package input turns what a user brings (CSV, JSON Lines, Parquet, Arrow or Go
// maps) into rows of a table's own types. A value is converted only where that
// loses nothing and has one reading; otherwise the error names its place.
package input

import (
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Row is one incoming row: for each of Options.Fields, a value as package
// values has them, [Omitted] or [Partial].
type Row struct {
	// At is the row's line in a text file, or its number in a record stream, from 1.
	At     int64
	Values []any
}

// Omitted stands for a column or struct member that the input does not mention.
type Omitted struct{}

// Partial is a struct given only through dotted columns such as "shipping.city".
// Unlike a whole struct, it does not say whether the struct itself is null.
type Partial []any

// Source is a stream of rows.
type Source struct {
	// Name is the file, or empty for a record stream.
	Name string
	// Text is set where Row.At is a line, and values have been through text.
	Text bool
	Rows iter.Seq2[Row, error]
	// Keys, where the input can be read twice, gives the same rows with their key columns alone.
	Keys iter.Seq2[Row, error]
}

// Place names a row for people: "line 12".
func (s Source) Place(at int64) string {
	if s.Text {
		return fmt.Sprintf("line %d", at)
	}
	return fmt.Sprintf("row %d", at)
}

// Fault reports what is wrong with a row, naming the column if err does.
func (s Source) Fault(at int64, err error) error {
	fault := *api.AsError(err)
	if fault.Code == api.Internal {
		fault.Code = api.BadArgument
	}
	place := s.Place(at)
	if column, ok := errors.AsType[*columnError](err); ok {
		place += fmt.Sprintf(", column %q", column.name)
	}
	fault.File, fault.Cause = s.Name, place+": "+fault.Cause
	return &fault
}

type columnError struct {
	name string
	err  error
}

func (e *columnError) Error() string { return e.err.Error() }
func (e *columnError) Unwrap() error { return e.err }

// InColumn marks err as being about a column, or about a part of it.
func InColumn(name string, err error) error {
	if inner, ok := errors.AsType[*columnError](err); ok {
		return &columnError{name + "." + inner.name, inner.err}
	}
	return &columnError{name, err}
}

// Options says which table the rows are for, and settles what text leaves open.
type Options struct {
	Fields []iceberg.NestedField
	// Key are the columns by which a CSV file's header is recognised.
	Key           []Column
	IgnoreUnknown bool
	// DateOrder is "dmy" or "mdy", or empty to refuse 01/02/2024.
	DateOrder string
	// DecimalMark is "." or ",", or empty to go by the file's own numbers.
	DecimalMark string
	// Spaces is "keep" or "trim", or empty to refuse an unquoted string with spaces around it.
	Spaces string
	// Encoding names the encoding of text without a byte-order mark; empty is UTF-8.
	Encoding string

	keysOnly bool
}

// clip shortens text for a message.
func clip(text string) string {
	const most = 60
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
