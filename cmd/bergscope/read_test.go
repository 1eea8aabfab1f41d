package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
)

type outcome struct {
	status         int
	stdout, stderr string
}

func call(t *testing.T, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := call(t, args...)
	if got.status != 0 {
		t.Fatalf("%q ended with status %d: %s", args, got.status, got.stderr)
	}
	return got.stdout
}

func TestRowsOfEveryCorpusSnapshot(t *testing.T) {
	for _, table := range testenv.CorpusTables(t) {
		t.Run(table.Name, func(t *testing.T) {
			if table.Refusable() {
				if got := call(t, "rows", table.Dir); got.status != exitFailure || !strings.Contains(got.stderr, table.Metadata) {
					t.Errorf("got %+v; want the metadata file refused", got)
				}
				return
			}
			for _, want := range table.Snapshots {
				args := []string{"rows", table.Dir, "--snapshot", want.ID}
				if want.Unreadable != "" {
					if got := call(t, args...); got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, want.MissingFile()) {
						t.Errorf("got %+v; want an error that names %s", got, want.MissingFile())
					}
					continue
				}
				want.CheckJSONL(t, []byte(succeed(t, append(args, "--format", "jsonl")...)))
				if got := succeed(t, append(args, "--count")...); got != fmt.Sprintln(want.RowCount) {
					t.Errorf("snapshot %s counts %s rows; want %d", want.ID, got, want.RowCount)
				}
			}
			if table.Current != nil {
				table.Current.CheckJSONL(t, []byte(succeed(t, "rows", table.Dir, "--format", "jsonl")))
			}
		})
	}
}

func TestLogPrintsEachSnapshotsRowsUnderIt(t *testing.T) {
	table := testenv.CorpusTable(t, "pglake-spark-ddl-test")
	sections := strings.Split(succeed(t, "log", table.Dir, "--rows", "--format", "jsonl"), `{"snapshot_id":`)[1:]
	if len(sections) != len(table.Snapshots) {
		t.Fatalf("the log has %d snapshots; want %d", len(sections), len(table.Snapshots))
	}
	for i, want := range table.Snapshots {
		record, rows, _ := strings.Cut(sections[i], "\n")
		if !strings.HasPrefix(record, `"`+want.ID+`","timestamp":`) {
			t.Errorf("record %d is %s; want snapshot %s", i, record, want.ID)
		}
		want.CheckJSONL(t, []byte(rows))
	}
}

// writeTable makes a table without snapshots, whose one column is renamed to name and widened.
func writeTable(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	quoted, _ := json.Marshal(name)
	err := os.WriteFile(filepath.Join(dir, "v1.metadata.json"), fmt.Appendf(nil, `{"format-version": 1, "location": %[1]s,
		"properties": {%[1]s: %[1]s}, "current-schema-id": 1, "schemas": [
			{"type": "struct", "schema-id": 0, "fields": [{"id": 1, "name": "a", "type": "int"}]},
			{"type": "struct", "schema-id": 1, "fields": [{"id": 1, "name": %[1]s, "type": "long", "doc": %[1]s}]}]}`, quoted), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestChangeRecords(t *testing.T) {
	got := strings.Split(succeed(t, "lineage", writeTable(t, "b"), "a", "--format", "jsonl"), "\n")
	want := []string{
		`{"field_id":1,"name":"a","schema_id":0,"snapshot_id":null,"change":"added","from":null,"to":"int"}`,
		`{"field_id":1,"name":"b","schema_id":1,"snapshot_id":null,"change":"renamed","from":"a","to":"b"}`,
		`{"field_id":1,"name":"b","schema_id":1,"snapshot_id":null,"change":"retyped","from":"int","to":"long"}`,
		`{"field_id":1,"name":"b","schema_id":1,"snapshot_id":null,"change":"doc","from":null,"to":"b"}`, "",
	}
	if !slices.Equal(got, want) {
		t.Errorf("the lineage is %q", got)
	}
	if got := succeed(t, "schema", writeTable(t, "b"), "--from", "0", "--to", "1", "--format", "jsonl"); got != strings.Join(want[1:], "\n") {
		t.Errorf("the schema diff is %s", got)
	}
}

func TestEscapeCodesStayText(t *testing.T) {
	dir := writeTable(t, "x\x1b]0;title\a\x1b[2J")
	for _, args := range [][]string{
		{"describe", dir}, {"schema", dir}, {"lineage", dir, "1"}, {"rows", dir}, {"rows", dir, "--select", "nothing-like-it"},
	} {
		got := call(t, args...)
		if all := got.stdout + got.stderr; strings.ContainsAny(all, "\x1b\a") || !strings.Contains(all, `x\x1b]0;title`) {
			t.Errorf("%s prints %q", args[0], all)
		}
	}
}

func TestExitStatusTellsFailureFromWrongUsage(t *testing.T) {
	dir := writeTable(t, "b")
	for _, tc := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"lgo"}, exitUsage, "did you mean log"},
		{[]string{"scan", dir}, exitUsage, "needs NAME"},
		{[]string{"rows", dir, "--format", "xml"}, exitUsage, "jsonl"},
		{[]string{"rows", dir, "--limit", "-1"}, exitUsage, "0 or more"},
		{[]string{"rows", dir, "--ref", "a", "--snapshot", "1"}, exitUsage, "more than one"},
		{[]string{"blame", dir}, exitUsage, "where"},
		{[]string{"help", "lgo"}, exitUsage, "did you mean log"},
		{[]string{"completion", "bsh"}, exitUsage, `"bsh"`},
		{[]string{"rows", dir, "--snapshot", ""}, exitUsage, "give a value"},
		{[]string{"rows", dir, "--where", "b > 1", "--where", "b < 3"}, exitUsage, "AND"},
		{[]string{"rows", dir, "--where", "b", ">", "1"}, exitUsage, "needs quotes"},
		{[]string{"diff", dir, "", "main"}, exitUsage, "FROM is empty"},
		{[]string{"diff", dir, "1", "2", "--totals", "--limit", "1"}, exitUsage, "--totals and --limit"},
		{[]string{"export"}, exitUsage, "needs DIR"},
		{[]string{"export", testservices.Folder(t, map[string][]byte{"metadata/v1.metadata.json": nil})}, exitUsage, "DIR comes first"},
		{[]string{"export", filepath.Join(dir, "v1.metadata.json")}, exitUsage, "DIR comes first"},
		{[]string{"export", "s3://lake/orders"}, exitUsage, "not a URL"},
		{[]string{"export", t.TempDir(), "--catalog", dir}, exitUsage, "names of the catalog's tables"},
		{[]string{"export", t.TempDir(), "--demo", "--ref", "main"}, exitUsage, "needs a TABLE"},
		{[]string{"share", filepath.Join(dir, "absent"), "--expires", "1w"}, exitUsage, "24h or 7d"},
		{[]string{"serve", dir, "--url-lifetime", "200h"}, exitUsage, "168h"},
		{[]string{"log", "sales.orders"}, exitFailure, "add --catalog"},
		{[]string{"rows", dir, "--snapshot", "1"}, exitFailure, "no snapshot 1"},
		{[]string{"lineage", dir, "z"}, exitFailure, `"z"`},
		{[]string{"log", filepath.Join(dir, "absent")}, exitFailure, "no such folder"},
	} {
		if got := call(t, tc.args...); got.status != tc.status || got.stdout != "" || !strings.Contains(got.stderr, tc.says) {
			t.Errorf("%q gives %+v; want status %d and %q", tc.args, got, tc.status, tc.says)
		}
	}
}
