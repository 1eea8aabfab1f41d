package expr_test

import (
	"math"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func mustCompile(t *testing.T, text string) *expr.Predicate {
	t.Helper()
	fields, _ := sample()
	p, err := expr.Compile(text, fields, true)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestStatisticsPrune(t *testing.T) {
	between := func(lower, upper any, nans int64) values.Stats {
		return values.Stats{Lower: lower, Upper: upper, Values: 10, NaNs: nans}
	}
	ints, words := between(int32(10), int32(20), -1), between("abc", "abe", -1)
	for _, tc := range []struct {
		stats     values.Stats
		may, none []string
	}{
		{ints, []string{"id = 10", "id <= 10", "id > 19", "id IN (1, 15, 30)", "id <> 10", "id = 1 OR id = 11"},
			[]string{"id = 9", "id < 10", "id > 20", "id IN (1, 30)", "id IS NULL", "NOT id <= 20", "id > 1 AND id = 30"}},
		{between(int64(5), int64(5), -1), []string{"id = 5", "point.x IS NULL"}, []string{"id <> 5", "id NOT IN (4, 5)"}},
		{between(int32(20), int32(10), -1), []string{"id = 1"}, nil},
		{values.Stats{Values: 3, Nulls: 3}, []string{"id IS NULL"}, []string{"id IS NOT NULL", "id <> 1"}},
		{words, []string{"status = 'abdzzz'", "status LIKE 'a%'", "status LIKE 'abcd%'", "status NOT LIKE 'abc%'", "status NOT LIKE 'ab%x'"},
			[]string{"status = 'ab'", "status LIKE 'abb%'", "status LIKE 'abf_'", "status NOT LIKE 'ab%'"}},
		{between(float32(1), float32(2), -1), []string{"ratio > 5", "ratio = NaN"}, []string{"ratio < 1", "ratio = 5"}},
		{between(float32(1), float32(1), 2), []string{"ratio <> 1"}, nil},
		{between(float32(1), float32(2), 0), nil, []string{"ratio > 5", "ratio = NaN"}},
		{between(nil, nil, 10), []string{"ratio > 5"}, []string{"ratio < 5"}},
		{between(float32(math.NaN()), float32(2), -1), []string{"ratio = 5"}, nil},
	} {
		for want, filters := range map[bool][]string{true: tc.may, false: tc.none} {
			for _, text := range filters {
				if got := mustCompile(t, text).MayMatch(func(int) values.Stats { return tc.stats }); got != want {
					t.Errorf("%s on %v: MayMatch = %v", text, tc.stats, got)
				}
			}
		}
	}
}

func TestPartitionsPrune(t *testing.T) {
	for _, tc := range []struct {
		transform string
		source    int
		partition any
		may, none []string
	}{
		{"identity", 2, "a", []string{"status = 'a'", "status = 'b' OR id = 1"}, []string{"status <> 'a'", "status IS NULL"}},
		{"identity", 2, nil, []string{"status IS NULL"}, []string{"status <> 'a'"}},
		{"void", 1, nil, []string{"id = 1", "id IS NOT NULL"}, nil},
		// The specification gives 2017239379 as the hash of 34, which is bucket 3 of 16.
		{"bucket[16]", 1, int32(3), []string{"id = 34", "id > 100", "id <> 34"}, []string{"id IS NULL"}},
		{"bucket[16]", 1, int32(4), []string{"id < 34"}, []string{"id = 34"}},
		{"truncate[10]", 1, int32(-10), []string{"id = -1", "id < -9", "id > -2", "id <> -10"}, []string{"id = 0", "id < -10", "id > -1"}},
		{"truncate[10]", 1, int32(2147483646), []string{"id < 0", "id = -2147483648", "id >= -2147483648"}, nil},
		{"truncate[2]", 2, "éb", []string{"status = 'ébc'", "status LIKE 'é%'", "status LIKE 'ébc%'", "status NOT LIKE 'ébc%'", "status > 'ébc'"},
			[]string{"status = 'é'", "status LIKE 'éc%'", "status NOT LIKE 'éb%'", "status > 'éc'"}},
		{"month", 5, int32(649), []string{"date <= '2024-02-01'", "date > '2024-02-28'"}, []string{"date < '2024-02-01'", "date > '2024-02-29'"}},
		{"hour", 6, int32(1), []string{"at = '1970-01-01 01:59:59'"}, []string{"at < '1970-01-01 01:00'", "at >= '1970-01-01 02:00'"}},
		{"day", 6, int32(-1), []string{"at = '1969-12-31 12:00'", "at = '1969-12-30 12:00'"}, []string{"at >= '1970-01-01'"}},
		{"year", 5, int32(54), []string{"date IN ('2020-01-01', '2024-12-31')"}, []string{"date IN ('2020-01-01', '2025-01-01')"}},
	} {
		transform, err := iceberg.ParseTransform(tc.transform)
		if err != nil {
			t.Fatal(err)
		}
		spec := metadata.Spec{Fields: []metadata.PartitionField{{SourceID: tc.source, FieldID: 1000, Name: "p", Transform: transform}}}
		for want, filters := range map[bool][]string{true: tc.may, false: tc.none} {
			for _, text := range filters {
				if got := mustCompile(t, text).Project(spec).MatchesValues(func(int) any { return tc.partition }); got != want {
					t.Errorf("%s in the %s partition %v: %v", text, tc.transform, tc.partition, got)
				}
			}
		}
	}
}
