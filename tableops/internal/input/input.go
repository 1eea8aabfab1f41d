// Package input turns what a user brings (CSV, JSON Lines, Parquet, Arrow or Go
// maps) into rows of a table's own types. A value is converted only where that
// loses nothing and has one reading; otherwise the error names its place.
package input

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/apache/iceberg-go"
	"golang.org/x/text/unicode/norm"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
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

// columns indexes the fields that are to be read.
func (o Options) columns() *Columns {
	c := ColumnsOf(o.Fields)
	if o.keysOnly {
		c.only = map[int]bool{}
		for _, key := range o.Key {
			c.only[key.Path[0]] = true
		}
	}
	return c
}

// Column is a column of the table, or a member of a struct at any depth.
type Column struct {
	Name  string // dotted
	Path  []int  // positions, from the top-level column down
	Field iceberg.NestedField
}

// In returns the column's value in a row: nil if it, or a struct around it, is null or omitted.
func (c Column) In(row []any) (v any) {
	for _, i := range c.Path {
		if row == nil {
			return nil
		}
		switch v = row[i]; members := v.(type) {
		case []any:
			row = members
		case Partial:
			row = members
		case Omitted:
			return nil
		default:
			row = nil
		}
	}
	return v
}

// loose is a name without its case, spaces and word separators.
func loose(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' || r == '\uFEFF' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFC.String(name))
}

// Columns finds the columns that names stand for.
type Columns struct {
	fields       []iceberg.NestedField
	all          []Column
	exact, loose map[string][]int
	only         map[int]bool // if set, the places of the only fields to read
}

// ColumnsOf indexes fields and the members of their structs.
func ColumnsOf(fields []iceberg.NestedField) *Columns {
	c := &Columns{fields: fields, exact: map[string][]int{}, loose: map[string][]int{}}
	for i, field := range fields {
		c.all = append(c.all, Column{field.Name, []int{i}, field})
	}
	for n := 0; n < len(c.all); n++ { // by depth, so a column named "a.b" wins over b in a
		column := c.all[n]
		c.exact[column.Name] = append(c.exact[column.Name], n)
		c.loose[loose(column.Name)] = append(c.loose[loose(column.Name)], n)
		if nested, ok := column.Field.Type.(*iceberg.StructType); ok {
			for i, member := range nested.FieldList {
				c.all = append(c.all, Column{column.Name + "." + member.Name, append(slices.Clip(column.Path), i), member})
			}
		}
	}
	return c
}

// Find returns the column with that name, or else the only one that differs
// from it just by case and spacing. An unknown name is api.NotFound.
func (c *Columns) Find(name string) (*Column, error) {
	for _, spelling := range []string{name, strings.TrimSpace(name)} {
		if found := c.exact[spelling]; found != nil {
			return &c.all[found[0]], nil
		}
	}
	switch found := c.loose[loose(name)]; len(found) {
	case 0:
		return nil, api.Errorf(api.NotFound, "the table has no column %q", clip(name))
	case 1:
		return &c.all[found[0]], nil
	default:
		return nil, api.Errorf(api.Ambiguous, "%q could be the column %q or %q", name, c.all[found[0]].Name, c.all[found[1]].Name).
			Try("Spell it exactly as the table does.")
	}
}

// ByID returns the column with a field id, or nil.
func (c *Columns) ByID(id int) *Column {
	if n := slices.IndexFunc(c.all, func(column Column) bool { return column.Field.ID == id }); n >= 0 {
		return &c.all[n]
	}
	return nil
}

// Names lists the top-level columns for a message.
func (c *Columns) Names() string {
	const most = 30
	var names []string
	for _, column := range c.all {
		if len(column.Path) > 1 {
			break
		} else if len(names) == most {
			return strings.Join(names, ", ") + ", …"
		}
		names = append(names, column.Name)
	}
	return strings.Join(names, ", ")
}

// known is Find for a name in the input: nil means that it is to be ignored.
func (c *Columns) known(name string, ignoreUnknown bool) (*Column, error) {
	column, err := c.Find(name)
	if err == nil && c.only != nil && !c.only[column.Path[0]] {
		return nil, nil
	} else if api.CodeOf(err) != api.NotFound {
		return column, err
	} else if ignoreUnknown {
		return nil, nil
	}
	return nil, api.Errorf(api.BadArgument, "the table has no column %q", clip(name)).
		Try("Rename it to one of %s, or pass --ignore-unknown to leave it out.", c.Names())
}

// bind finds the column for each name of a header, and refuses two for one.
func (c *Columns) bind(names []string, ignoreUnknown bool) ([]*Column, error) {
	columns, trial := make([]*Column, len(names)), c.newRow()
	for i, name := range names {
		var err error
		if columns[i], err = c.known(name, ignoreUnknown); err != nil {
			return nil, err
		} else if columns[i] == nil {
			continue
		}
		if err := c.set(trial, columns[i], nil); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func omitted(n int) []any {
	row := make([]any, n)
	for i := range row {
		row[i] = Omitted{}
	}
	return row
}

func (c *Columns) newRow() []any { return omitted(len(c.fields)) }

// set puts a column's value into a row that has none for it yet.
func (c *Columns) set(row []any, column *Column, v any) error {
	fields := c.fields
	for depth, i := range column.Path {
		_, vacant := row[i].(Omitted)
		if depth == len(column.Path)-1 && vacant {
			row[i] = v
			return nil
		}
		fields = values.Children(fields[i].Type)
		if vacant {
			row[i] = Partial(omitted(len(fields)))
		}
		if row, _ = row[i].(Partial); row == nil {
			break
		}
	}
	return api.Errorf(api.Ambiguous, "the column %q is given twice", column.Name).Try("Keep one of them.")
}

// clip shortens text for a message.
func clip(text string) string {
	const most = 60
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
