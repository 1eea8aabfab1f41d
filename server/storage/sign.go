package storage

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Signed is a batch of presigned GET URLs.
type Signed struct {
	// URLs has one entry for each location, in order.
	URLs []string
	// Expires is when the first of them stops working, which the store's limit
	// or the end of the credentials can make earlier than was asked.
	Expires time.Time
	// Temporary is set when the credentials may end before Expires, at a time
	// that they do not state.
	Temporary bool
}

// Sign makes URLs that need no credentials. Where the store or the credentials
// cannot sign, as on disk, the error is api.Unsupported.
func (s *Scope) Sign(ctx context.Context, locations []string, ttl time.Duration) (Signed, error) {
	if ttl < time.Second {
		return Signed{}, api.Errorf(api.Invalid, "a URL must last at least a second, not %s", ttl)
	}
	signed := Signed{URLs: make([]string, len(locations)), Expires: time.Now().Add(ttl)}
	signers := map[bucket]signer{}
	work, stopped := errgroup.WithContext(ctx)
	work.SetLimit(signingAtOnce)
	for i, location := range locations {
		b, a, err := s.reach(ctx, location)
		if err == nil && a.kind == onDisk {
			err = errDiskCannotSign().In(location)
		}
		if err != nil {
			return Signed{}, cmp.Or(work.Wait(), err)
		}
		batch, ok := signers[b]
		if !ok {
			if batch, err = b.signer(ctx, a.key, ttl); err != nil {
				return Signed{}, cmp.Or(work.Wait(), diagnose(ctx, a, location, err))
			}
			signers[b] = batch
			signed.Temporary = signed.Temporary || batch.temporary
			signed.Expires = earlier(signed.Expires, batch.expires)
		}
		work.Go(func() (err error) {
			if err = stopped.Err(); err == nil {
				signed.URLs[i], err = batch.sign(a.key)
			}
			return diagnose(ctx, a, location, err)
		})
	}
	if err := work.Wait(); err != nil {
		return Signed{}, err
	}
	return signed, nil
}

// signingAtOnce uses several cores, and hides the request that each signature
// costs where Google holds the key.
const signingAtOnce = 16

// earlier returns the earlier time, where zero is never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
