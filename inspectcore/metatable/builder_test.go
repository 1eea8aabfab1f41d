package metatable_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metatable"
	"github.com/bergscope/bergscope/internal/testenv"
)

type scan = *metatable.ScanBuilder

const renamed = "icebird-spark-rename-column"

func TestSelect(t *testing.T) {
	for _, tc := range []struct {
		name, table string
		scan        func(scan) scan
		want        string
	}{
		{"schema order", "files", func(s scan) scan { return s.Select("record_count", "file_path") }, "file_path: string, record_count: long"},
		{"unknown names are ignored", "files", func(s scan) scan { return s.Select("nope", "content", "content.x") }, "content: int"},
		{"case matters", "files", func(s scan) scan { return s.Select("CONTENT") }, ""},
		{"case is ignored", "files", func(s scan) scan { return s.CaseSensitive(false).Select("CONTENT") }, "content: int"},
		{"a later setting is too late", "files", func(s scan) scan { return s.Select("CONTENT").CaseSensitive(false) }, ""},
		{"an earlier setting holds", "files", func(s scan) scan { return s.CaseSensitive(false).Select("CONTENT").CaseSensitive(true) }, "content: int"},
		{"the last choice wins", "files", func(s scan) scan { return s.Select("file_path").Select("content") }, "content: int"},
		{"a map's value", "files", func(s scan) scan { return s.Select("lower_bounds.value") }, "lower_bounds: map<int, binary>"},
		{"a map's key and value", "snapshots", func(s scan) scan { return s.Select("summary.key", "summary.value") }, "summary: map<string, string>"},
		{"part of a struct", "entries", func(s scan) scan { return s.Select("data_file.record_count") }, "data_file: struct<record_count: long>"},
		{"a metric", "files", func(s scan) scan { return s.Select("readable_metrics.id.upper_bound") }, "readable_metrics: struct<id: struct<upper_bound: int>>"},
		{"inside a list", "manifests", func(s scan) scan {
			return s.Select("partition_summaries.element.contains_null", "partition_summaries.upper_bound")
		},
			"partition_summaries: list<struct<contains_null: boolean, upper_bound: string>>"},
		{"a star", "history", func(s scan) scan { return s.Select("parent_id", "*") },
			"made_current_at: timestamptz, snapshot_id: long, parent_id: long, is_current_ancestor: boolean"},
		{"nothing", "files", func(s scan) scan { return s.Select() }, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			table := open(t, renamed, tc.table)
			got, all := run(t, tc.scan(table.NewScan())), run(t, table.NewScan())
			if got.shape() != tc.want || len(got.rows) != len(all.rows) || len(got.rows) == 0 {
				t.Errorf("got %d rows of %q; want %d of %q", len(got.rows), got.shape(), len(all.rows), tc.want)
			}
		})
	}
}

func TestSelectAmongNamesThatDifferByCase(t *testing.T) {
	table := open(t, "duckdb-case-sensitive-names", "files")
	names := testenv.CorpusTable(t, "duckdb-case-sensitive-names").CurrentColumns
	twin := names[slices.IndexFunc(names, func(n string) bool { return n != strings.ToLower(n) })]
	got := run(t, table.NewScan().CaseSensitive(false).Select("readable_metrics."+twin+".value_count"))
	if want := "readable_metrics: struct<" + twin + ": struct<value_count: long>>"; got.shape() != want {
		t.Errorf("the exact name gave %s; want %s", got.shape(), want)
	}
	_, err := collect(t, table.NewScan().CaseSensitive(false).Select("READABLE_METRICS."+twin))
	if api.CodeOf(err) != api.Ambiguous {
		t.Errorf("an inexact name gave %v; want an ambiguity", err)
	}
}

func TestProject(t *testing.T) {
	table := open(t, renamed, "entries")
	status, _ := table.Schema().FindFieldByName("status")
	file, _ := table.Schema().FindFieldByName("data_file")
	path, _ := table.Schema().FindFieldByName("data_file.file_path")
	count, _ := table.Schema().FindFieldByName("data_file.record_count")
	status.Required, file.Type = false, &iceberg.StructType{FieldList: []iceberg.NestedField{count, path}}

	got := run(t, table.NewScan().Project(iceberg.NewSchema(0, file, status)))
	if want := "data_file: struct<record_count: long, file_path: string>, status: int"; got.shape() != want || got.fields[1].Required {
		t.Fatalf("got %s; want %s, with status optional", got.shape(), want)
	}
	for i, row := range run(t, table.NewScan().Select("status", "data_file.file_path", "data_file.record_count")).rows {
		have, want := got.rows[i][0].([]any), row[1].([]any)
		if got.rows[i][1] != row[0] || have[0] != want[1] || have[1] != want[0] {
			t.Errorf("row %d is %v; want %v reversed", i, got.rows[i], row)
		}
	}
}

