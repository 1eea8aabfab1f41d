package tableops_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/tableops"
)

func twoCommits(t *testing.T, version int) (f *fixture, good, bad int64) {
	f = newFixture(t, version, schemaOf("id long", "v string"))
	return f, f.csv("id,v", "1,good").Snapshots[0], f.csv("id,v", "1,bad", "2,bad").Snapshots[0]
}

func TestARollbackCanBeUndone(t *testing.T) {
	eachVersion(t, 1, func(t *testing.T, version int) {
		f, good, bad := twoCommits(t, version)
		keep := table.NewSetSnapshotRefUpdate(table.MainBranch, bad, table.BranchRef, 0, 86_400_000, 5)
		_, _, err := f.catalog.CommitTable(t.Context(), identifier(), nil, []table.Update{keep})
		check(t, err)
		result := must(f.Rollback(t.Context(), good, tableops.RollbackOptions{ExpectCurrent: &bad}))
		if !result.Changed || *result.Previous != bad {
			t.Errorf("got %+v", result)
		}
		f.expect("1,good")
		must(f.Rollback(t.Context(), *result.Previous, tableops.RollbackOptions{}))
		f.expect("1,bad", "2,bad")
		f.expectHintIsNewest()

		var log []int64
		var last int64
		loaded := must(f.catalog.LoadTable(t.Context(), identifier())).Metadata()
		for entry := range loaded.SnapshotLogs() {
			if entry.TimestampMs < last {
				t.Errorf("snapshot %d became current at %d, before the entry ahead of it", entry.SnapshotID, entry.TimestampMs)
			}
			log, last = append(log, entry.SnapshotID), entry.TimestampMs
		}
		if log = slices.Compact(log); !slices.Equal(log, []int64{good, bad, good, bad}) || len(loaded.Snapshots()) != 2 {
			t.Errorf("the log is %v, of %d snapshots", log, len(loaded.Snapshots()))
		}
		if main := loaded.Ref(); *main.MinSnapshotsToKeep != 5 || *main.MaxSnapshotAgeMs != 86_400_000 || main.MaxRefAgeMs != nil {
			t.Errorf("the retention of main became %+v", main)
		}
	})
}

func TestRollbacksThatChangeNothing(t *testing.T) {
	f, good, bad := twoCommits(t, 2)
	before := f.files()
	if result := must(f.Rollback(t.Context(), good, tableops.RollbackOptions{DryRun: true})); !result.Changed || *result.Previous != bad {
		t.Errorf("the dry run gave %+v", result)
	}
	if result := must(f.Rollback(t.Context(), bad, tableops.RollbackOptions{})); result.Changed {
		t.Errorf("a rollback to the current snapshot gave %+v", result)
	}
	_, err := f.Rollback(t.Context(), 42, tableops.RollbackOptions{})
	wantError(t, err, api.BadArgument, "no snapshot 42")
	_, err = f.Rollback(t.Context(), good, tableops.RollbackOptions{ExpectCurrent: new(int64(42))})
	wantError(t, err, api.Conflict, "moved on", api.ID(bad))
	if !slices.Equal(before, f.files()) {
		t.Error("files were written")
	}
}

func TestARollbackNeverUndoesACommitThatNobodySaw(t *testing.T) {
	f, good, _ := twoCommits(t, 2)
	f.rivalBefore(1, func(other *fixture) { other.csv("id,v", "3,unseen") })
	_, err := f.Rollback(t.Context(), good, tableops.RollbackOptions{})
	wantError(t, err, api.Conflict, "moved on", api.ID(f.current()))
	f.expect("1,bad", "2,bad", "3,unseen")
}

func TestARollbackNeedsEveryFileOfItsSnapshot(t *testing.T) {
	eachVersion(t, 2, func(t *testing.T, version int) {
		f, good, bad := twoCommits(t, version)
		must(f.Rollback(t.Context(), good, tableops.RollbackOptions{}))
		tried := 0
		for _, path := range f.files() {
			if strings.HasSuffix(path, ".json") || strings.HasSuffix(path, ".text") || strings.Contains(path, "snap-"+api.ID(good)) {
				continue
			}
			check(t, os.Rename(path, path+".away"))
			_, err := f.Rollback(t.Context(), bad, tableops.RollbackOptions{})
			wantError(t, err, api.NotFound, filepath.Base(path), "it is gone")
			check(t, os.Rename(path+".away", path))
			tried++
		}
		if f.current() != good || tried != 7 { // two data files, one of deletes, their manifests and the list
			t.Errorf("%d files were tried, and snapshot %d is current", tried, f.current())
		}
	})
}

