package copyas

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// python writes one draft as a PyIceberg call.
type python struct {
	*draft
	imports map[string]map[string]bool // names by module
}

func pyIceberg(d *draft) string {
	p := python{d, map[string]map[string]bool{}}
	table := p.load()
	var arguments []string
	if d.Filter != nil {
		arguments = append(arguments, "row_filter="+p.filter())
	}
	if !d.star {
		arguments = append(arguments, "selected_fields="+tuple(mapped(d.Columns, p.column)))
	}
	if d.snapshotID != "" {
		arguments = append(arguments, "snapshot_id="+d.snapshotID)
	}
	if d.Limit >= 0 {
		arguments = append(arguments, fmt.Sprint("limit=", d.Limit))
	}
	switch {
	case d.Order != nil && d.Limit >= 0:
		d.cannot("sort before it applies a limit")
	case d.Order != nil || !slices.EqualFunc(d.Cast.From, d.Cast.To, sameFields):
		d.note("A scan neither casts nor sorts, so do that on the Arrow table.")
	}
	var code strings.Builder
	for _, module := range slices.Sorted(maps.Keys(p.imports)) {
		fmt.Fprintf(&code, "from %s import %s\n", module, strings.Join(slices.Sorted(maps.Keys(p.imports[module])), ", "))
	}
	fmt.Fprintf(&code, "\ntable = %s\nrows = table.scan(", table)
	for _, argument := range arguments {
		fmt.Fprintf(&code, "\n    %s,", argument)
	}
	if arguments != nil {
		code.WriteString("\n")
	}
	return code.String() + ").to_arrow()"
}

func (p python) call(module, name string, arguments ...string) string {
	if p.imports[module] == nil {
		p.imports[module] = map[string]bool{}
	}
	imported, _, _ := strings.Cut(name, ".")
	p.imports[module][imported] = true
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

func (p python) expression(name string, arguments ...string) string {
	return p.call("pyiceberg.expressions", name, arguments...)
}

func (p python) load() string {
	if len(p.identifier) > 0 {
		p.note("Give load_catalog your catalog's name, unless it is the default one.")
		return p.call("pyiceberg.catalog", "load_catalog") + ".load_table(" + tuple(mapped(p.identifier, p.quoted)) + ")"
	}
	if t := p.table; t.Moved {
		p.note("PyIceberg looks for the table's other files at its recorded location, %s.", t.Meta.Location)
	}
	return p.call("pyiceberg.table", "StaticTable.from_metadata", p.quoted(p.table.MetadataFile))
}

// quoted relies on each of Go's escapes meaning the same in Python, for valid text.
func (p python) quoted(text string) string {
	if !utf8.ValidString(text) {
		return p.cannot("spell text that is not UTF-8")
	}
	return strconv.Quote(text)
}

func tuple(items []string) string {
	if len(items) == 1 {
		return "(" + items[0] + ",)"
	}
	return "(" + strings.Join(items, ", ") + ")"
}

func (p python) column(column expr.Column) string {
	if p.isMetadata(column) {
		return p.cannot("read the metadata column %s", column)
	}
	return p.quoted(column.String())
}

func (p python) filter() string {
	return syntax{
		never: func() string { return p.expression("AlwaysFalse") },
		test:  p.test,
		join: func(op expr.Op, parts []string) string {
			return p.expression(map[expr.Op]string{expr.OpAnd: "And", expr.OpOr: "Or"}[op], parts...)
		},
		isNaN: func(column expr.Column, is bool) string {
			if is {
				return p.expression("IsNaN", p.column(column))
			}
			return p.present(column, p.expression("NotNaN", p.column(column)))
		},
	}.write(p.Filter)
}

// present keeps nulls from a negated test, which Iceberg's expressions let them pass.
func (p python) present(column expr.Column, test string) string {
	return p.expression("And", p.expression("NotNull", p.column(column)), test)
}

func (p python) test(test *expr.Predicate) string {
	arguments := append([]string{p.column(test.Column)}, mapped(test.Values, func(v any) string { return p.literal(test.Column.Field().Type, v) })...)
	switch {
	case test.Other != nil:
		return p.cannot("compare two columns")
	case test.Op == expr.OpIn || test.Op == expr.OpNotIn:
		arguments = []string{arguments[0], tuple(arguments[1:])}
	case test.Op == expr.OpLike || test.Op == expr.OpNotLike:
		prefix, ok := test.Prefix()
		if !ok {
			return p.cannot("match a pattern other than 'prefix%%'")
		}
		arguments[1] = p.quoted(prefix)
	}
	text := p.expression(map[expr.Op]string{
		expr.OpIsNull: "IsNull", expr.OpNotNull: "NotNull", expr.OpEq: "EqualTo", expr.OpNe: "NotEqualTo",
		expr.OpLt: "LessThan", expr.OpLe: "LessThanOrEqual", expr.OpGt: "GreaterThan", expr.OpGe: "GreaterThanOrEqual",
		expr.OpIn: "In", expr.OpNotIn: "NotIn", expr.OpLike: "StartsWith", expr.OpNotLike: "NotStartsWith",
	}[test.Op], arguments...)
	if test.Op == expr.OpNe || test.Op == expr.OpNotIn || test.Op == expr.OpNotLike {
		return p.present(test.Column, text)
	}
	return text
}

func (p python) literal(t iceberg.Type, v any) string {
	text := values.Text(t, v)
	switch t.(type) {
	case iceberg.BooleanType:
		return strings.ToUpper(text[:1]) + text[1:]
	case iceberg.Int32Type, iceberg.Int64Type:
		return text
	case iceberg.Float32Type, iceberg.Float64Type:
		if t.Equals(iceberg.Float32Type{}) && strings.HasSuffix(text, "Infinity") {
			return p.cannot("compare a float with infinity") // it takes that to be out of the type's range
		}
		return "float(" + p.quoted(text) + ")"
	case iceberg.DecimalType:
		return p.call("decimal", "Decimal", p.quoted(text))
	case iceberg.BinaryType, iceberg.FixedType:
		return "bytes.fromhex(" + p.quoted(text) + ")"
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return p.cannot("compare values of type %s", t)
	}
	return p.quoted(text) // PyIceberg reads dates, times and UUIDs from text
}
