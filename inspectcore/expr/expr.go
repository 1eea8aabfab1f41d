// Package expr owns EXPR, the subset of SQL's WHERE that filters rows and
// metadata tables: its parser, its binding to a schema, its evaluation on
// Arrow batches, and the pruning of whatever has statistics or a partition.
//
// Logic has three values, as in SQL: a comparison with null matches nothing,
// under NOT too. NaN equals itself and sorts last, and -0 equals 0.
package expr

import "slices"

// Op is what a node of an expression does.
type Op int

// Each Op but the last is declared beside its negation; see negated.
const (
	OpTrue Op = iota
	OpFalse
	OpAnd
	OpOr
	OpIsNull
	OpNotNull
	OpEq
	OpNe
	OpLt
	OpGe
	OpGt
	OpLe
	OpIn
	OpNotIn
	OpLike
	OpNotLike
	opNot // binding removes it
)

func (op Op) negated() Op { return op ^ 1 }

// mirrored is the Op that holds with the operands swapped.
func (op Op) mirrored() Op {
	switch op {
	case OpLt:
		return OpGt
	case OpGt:
		return OpLt
	case OpLe:
		return OpGe
	case OpGe:
		return OpLe
	}
	return op
}

// holds reports whether a comparison is true of operands in the given order.
func (op Op) holds(order int) bool {
	switch op {
	case OpEq:
		return order == 0
	case OpNe:
		return order != 0
	case OpLt:
		return order < 0
	case OpLe:
		return order <= 0
	case OpGt:
		return order > 0
	}
	return order >= 0
}

// String is the Op as SQL spells it.
func (op Op) String() string {
	return [...]string{"TRUE", "FALSE", "AND", "OR", "IS NULL", "IS NOT NULL", "=", "<>",
		"<", ">=", ">", "<=", "IN", "NOT IN", "LIKE", "NOT LIKE", "NOT"}[op]
}

// Expr is a filter that is not yet bound to a schema. The zero Expr is TRUE.
type Expr struct {
	op       Op
	children []Expr
	left     operand
	right    []operand
}

// operand is a column or a literal, as typed or as given in code.
type operand struct {
	kind  operandKind
	name  []string // of a named column
	id    int      // of a column given by id
	text  string   // of a number or string
	value any
	at    place
}

type operandKind int

const (
	namedColumn operandKind = iota
	idColumn
	numberLiteral
	stringLiteral
	valueLiteral // a scalar of package values; nil is NULL
)

func (o operand) isColumn() bool { return o.kind <= idColumn }

func (o operand) isNull() bool { return o.kind == valueLiteral && o.value == nil }

// And matches what every one of its arguments matches.
func And(all ...Expr) Expr { return Expr{op: OpAnd, children: slices.Clone(all)} }

// Or matches what any of its arguments matches.
func Or(some ...Expr) Expr { return Expr{op: OpOr, children: slices.Clone(some)} }

// Not matches the rows for which e is false, which leaves out those where it is null.
func Not(e Expr) Expr { return Expr{op: opNot, children: []Expr{e}} }

// IsNull matches the rows in which a field is null.
func IsNull(fieldID int) Expr {
	return Expr{op: OpIsNull, left: operand{kind: idColumn, id: fieldID}}
}

// Compare compares a field, by OpEq, OpNe, OpLt, OpLe, OpGt or OpGe, with a
// scalar of the field's type as package values has them.
func Compare(fieldID int, op Op, value any) Expr {
	e := In(fieldID, []any{value})
	e.op = op
	return e
}

// In matches the rows in which a field has one of the given scalars. The set
// may be large and may repeat itself: rows are tested by hash, and bounds by
// binary search.
func In(fieldID int, set []any) Expr {
	right := make([]operand, len(set))
	for i, v := range set {
		right[i] = operand{kind: valueLiteral, value: v}
	}
	return Expr{op: OpIn, left: operand{kind: idColumn, id: fieldID}, right: right}
}
