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

func refuseMoved(opened *source.Table) error {
	return api.Errorf(api.Unsupported, "the table is a copy or was moved: it records its location as %s, which is where other engines would look for new files", opened.Meta.Location).
		In(opened.Location).Try("Make the change on the original table, or move this folder back to that location.")
}

// RefuseRemote returns why a table named by a URL cannot be written, or nil for a local path.
func RefuseRemote(location string) error {
	if _, fragment, linked := strings.Cut(location, "#"); linked && store.IsHTTP(location) {
		what := "a page link"
		if link, _ := api.ParseLink("#" + fragment); link.Share != "" {
			what = "a share link"
		}
		return api.Errorf(api.Unsupported, "%s only lets you read a table", what).
			Try("Name the table through its catalog (namespace.table --catalog URL) with your own credentials, or ask its owner to make the change.")
	}
	path, _ := store.Literal(location) // without any signature
	if store.IsHTTP(location) {
		return api.Errorf(api.Unsupported, "a table at an HTTP address can only be read").In(path).
			Try("Name the table through its catalog (namespace.table --catalog URL), or by its folder on the machine that holds it.")
	}
	if _, local := hadoop.LocalPath(location); !local {
		return api.Errorf(api.Unsupported, "a Hadoop table in an object store cannot be written safely: with no catalog to order commits, two writers can overwrite each other").
			In(path).Try("Name the table through its REST catalog (namespace.table --catalog URL); if it has none, register it in one first.")
	}
	return nil
}

// refuseCatalogFolder refuses a folder whose newest metadata file a catalog wrote.
func refuseCatalogFolder(opened *source.Table, open func(string) (*source.Table, error)) error {
	dir, name := store.Split(opened.MetadataFile)
	if _, numbered := hadoop.VersionOf(name); numbered && filepath.Base(dir) == "metadata" {
		name = ""
		entries, _ := os.ReadDir(dir) // sorted, and just read by the reader
		for _, entry := range entries {
			if source.IsCatalogStyle(entry.Name()) {
				name = entry.Name()
			}
		}
		if name == "" {
			return nil
		}
		// Files from before the table left its catalog are harmless.
		if rival, err := open(store.Join(dir, name)); err == nil && rival.Meta.LastUpdatedMs <= opened.Meta.LastUpdatedMs {
			return nil
		}
	}
	return api.Errorf(api.Unsupported, "the table belongs to a catalog: %s is a catalog-style file name, so only the catalog can say what is current, and it would not see a commit made here", name).
		In(opened.Location).Try("Name the table through its catalog: namespace.table --catalog URL.")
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
