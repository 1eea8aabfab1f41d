package copyas

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// dialect is what sets one engine's SQL apart.
type dialect struct {
	name func(d *draft, name string) string
	text func(text string) string
	from func(q sql) string
	// types has the engine's names by Iceberg's, and literals a format for each type's text.
	types, literals map[string]string
	// metadata gives a metadata column's name, or "" if there is none.
	metadata   func(column expr.Column) string
	likeEscape string
	ieee       bool // NaN is not ordered
}

// sql writes one draft in one dialect.
type sql struct {
	*draft
	dialect
}

func (dl dialect) query(d *draft) string {
	q := sql{d, dl}
	columns := []string{"*"}
	if !d.star || !slices.EqualFunc(d.Cast.From, d.Cast.To, sameFields) {
		columns = mapped(expr.AllRows(len(d.Columns)), func(i int32) string { return q.selected(int(i)) })
	}
	if len(columns) == 0 {
		d.cannot("select no columns")
	}
	lines := []string{"SELECT " + strings.Join(columns, ", "), "FROM " + q.from(q)}
	if d.Filter != nil {
		lines = append(lines, "WHERE "+q.where())
	}
	if d.Order != nil {
		lines = append(lines, "ORDER BY "+strings.Join(mapped(d.Order, q.sortKey), ", "))
	}
	if d.Limit >= 0 {
		lines = append(lines, fmt.Sprint("LIMIT ", d.Limit))
	}
	return strings.Join(lines, "\n")
}

func (q sql) dotted(names []string) string {
	return strings.Join(mapped(names, func(name string) string { return q.name(q.draft, name) }), ".")
}

func (q sql) column(column expr.Column) string {
	if !q.isMetadata(column) {
		return q.dotted(column.Names())
	}
	if name := q.metadata(column); name != "" {
		return name
	}
	return q.cannot("read the metadata column %s", column)
}

func (q sql) selected(i int) string {
	from, to := q.Cast.From[i], q.Cast.To[i]
	value, alias := q.column(q.Columns[i]), q.name(q.draft, to.Name)
	if !from.Type.Equals(to.Type) {
		value = "CAST(" + value + " AS " + q.typeName(to.Type) + ")"
		q.note("%s casts %s by its own rules, which may spell or round it otherwise.", q.tool, alias)
	}
	if value == alias {
		return value
	}
	return value + " AS " + alias
}

func (q sql) typeName(t iceberg.Type) string {
	if _, isDecimal := t.(iceberg.DecimalType); isDecimal {
		return strings.ToUpper(t.String())
	}
	if name := q.types[t.String()]; name != "" {
		return name
	}
	return q.cannot("cast to %s", values.TypeName(t))
}

func (q sql) sortKey(key order.Key) string {
	text := q.dotted(key.Column.Names())
	if key.Descending {
		text += " DESC"
	}
	if key.NullsLast {
		return text + " NULLS LAST"
	}
	return text + " NULLS FIRST"
}

func (q sql) where() string {
	s := syntax{never: func() string { return "FALSE" }, test: q.test, join: func(op expr.Op, parts []string) string {
		return "(" + strings.Join(parts, " "+op.String()+" ") + ")"
	}}
	if q.ieee {
		s.isNaN = func(column expr.Column, is bool) string {
			if is {
				return "is_nan(" + q.column(column) + ")"
			}
			return "NOT is_nan(" + q.column(column) + ")"
		}
	}
	text := s.write(q.Filter)
	if q.Filter.Children != nil {
		return text[1 : len(text)-1]
	}
	return text
}

func (q sql) test(p *expr.Predicate) string {
	left := q.column(p.Column) + " " + p.Op.String()
	literal := func(v any) string { return q.literal(p.Column.Field().Type, v) }
	switch {
	case p.Other != nil && q.ieee && values.IsFloat(p.Column.Field().Type):
		return q.cannot("compare two floating-point columns with NaN sorted last")
	case p.Other != nil:
		return left + " " + q.column(p.Other)
	case p.Op == expr.OpIsNull || p.Op == expr.OpNotNull:
		return left
	case p.Op == expr.OpIn || p.Op == expr.OpNotIn:
		return left + " (" + strings.Join(mapped(p.Values, literal), ", ") + ")"
	case (p.Op == expr.OpLike || p.Op == expr.OpNotLike) && strings.Contains(p.Values[0].(string), `\`):
		return left + " " + literal(p.Values[0]) + q.likeEscape
	}
	return left + " " + literal(p.Values[0])
}

func (q sql) literal(t iceberg.Type, v any) string {
	text, kind := values.Text(t, v), t.Type()
	switch t.(type) {
	case iceberg.BooleanType:
		return strings.ToUpper(text)
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.DecimalType:
		return text
	case iceberg.StringType:
		return q.quoted(text)
	case iceberg.Float32Type, iceberg.Float64Type:
		return "CAST('" + text + "' AS " + q.typeName(t) + ")"
	case iceberg.FixedType:
		kind = "binary"
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		text = strings.Replace(text, "T", " ", 1)
	}
	if format := q.literals[kind]; format != "" {
		return fmt.Sprintf(format, text)
	}
	return q.cannot("compare values of type %s", t)
}

func (q sql) quoted(text string) string {
	if !utf8.ValidString(text) {
		return q.cannot("spell text that is not UTF-8")
	}
	return q.text(text)
}
