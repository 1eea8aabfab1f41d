package tableops

import (
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

// chunk is the incoming rows of one commit, indexed by key.
type chunk struct {
	source input.Source
	schema *iceberg.Schema
	key    []input.Column
	rows   []input.Row
	byKey  *keyIndex
	buf    []byte
}

func newChunk(source input.Source, schema *iceberg.Schema, key []input.Column) *chunk {
	return &chunk{source: source, schema: schema, key: key, byKey: newKeyIndex()}
}

// empty readies the chunk for the next rows, in the memory that it has.
func (c *chunk) empty() {
	clear(c.rows)
	c.rows = c.rows[:0]
	c.byKey.clear()
}

// keyColumns resolves a key, which by default is the schema's identifier fields.
func keyColumns(schema *iceberg.Schema, names []string) (key []input.Column, err error) {
	columns := input.ColumnsOf(schema.Fields())
	if len(names) == 0 {
		for _, id := range schema.IdentifierFieldIDs {
			if column := columns.ByID(id); column != nil {
				names = append(names, column.Name)
			}
		}
	}
	if len(names) == 0 {
		return nil, api.Errorf(api.Invalid, "no key was given, and the table has no identifier fields").
			Try("Name the columns that identify a row with --key, from: %s.", columns.Names())
	}
	for _, name := range names {
		column, err := columns.Find(name)
		if api.CodeOf(err) == api.NotFound {
			return nil, api.Errorf(api.BadArgument, "the key %q is not a column of the table", name).Try("Choose from: %s.", columns.Names())
		} else if err != nil {
			return nil, err
		}
		switch column.Field.Type.(type) {
		case iceberg.NestedType, iceberg.VariantType, iceberg.GeometryType, iceberg.GeographyType, iceberg.UnknownType:
			return nil, api.Errorf(api.BadArgument, "%q is a %s, which cannot be a key", column.Name, values.TypeName(column.Field.Type)).
				Try("Use columns, or members of a struct, that hold one plain value.")
		}
		if !slices.ContainsFunc(key, func(k input.Column) bool { return k.Field.ID == column.Field.ID }) {
			key = append(key, *column)
		}
	}
	return key, nil
}

func appendKey(buf []byte, key []input.Column, row []any) []byte {
	for _, column := range key {
		buf = values.AppendValueKey(buf, column.In(row))
	}
	return buf
}

// keyOf returns the bytes of a row's key, which last until the next call.
func (c *chunk) keyOf(row []any) []byte {
	c.buf = appendKey(c.buf[:0], c.key, row)
	return c.buf
}

func (c *chunk) add(row input.Row) error {
	for _, column := range c.key {
		if column.In(row.Values) == nil {
			return c.source.Fault(row.At, api.Errorf(api.BadArgument, "the key is null or missing (%s)", c.describeKey(row)).
				Try("Give every row a value for %s.", column.Name))
		}
	}
	key := c.keyOf(row.Values)
	if first, seen := c.byKey.find(key); seen {
		return c.source.Fault(row.At, api.Errorf(api.Ambiguous, "duplicate key: %s is also on %s, in the same chunk", c.describeKey(row), c.source.Place(c.rows[first].At)).
			Try("Keep one row for each key, or add columns to --key."))
	}
	c.byKey.add(key, len(c.rows))
	c.rows = append(c.rows, row)
	return nil
}

// describeKey spells a row's key: id = 7, region = 'EU'.
func (c *chunk) describeKey(row input.Row) string {
	parts := make([]string, len(c.key))
	for i, column := range c.key {
		v := column.In(row.Values)
		text := values.Text(column.Field.Type, v)
		if _, isString := v.(string); isString {
			text = "'" + api.Printable(strings.ReplaceAll(text, "'", "''")) + "'"
		}
		parts[i] = column.Name + " = " + text
	}
	return strings.Join(parts, ", ")
}

// filter passes every row of the table that has one of the chunk's keys. For a
// composite key it passes others too, since it tests each column alone.
func (c *chunk) filter() (*expr.Predicate, error) {
	tests := make([]expr.Expr, len(c.key))
	for i, column := range c.key {
		tests[i] = expr.In(column.Field.ID, c.distinct(column))
	}
	return expr.Bind(expr.And(tests...), c.schema.Fields(), true)
}

// distinct returns the values of a key column. Those of a composite key repeat, and would be slow to sort.
func (c *chunk) distinct(column input.Column) []any {
	set, seen := make([]any, 0, len(c.rows)), map[string]bool{}
	for _, row := range c.rows {
		v := column.In(row.Values)
		if len(c.key) > 1 {
			if c.buf = values.AppendValueKey(c.buf[:0], v); seen[string(c.buf)] {
				continue
			}
			seen[string(c.buf)] = true
		}
		set = append(set, v)
	}
	return set
}
