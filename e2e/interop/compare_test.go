package interop

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

// oracle returns the rows that the other engine reads under a selector.
type oracle func(selector api.Selector, fields []iceberg.NestedField) [][]any

// agree compares every snapshot of a table, and then filters on every column,
// which put the other engine's partitions and bounds to work.
func agree(t *testing.T, dir string, rowsOf oracle) {
	table := inspectcore.New(testenv.OpenTable(t, dir))
	for finding, err := range table.Check(t.Context(), inspectcore.CheckQuery{AllSnapshots: true}) {
		if err != nil || finding.Severity == api.SeverityError || strings.HasPrefix(finding.Code, "wrong_") {
			t.Errorf("the health check of a sound table gave %+v, %v", finding, err)
		}
	}
	selectors := []api.Selector{{}}
	for _, snapshot := range table.Meta.Snapshots {
		selectors = append(selectors, api.Selector{Snapshot: api.ID(snapshot.ID)})
	}
	for _, selector := range selectors {
		chosen, err := table.Meta.Select(selector)
		if err != nil {
			t.Fatal(err)
		}
		want := rowsOf(selector, chosen.Schema.Fields())
		expect(t, table, inspectcore.RowQuery{Selector: selector}, want)
		if !selector.Travels() {
			if len(want) == 0 {
				t.Fatal("the table has no rows to compare")
			}
			for c, field := range chosen.Schema.Fields() {
				agreeOnFilters(t, table, field, c, want)
			}
		}
	}
}

func agreeOnFilters(t *testing.T, table *inspectcore.Table, field iceberg.NestedField, c int, all [][]any) {
	filter := func(test string, keep func(v any) bool) {
		want := slices.DeleteFunc(slices.Clone(all), func(row []any) bool { return !keep(row[c]) })
		expect(t, table, inspectcore.RowQuery{Where: fmt.Sprintf(`"%s" %s`, field.Name, test)}, want)
	}
	filter("IS NULL", func(v any) bool { return v == nil })
	if values.Children(field.Type) != nil {
		return
	}
	var sorted []any
	for _, row := range all {
		if row[c] != nil {
			sorted = append(sorted, row[c])
		}
	}
	slices.SortFunc(sorted, values.Compare)
	for i := 0; len(sorted) > 0 && i <= 2; i++ { // the least, the middle and the greatest
		pivot := sorted[i*(len(sorted)-1)/2]
		for operator, signs := range map[string][]int{"=": {0}, "<": {-1}, ">=": {0, 1}} {
			filter(operator+" "+literal(field.Type, pivot), func(v any) bool { return v != nil && slices.Contains(signs, values.Compare(v, pivot)) })
		}
	}
}

func literal(t iceberg.Type, v any) string {
	text := values.Text(t, v)
	if f, ok := v.(float64); ok && !math.IsNaN(f) && !math.IsInf(f, 0) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func expect(t *testing.T, table *inspectcore.Table, query inspectcore.RowQuery, want [][]any) {
	t.Helper()
	reader, err := table.Rows(t.Context(), query)
	if err != nil {
		t.Fatalf("%+v: %v", query, err)
	}
	var got [][]any
	for batch, err := range values.Batches(reader) {
		if err != nil {
			t.Fatalf("%+v: %v", query, err)
		}
		got = filetest.AppendRows(got, int(batch.NumRows()), batch.Columns())
	}
	if count, err := table.CountRows(t.Context(), query); err != nil || int(count) != len(want) || len(got) != len(want) {
		t.Fatalf("%+v: read %d rows and counted %d, want %d: %v", query, len(got), count, len(want), err)
	}
	byID := func(a, b []any) int { return values.Compare(a[0], b[0]) } // every table starts with a unique one
	slices.SortFunc(got, byID)
	filetest.Equal(t, got, slices.SortedFunc(slices.Values(want), byID))
}
