package source_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestCorpusTablesOpenAtTheirNewestMetadata(t *testing.T) {
	for _, want := range testenv.CorpusTables(t) {
		t.Run(want.Name, func(t *testing.T) {
			if want.Refusable() {
				_, err := source.Open(t.Context(), store.FS(os.DirFS(want.Dir), want.Dir), want.Dir, source.Options{})
				if e := api.AsError(err); e == nil || e.Code != api.Corrupt || e.File != filepath.Join(want.Dir, want.Metadata) {
					t.Fatalf("got %v; want the metadata file refused", err)
				}
				return
			}
			table := testenv.OpenTable(t, want.Dir)
			if table.MetadataFile != filepath.Join(want.Dir, want.Metadata) || table.Meta.FormatVersion != want.FormatVersion {
				t.Errorf("opened %s, version %d; want %s, version %d", table.MetadataFile, table.Meta.FormatVersion, want.Metadata, want.FormatVersion)
			}
			for name, ref := range want.Refs {
				if got := table.Meta.Refs[name]; api.ID(got.SnapshotID) != ref.ID || got.Type != ref.Type {
					t.Errorf("ref %s is %+v; want %+v", name, got, ref)
				}
			}
			for _, snapshot := range want.Snapshots {
				checkSnapshot(t, table, snapshot)
			}
		})
	}
}

func checkSnapshot(t *testing.T, table *source.Table, want testenv.Snapshot) {
	t.Helper()
	chosen, err := table.Meta.Select(api.Selector{Snapshot: want.ID})
	if err != nil {
		t.Fatal(err)
	}
	if want.Unreadable != "" || chosen.Snapshot.ManifestList == "" {
		return
	}
	var columns []string
	for _, f := range chosen.Schema.Fields() {
		columns = append(columns, f.Name)
	}
	if !slices.Equal(columns, want.Columns) {
		t.Errorf("snapshot %s has the columns %q; want %q", want.ID, columns, want.Columns)
	}
	file, err := table.File(chosen.Snapshot.ManifestList, 0)
	if err == nil {
		_, err = file.ReadAll(t.Context())
	}
	if err != nil {
		t.Error(err)
	}
}
