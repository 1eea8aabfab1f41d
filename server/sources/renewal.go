package sources

import (
	"context"
	"sync"
	"time"

	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/storage"
)

// answerLife is how long a catalog's answer is reused: well within the life of
// any credentials in it.
func answerLife(stores *storage.Stores) time.Duration {
	const longest = 5 * time.Minute
	if ends := stores.Expires(); !ends.IsZero() {
		return min(longest, time.Until(ends)/2)
	}
	return longest
}

// renewal keeps the credentials that a catalog vended alive through a long command.
type renewal struct {
	mu     sync.Mutex
	stores *storage.Stores
	due    time.Time
}

func (r *renewal) use(stores *storage.Stores) {
	r.stores, r.due = stores, time.Now().Add(max(answerLife(stores), time.Second))
}

// Renewed returns Storage with the catalog's latest credentials. If the catalog
// fails, the last ones stay: the store will say when they have ended.
func (p *Place) Renewed(ctx context.Context) *storage.Scope {
	r := p.renewal
	if r == nil {
		return p.Storage
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Now().After(r.due) {
		if located, err := p.Catalog.Locate(ctx, p.Identifier); err == nil {
			r.use(located.Stores)
		} else if ctx.Err() == nil {
			r.use(r.stores)
		}
	}
	return p.Storage.Using(r.stores)
}

// renewing is the driver of a place that has a renewal.
type renewing struct{ place *Place }

func (d renewing) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	return d.place.Renewed(ctx).Read(ctx, path, offset, length)
}

func (d renewing) List(ctx context.Context, dir string) ([]store.Entry, error) {
	return d.place.Renewed(ctx).List(ctx, dir)
}
