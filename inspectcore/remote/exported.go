package remote

import (
	"context"
	"strconv"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// ElsewhereDir returns the folder of an exported table that holds the files
// under the nth of [Index.Elsewhere].
func ElsewhereDir(n int) string { return "elsewhere/" + strconv.Itoa(n) }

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
	for n, prefix := range d.index.Elsewhere {
		if relative, ok := store.Under(path, prefix); ok && !strings.HasPrefix(path, d.root+"/") {
			path = store.Join(d.root, ElsewhereDir(n)+"/"+relative)
			break
		}
	}
	chunk, err := d.PlainDriver.Read(ctx, path, offset, length)
	absent := api.CodeOf(err) == api.NotFound || api.CodeOf(err) == api.AccessDenied
	if !absent || d.index.RowsOf == "all" || strings.HasPrefix(path, d.root+"/metadata/") {
		return chunk, err
	}
	if d.index.RowsOf == "" {
		return chunk, api.Errorf(api.NotGranted, "this site holds the table's metadata only, and this view needs its data files").In(path).
			Try("Export it again with --with-rows.")
	}
	return chunk, api.Errorf(api.NotGranted, "this site holds the data files of snapshot %s only", d.index.RowsOf).In(path).
		Try("Choose that snapshot, or export again with --with-rows --all-snapshots.")
}
