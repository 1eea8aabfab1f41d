package check_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/check"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestCorpusHasOnlyItsKnownErrors(t *testing.T) {
	for _, table := range testenv.CorpusTables(t) {
		t.Run(table.Name, func(t *testing.T) {
			var want, got []string
			for _, s := range table.Snapshots {
				if s.Unreadable != "" {
					want = append(want, s.MissingFile())
				}
			}
			if table.Refusable() {
				want = []string{path.Base(table.Metadata)}
			}
			found, err := run(t.Context(), store.FS(os.DirFS(table.Dir), table.Dir), table.Dir, check.Query{AllSnapshots: true})
			must(t, err)
			for _, f := range found {
				if f.Severity == api.SeverityError {
					got = append(got, path.Base(f.Path))
				}
			}
			if !slices.Equal(got, want) {
				t.Errorf("got errors in %v, want them in %v", got, want)
			}
		})
	}
}

// The corpus's notes record these oddities.
func TestCorpusWarnings(t *testing.T) {
	for name, code := range map[string]string{
		"dremio-partitionednation":      check.StaleVersionHint,
		"duckdb-big-query-error":        check.WrongSize,
		"duckdb-hive-partitioned-table": check.WrongSize,
		"icebergcxx-dangling-deletes":   check.DanglingDeletes,
		"impala-v3-default-value-avro":  check.MissingStatistics,
	} {
		dir := testenv.CorpusTable(t, name).Dir
		found, err := run(t.Context(), store.FS(os.DirFS(dir), dir), dir, check.Query{})
		if err != nil || !slices.Contains(codes(found), code) {
			t.Errorf("%s: got %v, %v; want %s", name, codes(found), err, code)
		}
	}
}

// tampered is a driver on which one file is replaced or, if its data is nil, gone.
// It notes what was read.
type tampered struct {
	store.Driver
	path string
	data []byte
	read sync.Map
}

func (d *tampered) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	d.read.Store(path, true)
	switch {
	case path != d.path:
		return d.Driver.Read(ctx, path, offset, length)
	case d.data == nil:
		return store.Chunk{}, store.FSError(path, fs.ErrNotExist)
	}
	data := d.data[min(offset, int64(len(d.data))):]
	if length >= 0 {
		data = data[:min(length, int64(len(data)))]
	}
	return store.Chunk{Data: data, Size: int64(len(d.data))}, nil
}

func readRows(ctx context.Context, driver store.Driver, location string, selector api.Selector) error {
	table, err := open(ctx, driver, location)
	if err != nil {
		return err
	}
	rows, err := table.Rows(ctx, inspectcore.RowQuery{Selector: selector})
	if err != nil {
		return err
	}
	for _, err := range values.Batches(rows) {
		if err != nil {
			return err
		}
	}
	return nil
}

const errorPage = "<!DOCTYPE html>\n<html><head><title>503 Service Unavailable</title></head><body><h1>Please reduce your request rate.</h1></body></html>\n"

// needed lists a snapshot's files, each with whether its rows depend on it. A
// delete file that applies to nothing is live, and is never read for rows.
func needed(t *testing.T, table testenv.Expected, want testenv.Snapshot) map[string]bool {
	location := table.Dir + "/" + table.Metadata
	opened, err := open(t.Context(), store.FS(os.DirFS(table.Dir), table.Dir), location)
	must(t, err)
	chosen, err := opened.Meta.Select(api.Selector{Snapshot: want.ID})
	must(t, err)
	files := map[string]bool{location: true}
	add := func(recorded string, forRows bool) {
		file, err := opened.File(recorded, 0)
		must(t, err)
		files[file.Path] = files[file.Path] || forRows
	}
	if list := chosen.Snapshot.ManifestList; list != "" {
		add(list, true)
	}
	manifests, err := manifest.List(t.Context(), opened.Table, chosen.Snapshot)
	must(t, err)
	for _, m := range manifests {
		add(m.Path, m.LiveFiles() != 0)
	}
	live := 0
	for e, err := range manifest.Entries(t.Context(), opened.Table, manifests, manifest.Options{LiveOnly: true}) {
		must(t, err)
		add(e.Path, e.Content == manifest.Data)
		live++
	}
	if live != want.LiveDataFiles+want.LiveDeleteFiles {
		t.Fatalf("snapshot %s has %d live files, want %d", want.ID, live, want.LiveDataFiles+want.LiveDeleteFiles)
	}
	watched := &tampered{Driver: store.FS(os.DirFS(table.Dir), table.Dir)}
	must(t, readRows(t.Context(), watched, location, api.Selector{Snapshot: want.ID}))
	for path := range files {
		_, read := watched.read.Load(path)
		files[path] = files[path] || read
	}
	return files
}

