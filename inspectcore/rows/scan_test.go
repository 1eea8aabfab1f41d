package rows_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/internal/tabletest"
)

type row = tabletest.Row

var (
	long = iceberg.Int64Type{}
	text = iceberg.StringType{}
)

// expect compares a request's rows, as JSON arrays and in any order.
func expect(t *testing.T, table *source.Table, request rows.Request, want ...string) {
	t.Helper()
	records := read(t, table, request)
	scan, _ := rows.NewScan(table, request) // read has checked it
	got := tabletest.JSON(scan.Schema(), records)
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
		t.Errorf("%+v (-want +got):\n%s", request, diff)
	}
}

func selecting(names ...string) rows.Request { return rows.Request{Select: names} }

func withID(id int64) func(row) bool { return func(r row) bool { return r[1] == id } }

func TestSelectChoosesAndOrdersColumns(t *testing.T) {
	point := &iceberg.StructType{FieldList: []iceberg.NestedField{{ID: 3, Name: "x", Type: long, Required: true}, tabletest.Field(4, "y", long)}}
	model := tabletest.New(t, 2, tabletest.Field(1, "id", long), tabletest.Field(2, "point", point))
	model.Append(row{1: int64(1), 2: true, 3: int64(5), 4: int64(6)}, row{1: int64(2)})
	table := model.Open()

	expect(t, table, selecting("point.y", "id", "point"), `["6","1",{"x":"5","y":"6"}]`, `[null,"2",null]`)
	expect(t, table, rows.Request{Select: []string{"id"}, Where: "point.x IS NULL"}, `["2"]`)
	expect(t, table, rows.Request{Select: []string{"POINT.X"}, Cast: map[string]string{"point.x": "int"}, IgnoreCase: true}, `[5]`, `[null]`)
	if _, err := rows.NewScan(table, selecting("pont.x")); err == nil || !strings.Contains(err.Error(), `Did you mean "point.x"?`) {
		t.Errorf("an unknown column gave %v", err)
	}
	if _, err := rows.NewScan(table, rows.Request{Select: []string{"id"}, OrderBy: "point.x"}); err == nil || !strings.Contains(err.Error(), "not selected") {
		t.Errorf("an order by another column gave %v", err)
	}
}

func TestMetadataColumns(t *testing.T) {
	model := tabletest.New(t, 3, tabletest.Field(1, "id", long), tabletest.Field(2, "region", text))
	first := model.Append(row{1: int64(1), 2: "eu"}, row{1: int64(2), 2: "eu"}, row{1: int64(3), 2: "us"}).Added[0]
	model.SetSpec(tabletest.Partition{SourceID: 2, Transform: "identity"})
	second := model.Append(row{1: int64(4), 2: "us"}, row{1: int64(5), 2: "us"}).Added[0]
	model.MergeOnRead(tabletest.Remove(withID(2)))
	// A rewrite stores the lineage of the rows that it copies, and leaves null what a row inherits.
	lineage := []iceberg.NestedField{tabletest.Field(rows.RowID, "_row_id", long), tabletest.Field(rows.LastUpdatedID, "_last_updated_sequence_number", long)}
	model.File(second).Data = model.Parquet(append(model.Schema().Fields(), lineage...), [][]any{{int64(4), "us", int64(77), int64(1)}, {int64(5), "us", nil, nil}})
	table := model.Open()

	expect(t, table, selecting("id", "_file", "_pos", "_spec_id", "_partition", "_row_id", "_last_updated_sequence_number"),
		`["1","`+first+`","0",0,{"p1010":null},"0","1"]`,
		`["3","`+first+`","2",0,{"p1010":null},"2","1"]`,
		`["4","`+second+`","0",1,{"p1010":"us"},"77","1"]`,
		`["5","`+second+`","1",1,{"p1010":"us"},"4","2"]`)
	for where, want := range map[string]string{
		"_pos = 2": `["3"]`, "_file = '" + second + "' AND _pos < 1": `["4"]`, "_spec_id = 1 AND _row_id < 10": `["5"]`,
		"_row_id = 77": `["4"]`, "_last_updated_sequence_number > 1": `["5"]`, "_partition.p1010 = 'us' AND id > 4": `["5"]`,
	} {
		expect(t, table, rows.Request{Select: []string{"id"}, Where: where}, want)
	}

	older := tabletest.New(t, 2, tabletest.Field(1, "_pos", text))
	older.Append(row{1: "its own"})
	expect(t, older.Open(), selecting("_pos", "_row_id", "_last_updated_sequence_number", "_partition"), `["its own",null,null,null]`)
}

