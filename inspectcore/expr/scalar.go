package expr

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// test is a func(T) bool, where T is the type that widen gives for the column.
// Four such types let each test be compiled once, and run without boxing.
type test any

// widen maps a scalar to an int64, float64, string or decimal128.Num of the
// same order. A value and its promotion widen alike.
func widen(v any) any {
	switch v := v.(type) {
	case bool:
		return boolOrder(v)
	case int32:
		return int64(v)
	case float32:
		return float64(v)
	case []byte:
		return string(v)
	}
	return v
}

func boolOrder(v bool) int64 {
	if v {
		return 1
	}
	return 0
}

// compare orders two scalars of one type, either of which may be promoted.
func compare(a, b any) int {
	switch x := widen(a).(type) {
	case int64:
		return cmp.Compare(x, widen(b).(int64))
	case float64:
		return values.CompareFloats(x, widen(b).(float64))
	case string:
		return strings.Compare(x, widen(b).(string))
	}
	return a.(decimal128.Num).Cmp(b.(decimal128.Num))
}

// passes runs the predicate's test on one value that is not null.
func (p *Predicate) passes(v any) bool {
	switch v := widen(v).(type) {
	case int64:
		return p.test.(func(int64) bool)(v)
	case float64:
		return p.test.(func(float64) bool)(v)
	case string:
		return p.test.(func(string) bool)(v)
	}
	return p.test.(func(decimal128.Num) bool)(v.(decimal128.Num))
}

func valueTest(op Op, args []any) test {
	switch widen(args[0]).(type) {
	case int64:
		if test := denseTest(op, args); test != nil {
			return test
		}
		return typedTest(op, args, cmp.Compare[int64])
	case float64:
		test := typedTest(op, args, values.CompareFloats[float64])
		if op != OpIn && op != OpNotIn {
			return test
		}
		onNaN := slices.ContainsFunc(args, values.IsNaN) == (op == OpIn) // a map never finds NaN
		return func(v float64) bool {
			if math.IsNaN(v) {
				return onNaN
			}
			return test(v)
		}
	case string:
		return typedTest(op, args, strings.Compare)
	}
	return typedTest(op, args, decimal128.Num.Cmp)
}

// denseTest tests a list of whole numbers that lie close together, such as ids
// or positions, by a bit set, which beats a map severalfold. Otherwise it is nil.
func denseTest(op Op, args []any) func(int64) bool {
	const mostWordsPerValue = 8
	if op != OpIn && op != OpNotIn {
		return nil
	}
	lowest := widen(slices.MinFunc(args, compare)).(int64)
	words := uint64(widen(slices.MaxFunc(args, compare)).(int64)-lowest)/64 + 1
	if words > mostWordsPerValue*uint64(len(args)) {
		return nil
	}
	set := make([]uint64, words)
	for _, arg := range args {
		at := uint64(widen(arg).(int64) - lowest)
		set[at/64] |= 1 << (at % 64)
	}
	return func(v int64) bool {
		at := uint64(v - lowest)
		return (at/64 < words && set[at/64]>>(at%64)&1 == 1) == (op == OpIn)
	}
}

func typedTest[T comparable](op Op, args []any, order func(a, b T) int) func(T) bool {
	if op == OpIn || op == OpNotIn {
		set := make(map[T]struct{}, len(args))
		for _, arg := range args {
			set[widen(arg).(T)] = struct{}{}
		}
		return func(v T) bool {
			_, found := set[v]
			return found == (op == OpIn)
		}
	}
	arg := widen(args[0]).(T)
	holds := [3]bool{op.holds(-1), op.holds(0), op.holds(1)}
	return func(v T) bool { return holds[order(v, arg)+1] }
}
