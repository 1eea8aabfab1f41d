package changes_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/changes"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestCorpusDiffsEqualTheDifferenceOfExpectedRows(t *testing.T) {
	for _, expected := range testenv.CorpusTables(t) {
		if expected.Refusable() {
			continue
		}
		t.Run(expected.Name, func(t *testing.T) {
			table := testenv.OpenTable(t, expected.Dir)
			readable := slices.DeleteFunc(expected.Snapshots, func(s testenv.Snapshot) bool { return s.Unreadable != "" })
			for _, from := range readable {
				for _, to := range readable {
					checkPair(t, table, from, to)
				}
			}
		})
	}
}

func checkPair(t *testing.T, table *source.Table, from, to testenv.Snapshot) {
	t.Helper()
	selected := func(s testenv.Snapshot) metadata.Selection {
		return must(table.Meta.Select(api.Selector{Snapshot: s.ID}))
	}
	request := changes.DiffRequest{From: from.ID, To: to.ID}
	if selected(from).Snapshot.TimestampMs > selected(to).Snapshot.TimestampMs {
		// From's files may hold a column that it has dropped, and its expected rows do not.
		for _, f := range selected(to).Schema.Fields() {
			if _, shared := selected(from).Schema.FindFieldByID(f.ID); shared {
				request.Select = append(request.Select, f.Name)
			}
		}
	}
	diff := must(changes.NewDiff(table, request))
	totals, err := diff.Totals(t.Context())
	if err != nil || totals.Inserted-totals.Deleted != to.RowCount-from.RowCount {
		t.Fatalf("%s to %s: %+v, %v; want %d more rows", from.ID, to.ID, totals, err, to.RowCount-from.RowCount)
	}
	if int64(len(from.Rows)) != from.RowCount || int64(len(to.Rows)) != to.RowCount {
		return // the corpus has only totals for these
	}
	fields := values.FieldsOf(diff.Schema())
	fields = fields[:len(fields)-1]
	want := map[string]int{}
	for sign, side := range map[int]testenv.Snapshot{-1: from, 1: to} {
		for _, row := range side.Rows {
			record := map[string]any{}
			for i, name := range side.Columns {
				record[name] = row[i]
			}
			want[canonical(evolved(t, record, &iceberg.StructType{FieldList: selected(side).Schema.Fields()}, withDefaults(table, fields)))] += sign
		}
	}
	var jsonl bytes.Buffer
	if err := output.Write(&jsonl, output.JSONL, values.Reader(diff.Schema(), diff.Read(t.Context()))); err != nil {
		t.Fatal(err)
	}
	var wantLines, gotLines []string
	for row, n := range want {
		wantLines = slices.Concat(wantLines, slices.Repeat([]string{"INSERT " + row}, max(n, 0)), slices.Repeat([]string{"DELETE " + row}, max(-n, 0)))
	}
	for line := range bytes.Lines(jsonl.Bytes()) {
		record := decoded(t, line).(map[string]any)
		kind := record[api.ChangeTypeColumn]
		delete(record, api.ChangeTypeColumn)
		gotLines = append(gotLines, fmt.Sprint(kind, " ", canonical(record)))
	}
	slices.Sort(wantLines)
	slices.Sort(gotLines)
	if d := cmp.Diff(wantLines, gotLines); d != "" {
		t.Errorf("%s to %s (-want +got):\n%s", from.ID, to.ID, d)
	}
}

func canonical(v any) string { return testenv.Canonical([][]any{{v}})[0] }

func decoded(t *testing.T, text []byte) (v any) {
	if err := json.Unmarshal(text, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

// withDefaults gives the columns of a result the defaults that the table has for them.
func withDefaults(table *source.Table, fields []iceberg.NestedField) iceberg.Type {
	for i, f := range fields {
		own, _ := table.Meta.Field(f.ID)
		fields[i].InitialDefault = own.InitialDefault
	}
	return &iceberg.StructType{FieldList: fields}
}

// evolved restates an expected value, as decoded JSON, under another version of its type.
func evolved(t *testing.T, v any, from, to iceberg.Type) any {
	was, is := values.Children(from), values.Children(to)
	switch v := v.(type) {
	case float64:
		if to.Equals(iceberg.Int64Type{}) {
			return fmt.Sprint(int64(v))
		}
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			if pair, _ := item.([]any); len(is) == 2 {
				items[i] = []any{evolved(t, pair[0], was[0].Type, is[0].Type), evolved(t, pair[1], was[1].Type, is[1].Type)}
			} else {
				items[i] = evolved(t, item, was[0].Type, is[0].Type)
			}
		}
		return items
	case map[string]any:
		if is == nil {
			return v // a variant
		}
		members := map[string]any{}
		for _, f := range is {
			if i := slices.IndexFunc(was, func(old iceberg.NestedField) bool { return old.ID == f.ID }); i >= 0 {
				members[f.Name] = evolved(t, v[was[i].Name], was[i].Type, f.Type)
			} else if initial, err := values.Default(f.Type, f.InitialDefault); err == nil {
				members[f.Name] = decoded(t, values.AppendJSON(nil, f.Type, initial))
			}
		}
		return members
	}
	return v
}