func TestBuildRejects(t *testing.T) {
	project := func(change func(*iceberg.NestedField)) func(scan) scan {
		f := iceberg.NestedField{ID: 140, Name: "sort_order_id", Type: iceberg.Int32Type{}}
		change(&f)
		return func(s scan) scan { return s.Project(iceberg.NewSchema(0, f)) }
	}
	for _, tc := range []struct {
		name, says string
		scan       func(scan) scan
	}{
		{"a map's key alone", "keys of the map column_sizes", func(s scan) scan { return s.Select("column_sizes.key") }},
		{"an error of an earlier Select", "keys of the map", func(s scan) scan { return s.Select("column_sizes.key").Select("content") }},
		{"a nil projection", "no schema", func(s scan) scan { return s.Project(nil) }},
		{"an unknown column", "no column nope", project(func(f *iceberg.NestedField) { f.Name = "nope" })},
		{"another id", "field id 140", project(func(f *iceberg.NestedField) { f.ID = 7 })},
		{"a changed type", "is int, not long", project(func(f *iceberg.NestedField) { f.Type = iceberg.Int64Type{} })},
		{"a changed element type", "split_offsets.element is long", project(func(f *iceberg.NestedField) {
			f.ID, f.Name, f.Type = 132, "split_offsets", &iceberg.ListType{ElementID: 133, Element: iceberg.StringType{}}
		})},
		{"a nullable column made required", "cannot be required", project(func(f *iceberg.NestedField) { f.Required = true })},
		{"Select with Project", "both", func(s scan) scan { return project(func(*iceberg.NestedField) {})(s).Select("content") }},
		{"a snapshot and a ref", "conflicting", func(s scan) scan { return s.UseSnapshot(1).UseRef("main") }},
		{"a ref and a time", "conflicting", func(s scan) scan { return s.UseRef("main").AsOfTime(time.Now()) }},
		{"two snapshots", "conflicting", func(s scan) scan { return s.UseSnapshot(1).UseSnapshot(2) }},
		{"an unknown snapshot", "404", func(s scan) scan { return s.UseSnapshot(404) }},
		{"an unknown ref", "nope", func(s scan) scan { return s.UseRef("nope") }},
		{"a time before the table", "1970", func(s scan) scan { return s.AsOfTime(time.Unix(5, 0)) }},
		{"a malformed filter", "", func(s scan) scan { return s.Filter("content =") }},
		{"a filter on an unknown column", "nope", func(s scan) scan { return s.Filter("nope = 1") }},
		{"an order by an unknown column", "nope", func(s scan) scan { return s.OrderBy("nope desc") }},
		{"a negative limit", "negative", func(s scan) scan { return s.Limit(-1) }},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := tc.scan(open(t, renamed, "files").NewScan()).Build(t.Context())
			if err == nil || api.CodeOf(err) == api.Internal || !strings.Contains(err.Error(), tc.says) {
				t.Errorf("Build gave %v; want an error that says %q", err, tc.says)
			}
		})
	}
}

func TestTimeTravelSupport(t *testing.T) {
	static := []string{"snapshots", "history", "refs", "metadata_log_entries"}
	for _, name := range metatable.Names() {
		table, want := open(t, renamed, name), !slices.Contains(static, name) && !strings.HasPrefix(name, "all_")
		if _, err := table.NewScan().UseRef("main").Build(t.Context()); table.SupportsTimeTravel() != want || (err == nil) != want {
			t.Errorf("%s: SupportsTimeTravel is %v and a ref gives %v; want %v", name, table.SupportsTimeTravel(), err, want)
		}
	}
}

func TestSelectorsChooseTheSnapshot(t *testing.T) {
	want := testenv.CorpusTable(t, "icebergcxx-branches-and-tags")
	source := testenv.OpenTable(t, want.Dir)
	table, files := must(metatable.Open(source, "files")), map[string]int{}
	check := func(id string, s scan) {
		t.Helper()
		if got := len(run(t, s).rows); got != files[id] {
			t.Errorf("snapshot %s has %d files; want %d", id, got, files[id])
		}
	}
	for _, s := range want.Snapshots {
		files[s.ID] = s.LiveDataFiles + s.LiveDeleteFiles
		check(s.ID, table.NewScan().UseSnapshot(must(strconv.ParseInt(s.ID, 10, 64))))
	}
	for name, ref := range want.Refs {
		check(ref.ID, table.NewScan().UseRef(name))
	}
	for _, logged := range source.Meta.SnapshotLog {
		check(api.ID(logged.SnapshotID), table.NewScan().AsOfTime(time.UnixMilli(logged.TimestampMs)))
	}
}

func TestEachBuildIsANewStream(t *testing.T) {
	scan := open(t, renamed, "all_files").NewScan().Select("file_path")
	begun := must(scan.Build(t.Context()))
	defer begun.Release()
	begun.Next()
	first, second := run(t, scan).lines(), run(t, scan).lines()
	if len(first) < 2 || !slices.Equal(first, second) {
		t.Errorf("two builds gave %q and %q", first, second)
	}
}