func TestARollbackRescuesATableWhoseCurrentSnapshotIsBroken(t *testing.T) {
	f, good, _ := twoCommits(t, 2)
	check(t, os.Remove(f.meta().Current().ManifestList))
	must(f.Rollback(t.Context(), good, tableops.RollbackOptions{}))
	f.expect("1,good")
}

type glue struct{ table.CatalogIO }

func (glue) CatalogType() catalog.Type { return catalog.Glue }

func TestRefusals(t *testing.T) {
	f, _, _ := twoCommits(t, 2)
	copied := filepath.Join(t.TempDir(), "copy")
	check(t, os.CopyFS(copied, os.DirFS(f.dir)))
	managed, _, _ := twoCommits(t, 2)
	for i, path := range must(filepath.Glob(managed.dir + "/metadata/v*.json")) {
		check(t, os.Rename(path, filepath.Join(filepath.Dir(path), "0000"+api.ID(int64(i))+"-9c12d441-03fe-4693-9a96-a0705ddf69c1.metadata.json")))
	}
	check(t, os.Remove(managed.dir+"/metadata/version-hint.text"))
	for _, tc := range []struct {
		location   string
		code       api.Code
		cause, way string
	}{
		{managed.dir, api.Unsupported, "catalog-style file name", "--catalog"},
		{copied, api.Unsupported, "a copy or was moved", "the original table"},
		{"s3://lake/orders", api.Unsupported, "object store", "REST catalog"},
		{"https://example.invalid/orders", api.Unsupported, "can only be read", "--catalog"},
		{"https://example.invalid/index.html#share=abc", api.Unsupported, "share link", "your own credentials"},
		{f.dir + "/metadata/v2.metadata.json", api.Conflict, "moved on to v3", "the table's folder"},
	} {
		_, err := tableops.OpenFolder(t.Context(), tc.location, tableops.Options{})
		wantError(t, err, tc.code, tc.cause, tc.way)
	}
	_, err := tableops.OpenCatalog(t.Context(), glue{}, identifier(), tableops.Options{})
	wantError(t, err, api.Unsupported, "Glue", "REST endpoint")
}

func TestWritesStayInTheTableUnlessAllowed(t *testing.T) {
	elsewhere := t.TempDir()
	f := newFixture(t, 2, schemaOf("id long"), "write.data.path", elsewhere)
	_, err := f.tryCSV(keyed("id"), "id", "1")
	wantError(t, err, api.OutsideTable, "--allow")
	if len(must(os.ReadDir(elsewhere))) > 0 {
		t.Fatal("a file was written outside the table")
	}
	f.Table = must(tableops.OpenFolder(t.Context(), f.dir, tableops.Options{Allow: []string{elsewhere}}))
	f.csv("id", "1")
	if result := f.csv("id", "1"); result.Unchanged != 1 || len(must(os.ReadDir(elsewhere))) != 1 {
		t.Errorf("with the folder allowed: %+v", result)
	}
}

func TestMetadataStaysAsTheTableKeepsIt(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long"))
	f.alter(func(tx *table.Transaction) error {
		return tx.SetProperties(map[string]string{"write.metadata.compression-codec": "gzip", "write.metadata.previous-versions-max": "2"})
	})
	f.csv("id", "1")
	f.csv("id", "2")
	f.expect("1", "2")
	loaded := must(f.catalog.LoadTable(t.Context(), identifier()))
	if previous := slices.Collect(loaded.Metadata().PreviousFiles()); filepath.Base(loaded.MetadataLocation()) != "v4.gz.metadata.json" || len(previous) != 2 {
		t.Errorf("the table is at %s, after %v", loaded.MetadataLocation(), previous)
	}
}
