package catalogs

import (
	"context"
	"regexp"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/storage"
)

// warehouse is a Hadoop catalog: folders are namespaces, down to those that
// hold Iceberg metadata. It lists through a storage.Scope, so the guards and
// credentials are those of every other read.
type warehouse struct{ *Catalog }

// probes is how many folders of one namespace are looked into at once.
const probes = 48

func (w warehouse) folder(parts []string) (string, error) {
	dir := w.Warehouse
	for _, part := range parts {
		dir = store.Join(dir, part)
	}
	return dir, w.Stores.Within(w.Warehouse).Check(dir)
}

func (w warehouse) locate(_ context.Context, identifier []string) (Located, error) {
	dir, err := w.folder(identifier)
	return Located{Location: dir, Stores: w.Stores}, err
}

func (w warehouse) children(ctx context.Context, namespace []string) (Level, error) {
	dir, err := w.folder(namespace)
	if err != nil {
		return Level{}, err
	}
	scope := w.Stores.Within(w.Warehouse)
	entries, err := store.Retry(ctx, func() ([]store.Entry, error) { return scope.List(ctx, dir) })
	if err != nil {
		return Level{}, err
	}
	var names []string
	for _, entry := range entries {
		if source.MarksOtherFormat(entry) {
			return Level{}, nil
		}
		// Hidden folders and Hive's partition folders hold no tables.
		if entry.Dir && !strings.HasPrefix(entry.Name, ".") && !strings.Contains(entry.Name, "=") {
			names = append(names, entry.Name)
		}
	}
	isTable, err := parallel.Map(ctx, names, probes, func(ctx context.Context, name string) (bool, error) {
		found, err := IsTable(ctx, scope, store.Join(dir, name))
		if code := api.CodeOf(err); code == api.AccessDenied || code == api.OutsideTable {
			return false, nil // reported when that folder is listed
		}
		return found, err
	})
	if err != nil {
		return Level{}, err
	}
	var level Level
	for i, name := range names {
		if isTable[i] {
			level.Tables = append(level.Tables, name)
		} else {
			level.Namespaces = append(level.Namespaces, name)
		}
	}
	return level, nil
}

// icebergFile matches what only an Iceberg metadata folder holds, checksum
// files included, so that the first few entries of a long listing decide.
var icebergFile = regexp.MustCompile(`\.metadata\.json|version-hint\.text|^\.?snap-.*\.avro|-m\d+\.avro`)

// IsTable reports whether dir has a folder of Iceberg metadata.
func IsTable(ctx context.Context, scope *storage.Scope, dir string) (bool, error) {
	const pageSize, enough = 10, 200
	return store.Retry(ctx, func() (bool, error) {
		seen := 0
		for entry, err := range scope.Entries(ctx, store.Join(dir, "metadata"), pageSize) {
			if api.CodeOf(err) == api.NotFound || seen == enough {
				break
			}
			if seen++; err != nil || !entry.Dir && icebergFile.MatchString(entry.Name) {
				return err == nil, err
			}
		}
		return false, nil
	})
}
