package tableops_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/tableops"
)

func eachVersion(t *testing.T, from int, test func(t *testing.T, version int)) {
	for version := from; version <= 3; version++ {
		t.Run(fmt.Sprint("v", version), func(t *testing.T) { test(t, version) })
	}
}

func TestABadKeyStopsTheUpsertAndEarlierChunksStay(t *testing.T) {
	for name, tc := range map[string]struct {
		lines []string
		code  api.Code
		says  []string
	}{
		"twice in a chunk": {[]string{"7,EU,a", "7,EU,b"}, api.Ambiguous, []string{"line 5", "id = 7, region = 'EU'", "line 4"}},
		"null":             {[]string{"7,EU,a", "8,,b"}, api.BadArgument, []string{"line 5", "id = 8, region = NULL"}},
		"twice in a table": {[]string{"7,EU,a", "9,US,b"}, api.Ambiguous, []string{"line 5", "id = 9, region = 'US'", "more than one row"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 2, schemaOf("id long", "region string", "v string"))
			check(t, f.appendRows(`{"id": 9, "region": "US"} {"id": 9, "region": "US"}`))
			result, err := f.tryCSV(tableops.UpsertOptions{Key: []string{"id", "region"}, BatchRows: 2},
				append([]string{"id,region,v", "9,EU,x", "1,US,y"}, tc.lines...)...)
			wantError(t, err, tc.code, append(tc.says, "in.csv", "2 rows were committed before it")...)
			if result.Rows != 2 || len(result.Snapshots) != 1 {
				t.Errorf("got %+v, want the first chunk", result)
			}
			f.expect("9,US,", "9,US,", "9,EU,x", "1,US,y")
		})
	}
}

func TestTheLaterChunkWins(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v string"))
	result, err := f.tryCSV(tableops.UpsertOptions{Key: []string{"id"}, BatchRows: 1}, "id,v", "1,a", "1,b", "1,b", "1,c")
	if err != nil || result.Rows != 4 || len(result.Snapshots) != 3 {
		t.Errorf("got %+v, %v; want 4 rows in 3 commits", result, err)
	}
	f.expect("1,c")
}

func TestNothingIsWrittenWhereNothingChanges(t *testing.T) {
	eachVersion(t, 1, func(t *testing.T, version int) {
		f := newFixture(t, version, schemaOf("id long", "v double"))
		f.csv("id,v", "1,NaN", "2,", "3,0")
		before := f.files()
		for _, lines := range [][]string{{"id,v", "2,", "1,NaN"}, {"id", "3"}, {"id,v"}} {
			if result := f.csv(lines...); result.Unchanged != int64(len(lines)-1) {
				t.Errorf("%q gave %+v", lines, result)
			}
		}
		dry, err := f.tryCSV(tableops.UpsertOptions{Key: []string{"id"}, DryRun: true}, "id,v", "2,", "3,-0", "4,1")
		if want := (tableops.UpsertResult{Rows: 3, Inserted: 1, Updated: 1, Unchanged: 1}); err != nil || !cmp.Equal(dry, want) {
			t.Errorf("the dry run gave %+v, %v", dry, err)
		}
		if diff := cmp.Diff(before, f.files()); diff != "" {
			t.Errorf("files were written:\n%s", diff)
		}
	})
}

func TestATableOfKeysAlone(t *testing.T) {
	eachVersion(t, 1, func(t *testing.T, version int) {
		f := newFixture(t, version, schemaOf("id long"))
		f.csv("id", "1", "2")
		f.csv("id", "2", "3")
		f.expect("1", "2", "3")
	})
}

