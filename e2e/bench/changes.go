package main

import (
	"os"
	"path/filepath"

	"github.com/bergscope/bergscope/e2e/harness"
)

// Changes measures diff and blame, on the table that make_changes.py describes.
func (suites) Changes() []benchmark {
	browser := func(job string) func(*run) sample {
		return inChromium("changes", harness.TabOptions{Direct: true}, job)
	}
	diff := func(from, to string) func(*run) sample {
		return browser(`(table) => table.diff("` + from + `", "` + to + `", {key: ["id"], count: true}).then(([{count}]) => count)`)
	}
	on := func(b benchmark, want string, ours func(*run) sample) benchmark {
		b.Tables, b.Ours = []string{"rows"}, func(r *run) sample {
			if _, err := os.Stat(filepath.Join(r.table("changes"), "metadata", "version-hint.text")); err != nil {
				r.output(r.script("make_changes.py", r.tables()))
			}
			s := ours(r)
			if want != "" && s.Answer != want {
				r.Errorf("the answer is %s; want %s", s.Answer, want)
			}
			return s
		}
		return b
	}
	return []benchmark{
		// These two open the same files whatever the table's size: the changed one, its deletes and
		// the new rows; and the four versions of the file that holds the key.
		on(benchmark{Name: "diff of 10 updated rows, Chromium", Tenfold: true, Streamed: true}, "20", opening(3, diff("base", "updated"))),
		on(benchmark{Name: "blame of one key, Chromium", Tenfold: true, Streamed: true}, "",
			opening(4, browser(`async (table) => (await table.blame({where: "id = 234567", key: ["id"]})).length`))),
		on(benchmark{Name: "diff of a compaction of 1,000,000 rows, Chromium", MaxMB: 450}, "0", opening(0, diff("updated", "copied"))),
		on(benchmark{Name: "diff of a shuffle of 1,000,000 rows, Chromium", MaxMB: 450}, "", opening(0, diff("copied", "shuffled"))),
		on(benchmark{Name: "diff view of 1,000,000 updated rows, Chromium", MaxMB: 450}, "",
			opening(0, inPage("changes", "view=diff&from=shuffled&to=repriced&key=id"))),
		on(benchmark{
			Name: "diff of a shuffle of 1,000,000 rows, CLI", Peer: "PyIceberg", Theirs: pyiceberg("changes", "diff"), Ratio: 2, Tenfold: true, Streamed: true,
		}, "", lines("diff", "changes", "copied", "shuffled")),
	}
}
