package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/bergscope/bergscope/tableops/demo"
)

// demoTable is the small table. The others are those of make_tables.py.
const demoTable = "orders"

// tables returns the folder of the tables of this seed and scale.
func (r *run) tables() string { return r.tablesAt(r.scale) }

func (r *run) tablesAt(scale float64) string {
	dir := r.dir
	if dir == "" {
		cache, err := os.UserCacheDir()
		r.must(err)
		dir = filepath.Join(cache, "bergscope", "bench")
	}
	if r.seed != 1 || scale != 1 {
		dir = filepath.Join(dir, fmt.Sprintf("seed-%d-scale-%g", r.seed, scale))
	}
	dir, err := filepath.Abs(dir)
	r.must(err)
	return dir
}

// table returns the folder of one table.
func (r *run) table(name string) string { return filepath.Join(r.tables(), name) }

func (r *run) makeTables(names []string) {
	for _, name := range names {
		// The hint is written last, so a table that has one is whole.
		if _, err := os.Stat(filepath.Join(r.table(name), "metadata", "version-hint.text")); err == nil {
			continue
		}
		r.Logf("writing %s, which can take minutes", r.table(name))
		switch {
		case name == demoTable:
			_, err := demo.Write(r.ctx, r.tables())
			r.must(err)
		case r.times > 1 && strings.HasPrefix(name, "files"):
			original := filepath.Join(r.tablesAt(r.options.scale), name)
			r.output(r.script("multiply_files.py", original, r.table(name), fmt.Sprint(r.times)))
		default:
			r.output(r.script("make_tables.py", r.tables(), name, "--seed", fmt.Sprint(r.seed), "--scale", fmt.Sprint(r.scale)))
		}
	}
}
