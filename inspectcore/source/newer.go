package source

import (
	"context"
	"strconv"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Superseded reports whether the table's folder shows a later version than the
// one that is open. It reads no metadata file whole, so it suits polling.
func (t *Table) Superseded(ctx context.Context) (bool, error) {
	dir, name := store.Split(t.MetadataFile)
	if match := hadoopName.FindStringSubmatch(name); match != nil {
		version, _ := strconv.ParseInt(match[1], 10, 64) // too many digits give the largest number
		if next, err := t.findVersion(ctx, dir, version+1); next.path != "" || err != nil {
			return next.path != "", err
		}
	}
	if t.hint.path != "" {
		hint, found, err := t.peek(ctx, t.hint.path)
		return found && hintText(hint) != t.hint.text, err
	}
	entries, err := t.Store.List(ctx, dir)
	if api.CodeOf(err) == api.Unsupported {
		return false, nil
	}
	files := metadataFiles(entries)
	return len(files) > 0 && files[0].name != name, err
}
