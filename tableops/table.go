// Package tableops repairs Apache Iceberg tables: it rolls one back to any of
// its snapshots, and upserts a stream of rows by key.
//
// It writes to tables in a catalog that commits atomically, such as a REST
// catalog, and to Hadoop tables on local disk. It only ever adds files and
// snapshots: the only files it deletes are its own, of a commit that is known
// to have failed. Failures are *api.Error values, and progress is reported
// through package progress.
//
// It is native only, and reads tables through inspectcore.
package tableops

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/tableops/internal/hadoop"
)

// Options say how a table's files may be reached.
type Options struct {
	// Allow lists prefixes outside the table's folder where its files may be
	// read and written, as a table with write.data.path needs.
	Allow []string
	// Storage, if set, gives the way to the table's files. It is asked before
	// each commit, so that it can renew credentials.
	Storage func(context.Context) (Storage, error)
}

// Table is a table that can be written. It holds no version of the table:
// each operation starts from the newest. It is safe for concurrent use.
type Table struct {
	name       string
	catalog    table.CatalogIO
	identifier table.Identifier
	options    Options
	folder     *hadoop.Folder // of a Hadoop table
}

// OpenCatalog opens a table of an iceberg-go catalog. A table in an object
// store needs the import of that store's package under iceberg-go/io/gocloud.
func OpenCatalog(ctx context.Context, in table.CatalogIO, identifier table.Identifier, options Options) (*Table, error) {
	t := &Table{name: strings.Join(identifier, "."), catalog: in, identifier: identifier, options: options}
	var kind catalog.Type
	if typed, ok := in.(interface{ CatalogType() catalog.Type }); ok {
		kind = typed.CatalogType()
	}
	if kind == catalog.Glue {
		return nil, RefuseGlue(t.name)
	}
	current, err := t.load(ctx)
	if err != nil {
		return nil, err
	}
	if kind == catalog.Hadoop {
		dir, _ := store.Split(current.MetadataLocation())
		dir, _ = store.Split(dir)
		return OpenFolder(ctx, dir, options)
	}
	return t, nil
}

// Schema returns the table's current schema.
func (t *Table) Schema(ctx context.Context) (*iceberg.Schema, error) {
	current, err := t.load(ctx)
	if err != nil {
		return nil, err
	}
	return current.Schema(), nil
}

func (t *Table) load(ctx context.Context) (*table.Table, error) {
	current, err := t.catalog.LoadTable(ctx, t.identifier)
	switch {
	case err == nil:
		return current, nil
	case errors.Is(err, catalog.ErrNoSuchTable):
		return nil, api.Errorf(api.NotFound, "the catalog has no such table").In(t.name).Try("List its tables with: bergscope tables --catalog CATALOG.")
	case t.folder != nil:
		return nil, t.failure(err, "the table's metadata cannot be loaded for writing", "Make the change with the engine that wrote the table.")
	}
	return nil, t.failure(err, "the catalog did not give the table", "Check the catalog's address and your credentials.")
}

// failure describes an error of a library, unless it is described already.
func (t *Table) failure(err error, what, next string) error {
	if fault := api.AsError(err); fault.Code != api.Internal {
		return fault
	}
	code := api.Unavailable
	if errors.Is(err, fs.ErrPermission) || isDenied(err) {
		code, next = api.AccessDenied, "Use an account that may write to the table."
	}
	return api.Errorf(code, "%s: %w", what, err).In(t.name).Try("%s", next)
}

// version is one version of the table, as the writer and the reader each see it.
type version struct {
	*table.Table
	files  icebergio.WriteFileIO
	reader *source.Table
}

func (t *Table) newest(ctx context.Context) (*version, error) {
	current, err := t.load(ctx)
	if err != nil {
		return nil, err
	}
	v, err := t.connect(ctx, current)
	if err == nil && t.folder == nil && v.reader.Moved { // a folder was checked when it was opened, links and all
		return nil, refuseMoved(v.reader)
	}
	return v, err
}

func (t *Table) connect(ctx context.Context, current *table.Table) (_ *version, err error) {
	v, location := &version{Table: current}, current.MetadataLocation()
	path, local := hadoop.LocalPath(location)
	if local {
		location, v.files = filepath.ToSlash(path), orZero(t.folder).Disk
	}
	reading := source.Options{Allow: t.options.Allow}
	if t.options.Storage != nil {
		storage, err := t.options.Storage(ctx)
		if err != nil {
			return nil, err
		}
		if v.reader, err = source.Open(ctx, storage, source.Canonical(location), reading); !local {
			v.files = storageIO{ctx, storage, v.reader}
		}
		return v, err
	}
	if !local {
		files, err := current.FS(ctx)
		if err != nil {
			return nil, t.failure(err, "the table's storage cannot be opened", "Check your credentials for it.")
		}
		if v.files, _ = files.(icebergio.WriteFileIO); v.files == nil {
			return nil, api.Errorf(api.Unsupported, "the table's storage cannot be written").In(t.name)
		}
	}
	v.reader, err = source.Open(ctx, fileDriver{v.files}, location, reading)
	return v, err
}
