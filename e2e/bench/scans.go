package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/bergscope/bergscope/e2e/harness"
)

// Scans measures the metadata tables.
func (suites) Scans() []benchmark {
	const (
		totals = `(rows) => rows.length + ":" + rows.reduce((sum, row) => sum + BigInt(row.record_count), 0n)`
		// Every column, as PyIceberg gives: this decodes every manifest.
		partitions = `async (table) => (` + totals + `)(await table.scan("partitions"))`
		// These two are known from the manifest list where each manifest holds one partition.
		twoColumns = `async (table) => (` + totals + `)(await table.scan("partitions", {select: ["partition", "record_count"]}))`
		files      = `async (table) => (` + totals + `)(await table.scan("files", {select: ["file_path", "record_count"]}))`
		snapshots  = `async (table) => (await table.scan("snapshots")).at(-1).snapshot_id`
		log        = `async (table) => (await table.log()).at(-1).snapshot_id`
	)
	browser := func(table, job string) func(*run) sample {
		return inChromium(table, harness.TabOptions{Direct: true}, job)
	}
	versus := func(name, table, job string, ours func(*run) sample, ratio, maxMB float64) benchmark {
		return benchmark{
			Name: name, Tables: []string{table}, Ours: ours,
			Peer: "PyIceberg", Theirs: pyiceberg(table, job), Ratio: ratio, MaxMB: maxMB,
		}
	}
	alone := func(name, table string, ours func(*run) sample) benchmark {
		return benchmark{Name: name, Tables: []string{table}, Ours: ours}
	}
	tenfold := func(b benchmark, streamed bool) benchmark {
		b.Tenfold, b.Streamed = true, streamed
		return b
	}
	return []benchmark{
		tenfold(versus("partitions of files, Chromium", "files", "partitions", browser("files", partitions), 3, 450), true),
		versus("partitions of files-py, Chromium", "files-py", "partitions", browser("files-py", partitions), 2, 450),
		tenfold(versus("log of history, Chromium", "history", "log", browser("history", log), 1.5, 0), false),
		versus("snapshots of history, Chromium", "history", "log", browser("history", snapshots), 0, 0),
		tenfold(versus("partitions of files, CLI", "files", "partitions", scanTotals("files", "partitions"), 6, 0), true),
		alone("partitions of files-py, CLI", "files-py", scanTotals("files-py", "partitions")),
		alone("partitions of files, two columns, Chromium", "files", browser("files", twoColumns)),
		alone("paths of files, Chromium", "files", browser("files", files)),
	}
}

// scanTotals runs the scan command, and answers with its rows and their records.
func scanTotals(table, name string) func(*run) sample {
	return func(r *run) sample {
		s := r.cli("scan", r.table(table), name, "--format", "jsonl")
		var rows, records int64
		for line := range strings.Lines(s.Answer) {
			var row struct {
				Records int64 `json:"record_count,string"`
			}
			r.must(json.Unmarshal([]byte(line), &row))
			rows, records = rows+1, records+row.Records
		}
		s.Answer = fmt.Sprintf("%d:%d", rows, records)
		return s
	}
}
