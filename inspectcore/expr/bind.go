package expr

import (
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Predicate is a filter bound to a schema, with NOT pushed into its tests and
// its constants folded. A nil Predicate matches everything. It is read-only,
// and safe for concurrent use.
type Predicate struct {
	Op       Op
	Children []*Predicate // of OpAnd and OpOr: two or more, none a constant
	Column   Column
	// Values are scalars of the column's type: one for a comparison, the
	// pattern for LIKE, a sorted set for IN. None is nil.
	Values []any
	// Other stands in place of Values where two columns are compared.
	Other Column

	test   test
	prefix string // of a LIKE pattern, before its first wildcard
}

// Compile parses and binds a filter. A blank one gives nil.
func Compile(text string, fields []iceberg.NestedField, caseSensitive bool) (*Predicate, error) {
	e, err := Parse(text)
	if err != nil {
		return nil, err
	}
	return Bind(e, fields, caseSensitive)
}

// Bind resolves the names in e and gives each literal its column's type. What
// is always true gives nil.
func Bind(e Expr, fields []iceberg.NestedField, caseSensitive bool) (*Predicate, error) {
	p, err := binder{fields, caseSensitive}.bind(e, false)
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Both matches what p and q both match.
func Both(p, q *Predicate) *Predicate { return join(OpAnd, []*Predicate{p, q}) }

// Columns lists the columns that the predicate reads, each once.
func (p *Predicate) Columns() []Column {
	var found []Column
	p.walk(func(node *Predicate) {
		for _, c := range []Column{node.Column, node.Other} {
			if c != nil && !slices.ContainsFunc(found, func(f Column) bool { return f.Field().ID == c.Field().ID }) {
				found = append(found, c)
			}
		}
	})
	return found
}

// FieldIDs lists the ids of Columns.
func (p *Predicate) FieldIDs() []int {
	var ids []int
	for _, c := range p.Columns() {
		ids = append(ids, c.Field().ID)
	}
	return ids
}

// Over returns what p demands of the given columns alone: every row that
// matches p matches the result, which reads no other column.
func (p *Predicate) Over(columns []Column) *Predicate {
	if p == nil || p.Op == OpFalse {
		return p
	}
	if p.Children != nil {
		parts := make([]*Predicate, len(p.Children))
		for i, child := range p.Children {
			parts[i] = child.Over(columns)
		}
		return join(p.Op, parts)
	}
	own := p.Column.Field()
	if p.Other == nil && slices.ContainsFunc(columns, func(c Column) bool {
		return c.Field().ID == own.ID && c.Field().Type.Equals(own.Type) && slices.Equal(c.Names(), p.Column.Names())
	}) {
		return p
	}
	return nil
}

func (p *Predicate) walk(visit func(*Predicate)) {
	if p == nil {
		return
	}
	visit(p)
	for _, child := range p.Children {
		child.walk(visit)
	}
}

func constant(matches bool) *Predicate {
	if matches {
		return nil
	}
	return &Predicate{Op: OpFalse}
}

// join makes an AND or an OR without constants or joins of its own kind among its children.
func join(op Op, parts []*Predicate) *Predicate {
	var children []*Predicate
	for _, part := range parts {
		switch {
		case part == nil || part.Op == OpFalse:
			if (part == nil) == (op == OpOr) {
				return part
			}
		case part.Op == op:
			children = append(children, part.Children...)
		default:
			children = append(children, part)
		}
	}
	switch len(children) {
	case 0:
		return constant(op == OpAnd)
	case 1:
		return children[0]
	}
	return &Predicate{Op: op, Children: children}
}

// leaf tests a column against values, which it takes over.
func leaf(op Op, column Column, args ...any) *Predicate {
	if op == OpIn || op == OpNotIn {
		slices.SortFunc(args, compare)
		args = slices.CompactFunc(args, func(a, b any) bool { return compare(a, b) == 0 })
		switch {
		case len(args) == 0 && op == OpIn:
			return constant(false)
		case len(args) == 0:
			op = OpNotNull
		case len(args) == 1:
			op += OpEq - OpIn
		}
	}
	p := &Predicate{Op: op, Column: column, Values: args}
	switch op {
	case OpIsNull, OpNotNull:
	case OpLike, OpNotLike:
		p.prefix, p.test = likeTest(op, args[0].(string))
	default:
		p.test = valueTest(op, args)
	}
	return p
}

type binder struct {
	fields        []iceberg.NestedField
	caseSensitive bool
}

func (b binder) bind(e Expr, negate bool) (*Predicate, *api.Error) {
	op := e.op
	if op == opNot {
		return b.bind(e.children[0], !negate)
	}
	if negate {
		op = op.negated()
	}
	switch op {
	case OpTrue, OpFalse:
		return constant(op == OpTrue), nil
	case OpAnd, OpOr:
		parts := make([]*Predicate, len(e.children))
		for i, child := range e.children {
			var err *api.Error
			if parts[i], err = b.bind(child, negate); err != nil {
				return nil, err
			}
		}
		return join(op, parts), nil
	}
	left, right := e.left, e.right
	if !left.isColumn() && op >= OpEq && op <= OpLe {
		if !right[0].isColumn() {
			return compareLiterals(op, left, right[0])
		}
		op, left, right = op.mirrored(), right[0], []operand{left}
	}
	if !left.isColumn() {
		return nil, left.at.mark(api.Errorf(api.Invalid, "%s needs a column before it", e.op).
			Try(`Write a column's name bare or in "double quotes".`))
	}
	column, err := b.column(left)
	if err != nil {
		return nil, err
	}
	if op == OpIsNull || op == OpNotNull {
		return leaf(op, column), nil
	}
	if err := testable(op, column); err != nil {
		return nil, left.at.mark(err)
	}
	switch op {
	case OpLike, OpNotLike:
		var pattern strings.Builder // in one spelling, with every literal backslash doubled
		for _, part := range SplitLike(right[0].text) {
			pattern.WriteString(part.String())
		}
		return leaf(op, column, pattern.String()), nil
	case OpIn, OpNotIn:
		return b.in(op, column, right)
	}
	return b.comparison(op, column, right[0])
}

func (b binder) column(o operand) (Column, *api.Error) {
	if o.kind == idColumn {
		if column := ByID(b.fields, o.id); column != nil {
			return column, nil
		}
		return nil, api.Errorf(api.BadArgument, "no column has the field id %d", o.id)
	}
	column, err := resolve(b.fields, o.name, b.caseSensitive)
	if err != nil {
		return nil, o.at.mark(err)
	}
	return column, nil
}

func testable(op Op, column Column) *api.Error {
	t := column.Field().Type
	if _, isString := t.(iceberg.StringType); !isString && (op == OpLike || op == OpNotLike) {
		return api.Errorf(api.BadArgument, "LIKE tests strings, and %q is %s", column, values.TypeName(t)).
			Try("Use a comparison or BETWEEN.")
	}
	switch t.(type) {
	case iceberg.NestedType, iceberg.VariantType, iceberg.GeometryType, iceberg.GeographyType:
		return api.Errorf(api.BadArgument, "%q is of type %.60s, which cannot be compared", column, values.TypeName(t)).
			Try("Test it with IS NULL, or name a member of a struct, as in a.b.")
	}
	return nil
}

// rightOperand settles a name where a value was expected: it is a column, or a word for a float.
func (b binder) rightOperand(o operand) (operand, Column, *api.Error) {
	if !o.isColumn() {
		return o, nil, nil
	}
	other, err := b.column(o)
	name := strings.Join(o.name, ".")
	switch {
	case err == nil:
		return o, other, nil
	case strings.EqualFold(name, "NaN") || strings.EqualFold(name, "Infinity"):
		return operand{kind: numberLiteral, text: name, at: o.at}, nil, nil
	}
	return o, nil, err.Try("If it is a value, put it in single quotes: '%.100s'. %s", name, err.Next)
}

func (b binder) comparison(op Op, column Column, right operand) (*Predicate, *api.Error) {
	right, other, err := b.rightOperand(right)
	if err != nil {
		return nil, err
	}
	if other != nil {
		if t, u := column.Field().Type, other.Field().Type; !alike(t, u) {
			return nil, right.at.mark(api.Errorf(api.BadArgument, "%q is %s and %q is %.60s, so they cannot be compared",
				column, values.TypeName(t), other, values.TypeName(u)).Try("If it is a value, put it in 'single quotes'."))
		}
		return &Predicate{Op: op, Column: column, Other: other}, nil
	}
	v, side, err := literal(column, right)
	switch {
	case err != nil:
		return nil, err
	case v == nil:
		return constant(false), nil
	case side == 0:
		return leaf(op, column, v), nil
	}
	// No value of the type equals the literal, and none lies between it and v.
	switch {
	case op == OpEq:
		return constant(false), nil
	case op == OpNe:
		return leaf(OpNotNull, column), nil
	case op.holds(-1) && side > 0:
		op = OpLe
	case op.holds(-1):
		op = OpLt
	case side > 0:
		op = OpGt
	default:
		op = OpGe
	}
	return leaf(op, column, v), nil
}

func (b binder) in(op Op, column Column, items []operand) (*Predicate, *api.Error) {
	set := make([]any, 0, len(items))
	hasNull := false
	for _, item := range items {
		item, other, err := b.rightOperand(item)
		if err != nil {
			return nil, err
		}
		if other != nil {
			return nil, item.at.mark(api.Errorf(api.Invalid, "IN takes values, and %q is a column", other).
				Try("Put a value in 'single quotes'."))
		}
		v, side, err := literal(column, item)
		if err != nil {
			return nil, err
		}
		hasNull = hasNull || v == nil
		if v != nil && side == 0 {
			set = append(set, v)
		}
	}
	if hasNull && op == OpNotIn {
		return constant(false), nil
	}
	return leaf(op, column, set...), nil
}

// alike reports whether the scalars of two types can be compared as they are.
func alike(t, u iceberg.Type) bool {
	widened := func(t iceberg.Type) iceberg.Type {
		switch t := t.(type) {
		case iceberg.Int32Type:
			return iceberg.Int64Type{}
		case iceberg.Float32Type:
			return iceberg.Float64Type{}
		case iceberg.DecimalType:
			return iceberg.DecimalTypeOf(38, t.Scale())
		}
		return t
	}
	return widened(t).Equals(widened(u))
}
