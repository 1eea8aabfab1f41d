package remote

import (
	"context"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Granted is a driver with a fixed set of presigned URLs, which nobody can renew.
type Granted struct {
	Fetch Fetcher
	// URL returns the URL of a path, or why there is none.
	URL func(path string) (string, error)
	// Expires is when the URLs end, and Expired what to say then. The store has
	// the last word, since the local clock may be wrong.
	Expires time.Time
	Expired *api.Error
}

// Read implements [store.Driver].
func (d Granted) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	url, err := d.URL(path)
	if err != nil {
		return store.Chunk{}, err
	}
	chunk, err := d.Fetch.Read(ctx, url, path, offset, length)
	overdue := !d.Expires.IsZero() && time.Now().After(d.Expires)
	if code := api.CodeOf(err); code == api.Expired || overdue && code != "" && code != api.Canceled {
		return store.Chunk{}, d.Expired
	}
	return chunk, err
}

// Lone returns a driver for one presigned URL of a metadata file, and the path
// under which it reads that file.
func Lone(fetch Fetcher, presigned string) (store.Driver, string) {
	location, _ := store.Literal(presigned)
	expires, _ := Expiry(presigned)
	return Granted{Fetch: fetch, Expires: expires, Expired: expiredURL().In(location), URL: func(path string) (string, error) {
		if path == location {
			return presigned, nil
		}
		return "", api.Errorf(api.NotGranted, "a presigned URL opens the metadata file alone, and this view needs the table's other files").In(path).
			Try("The timeline, schema and lineage work as they are. For the rest, use bergscope serve or a link from bergscope share.")
	}}, location
}
