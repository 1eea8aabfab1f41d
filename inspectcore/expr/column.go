package expr

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Column is a field that has one value in each row: a top-level one, or a
// member of structs. It lists the fields from the top down.
type Column []iceberg.NestedField

// Field is the field itself.
func (c Column) Field() iceberg.NestedField { return c[len(c)-1] }

// Names lists the names from the top down.
func (c Column) Names() []string {
	names := make([]string, len(c))
	for i, f := range c {
		names[i] = f.Name
	}
	return names
}

// String is the dotted name.
func (c Column) String() string { return strings.Join(c.Names(), ".") }

// In finds the column in a batch, by name; the batch may hold only some
// members of a struct. Inside a null struct the array must be null too, as
// builders and data file readers make it.
func (c Column) In(batch arrow.RecordBatch) arrow.Array {
	a := batch.Column(batch.Schema().FieldIndices(c[0].Name)[0])
	for _, member := range c[1:] {
		i, _ := a.DataType().(*arrow.StructType).FieldIdx(member.Name)
		a = a.(*array.Struct).Field(i)
	}
	return a
}

// ByID finds the column with a field id, or returns nil. It does not look inside lists and maps.
func ByID(fields []iceberg.NestedField, id int) Column {
	for _, f := range fields {
		if f.ID == id {
			return Column{f}
		}
		if below := ByID(members(f), id); below != nil {
			return append(Column{f}, below...)
		}
	}
	return nil
}

// Resolve finds a column by its dotted name, whose parts may be "quoted". An
// unknown name is api.BadArgument, and suggests the nearest one.
func Resolve(fields []iceberg.NestedField, name string, caseSensitive bool) (Column, error) {
	column, err := resolve(fields, []string{name}, caseSensitive)
	if err == nil {
		return column, nil
	}
	if tokens, tokenErr := tokenize(name); tokenErr == nil {
		p := parser{tokens: tokens}
		if o, parseErr := p.column(); parseErr == nil && p.peek().kind == endToken {
			column, err = resolve(fields, o.name, caseSensitive)
		}
	}
	if err != nil {
		return nil, err
	}
	return column, nil
}

func resolve(fields []iceberg.NestedField, parts []string, caseSensitive bool) (Column, *api.Error) {
	name := strings.Join(parts, ".")
	// The parts as written come first: they tell "a.b" from a.b where a table has both.
	if column := byParts(fields, parts); column != nil {
		return column, nil
	}
	all := columns(fields, nil)
	var folded []Column
	for _, column := range all {
		if dotted := column.String(); dotted == name {
			return column, nil
		} else if !caseSensitive && strings.EqualFold(dotted, name) {
			folded = append(folded, column)
		}
	}
	switch len(folded) {
	case 0:
		return nil, unknownColumn(all, name)
	case 1:
		return folded[0], nil
	}
	return nil, api.Errorf(api.Ambiguous, "%q could be the column %q or %q", name, folded[0], folded[1]).
		Try("Write the name in its exact case.")
}

func byParts(fields []iceberg.NestedField, parts []string) Column {
	var column Column
	for _, part := range parts {
		i := slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.Name == part })
		if i < 0 {
			return nil
		}
		column = append(column, fields[i])
		fields = members(fields[i])
	}
	return column
}

func members(f iceberg.NestedField) []iceberg.NestedField {
	if s, ok := f.Type.(*iceberg.StructType); ok {
		return s.FieldList
	}
	return nil
}

func columns(fields []iceberg.NestedField, parent Column) []Column {
	var all []Column
	for _, f := range fields {
		column := append(slices.Clip(parent), f)
		all = append(append(all, column), columns(members(f), column)...)
	}
	return all
}

func unknownColumn(all []Column, name string) *api.Error {
	err := api.Errorf(api.BadArgument, "there is no column %.100q", name)
	var names, topLevel []string
	for _, column := range all {
		dotted := column.String()
		switch column.Field().Type.(type) {
		case *iceberg.ListType, *iceberg.MapType, iceberg.VariantType:
			if strings.HasPrefix(name, dotted+".") {
				return api.Errorf(api.BadArgument, "%.100q lies inside the %s %q, so it is not one column",
					name, column.Field().Type.Type(), dotted).Try("Use %q as a whole.", dotted)
			}
		}
		names = append(names, dotted)
		if len(column) == 1 {
			topLevel = append(topLevel, dotted)
		}
	}
	if nearest := Nearest(name, names); nearest != "" {
		return err.Try("Did you mean %q?", nearest)
	}
	const shown = 12
	if len(topLevel) > shown {
		topLevel = append(topLevel[:shown], "…")
	}
	return err.Try("The columns are: %s.", strings.Join(topLevel, ", "))
}
