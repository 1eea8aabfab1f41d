package expr

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// Matches returns the rows of the batch that match, ascending. The batch
// must hold the predicate's Columns, under the names they were bound to.
func (p *Predicate) Matches(batch arrow.RecordBatch) []int32 {
	return p.Narrow(batch, AllRows(int(batch.NumRows())))
}

// Filter returns the matching rows as a batch.
func (p *Predicate) Filter(batch arrow.RecordBatch) arrow.RecordBatch {
	if p == nil {
		return batch
	}
	rows := p.Matches(batch)
	if int64(len(rows)) == batch.NumRows() {
		return batch
	}
	return values.TakeBatch(batch, rows)
}

// AllRows returns 0, 1, … n-1.
func AllRows(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// Narrow keeps those of the given rows that match. It overwrites rows.
func (p *Predicate) Narrow(batch arrow.RecordBatch, rows []int32) []int32 {
	if p == nil || len(rows) == 0 {
		return rows
	}
	switch p.Op {
	case OpFalse:
		return rows[:0]
	case OpAnd:
		for _, child := range p.Children {
			rows = child.Narrow(batch, rows)
		}
		return rows
	case OpOr:
		matched := make([]bool, batch.NumRows())
		scratch := make([]int32, 0, len(rows))
		for _, child := range p.Children {
			for _, row := range child.Narrow(batch, append(scratch, rows...)) {
				matched[row] = true
			}
		}
		return slices.DeleteFunc(rows, func(row int32) bool { return !matched[row] })
	}
	a := p.Column.In(batch)
	rows = byNull(a, rows, p.Op == OpIsNull)
	switch {
	case p.Op == OpIsNull || p.Op == OpNotNull || len(rows) == 0:
		return rows
	case p.Other != nil:
		b := p.Other.In(batch)
		return slices.DeleteFunc(byNull(b, rows, false), func(row int32) bool {
			return !p.Op.holds(compare(values.At(a, int(row)), values.At(b, int(row))))
		})
	}
	return p.byValue(a, rows)
}

func byNull(a arrow.Array, rows []int32, wantNull bool) []int32 {
	allNull := a.DataType().ID() == arrow.NULL // which has no validity bitmap
	if allNull || a.NullN() == 0 {
		if allNull == wantNull {
			return rows
		}
		return rows[:0]
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return a.IsNull(int(row)) != wantNull })
}

func (p *Predicate) byValue(a arrow.Array, rows []int32) []int32 {
	switch a := a.(type) {
	case *array.Int32, *array.Date32:
		return keepNumbers[int32, int64](rows, a, p.test)
	case *array.Int64, *array.Time64, *array.Timestamp:
		return keepNumbers[int64, int64](rows, a, p.test)
	case *array.Float32:
		return keepNumbers[float32, float64](rows, a, p.test)
	case *array.Float64:
		return keepNumbers[float64, float64](rows, a, p.test)
	case *array.String:
		return keep(rows, a.Value, p.test)
	case *array.Binary:
		return keep(rows, a.ValueString, p.test)
	case *array.Boolean:
		return keep(rows, func(i int) int64 { return boolOrder(a.Value(i)) }, p.test)
	case *array.Decimal128:
		return keep[decimal128.Num](rows, a.Value, p.test)
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return !p.passes(values.At(a, int(row))) })
}

func keepNumbers[T int32 | int64 | float32 | float64, Wide int64 | float64](rows []int32, a arrow.Array, t test) []int32 {
	numbers, passes := arrow.GetValues[T](a.Data(), 1), t.(func(Wide) bool)
	kept := rows[:0]
	for _, row := range rows {
		if passes(Wide(numbers[row])) {
			kept = append(kept, row)
		}
	}
	return kept
}

func keep[T any](rows []int32, value func(int) T, t test) []int32 {
	passes := t.(func(T) bool)
	kept := rows[:0]
	for _, row := range rows {
		if passes(value(int(row))) {
			kept = append(kept, row)
		}
	}
	return kept
}
