package remote

import (
	"context"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// AllRows is the [Index.RowsOf] of a table that was exported whole.
const AllRows = "all"

// Locate returns where a path's copy lies, in a table that was exported to root.
func (index Index) Locate(root, path string) string {
	for n, prefix := range index.Elsewhere {
		if relative, ok := store.Under(path, prefix); ok && !strings.HasPrefix(path, root+"/") {
			return store.Join(root, "elsewhere/"+strconv.Itoa(n)+"/"+relative)
		}
	}
	return path
}

// Exported returns a driver for the table that was exported to root. It knows
// a file that was left out on purpose from one that is lost.
func (d *PlainDriver) Exported(root string, index Index) store.Driver {
	return exported{d, root, index}
}

type exported struct {
	*PlainDriver
	root  string
	index Index
}

func (d exported) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	path = d.index.Locate(d.root, path)
	chunk, err := d.PlainDriver.Read(ctx, path, offset, length)
	absent := api.CodeOf(err) == api.NotFound || api.CodeOf(err) == api.AccessDenied
	if !absent || d.index.RowsOf == AllRows || strings.HasPrefix(path, d.root+"/metadata/") {
		return chunk, err
	}
	if d.index.RowsOf == "" {
		return chunk, api.Errorf(api.NotGranted, "this site holds the table's metadata only, and this view needs its data files").In(path).
			Try("Export it again with --with-rows.")
	}
	return chunk, api.Errorf(api.NotGranted, "this site holds the data files of snapshot %s only", d.index.RowsOf).In(path).
		Try("Choose that snapshot, or export again with --with-rows --all-snapshots.")
}
