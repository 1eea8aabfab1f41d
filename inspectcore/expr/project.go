package expr

import (
	"math"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Project returns a predicate over the spec's partition fields that the
// partition of every matching row satisfies. Ask it with MayMatch for a
// manifest's summaries and with MatchesValues for one partition, both by
// partition field id. It is nil if the spec can prune nothing.
func (p *Predicate) Project(spec metadata.Spec) *Predicate {
	if p == nil || p.Op == OpFalse {
		return p
	}
	var parts []*Predicate
	if p.Children != nil {
		for _, child := range p.Children {
			parts = append(parts, child.Project(spec))
		}
		return join(p.Op, parts)
	}
	for _, field := range spec.Fields {
		if field.SourceID == p.Column.Field().ID && p.Other == nil {
			parts = append(parts, p.through(field))
		}
	}
	return join(OpAnd, parts)
}

// projection carries one test through one partition field.
type projection struct {
	transform iceberg.Transform
	source    iceberg.Type
	column    Column // the partition field
}

func (p *Predicate) through(field metadata.PartitionField) *Predicate {
	source := p.Column.Field().Type
	switch field.Transform.(type) {
	case iceberg.IdentityTransform, iceberg.BucketTransform, iceberg.TruncateTransform, iceberg.TimeTransform:
	default:
		return nil // void, or one we do not know
	}
	to := projection{field.Transform, source,
		Column{{ID: field.FieldID, Name: field.Name, Type: field.Transform.ResultType(source)}}}
	if _, identity := field.Transform.(iceberg.IdentityTransform); identity || p.Op == OpIsNull || p.Op == OpNotNull {
		same := *p
		same.Column = to.column
		return &same
	}
	_, isBucket := field.Transform.(iceberg.BucketTransform)
	var projected *Predicate
	switch p.Op {
	case OpEq, OpIn:
		projected = to.set(p.Values)
	case OpLt, OpLe, OpGt, OpGe:
		if !isBucket {
			projected = to.halfLine(p.Op, p.Values[0])
		}
	case OpLike, OpNotLike:
		if truncate, ok := field.Transform.(iceberg.TruncateTransform); ok {
			projected = to.like(p, truncate.Width)
		}
	}
	if projected == nil {
		return leaf(OpNotNull, to.column) // no test matches null
	}
	return projected
}

func (to projection) apply(v any) (any, bool) {
	result, err := values.Transform(to.transform, to.source, v)
	return result, err == nil && result != nil
}

// legacy gives the partition after v, if v is a time before 1970: Iceberg
// before 0.11 rounded those up.
func (to projection) legacy(v any) (any, bool) {
	_, isTime := to.transform.(iceberg.TimeTransform)
	if n, ok := v.(int32); ok && isTime && n < 0 {
		return n + 1, true
	}
	return v, false
}

func (to projection) set(members []any) *Predicate {
	var partitions []any
	for _, member := range members {
		v, ok := to.apply(member)
		if !ok {
			return nil
		}
		partitions = append(partitions, v)
		if next, ok := to.legacy(v); ok {
			partitions = append(partitions, next)
		}
	}
	return leaf(OpIn, to.column, partitions...)
}

func (to projection) halfLine(op Op, bound any) *Predicate {
	// Closing the bound keeps ts < '2024-02-01' out of February's partition.
	switch op {
	case OpLt:
		bound = step(bound, -1)
	case OpGt:
		bound = step(bound, 1)
	}
	v, ok := to.apply(bound)
	if !ok {
		return nil
	}
	if _, isTruncate := to.transform.(iceberg.TruncateTransform); isTruncate && compare(v, bound) > 0 {
		return nil // it wrapped around
	}
	if op == OpGt || op == OpGe {
		return leaf(OpGe, to.column, v)
	}
	v, _ = to.legacy(v)
	return join(OpOr, []*Predicate{leaf(OpLe, to.column, v), to.wrapped()})
}

// wrapped matches the partition of the lowest integers, which truncate can wrap around to the top.
func (to projection) wrapped() *Predicate {
	var lowest any
	switch to.source.(type) {
	case iceberg.Int32Type:
		lowest = int32(math.MinInt32)
	case iceberg.Int64Type:
		lowest = int64(math.MinInt64)
	default:
		return constant(false)
	}
	if v, ok := to.apply(lowest); ok && compare(v, lowest) > 0 {
		return leaf(OpEq, to.column, v)
	}
	return constant(false)
}

// step moves an integer by one, unless it would overflow.
func step(v any, by int32) any {
	switch n := v.(type) {
	case int32:
		if (n+by > n) == (by > 0) {
			return n + by
		}
	case int64:
		if (n+int64(by) > n) == (by > 0) {
			return n + int64(by)
		}
	}
	return v
}

func (to projection) like(p *Predicate, width int) *Predicate {
	text, only := p.Prefix()
	prefix := []rune(text)
	if string(prefix) != text || p.Op == OpNotLike && (len(prefix) > width || !only) {
		return nil
	}
	kept := string(prefix[:min(len(prefix), width)])
	return leaf(p.Op, to.column, LikePart{Text: kept}.String()+"%")
}
