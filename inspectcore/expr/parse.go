package expr

import (
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	maxLength = 4 << 20
	maxDepth  = 500
)

// Parse reads a filter. A blank one is TRUE. A syntax error is api.Invalid,
// with a caret under its place in Detail.
func Parse(text string) (Expr, error) {
	if len(text) > maxLength {
		return Expr{}, api.Errorf(api.TooLarge, "the filter is longer than %d MiB", maxLength>>20).
			Try("Split it into several filters.")
	}
	tokens, err := tokenize(text)
	if err != nil || len(tokens) == 1 {
		return Expr{}, err
	}
	p := parser{tokens: tokens}
	if next := tokens[1]; next.kind == wordToken || next.kind == quotedToken || next.is("(") {
		p.accept("WHERE") // often pasted along
	}
	e, err := p.or()
	if err == nil && p.peek().kind != endToken {
		err = p.expected("AND, OR or the end of the filter")
	}
	return e, err
}

type parser struct {
	tokens []token // what is left; the last is the end
	depth  int
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(text string) bool {
	found := p.peek().is(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expected(what string) *api.Error {
	t := p.peek()
	if t.kind == endToken {
		return t.at.syntaxError("expected %s, but the filter ends", what)
	}
	err := t.at.syntaxError("expected %s, but found %.40q", what, t.text)
	if t.is("-") {
		return err.Try(`Put dates and times in 'single quotes', and a name with a dash in "double quotes".`)
	}
	return err
}

func (p *parser) or() (Expr, error) { return p.chain(OpOr, p.and) }

func (p *parser) and() (Expr, error) { return p.chain(OpAnd, p.term) }

func (p *parser) chain(op Op, part func() (Expr, error)) (Expr, error) {
	var parts []Expr
	for more := true; more; more = p.accept(op.String()) {
		e, err := part()
		if err != nil {
			return e, err
		}
		parts = append(parts, e)
	}
	if len(parts) == 1 {
		return parts[0], nil
	}
	return Expr{op: op, children: parts}, nil
}

func (p *parser) term() (Expr, error) {
	if p.depth++; p.depth > maxDepth {
		return Expr{}, p.peek().at.syntaxError("the filter nests more than %d deep", maxDepth)
	}
	defer func() { p.depth-- }()
	switch {
	case p.accept("NOT"):
		e, err := p.term()
		return Not(e), err
	case p.accept("("):
		e, err := p.or()
		if err == nil && !p.accept(")") {
			err = p.expected("AND, OR or )")
		}
		return e, err
	}
	left, err := p.operand("a column name")
	if err != nil {
		return Expr{}, err
	}
	return p.test(left)
}

// test reads what follows an operand.
func (p *parser) test(left operand) (Expr, error) {
	if op, ok := comparison(p.peek()); ok {
		p.next()
		right, err := p.operand("a value")
		return Expr{op: op, left: left, right: []operand{right}}, err
	}
	if p.accept("IS") {
		return p.is(left)
	}
	negate := p.accept("NOT")
	var e Expr
	var err error
	switch next := p.peek(); {
	case p.accept("IN"):
		e, err = p.in(left)
	case p.accept("BETWEEN"):
		e, err = p.between(left)
	case p.accept("LIKE"):
		if p.peek().kind != stringToken {
			return e, p.expected("a pattern such as 'prefix%'")
		}
		pattern := p.next()
		if len(pattern.text) > maxPattern {
			return e, pattern.at.syntaxError("a pattern may have at most %d bytes", maxPattern)
		}
		e = Expr{op: OpLike, left: left, right: []operand{{kind: stringLiteral, text: pattern.text, at: pattern.at}}}
	case negate:
		err = p.expected("IN, BETWEEN or LIKE")
	case next.kind == endToken || next.is("AND") || next.is("OR") || next.is(")"):
		e = equalsBool(left, true)
	default:
		err = p.expected("a comparison such as =, <, IN, BETWEEN, LIKE or IS NULL")
	}
	if negate {
		e = Not(e)
	}
	return e, err
}

func comparison(t token) (Op, bool) {
	for op := OpEq; op <= OpLe; op++ {
		if t.is(op.String()) {
			return op, true
		}
	}
	if t.is("!=") {
		return OpNe, true
	}
	return OpEq, t.is("==")
}

func equalsBool(left operand, value bool) Expr {
	return Expr{op: OpEq, left: left, right: []operand{{kind: valueLiteral, value: value, at: left.at}}}
}

func (p *parser) is(left operand) (Expr, error) {
	negate := p.accept("NOT")
	e := Expr{op: OpIsNull, left: left}
	switch {
	case p.accept("NULL"):
	case p.peek().is("TRUE") || p.peek().is("FALSE"):
		e = And(Not(e), equalsBool(left, p.next().is("TRUE")))
	default:
		return e, p.expected("NULL")
	}
	if negate {
		e = Not(e)
	}
	return e, nil
}

func (p *parser) in(left operand) (Expr, error) {
	e := Expr{op: OpIn, left: left}
	if !p.accept("(") {
		return e, p.expected("( and a list of values")
	}
	for more := true; more; more = p.accept(",") {
		item, err := p.operand("a value")
		if err != nil {
			return e, err
		}
		e.right = append(e.right, item)
	}
	if !p.accept(")") {
		return e, p.expected("a comma or )")
	}
	return e, nil
}

func (p *parser) between(left operand) (Expr, error) {
	low, err := p.operand("a value")
	if err != nil {
		return Expr{}, err
	}
	if !p.accept("AND") {
		return Expr{}, p.expected("AND")
	}
	high, err := p.operand("a value")
	return And(Expr{op: OpGe, left: left, right: []operand{low}}, Expr{op: OpLe, left: left, right: []operand{high}}), err
}

func (p *parser) operand(what string) (operand, error) {
	t := p.peek()
	o := operand{at: t.at}
	switch {
	case t.kind == stringToken:
		o.kind, o.text = stringLiteral, p.next().text
	case t.kind == numberToken:
		o.kind, o.text = numberLiteral, p.next().text
	case t.is("-") || t.is("+"):
		p.next()
		if p.peek().kind != numberToken && !p.peek().is("Infinity") {
			return o, p.expected("a number")
		}
		o.kind, o.text = numberLiteral, t.text+p.next().text
	case t.is("TRUE") || t.is("FALSE"):
		o.kind, o.value = valueLiteral, p.next().is("TRUE")
	case p.accept("NULL"):
		o.kind = valueLiteral
	case isAny(t, "DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "UUID", "DECIMAL", "X") && p.tokens[1].kind == stringToken:
		p.next() // the column's type decides how the text is read
		o.kind, o.text = stringLiteral, p.next().text
	case t.kind == quotedToken || t.kind == wordToken && !isAny(t, "AND", "OR", "NOT", "IN", "IS", "BETWEEN", "LIKE"):
		return p.column()
	default:
		return o, p.expected(what)
	}
	return o, nil
}

func (p *parser) column() (operand, error) {
	o := operand{at: p.peek().at}
	for more := true; more; more = p.accept(".") {
		if kind := p.peek().kind; kind != wordToken && kind != quotedToken {
			return o, p.expected("a field name")
		}
		o.name = append(o.name, p.next().text)
	}
	if p.peek().is("(") {
		return o, o.at.syntaxError("%.40s(…) is a function, and a filter has none", strings.Join(o.name, ".")).
			Try("Compare the column itself, as in ts >= '2024-01-31' AND ts < '2024-02-01'.")
	}
	return o, nil
}

func isAny(t token, words ...string) bool { return slices.ContainsFunc(words, t.is) }