func TestEachVersionDeletesInItsOwnWay(t *testing.T) {
	// The summaries are what Iceberg's Java writer records for the same change.
	want := map[int]struct{ files, summary string }{
		1: {"0 PARQUET 1, 0 PARQUET 1, 0 PARQUET 2", "added-data-files=2 added-records=3 deleted-data-files=1 deleted-records=3 " +
			"total-data-files=3 total-delete-files=0 total-position-deletes=0 total-records=4"},
		2: {"0 PARQUET 1, 0 PARQUET 1, 0 PARQUET 4, 1 PARQUET 1, 1 PARQUET 1", "added-data-files=1 added-delete-files=1 added-position-delete-files=1 " +
			"added-position-deletes=1 added-records=1 total-data-files=3 total-delete-files=2 total-position-deletes=2 total-records=6"},
		3: {"0 PARQUET 1, 0 PARQUET 1, 0 PARQUET 4, 1 PUFFIN 2", "added-data-files=1 added-delete-files=1 added-dvs=1 added-position-deletes=2 added-records=1 " +
			"removed-delete-files=1 removed-dvs=1 removed-position-deletes=1 total-data-files=3 total-delete-files=1 total-position-deletes=2 total-records=6"},
	}
	eachVersion(t, 1, func(t *testing.T, version int) {
		f := newFixture(t, version, schemaOf("id long", "v string"))
		f.csv("id,v", "1,a", "2,a", "3,a", "4,a")
		f.csv("id,v", "1,b", "2,a")
		f.csv("id,v", "3,c", "4,a")
		f.expect("1,b", "2,a", "3,c", "4,a")
		var files, summary []string
		for _, file := range f.scan("files") {
			files = append(files, fmt.Sprint(file["content"], " ", file["file_format"], " ", file["record_count"]))
		}
		current := must(f.catalog.LoadTable(t.Context(), identifier())).CurrentSnapshot()
		for key, value := range current.Summary.Properties {
			if counts := strings.HasSuffix(key, "s") && !strings.HasPrefix(key, "bergscope."); counts && key != "total-equality-deletes" {
				summary = append(summary, key+"="+value)
			}
		}
		if got := strings.Join(slices.Sorted(slices.Values(files)), ", "); got != want[version].files {
			t.Errorf("the files are %s", got)
		}
		if got := strings.Join(slices.Sorted(slices.Values(summary)), " "); got != want[version].summary || current.Summary.Operation != table.OpOverwrite {
			t.Errorf("the summary of the %s is %s", current.Summary.Operation, got)
		}
	})
}

func TestRowLineageIsKept(t *testing.T) {
	f := newFixture(t, 3, schemaOf("id long", "region string"))
	f.partitionBy("region", "identity")
	first := f.csv("id,region", "1,EU", "2,EU", "3,EU").Snapshots[0]
	f.csv("id,region", "2,US", "4,US", "3,EU")
	f.csv("id,region", "2,EU")
	// Each commit takes as many ids as it writes rows, used or not.
	want := []string{"1,0,1", "2,1,3", "3,2,1", "4,4,2"}
	if got := f.lines("id", "_row_id", "_last_updated_sequence_number"); !slices.Equal(got, want) {
		t.Errorf("id, row id and sequence number are %q, want %q", got, want)
	}
	must(f.Rollback(t.Context(), first, tableops.RollbackOptions{}))
	f.csv("id,region", "5,EU")
	want = []string{"1,0,1", "2,1,1", "3,2,1", "5,6,4"}
	if got := f.lines("id", "_row_id", "_last_updated_sequence_number"); !slices.Equal(got, want) {
		t.Errorf("after a rollback they are %q, want %q", got, want)
	}
}

func TestDeletedRowsStayDeleted(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v string", "w string"), "write.delete.mode", "merge-on-read")
	deleteByPosition := func(id int64) {
		f.alter(func(tx *table.Transaction) error {
			return tx.Delete(t.Context(), iceberg.EqualTo(iceberg.Reference("id"), id), nil)
		})
	}
	f.csv("id,v,w", "1,a,old", "2,a,old", "3,a,old", "4,a,old", "5,a,old", "6,a,old", "7,a,old", "8,a,old")
	deleteByPosition(1)
	f.deleteByEquality(`{"id": 2} {"id": 3}`)
	f.csv("id,v", "2,b", "4,b")
	f.expect("2,b,", "4,b,old", "5,a,old", "6,a,old", "7,a,old", "8,a,old")

	f.alter(func(tx *table.Transaction) error { return tx.UpgradeFormatVersion(3) })
	f.csv("id,v", "5,c") // its vector must take over the position deletes
	f.expect("2,b,", "4,b,old", "5,c,old", "6,a,old", "7,a,old", "8,a,old")
	deleteByPosition(6)
	f.csv("id,v", "6,d", "7,d", "1,d")
	f.expect("1,d,", "2,b,", "4,b,old", "5,c,old", "6,d,", "7,d,old", "8,a,old")
}

