package demo

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/internal/testenv"
)

// The README and the docs name these.
const (
	wrongUpdate = 5034607846098575808
	wrongOrder  = "order_id = 11840"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func ask(t *testing.T, table *inspectcore.Table, format string, request api.Request) string {
	t.Helper()
	answer, err := table.Run(t.Context(), request)
	check(t, err)
	var text strings.Builder
	check(t, output.Write(&text, format, answer.Records))
	return text.String()
}

func TestTheDemo(t *testing.T) {
	shop, err := write(t.Context(), t.TempDir())
	check(t, err)
	table := inspectcore.New(testenv.OpenTable(t, shop.folder.Dir))
	t.Run("has each part of its story", func(t *testing.T) { checkStory(t, table) })
	t.Run("reads alike in PyIceberg", func(t *testing.T) { checkRows(t, shop, table) })
}

func checkStory(t *testing.T, table *inspectcore.Table) {
	lineage := func(field string) api.Request { return api.Request{Op: api.OpLineage, Field: field} }
	scan := func(name, where string, columns ...string) api.Request {
		return api.Request{Op: api.OpScan, Name: name, Where: where, Select: columns}
	}
	for part, tc := range map[string]struct {
		request api.Request
		want    []string
	}{
		"a rename":                         {lineage("total"), []string{"renamed,amount,total"}},
		"a promotion":                      {lineage("quantity"), []string{"retyped,int,long"}},
		"a nested field":                   {lineage("shipping.carrier"), []string{"added,,string"}},
		"a column dropped and added again": {lineage("discount"), []string{"dropped,string", `added,,"decimal(6`}},
		"partition evolution":              {scan("data_files", "", "spec_id"), []string{"\n0\n", "\n1\n"}},
		"deletes":                          {scan("delete_files", "", "file_path"), []string{"-deletes.parquet"}},
		"a compaction":                     {scan("snapshots", "operation = 'replace'"), []string{"compact_orders"}},
		"a load that was rolled back":      {scan("history", "is_current_ancestor = FALSE"), []string{",4593768028015806924,"}},
		"a branch and a tag":               {scan("refs", ""), []string{"audit,BRANCH", "week-10-close,TAG"}},
		"a wrong update":                   {api.Request{Op: api.OpBlame, Where: wrongOrder}, []string{fmt.Sprintf(",%d\n", wrongUpdate)}},
		"which is still live":              {api.Request{Op: api.OpRows, Where: "total > 1000", Count: true}, []string{"\n7\n"}},
	} {
		got := ask(t, table, output.CSV, tc.request)
		if slices.ContainsFunc(tc.want, func(text string) bool { return !strings.Contains(got, text) }) {
			t.Errorf("%s: want %q in\n%s", part, tc.want, got)
		}
	}
	if n := len(table.Meta.Snapshots); n < 25 || n > 35 {
		t.Errorf("there are %d snapshots, not about 30", n)
	}
}

// checkRows compares both readers with the orders that the story kept beside the table.
func checkRows(t *testing.T, shop *shop, table *inspectcore.Table) {
	python := exec.CommandContext(t.Context(), testenv.Python(t), "../testdata/read_snapshots.py", shop.folder.Dir)
	python.Stderr = t.Output()
	out, err := python.Output()
	check(t, err)
	unread := maps.Clone(shop.history)
	for line := range bytes.Lines(out) {
		var read struct {
			Snapshot int64
			Rows     []map[string]any
		}
		decoder := json.NewDecoder(bytes.NewReader(line))
		decoder.UseNumber()
		check(t, decoder.Decode(&read))
		var ours []map[string]any
		text := ask(t, table, output.JSONL, api.Request{Op: api.OpRows, Snapshot: api.ID(read.Snapshot)})
		check(t, json.Unmarshal([]byte("["+strings.ReplaceAll(strings.TrimSpace(text), "\n", ",")+"]"), &ours))
		if diff := cmp.Diff(sortedText(read.Rows), sortedText(ours)); diff != "" || len(ours) != len(unread[read.Snapshot]) {
			t.Fatalf("snapshot %d has %d rows, of %d orders (-PyIceberg +Bergscope):\n%s", read.Snapshot, len(ours), len(unread[read.Snapshot]), diff)
		}
		delete(unread, read.Snapshot)
	}
	if len(unread) > 0 {
		t.Errorf("PyIceberg left out %d snapshots", len(unread))
	}
}

func sortedText(rows []map[string]any) (texts []string) {
	for _, row := range rows {
		texts = append(texts, fmt.Sprint(row))
	}
	return slices.Sorted(slices.Values(texts))
}