func TestEachNeededFileUnderEachDamage(t *testing.T) {
	for _, table := range testenv.CorpusTables(t) {
		if table.Refusable() {
			continue
		}
		t.Run(table.Name, func(t *testing.T) {
			t.Parallel()
			done := map[string]bool{}
			for _, snapshot := range table.Snapshots {
				if snapshot.Unreadable != "" {
					continue
				}
				files := needed(t, table, snapshot)
				for _, file := range slices.Sorted(maps.Keys(files)) {
					if forRows, seen := done[file]; !seen || !forRows && files[file] {
						done[file] = files[file]
						damageEachWay(t, table, api.Selector{Snapshot: snapshot.ID}, file, files[file])
					}
				}
			}
		})
	}
}

func damageEachWay(t *testing.T, table testenv.Expected, selector api.Selector, file string, forRows bool) {
	whole, err := os.ReadFile(file)
	must(t, err)
	location, name := table.Dir+"/"+table.Metadata, path.Base(file)
	for _, damage := range []struct {
		code string
		data []byte
	}{
		{check.MissingFile, nil}, {check.EmptyFile, []byte{}}, {check.WrongFormat, []byte(errorPage)},
		{check.TruncatedFile, whole[:len(whole)/2]}, {check.TruncatedFile, whole[:len(whole)-3]},
	} {
		driver := &tampered{Driver: store.FS(os.DirFS(table.Dir), table.Dir), path: file, data: damage.data}
		if err := readRows(t.Context(), driver, location, selector); forRows && (err == nil || !strings.Contains(err.Error(), name)) {
			t.Errorf("%s with %d bytes: rows gave %v", name, len(damage.data), err)
		}
		found, err := run(t.Context(), driver, location, check.Query{Selector: selector})
		found = slices.DeleteFunc(found, func(f api.Finding) bool { return f.Severity != api.SeverityError })
		if err != nil || len(found) != 1 || found[0].Code != damage.code || path.Base(found[0].Path) != name {
			t.Errorf("%s with %d bytes: check gave %+v, %v; want %s", name, len(damage.data), found, err, damage.code)
		}
	}
}

// An Avro file that is cut between blocks is valid, so only the manifest can tell.
func TestAvroDataCutAfterItsHeader(t *testing.T) {
	table := testenv.CorpusTable(t, "impala-v3-default-value-avro")
	snapshot := table.Snapshots[0]
	cut := 0
	for file := range needed(t, table, snapshot) {
		if !strings.Contains(file, "/data/") {
			continue
		}
		whole, err := os.ReadFile(file)
		must(t, err)
		marker := string(whole[len(whole)-16:])
		driver := &tampered{Driver: store.FS(os.DirFS(table.Dir), table.Dir), path: file, data: whole[:strings.Index(string(whole), marker)+len(marker)]}
		selector := api.Selector{Snapshot: snapshot.ID}
		if err := readRows(t.Context(), driver, table.Dir+"/"+table.Metadata, selector); err == nil || !strings.Contains(err.Error(), path.Base(file)) {
			t.Errorf("rows gave %v", err)
		}
		found, err := run(t.Context(), driver, table.Dir+"/"+table.Metadata, check.Query{Selector: selector})
		must(t, err)
		mentions(t, withCode(t, found, check.TruncatedFile), path.Base(file))
		cut++
	}
	if cut == 0 {
		t.Fatal("no data file was found")
	}
}
