package order_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func fields() []iceberg.NestedField {
	return []iceberg.NestedField{{ID: 1, Name: "n", Type: iceberg.Int64Type{}}, {ID: 2, Name: "a, b", Type: iceberg.Float64Type{}}}
}

// sorted returns the n of each row, in order.
func sorted(t *testing.T, text string, rows [][]any, limit int64) []int64 {
	t.Helper()
	keys, err := order.Parse(text, fields(), false)
	if err != nil {
		t.Fatal(err)
	}
	var ns []int64
	for batch, err := range keys.Stream(t.Context(), values.Batches(values.Records(fields(), rows)), limit) {
		if err != nil {
			t.Fatal(err)
		}
		for i := range int(batch.NumRows()) {
			ns = append(ns, values.At(batch.Column(0), i).(int64))
		}
	}
	return ns
}

func TestNullsNaNsAndTies(t *testing.T) {
	rows := [][]any{{int64(0), math.NaN()}, {int64(1), 2.0}, {int64(2), nil}, {int64(3), -1.0}, {int64(4), 2.0}}
	for text, want := range map[string]string{
		`"a, b"`:                   "[2 3 1 4 0]",
		`"a, b" DESC`:              "[0 1 4 3 2]",
		`"a, b" asc nulls last`:    "[3 1 4 0 2]",
		`"a, b" desc NULLS FIRST`:  "[2 0 1 4 3]",
		` "a, b" desc ,  N  desc `: "[0 4 1 3 2]",
	} {
		if got := fmt.Sprint(sorted(t, text, rows, -1)); got != want {
			t.Errorf("%s gives %s; want %s", text, got, want)
		}
	}
}

func TestLimitKeepsTheFirstRowsAcrossBatches(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	rows, want := make([][]any, 30_000), make([]int64, 30_000)
	for i := range rows {
		rows[i], want[i] = []any{int64(i), float64(rng.IntN(500))}, int64(i)
	}
	slices.SortStableFunc(want, func(a, b int64) int { return int(rows[a][1].(float64) - rows[b][1].(float64)) })
	for _, limit := range []int{0, 1, 5000, len(rows)} {
		if got := sorted(t, `"a, b"`, rows, int64(limit)); !slices.Equal(got, want[:limit]) {
			t.Errorf("a limit of %d gives %d rows that are not the first", limit, len(got))
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`"a, b" desc nulls last, n`)
	f.Add("n,")
	f.Fuzz(func(t *testing.T, text string) {
		keys, err := order.Parse(text, fields(), true)
		if err != nil && keys != nil || slices.ContainsFunc(keys, func(k order.Key) bool { return k.Column == nil }) {
			t.Errorf("%q gives %v, %v", text, keys, err)
		}
	})
}
