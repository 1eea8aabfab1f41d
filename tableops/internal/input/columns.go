package input

import (
	"slices"
	"strings"
	"unicode"

	"github.com/apache/iceberg-go"
	"golang.org/x/text/unicode/norm"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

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

// KeyNames lists key columns for a message.
func KeyNames(key []Column) string {
	names := make([]string, len(key))
	for i, column := range key {
		names[i] = column.Name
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
