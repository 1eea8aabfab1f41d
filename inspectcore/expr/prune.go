package expr

import (
	"bytes"
	"math"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// MayMatch reports whether rows with these statistics can match. False is
// certain; true is not. Bounds need only enclose the values other than null
// and NaN, so truncated ones do.
func (p *Predicate) MayMatch(stats values.StatsFunc) bool {
	return p.decide(func(test *Predicate) bool {
		return test.Other != nil || test.mayMatch(stats(test.Column.Field().ID))
	})
}

// MatchesValues tests one row, whose scalars are given by field id.
func (p *Predicate) MatchesValues(value func(fieldID int) any) bool {
	return p.decide(func(test *Predicate) bool {
		v := value(test.Column.Field().ID)
		switch {
		case test.Op == OpIsNull || v == nil:
			return test.Op == OpIsNull && v == nil
		case test.Op == OpNotNull:
			return true
		case test.Other != nil:
			other := value(test.Other.Field().ID)
			return other != nil && test.Op.holds(compare(v, other))
		}
		return test.passes(v)
	})
}

func (p *Predicate) decide(leaf func(*Predicate) bool) bool {
	switch {
	case p == nil:
		return true
	case p.Op == OpFalse:
		return false
	case p.Children == nil:
		return leaf(p)
	}
	for _, child := range p.Children {
		if child.decide(leaf) == (p.Op == OpOr) {
			return p.Op == OpOr
		}
	}
	return p.Op == OpAnd
}

func (p *Predicate) mayMatch(s values.Stats) bool {
	t := p.Column.Field().Type
	switch t.(type) {
	case iceberg.NestedType, iceberg.VariantType, iceberg.UnknownType:
		return true // their counts, if any, are of their leaves
	}
	if p.Op == OpIsNull {
		// Writers differ on whether a member of a null struct counts as null.
		return s.Nulls != 0 || len(p.Column) > 1
	}
	// Counts that contradict the bounds prove nothing.
	counted := s.Values > 0 && s.Nulls >= 0 && s.Lower == nil && s.Upper == nil
	if counted && s.Nulls == s.Values {
		return false
	}
	if p.Op == OpNotNull {
		return true
	}
	if values.IsFloat(t) {
		if s.NaNs != 0 && p.passes(math.NaN()) {
			return true
		}
		if counted && s.NaNs > 0 && s.Nulls+s.NaNs == s.Values {
			return false
		}
	}
	if !Trusted(t, s.Lower, s.Upper) {
		return true
	}
	return p.mayLieBetween(s.Lower, s.Upper)
}

// Trusted rejects the bounds that writers are known to get wrong.
func Trusted(t iceberg.Type, lower, upper any) bool {
	if values.IsNaN(lower) || values.IsNaN(upper) || lower != nil && upper != nil && compare(lower, upper) > 0 {
		return false
	}
	if _, isUUID := t.(iceberg.UUIDType); isUUID {
		// Java orders a UUID as two signed halves, and others as bytes. Keep the ranges that mean the same to both.
		low, _ := lower.([]byte)
		high, _ := upper.([]byte)
		return len(low) == 16 && len(high) == 16 && low[0] == high[0] && (!bytes.Equal(low[:8], high[:8]) || low[8] == high[8])
	}
	return true
}

// mayLieBetween takes a nil bound as no bound.
func (p *Predicate) mayLieBetween(lower, upper any) bool {
	if lower != nil && upper != nil && compare(lower, upper) == 0 {
		return p.passes(lower)
	}
	switch p.Op {
	case OpLt, OpLe:
		return lower == nil || p.passes(lower)
	case OpGt, OpGe:
		return upper == nil || p.passes(upper)
	case OpEq, OpIn:
		i := 0
		if lower != nil {
			i, _ = slices.BinarySearchFunc(p.Values, lower, compare)
		}
		return i < len(p.Values) && !values.IsNaN(p.Values[i]) && (upper == nil || compare(p.Values[i], upper) <= 0)
	case OpLike:
		low, _ := lower.(string)
		high, bounded := upper.(string)
		return low[:min(len(low), len(p.prefix))] <= p.prefix && (!bounded || high >= p.prefix)
	case OpNotLike:
		low, hasLow := lower.(string)
		high, hasHigh := upper.(string)
		prefix, only := p.Prefix()
		return !hasLow || !hasHigh || !only || !strings.HasPrefix(low, prefix) || !strings.HasPrefix(high, prefix)
	}
	return true
}

// Prefix returns the text before a LIKE pattern's first wildcard, and whether the pattern is just 'prefix%'.
func (p *Predicate) Prefix() (prefix string, only bool) {
	return p.prefix, p.Values[0] == LikePart{Text: p.prefix}.String()+"%"
}

// Enclosing returns a predicate that every value with these statistics satisfies.
func Enclosing(column Column, s values.Stats) *Predicate {
	t := column.Field().Type
	if testable(OpEq, column) != nil || s.Lower == nil || s.Upper == nil || !Trusted(t, s.Lower, s.Upper) {
		return nil
	}
	parts := []*Predicate{Both(leaf(OpGe, column, s.Lower), leaf(OpLe, column, s.Upper))}
	if s.Nulls != 0 {
		parts = append(parts, leaf(OpIsNull, column))
	}
	if values.IsFloat(t) && s.NaNs != 0 {
		parts = append(parts, leaf(OpEq, column, math.NaN()))
	}
	return join(OpOr, parts)
}
