package tableops

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/tableops/internal/hadoop"
)

// OpenFolder opens a Hadoop table on local disk, by its folder or its newest
// metadata file. It refuses a table that cannot be written safely by path: one
// that a catalog manages, a copy, or one in an object store.
func OpenFolder(ctx context.Context, location string, options Options) (*Table, error) {
	if err := RefuseRemote(location); err != nil {
		return nil, err
	}
	path, _ := hadoop.LocalPath(location)
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	root := filepath.VolumeName(path) + "/"
	driver := store.FS(os.DirFS(root), root)
	if options.Storage != nil {
		if driver, err = options.Storage(ctx); err != nil {
			return nil, err
		}
	}
	open := func(path string) (*source.Table, error) {
		return source.Open(ctx, driver, filepath.ToSlash(path), source.Options{})
	}
	opened, err := open(path)
	if err != nil {
		return nil, err
	}
	folder := &hadoop.Folder{Dir: filepath.FromSlash(opened.Location)}
	if err := refuseCatalogFolder(opened, open); err != nil {
		return nil, err
	}
	if recorded, local := hadoop.LocalPath(opened.Meta.Location); !local || !sameFolder(recorded, folder.Dir) {
		return nil, refuseMoved(opened)
	}
	seen, _ := hadoop.VersionOf(filepath.Base(opened.MetadataFile))
	newest, newestFile, err := folder.Newest()
	if err == nil && newest > seen && !strings.Contains(filepath.Base(path), ".metadata.json") {
		if opened, err = open(path); err == nil { // a commit may have landed just now
			seen, _ = hadoop.VersionOf(filepath.Base(opened.MetadataFile))
		}
	}
	if err != nil {
		return nil, api.AsError(err).In(folder.Dir)
	} else if newest > seen {
		return nil, api.Errorf(api.Conflict, "this is version %d of the table, but it has moved on to %s", seen, filepath.Base(newestFile)).
			In(opened.MetadataFile).Try("Look at the newest version, then give the table's folder; version-hint.text should hold %d.", newest)
	}
	return &Table{name: opened.Location, catalog: folder, folder: folder, options: options}, nil
}

func sameFolder(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// finish repairs the version hint, which a writer that was killed may have left behind.
func (t *Table) finish() error {
	if t.folder == nil {
		return nil
	}
	if err := t.folder.UpdateHint(); err != nil {
		return t.failure(err, "the change is committed, but version-hint.text could not be updated", "Run the command again to repair the hint.")
	}
	return nil
}
