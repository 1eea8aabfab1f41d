package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestCheckPassesEveryCorpusTableThatReads(t *testing.T) {
	for _, table := range testenv.CorpusTables(t) {
		if got := call(t, "check", table.Dir); (got.status != 0) != table.Refusable() {
			t.Errorf("%s: got %+v", table.Name, got)
		}
	}
}

func TestCheckOfADamagedTable(t *testing.T) {
	table := testenv.CorpusTable(t, "icebergcxx-deletion-vectors")
	for _, pattern := range []string{"data/*.puffin", table.Metadata} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, os.DirFS(table.Dir)); err != nil {
			t.Fatal(err)
		}
		victims, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, victim := range victims {
			if err := os.Truncate(victim, 0); err != nil {
				t.Fatal(err)
			}
		}
		got := call(t, "check", dir, "--format", "jsonl")
		var first api.Finding
		if err := json.NewDecoder(strings.NewReader(got.stdout)).Decode(&first); err != nil {
			t.Fatalf("%s: %v in %+v", pattern, err, got)
		}
		named := filepath.Base(first.Path)
		if got.status != exitFailure || first.Code != "empty_file" || first.Severity != api.SeverityError || !strings.Contains(strings.Join(victims, " "), named) {
			t.Errorf("%s: got %+v", pattern, got)
		}
		if rows := call(t, "rows", dir); rows.status != exitFailure || !strings.Contains(rows.stderr, named) {
			t.Errorf("%s: rows gave %+v; want a failure that names %s", pattern, rows, named)
		}
		for _, format := range formatNames() {
			if got := call(t, "check", dir, "--format", format); got.status != exitFailure || !strings.Contains(got.stdout, "severity") {
				t.Errorf("%s as %s: got %+v", pattern, format, got)
			}
		}
	}
}

func TestCheckUsage(t *testing.T) {
	dir := testenv.CorpusTable(t, "duckdb-uuid").Dir
	if got := call(t, "check", dir, "--format", "jsonl"); got.status != 0 || got.stdout != "" || !strings.Contains(got.stderr, "0 errors, 0 warnings") {
		t.Errorf("a sound table gave %+v", got)
	}
	if got := call(t, "check", dir, "--all-snapshots", "--ref", "main"); got.status != exitUsage {
		t.Errorf("a selector beside --all-snapshots gave %+v", got)
	}
	if got := call(t, "check", dir, "--snapshot", "7"); got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, "no snapshot 7") {
		t.Errorf("an unknown snapshot gave %+v", got)
	}
}