// wideTable has four files of rising ids, and beside them a key and some noise that no bounds can prune.
func wideTable(t *testing.T) (model *tabletest.Table, files []string, bytes int) {
	model = tabletest.New(t, 2, tabletest.Field(1, "id", long), tabletest.Field(2, "key", long), tabletest.Field(3, "noise", iceberg.BinaryType{}))
	model.FileRows, model.GroupRows, model.PageRows = 6_000, 3_000, 250
	all, noise := make([]row, 24_000), rand.NewChaCha8([32]byte{})
	for i := range all {
		all[i] = row{1: int64(i), 2: int64(i * 7919 % 24_001), 3: make([]byte, 200)}
		_, _ = noise.Read(all[i][3].([]byte))
	}
	files = model.Append(all...).Added
	for _, path := range files {
		bytes += len(model.File(path).Data)
	}
	return model, files, bytes
}

func TestReadsFetchLittleMoreThanTheyNeed(t *testing.T) {
	model, files, whole := wideTable(t)
	for _, tc := range []struct {
		name    string
		request rows.Request
		rows    int
		files   []string
		share   int // of the table's bytes, at most one in so many
	}{
		{"a limit", rows.Request{Limit: new(int64(10))}, 10, files[:1], 6},
		{"a limit of none", rows.Request{Limit: new(int64(0))}, 0, nil, 1},
		{"a point in the bounds of one page", rows.Request{Where: "id = 13000"}, 1, files[2:3], 25},
		{"a point in the bounds of every page", rows.Request{Where: "key = 7919"}, 1, files, 7},
		{"one column", selecting("id"), 24_000, files, 7},
	} {
		t.Run(tc.name, func(t *testing.T) {
			table, reads := model.Watch()
			scan, err := rows.NewScan(table, tc.request)
			if err != nil {
				t.Fatal(err)
			}
			got, err := tabletest.Collect(scan.Read(t.Context()))
			if err != nil || len(got) != tc.rows || !slices.Equal(reads.Paths(), tc.files) || reads.Bytes() > whole/tc.share {
				t.Errorf("%d rows (%v) took %d of %d bytes, from %q", len(got), err, reads.Bytes(), whole, reads.Paths())
			}
		})
	}
}

func TestAShardHoldsTheSameRowGroupsInAnyPlanningOrder(t *testing.T) {
	model := tabletest.New(t, 2, tabletest.Field(1, "id", long))
	model.GroupRows = 2
	for file := range int64(10) {
		model.Append(row{1: 4 * file}, row{1: 4*file + 1}, row{1: 4*file + 2}, row{1: 4*file + 3})
	}
	table := model.Open()
	scan, _ := rows.NewScan(table, rows.Request{})
	var reversed []rows.Task
	for task, err := range rows.Plan(t.Context(), table, scan.Selection.Snapshot, rows.PlanOptions{}) {
		if reversed = slices.Insert(reversed, 0, task); err != nil {
			t.Fatal(err)
		}
	}
	shardOf := map[any]int{}
	for i := range 3 {
		shard, _ := rows.ParseShard(fmt.Sprintf("%d/3", i))
		got, err := tabletest.Collect(rows.NewReader(table, rows.Query{Columns: scan.Columns, Shard: shard}).Read(t.Context(), rows.TasksOf(reversed...)))
		if err != nil || len(got) == 0 {
			t.Fatalf("shard %d has %d rows: %v", i, len(got), err)
		}
		sameRows(t, "a shard", model.Schema(), got, read(t, table, rows.Request{Shard: shard}))
		for _, record := range got {
			shardOf[record[0]] = i
		}
	}
	if !slices.ContainsFunc([]int64{0, 4, 8, 12, 16}, func(id int64) bool { return shardOf[id] != shardOf[id+2] }) || len(shardOf) != 40 {
		t.Errorf("the shards do not divide the files by row group: %v", shardOf)
	}
	for _, text := range []string{"3/3", "-1/3", "0/0", "1", "a/b"} {
		if _, err := rows.ParseShard(text); api.CodeOf(err) != api.Invalid {
			t.Errorf("the shard %q gave %v", text, err)
		}
	}
}

