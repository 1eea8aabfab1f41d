package rows_test

import (
	"bytes"
	"math"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func TestKeysAreEqualOnlyForEqualRows(t *testing.T) {
	otherNaN := math.Float64frombits(math.Float64bits(math.NaN()) | 1<<63 | 7)
	for name, distinct := range map[string][]any{
		"boolean":      {false, true},
		"date":         {int32(0), int32(-1)},
		"long":         {int64(0), int64(1), int64(1) << 32},
		"float":        {float32(0), float32(math.Copysign(0, -1)), float32(math.NaN())},
		"double":       {0.0, math.Copysign(0, -1), math.Inf(1), math.NaN()},
		"decimal(9,2)": {decimal128.FromI64(0), decimal128.FromI64(-1)},
		"string":       {"", "a", "aa", "\x01"},
		"fixed[1]":     {[]byte{0}, []byte{1}},
	} {
		typ, err := values.ParseType(name)
		if err != nil {
			t.Fatal(err)
		}
		dt, cells := values.ArrowType(typ), append([]any{nil}, distinct...)
		seen := map[string]bool{}
		for i, a := range cells {
			for j, b := range cells {
				// The same row, among others in a slice of an array, and alone.
				all := values.Array(dt, cells...)
				among := rows.NewKeys([]arrow.Array{array.NewSlice(all, int64(i), int64(i+1)), array.NewSlice(all, int64(j), int64(j+1))}).Append(nil, 0)
				if f, ok := b.(float64); ok && math.IsNaN(f) {
					b = otherNaN
				}
				alone := rows.NewKeys([]arrow.Array{values.Array(dt, nil, a), values.Array(dt, b, b)}).Append(nil, 1)
				if !bytes.Equal(among, alone) || seen[string(alone)] {
					t.Errorf("%s (%v, %v) has the keys %x and %x; seen before: %v", name, a, b, among, alone, seen[string(alone)])
				}
				seen[string(alone)] = true
				if equal := rows.NewKeys([]arrow.Array{all}).Equal(i, rows.NewKeys([]arrow.Array{values.Array(dt, b)}), 0); equal != (i == j) {
					t.Errorf("%s: %v equals %v: %v", name, a, b, equal)
				}
			}
		}
	}
}
