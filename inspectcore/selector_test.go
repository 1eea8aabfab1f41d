package inspectcore_test

import (
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/tabletest"
)

func TestASnapshotWhoseSchemaIsGone(t *testing.T) {
	id := tabletest.Field(1, "id", iceberg.Int64Type{})
	b := tabletest.New(t, 2, id)
	old := api.ID(b.Append(tabletest.Row{1: int64(1)}).ID)
	b.SetSchema(id, tabletest.Field(2, "note", iceberg.StringType{}))
	b.Append(tabletest.Row{1: int64(2)}, tabletest.Row{1: int64(3)})
	b.Schemas = b.Schemas[1:]
	table := inspectcore.New(b.Open())

	for _, tc := range []struct {
		name    string
		request api.Request
		records int64
		code    api.Code
	}{
		{"its files need no schema", api.Request{Op: api.OpScan, Name: "files", Snapshot: old}, 1, ""},
		{"its rows do", api.Request{Op: api.OpRows, Snapshot: old}, 0, api.Corrupt},
		{"so does a diff from it", api.Request{Op: api.OpDiff, From: old, To: "main"}, 0, api.Corrupt},
		{"and another will do", api.Request{Op: api.OpDiff, From: old, To: "main", Schema: "1"}, 2, ""},
		{"for the next commit's changes too", api.Request{Op: api.OpDiff, Schema: "1"}, 2, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			answer, err := table.Run(t.Context(), tc.request)
			if api.CodeOf(err) != tc.code {
				t.Fatalf("got %v; want the code %q", err, tc.code)
			}
			if err != nil {
				return
			}
			var records int64
			for batch, err := range values.Batches(answer.Records) {
				if err != nil {
					t.Fatal(err)
				}
				records += batch.NumRows()
			}
			if records != tc.records {
				t.Errorf("got %d records; want %d", records, tc.records)
			}
		})
	}
}
