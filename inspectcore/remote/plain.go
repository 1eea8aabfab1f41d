package remote

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// IndexFile is the name of the [Index] in an exported table's metadata folder.
const IndexFile = "bergscope-index.json"

// IndexVersion is the newest format version of an [Index].
const IndexVersion = 1

// Index stands in for the listing that a static host lacks, and says how much
// of the table was exported.
type Index struct {
	Version int `json:"version"`
	// Metadata is the name of the table's metadata file.
	Metadata string `json:"metadata"`
	// RowsOf is the id of the one snapshot whose data files were copied, "all",
	// or empty for none.
	RowsOf string `json:"rowsOf,omitempty"`
	// Elsewhere lists the recorded prefixes outside the table's folder whose
	// files were copied. Those under the Nth are in the table's "elsewhere/N".
	Elsewhere []string `json:"elsewhere,omitempty"`
}

// PlainDriver reads http and https paths that need no signature.
type PlainDriver struct{ fetch Fetcher }

// Plain returns a driver for any static host. It lists only folders that hold
// an [Index].
func Plain(fetch Fetcher) *PlainDriver { return &PlainDriver{fetch: fetch} }

// Read implements [store.Driver].
func (d *PlainDriver) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	if !store.IsHTTP(path) {
		return store.Chunk{}, api.Errorf(api.Unsupported, "this file cannot be fetched from a plain URL").In(path).
			Try("Open the table with bergscope serve, which signs URLs for its store.")
	}
	return d.fetch.Read(ctx, store.URL(path), path, offset, length)
}

// List implements [store.Lister].
func (d *PlainDriver) List(ctx context.Context, dir string) ([]store.Entry, error) {
	index, err := d.Index(ctx, dir)
	switch api.CodeOf(err) {
	case "":
		return []store.Entry{{Name: index.Metadata}}, nil
	case api.NotFound, api.AccessDenied:
		return nil, api.Errorf(api.Unsupported, "a plain host cannot list a folder").In(dir).Try("Give the URL of the table's metadata file.")
	}
	return nil, err
}

// Index reads the index in an exported table's metadata folder.
func (d *PlainDriver) Index(ctx context.Context, dir string) (Index, error) {
	path := store.Join(dir, IndexFile)
	chunk, err := d.Read(ctx, path, 0, -1)
	if err != nil {
		return Index{}, err
	}
	var index Index
	err = json.Unmarshal(chunk.Data, &index)
	switch {
	case index.Version > IndexVersion:
		return Index{}, api.Errorf(api.Unsupported, "this index has format version %d, and this Bergscope reads up to %d", index.Version, IndexVersion).
			In(path).Try("Open it with the page that was exported with it, or upgrade.")
	case err != nil || index.Version < 1 || index.Metadata == "" || strings.Contains(index.Metadata, "/"):
		return Index{}, api.Errorf(api.Corrupt, "not an index that bergscope export wrote").In(path).Try("Export the table again.")
	}
	return index, nil
}
