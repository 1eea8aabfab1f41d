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
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/formats"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/tableops/internal/hadoop"
)

// Options say how a table's files may be reached.
type Options struct {
	// Allow lists prefixes outside the table's folder where its files may be
	// read and written, as a table with write.data.path needs.
	Allow []string
	// Driver, if set, reads the table's files in place of the catalog's own storage client.
	Driver store.Driver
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

// RefuseGlue is the error for a write to a table of AWS Glue's own catalog API.
func RefuseGlue(name string) error {
	return api.Errorf(api.Unsupported, "the table is in AWS Glue, which Bergscope only reads").In(name).
		Try("Give Glue's Iceberg REST endpoint, https://glue.REGION.amazonaws.com/iceberg, as --catalog, or make the change in Athena or Spark.")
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
	files, err := current.FS(ctx)
	if err != nil {
		return nil, t.failure(err, "the table's storage cannot be opened", "Check your credentials for it.")
	}
	v := &version{Table: current}
	var writable bool
	if v.files, writable = files.(icebergio.WriteFileIO); !writable {
		return nil, api.Errorf(api.Unsupported, "the table's storage cannot be written").In(t.name)
	}
	location := current.MetadataLocation()
	if path, local := hadoop.LocalPath(location); local {
		location = path
		if _, theirs := files.(icebergio.LocalFS); theirs {
			v.files = hadoop.Disk{}
		}
	}
	driver := t.options.Driver
	if driver == nil {
		driver = fileDriver{v.files}
	}
	v.reader, err = source.Open(ctx, driver, location, source.Options{Allow: t.options.Allow, Formats: formats.All()})
	return v, err
}

// fileDriver lets the reader use the writer's storage client.
type fileDriver struct{ files icebergio.IO }

func (d fileDriver) Read(_ context.Context, path string, offset, length int64) (store.Chunk, error) {
	file, err := d.files.Open(path)
	if err != nil {
		return store.Chunk{}, unreadable(path, err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return store.Chunk{}, unreadable(path, err)
	}
	if rest := max(info.Size()-offset, 0); length < 0 || length > rest {
		length = rest
	}
	data := make([]byte, length)
	if length > 0 {
		if n, err := file.ReadAt(data, offset); n < len(data) || err != nil && !errors.Is(err, io.EOF) {
			return store.Chunk{}, unreadable(path, err)
		}
	}
	return store.Chunk{Data: data, Size: info.Size()}, nil
}

func unreadable(path string, err error) error {
	code := api.Unavailable
	if errors.Is(err, os.ErrNotExist) {
		code = api.NotFound
	} else if errors.Is(err, os.ErrPermission) {
		code = api.AccessDenied
	}
	return api.Errorf(code, "the file cannot be read: %w", err).In(path)
}
