package remote

import (
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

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
type PlainDriver struct {
	fetch    Fetcher
	answered atomic.Bool
}

// Plain returns a driver for any static host. It lists only folders that hold
// an [Index].
func Plain(fetch Fetcher) *PlainDriver { return &PlainDriver{fetch: fetch} }

// Read implements [store.Driver].
func (d *PlainDriver) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	if !IsHTTP(path) {
		return store.Chunk{}, api.Errorf(api.Unsupported, "this file cannot be fetched from a plain URL").In(path).
			Try("Open the table with bergscope serve, which signs URLs for its store.")
	}
	chunk, err := d.fetch.Read(ctx, store.URL(path), path, offset, length)
	if err == nil {
		d.answered.Store(true)
	} else if api.CodeOf(err) == api.Blocked && d.answered.Load() {
		// Many hosts put CORS headers on successes only.
		err = api.Errorf(api.NotFound, "the host answered with a failure whose status the browser hides; the file is probably missing").In(path).
			Try("Check that the file is there. CORS headers on the host's error replies would show the real status.")
	}
	return chunk, err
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

// IsHTTP reports whether a path or URL is on an http or https host.
func IsHTTP(path string) bool {
	scheme, _, found := strings.Cut(path, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}
