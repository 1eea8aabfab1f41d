package rows_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestCorpusRowsAtEverySnapshot(t *testing.T) {
	for _, expected := range testenv.CorpusTables(t) {
		if expected.Refusable() {
			continue
		}
		t.Run(expected.Name, func(t *testing.T) {
			table := testenv.OpenTable(t, expected.Dir)
			for _, want := range expected.Snapshots {
				checkSnapshot(t, table, api.Selector{Snapshot: want.ID}, want)
			}
			if expected.Current != nil {
				checkSnapshot(t, table, api.Selector{}, *expected.Current)
			}
		})
	}
}

func checkSnapshot(t *testing.T, table *source.Table, selector api.Selector, want testenv.Snapshot) {
	t.Helper()
	scan, err := rows.NewScan(table, rows.Request{Selector: selector})
	if err != nil {
		t.Fatal(err)
	}
	var jsonl bytes.Buffer
	err = output.Write(&jsonl, "jsonl", values.Reader(scan.Schema(), scan.Read(t.Context())))
	if want.Unreadable != "" {
		if err == nil || !strings.Contains(err.Error(), want.MissingFile()) {
			t.Errorf("snapshot %s: got %v; want an error that names %s", want.ID, err, want.MissingFile())
		}
		return
	}
	if err != nil {
		t.Fatalf("snapshot %s: %v", want.ID, err)
	}
	want.CheckJSONL(t, jsonl.Bytes())
	if count, err := scan.Count(t.Context()); count != want.RowCount || err != nil {
		t.Errorf("snapshot %s: Count = %d, %v; want %d", want.ID, count, err, want.RowCount)
	}
}
