// Package source opens a table where it lies: it finds the current metadata
// file, and maps the paths that the table records onto paths that may be read.
// Every other package of the core takes its Table.
package source

import (
	"context"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/datafile/avrodata"
	"github.com/bergscope/bergscope/inspectcore/datafile/orc"
	"github.com/bergscope/bergscope/inspectcore/datafile/parquet"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Options are what a table needs besides its storage.
type Options struct {
	// Allow lists prefixes outside the table's folder that may be read.
	Allow []string
	// Offload, if set, shares decoding with other browser workers.
	Offload Offloader
}

// Offloader runs a manifest.Trimmer on other threads. Natively goroutines do as
// well, so there is none.
type Offloader interface {
	// Capacity is how many manifests the threads take at once.
	Capacity() int
	// Start has the threads started, unless they are running.
	Start()
	// Trim gives nil if no thread is free, or if the work fails.
	Trim(ctx context.Context, options string, manifest []byte) []byte
}

// Table is one version of a table, and the way to its files. It is safe for
// concurrent use.
type Table struct {
	Meta *metadata.Metadata
	// Location is the folder where the table lies, which for a moved table is
	// not the one that it records.
	Location string
	// MetadataFile is the path of the file that Meta was read from.
	MetadataFile string
	// Moved tells that the table does not lie at its recorded location.
	Moved bool
	// Notes are sentences that the user should see about how the table was opened.
	Notes []string
	Store *store.Store
	Options

	roots []root
	hint  followedHint // zero unless one led to MetadataFile
}

// Open reads the table whose folder or metadata file is at location, a literal
// path as package store describes.
func Open(ctx context.Context, driver store.Driver, location string, options Options) (t *Table, err error) {
	defer parallel.Recover(&err)
	t = &Table{Store: store.New(driver), Options: options}
	if err := t.locate(ctx, strings.TrimRight(location, "/")); err != nil {
		return nil, err
	}
	t.findRoots()
	return t, nil
}

// Name returns the last name of the table's folder.
func (t *Table) Name() string {
	_, name := store.Split(t.Location)
	if name == "" {
		return t.Location
	}
	return name
}

// Prepare announces that the recorded paths are about to be read.
func (t *Table) Prepare(ctx context.Context, recordedPaths []string) {
	if _, gains := t.Store.Driver().(store.Preparer); !gains {
		return
	}
	paths := make([]string, 0, len(recordedPaths))
	for _, recorded := range recordedPaths {
		if file, err := t.File(recorded, 0); err == nil {
			paths = append(paths, file.Path)
		}
	}
	t.Store.Prepare(ctx, paths)
}

// OpenData opens a data or delete file, given as its manifest entry has it.
func (t *Table) OpenData(ctx context.Context, recordedPath, format string, sizeHint int64) (datafile.Reader, error) {
	file, err := t.File(recordedPath, sizeHint)
	if err != nil {
		return nil, err
	}
	switch strings.ToUpper(format) {
	case "PARQUET":
		return parquet.Open(ctx, file)
	case "AVRO":
		return avrodata.Open(ctx, file)
	case "ORC":
		return orc.Open(ctx, file)
	}
	return nil, api.Errorf(api.Unsupported, "the file's format is %q, and Bergscope reads Parquet, Avro and ORC", format).In(recordedPath).
		Try("Read the table with the engine that wrote it.")
}

// SelectSnapshot resolves a selector for a question that needs no schema, so a
// snapshot whose schema is gone will do. It gives nil for an empty table.
func (t *Table) SelectSnapshot(selector api.Selector) (*metadata.Snapshot, error) {
	chosen, err := t.Meta.Select(selector)
	if chosen.Snapshot != nil {
		return chosen.Snapshot, nil
	}
	return nil, err
}
