package main

import (
	"fmt"
	"path/filepath"
)

// upsertLimit is how many seconds PyIceberg's upsert may take before it is cut off.
const upsertLimit = 15

// Upserts loads 200,000 rows into 1,000,000: half change rows all over the
// table, and half are new. Ten times the input goes into the same table.
func (suites) Upserts() []benchmark {
	upsert := func(name, key string) benchmark {
		return benchmark{
			Name: name, Ratio: 2, Tenfold: true, Streamed: true,
			Ours: func(r *run) sample {
				dir, job := r.upsertJobs(key)
				s := r.cli("upsert", filepath.Join(dir, "table"), filepath.Join(dir, "input.parquet"), "--key", key)
				s.Answer = string(r.output(r.script("upserts.py", job("answer")...)))
				return s
			},
			Peer: fmt.Sprintf("PyIceberg (cut off at %d s)", upsertLimit),
			Theirs: func(r *run) sample {
				_, job := r.upsertJobs(key)
				return r.python("upserts.py", job("time")...)
			},
		}
	}
	return []benchmark{upsert("upsert, single key", "id"), upsert("upsert, composite key", "shop,receipt")}
}

// upsertJobs makes a fresh table and its input, and returns the arguments of upserts.py for a job on them.
func (r *run) upsertJobs(key string) (dir string, job func(name string) []string) {
	dir = r.TempDir()
	tableRows, inputRows := int(1_000_000*r.options.scale), int(200_000*r.scale)
	job = func(name string) []string {
		return []string{name, dir, key, fmt.Sprint(r.seed), fmt.Sprint(tableRows), fmt.Sprint(inputRows), fmt.Sprint(upsertLimit)}
	}
	r.output(r.script("upserts.py", job("make")...))
	return dir, job
}
