package copyas

import (
	"math"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// syntax is how one tool writes a filter.
type syntax struct {
	never func() string
	join  func(op expr.Op, parts []string) string
	test  func(p *expr.Predicate) string
	// isNaN is nil for a tool in which NaN equals itself and sorts last, as it does here.
	isNaN func(column expr.Column, is bool) string
}

func (s syntax) write(p *expr.Predicate) string {
	switch {
	case p.Op == expr.OpFalse:
		return s.never()
	case p.Children != nil:
		return s.join(p.Op, mapped(p.Children, s.write))
	case s.isNaN != nil && p.Values != nil && values.IsFloat(p.Column.Field().Type):
		return s.withNaN(p)
	}
	return s.test(p)
}

// withNaN restates a test for a tool that follows IEEE 754, where NaN passes only <> and NOT IN.
func (s syntax) withNaN(p *expr.Predicate) string {
	passes := func(v float64) bool { return p.MatchesValues(func(int) any { return v }) }
	numbers, nanPasses := slices.DeleteFunc(slices.Clone(p.Values), values.IsNaN), passes(math.NaN())
	if len(numbers) == 0 { // every number fares alike
		switch {
		case passes(0) && nanPasses:
			return s.test(&expr.Predicate{Op: expr.OpNotNull, Column: p.Column})
		case passes(0) || nanPasses:
			return s.isNaN(p.Column, nanPasses)
		}
		return s.never()
	}
	test := s.test(&expr.Predicate{Op: p.Op, Column: p.Column, Values: numbers})
	switch {
	case nanPasses == (p.Op == expr.OpNe || p.Op == expr.OpNotIn):
		return test
	case nanPasses:
		return s.join(expr.OpOr, []string{test, s.isNaN(p.Column, true)})
	}
	return s.join(expr.OpAnd, []string{test, s.isNaN(p.Column, false)})
}
