package main

import (
	"cmp"
	"io"
	"strings"

	"github.com/bergscope/bergscope/e2e/harness"
)

// feature is one question as each way in spells it. An empty spelling is a way
// that does not have it, or that another suite times.
type feature struct {
	name  string
	table string
	cli   string // the command, and what follows TABLE; "|" separates arguments
	js    string // a call on the table
	page  string // a link's keys

	streamed bool // by the command line
}

// Small times every feature on the demo table, where fixed costs show.
func (suites) Small() []benchmark {
	const where = "order_id = 11840"
	return everyWay(false, []feature{
		{name: "describe", cli: "describe", js: `describe()`, page: "view=overview"},
		{name: "log", cli: "log", js: `log()`, page: "view=timeline"},
		{name: "schema", cli: "schema", js: `schema()`, page: "view=schema"},
		{name: "lineage", cli: "lineage|amount", js: `lineage("amount")`, page: "view=field&field=amount"},
		{name: "rows", cli: "rows", js: `rows()`, page: "view=rows"},
		{name: "files", cli: "scan|files", js: `scan("files")`, page: "view=scan&name=files"},
		{name: "layout", page: "view=files"},
		{name: "diff", cli: "diff|week-10-close|main", js: `diff("week-10-close", "main")`, page: "view=diff&from=week-10-close&to=main"},
		{name: "blame", cli: "blame|--where|" + where, js: `blame("` + where + `")`, page: "view=blame&where=" + where},
		{name: "check", cli: "check", js: `check()`, page: "view=check"},
		{name: "rollback plan", cli: "rollback|5034607846098575808|--dry-run"},
	})
}

// Large times the features that read metadata on the benchmark tables.
func (suites) Large() []benchmark {
	const small = "file_size_in_bytes < 200000"
	benchmarks := everyWay(true, []feature{
		{name: "describe", table: "history", cli: "describe", js: `describe()`, page: "view=overview"},
		{name: "log", table: "history", cli: "log", page: "view=timeline"},
		{name: "schema changes", table: "history", cli: "schema|--from|0|--to|49", js: `schema({from: 0, to: 49})`, page: "view=schema&from=0&to=49"},
		{name: "lineage", table: "history", cli: "lineage|c120", js: `lineage("c120")`},
		{name: "chart of a field", table: "files", page: "view=field&field=c3"},
		{name: "every column of files", table: "files", cli: "scan|files", page: "view=scan&name=files", streamed: true},
		{name: "small files", table: "files", cli: "scan|files|--where|" + small, js: `scan("files", {where: "` + small + `"})`, streamed: true},
		{name: "all manifests", table: "files", cli: "scan|all_manifests", js: `scan("all_manifests")`, page: "view=scan&name=all_manifests"},
		{name: "layout", table: "files", page: "view=files"},
		{name: "check", table: "rows", cli: "check", js: `check()`, page: "view=check"},
	})
	return append(benchmarks,
		benchmark{Name: "export of files, CLI", Tables: []string{"files"}, Tenfold: true, Streamed: true, Ours: func(r *run) sample {
			return r.discarding("export", r.TempDir(), r.table("files"))
		}},
		benchmark{Name: "tables of a folder, CLI", Tables: []string{"files", "history"}, Ours: func(r *run) sample {
			return r.discarding("tables", r.tables())
		}})
}

func everyWay(tenfold bool, features []feature) (benchmarks []benchmark) {
	for _, f := range features {
		table := cmp.Or(f.table, demoTable)
		add := func(way, spelling string, ours func(*run) sample) {
			if spelling != "" {
				benchmarks = append(benchmarks, benchmark{
					Name: table + ": " + f.name + ", " + way, Tables: []string{table}, Ours: ours,
					Tenfold: tenfold, Streamed: f.streamed && way == "CLI",
				})
			}
		}
		add("CLI", f.cli, func(r *run) sample {
			args := strings.Split(f.cli, "|")
			return r.discarding(append([]string{args[0], r.table(table), "--format", "jsonl"}, args[1:]...)...)
		})
		add("JS", f.js, inChromium(table, harness.TabOptions{Direct: true}, `async (table) => (await table.`+f.js+`).length`))
		add("page", f.page, inPage(table, f.page))
	}
	return benchmarks
}

// discarding times a command whose output nobody keeps. Its floor is the time
// that the program takes to start.
func (r *run) discarding(args ...string) sample {
	command := harness.Command(r, nil, args...)
	command.Stdout = io.Discard
	s := r.timed(command)
	s.Floor = r.cli("--version").Seconds
	return s
}