func TestARecallingReaderFetchesAFileOnceForTwoReads(t *testing.T) {
	model, random := tabletest.New(t, 2, tabletest.Field(1, "id", long), tabletest.Field(2, "noise", long)), rand.New(rand.NewPCG(1, 1))
	all := make([]row, 15_000)
	for i := range all {
		all[i] = row{1: int64(i), 2: random.Int64()}
	}
	model.FileRows, model.GroupRows = len(all), len(all)
	model.Append(all...)
	table, reads := model.Watch()
	scan, err := rows.NewScan(table, rows.Request{Where: "id = 7"})
	if err != nil {
		t.Fatal(err)
	}
	reader := rows.NewReader(table, rows.Query{Columns: scan.Columns, Filter: scan.Filter}).Recalling()
	for _, fetches := range []bool{true, false, true} {
		before := reads.Bytes()
		got, err := tabletest.Collect(reader.Read(t.Context(), rows.Plan(t.Context(), table, scan.Selection.Snapshot, rows.PlanOptions{})))
		if err != nil || !cmp.Equal(got, [][]any{{int64(7), all[7][2]}}) || reads.Bytes() > before != fetches {
			t.Errorf("got %v, %v, for %d bytes", got, err, reads.Bytes()-before)
		}
	}
}

func TestCountIsNotTakenFromTheManifest(t *testing.T) {
	model := tabletest.New(t, 2, tabletest.Field(1, "id", long))
	path := model.Append(row{1: int64(1)}).Added[0]
	model.File(path).Data = model.Parquet(model.Schema().Fields(), [][]any{{int64(1)}, {int64(1)}, {int64(1)}})
	expect(t, model.Open(), rows.Request{}, `["1"]`, `["1"]`, `["1"]`)
}

func TestAUUIDStoredAsText(t *testing.T) {
	const id = "f79c3e09-677c-4bbd-a479-3f349cb785e7"
	model := tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.UUIDType{}))
	path := model.Append(row{1: []byte("\xf7\x9c\x3e\x09\x67\x7c\x4b\xbd\xa4\x79\x3f\x34\x9c\xb7\x85\xe7")}).Added[0]
	model.File(path).Data = model.Parquet([]iceberg.NestedField{tabletest.Field(1, "id", text)}, [][]any{{id}})
	expect(t, model.Open(), rows.Request{Where: "id = '" + id + "'"}, `["`+id+`"]`)
}

func TestAPositionDeleteRecordedUnderALaterSpecStillApplies(t *testing.T) {
	model := tabletest.New(t, 2, tabletest.Field(1, "id", long), tabletest.Field(2, "region", text))
	model.Append(row{1: int64(1), 2: "eu"}, row{1: int64(2), 2: "eu"})
	model.SetSpec(tabletest.Partition{SourceID: 2, Transform: "identity"})
	model.Misfile = true
	model.MergeOnRead(tabletest.Remove(withID(1)))
	expect(t, model.Open(), rows.Request{Where: "region = 'eu'"}, `["2","eu"]`)
}
