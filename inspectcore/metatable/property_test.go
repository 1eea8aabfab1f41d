package metatable_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metatable"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/testenv"
)

// eachTable calls check with the full scan of every metadata table of the corpus.
func eachTable(t *testing.T, check func(t *testing.T, rng *rand.Rand, table *metatable.Table, full result)) {
	for i, want := range readableCorpus(t) {
		t.Run(want.Name, func(t *testing.T) {
			rng, source := rand.New(rand.NewPCG(1, uint64(i))), testenv.OpenTable(t, want.Dir)
			for _, name := range metatable.Names() {
				table := must(metatable.Open(source, name))
				full, err := collect(t, table.NewScan())
				switch {
				case api.CodeOf(err) == api.NotFound: // some old snapshots lack their files
				case err != nil:
					t.Fatalf("%s: %v", name, err)
				case len(full.rows) > 0:
					check(t, rng, table, full)
				}
			}
		})
	}
}

// path leads to a field through structs, by place.
type path struct {
	places []int
	names  []string
	field  iceberg.NestedField
}

func randomPath(rng *rand.Rand, fields []iceberg.NestedField, deeper float64) path {
	var p path
	for {
		i := rng.IntN(len(fields))
		if at := slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.Name == "partition" }); at >= 0 && rng.IntN(3) == 0 {
			i = at // it is what the manifest list knows most about
		}
		p = path{append(p.places, i), append(p.names, fields[i].Name), fields[i]}
		s, isStruct := p.field.Type.(*iceberg.StructType)
		if !isStruct || len(s.FieldList) == 0 || rng.Float64() > deeper {
			return p
		}
		fields = s.FieldList
	}
}

func (p path) quoted() string { return `"` + strings.Join(p.names, `"."`) + `"` }

func (p path) in(row any) any {
	for _, place := range p.places {
		if row == nil {
			break
		}
		row = row.([]any)[place]
	}
	return row
}

// cut is the model of a projection: it cuts a struct's type and value down to the paths.
func cut(fields []iceberg.NestedField, row any, paths [][]int) ([]iceberg.NestedField, any) {
	kept, cells := []iceberg.NestedField{}, []any{}
	for i, f := range fields {
		var below [][]int
		for _, p := range paths {
			if p[0] == i {
				below = append(below, p[1:])
			}
		}
		cell := path{places: []int{i}}.in(row)
		if below == nil {
			continue
		}
		if !slices.ContainsFunc(below, func(p []int) bool { return len(p) == 0 }) {
			members, inner := cut(values.Children(f.Type), cell, below)
			f.Type, cell = &iceberg.StructType{FieldList: members}, inner
		}
		kept, cells = append(kept, f), append(cells, cell)
	}
	if row == nil {
		return kept, nil
	}
	return kept, cells
}

// project picks random columns, and returns their names and the rows cut down to them.
func project(rng *rand.Rand, full result) (names []string, want result) {
	var paths [][]int
	for range rng.IntN(4) {
		p := randomPath(rng, full.fields, 0.8)
		names, paths = append(names, strings.Join(p.names, ".")), append(paths, p.places)
	}
	want.fields, _ = cut(full.fields, nil, paths)
	for _, row := range full.rows {
		_, cells := cut(full.fields, row, paths)
		want.rows = append(want.rows, cells.([]any))
	}
	return names, want
}

func expect(t *testing.T, label string, scan *metatable.ScanBuilder, want result) {
	t.Helper()
	got := run(t, scan)
	if got.shape() != want.shape() || !slices.Equal(got.lines(), want.lines()) {
		t.Fatalf("%s:\ngot  %.600s\nwant %.600s", label, fmt.Sprint(got.shape(), got.lines()), fmt.Sprint(want.shape(), want.lines()))
	}
	if count, err := scan.Count(t.Context()); err != nil || count != int64(len(want.rows)) {
		t.Fatalf("%s: Count is %d, %v; want %d", label, count, err, len(want.rows))
	}
}

func TestProjectionIsTheFullScanCutDown(t *testing.T) {
	eachTable(t, func(t *testing.T, rng *rand.Rand, table *metatable.Table, full result) {
		for range 6 {
			names, want := project(rng, full)
			expect(t, fmt.Sprint(table.Name(), names), table.NewScan().Select(names...), want)
		}
	})
}

// Pruning, answers from the manifest list and sorting change no result.
func TestFilterOrderAndLimitMatchTheModel(t *testing.T) {
	eachTable(t, func(t *testing.T, rng *rand.Rand, table *metatable.Table, full result) {
		for range 4 {
			where, matches := randomFilter(rng, full)
			kept := result{full.fields, slices.DeleteFunc(slices.Clone(full.rows), func(row []any) bool { return !matches(row) })}
			key, orderBy := randomPath(rng, full.fields, 1), ""
			if rng.IntN(2) == 0 {
				orderBy = key.quoted() + " DESC"
				slices.SortStableFunc(kept.rows, func(a, b []any) int { return values.Compare(key.in(b), key.in(a)) })
			}
			limit := rng.IntN(2*len(full.rows) + 1)
			kept.rows = kept.rows[:min(limit, len(kept.rows))]
			names, want := project(rng, kept)
			label := fmt.Sprintf("%s %q where %s order by %s limit %d", table.Name(), names, where, orderBy, limit)
			expect(t, label, table.NewScan().Select(names...).Filter(where).OrderBy(orderBy).Limit(int64(limit)), want)
		}
	})
}

func randomFilter(rng *rand.Rand, full result) (string, func([]any) bool) {
	p := randomPath(rng, full.fields, 1)
	pivot := p.in(full.rows[rng.IntN(len(full.rows))])
	literal := ""
	switch p.field.Type.(type) {
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.DecimalType, iceberg.BooleanType:
		literal = values.Text(p.field.Type, pivot)
	case iceberg.StringType, iceberg.DateType, iceberg.TimestampTzType:
		literal = "'" + strings.ReplaceAll(values.Text(p.field.Type, pivot), "'", "''") + "'"
	}
	if pivot == nil || literal == "" {
		test := []string{" IS NULL", " IS NOT NULL"}[rng.IntN(2)]
		return p.quoted() + test, func(row []any) bool { return (p.in(row) == nil) == (test == " IS NULL") }
	}
	op := []string{"=", "<>", "<", ">="}[rng.IntN(4)]
	return p.quoted() + op + literal, func(row []any) bool {
		order := values.Compare(p.in(row), pivot)
		return p.in(row) != nil && map[string]bool{"=": order == 0, "<>": order != 0, "<": order < 0, ">=": order >= 0}[op]
	}
}