func TestAnOmittedColumnIsKeptOrTakesItsDefault(t *testing.T) {
	f := newFixture(t, 3, schemaOf("id long", "v string", "address struct"))
	f.csv("id,v,address.city,address.zip", "1,a,Oslo,150", "2,a,,")
	f.alter(func(tx *table.Transaction) error {
		return tx.UpdateSchema(true, false).AddColumn([]string{"tier"}, iceberg.StringType{}, "", true, iceberg.StringLiteral("old")).Commit()
	})
	f.alter(func(tx *table.Transaction) error {
		return tx.UpdateSchema(true, false).UpdateColumn([]string{"tier"},
			table.ColumnUpdate{WriteDefault: iceberg.Optional[iceberg.Literal]{Val: iceberg.StringLiteral("new"), Valid: true}}).Commit()
	})
	f.csv("id,v,address.zip", `1,"",151`, "3,,")
	want := []string{`1,"",Oslo,151,old`, "2,a,,,old", "3,,,,new"}
	if got := f.lines("id", "v", "address.city", "address.zip", "tier"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err := f.tryCSV(keyed("id"), "id,tier", "1,")
	wantError(t, err, api.BadArgument, `line 2, column "tier"`, "required")
}

func TestMistakenOptionsAndColumns(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "tags list"))
	before := f.files()
	for _, tc := range []struct {
		options tableops.UpsertOptions
		code    api.Code
		says    string
	}{
		{tableops.UpsertOptions{}, api.Invalid, "--key"},
		{keyed("nope"), api.BadArgument, "id, tags"},
		{keyed("tags"), api.BadArgument, "cannot be a key"},
		{keyed("id"), api.BadArgument, `no column "extra"`},
		{tableops.UpsertOptions{Key: []string{"id"}, BatchRows: -1}, api.Invalid, "positive"},
	} {
		_, err := f.tryCSV(tc.options, "id,extra", "1,x")
		wantError(t, err, tc.code, tc.says)
	}
	if !slices.Equal(before, f.files()) {
		t.Error("files were written")
	}
	must(f.tryCSV(tableops.UpsertOptions{Key: []string{"id"}, IgnoreUnknown: true}, "id,extra", "1,x"))
	f.expect("1,")
}

// endless gives JSON Lines for ever.
type endless struct{ id int }

func (e *endless) Read(p []byte) (int, error) {
	e.id++
	return copy(p, fmt.Sprintf("{\"id\": %d}\n", e.id)), nil
}

func TestAStreamIsCommittedAsItComesAndCanBeCanceled(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long"))
	ctx, cancel := context.WithCancel(t.Context())
	ctx = progress.Observe(ctx, progress.Observer{Step: func(api.Progress) { cancel() }})
	result, err := f.UpsertJSONLines(ctx, "stream", &endless{}, tableops.UpsertOptions{Key: []string{"id"}, BatchRows: 3})
	wantError(t, err, api.Canceled, "3 rows were committed")
	if result.Rows != 3 {
		t.Errorf("got %+v", result)
	}
	f.expect("1", "2", "3")
}

func TestARecordStreamIsCutIntoChunksAcrossItsBatches(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v double"))
	narrow := arrow.NewSchema([]arrow.Field{{Name: "v", Type: arrow.PrimitiveTypes.Float32}, {Name: "id", Type: arrow.PrimitiveTypes.Int8}}, nil)
	var text strings.Builder
	for id := range 7 {
		fmt.Fprintf(&text, `{"id": %d, "v": 0.5}`, id)
	}
	records := array.NewJSONReader(strings.NewReader(text.String()), narrow, array.WithChunk(2))
	result, err := f.Upsert(t.Context(), records, tableops.UpsertOptions{Key: []string{"id"}, BatchRows: 3})
	if err != nil || result.Rows != 7 || len(result.Snapshots) != 3 {
		t.Errorf("got %+v, %v; want 7 rows in 3 commits", result, err)
	}
	f.expect("0,0.5", "1,0.5", "2,0.5", "3,0.5", "4,0.5", "5,0.5", "6,0.5")
}
