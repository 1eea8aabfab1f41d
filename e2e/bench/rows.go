package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
)

// Rows measures reading and exporting rows.
func (suites) Rows() []benchmark {
	broadband := harness.TabOptions{Line: harness.Broadband()}
	versus := func(name, job string, ours func(*run) sample) benchmark {
		return benchmark{Name: name, Tables: []string{"rows"}, Ours: ours, Peer: "PyIceberg", Theirs: pyiceberg("rows", job), Ratio: 2}
	}
	arrow := versus("rows as Arrow, CLI", "arrow", export("arrow"))
	arrow.Ratio, arrow.MaxMB, arrow.Tenfold, arrow.Streamed = 1, 300, true, true
	filter := versus("filter that no bounds prune, CLI", "filter", lines("rows", "rows", "--where", "c4 = 42.5"))
	filter.Tenfold, filter.Streamed = true, true
	return []benchmark{
		{
			Name: "first 100 rows over 50 Mbit/s, Chromium", Tables: []string{"rows"}, Ratio: 2,
			Ours: opening(1, inChromium("rows", broadband, `async (table) => (await table.rows({limit: 100})).map((row) => row.id + row.c5)`)),
			Peer: "hyparquet", Theirs: func(r *run) sample { return r.hyparquet(broadband) },
		},
		{
			Name: "point filter, Chromium", Tables: []string{"rows"},
			Ours: opening(1, inChromium("rows", harness.TabOptions{Direct: true}, `async (table) => (await table.rows({where: "id = 234567"})).length`)),
		},
		{Name: "rows view, Chromium", Tables: []string{"rows"}, Ours: opening(1, inPage("rows", "view=rows"))},
		versus("point filter, CLI", "point", lines("rows", "rows", "--where", "id = 1234567")),
		versus("count of a filter, CLI", "count", func(r *run) sample { return r.count("--where", "c4 < 5000") }),
		filter, arrow,
		versus("rows as CSV, CLI", "csv", export("csv")),
		versus("rows as Parquet, CLI", "parquet", export("parquet")),
		{Name: "rows as JSON Lines, CLI", Tables: []string{"rows"}, Ours: export("jsonl"), MaxMB: 300},
	}
}

func (r *run) count(args ...string) sample {
	s := r.cli(append([]string{"rows", r.table("rows"), "--count"}, args...)...)
	s.Answer = strings.TrimSpace(s.Answer)
	return s
}

// export writes every row to the null device. Its answer is the table's count.
func export(format string) func(*run) sample {
	return func(r *run) sample {
		null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
		r.must(err)
		defer func() { _ = null.Close() }()
		command := harness.Command(r, nil, "rows", r.table("rows"), "--format", format)
		command.Stdout = null
		s := r.timed(command)
		s.Answer = r.count().Answer
		return s
	}
}

// lines runs a command on a table. Its answer is how many records it prints.
func lines(command, table string, args ...string) func(*run) sample {
	return func(r *run) sample {
		s := r.cli(append([]string{command, r.table(table), "--format", "jsonl"}, args...)...)
		s.Answer = fmt.Sprint(strings.Count(s.Answer, "\n"))
		return s
	}
}

// opening notes what a measurement in the browser fetches of data and delete
// files, and fails it if they are more than most, unless that is 0.
func opening(most int, measure func(*run) sample) func(*run) sample {
	return func(r *run) sample {
		s := measure(r)
		files, ranges, bytes := map[string]bool{}, map[[2]string]bool{}, 0
		r.mu.Lock()
		for _, request := range r.fetched {
			var first, last int
			if _, err := fmt.Sscanf(request[1], "bytes=%d-%d", &first, &last); err == nil && strings.Contains(request[0], "/data/") && !ranges[request] {
				files[request[0]], ranges[request], bytes = true, true, bytes+last-first+1
			}
		}
		r.mu.Unlock()
		if most > 0 && len(files) > most {
			r.Errorf("it opened %d data and delete files, and %d would do", len(files), most)
		}
		s.Note = fmt.Sprintf("%.1f MB of %d files; %s", float64(bytes)/1e6, len(files), s.Note)
		return s
	}
}

// hyparquet times reading 100 rows of the newest data file, given its address and size.
func (r *run) hyparquet(options harness.TabOptions) sample {
	days, err := os.ReadDir(filepath.Join(r.table("rows"), "data"))
	r.must(err)
	files, err := filepath.Glob(filepath.Join(r.table("rows"), "data", fmt.Sprint("day=", len(days)-1), "*.parquet"))
	r.must(err)
	info, err := os.Stat(files[0])
	r.must(err)
	host := harness.Host(r, harness.Mounts{
		"/npm/":  harness.Files(filepath.Join(testenv.Root(r), "node_modules")),
		"/data/": harness.Files(filepath.Dir(files[0])),
		"/": harness.HTML(`<!doctype html><script type="importmap">
			{"imports": {"fzstd": "/npm/fzstd/esm/index.mjs", "hysnappy": "/npm/hysnappy/js/index.js"}}</script>`),
	})
	t := r.newTab(options)
	t.Go(host + "/")
	t.Do(`async () => {
		window.hyparquet = await import("/npm/hyparquet/src/index.js");
		window.compressors = (await import("/npm/hyparquet-compressors/src/index.js")).compressors;
	}`)
	return t.measured(func() sample {
		return harness.Eval[sample](t.Tab, `async (url, byteLength) => {
			const start = performance.now();
			const file = await hyparquet.asyncBufferFromUrl({url, byteLength});
			const rows = await hyparquet.parquetReadObjects({file, compressors, rowEnd: 100});
			return {seconds: (performance.now() - start) / 1000, answer: String(rows.map((row) => row.id + row.c5))};
		}`, "/data/"+info.Name(), info.Size())
	})
}
