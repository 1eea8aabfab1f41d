package storage

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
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
	jobs := make([]signingJob, len(locations))
	for i, location := range locations {
		b, a, err := s.reach(ctx, location)
		if err == nil && a.kind == onDisk {
			err = errDiskCannotSign().In(location)
		}
		if err != nil {
			return Signed{}, err
		}
		batch, ok := signers[b]
		if !ok {
			if batch, err = store.Retry(ctx, func() (signer, error) {
				batch, err := b.signer(ctx, a.key, ttl)
				return batch, diagnose(ctx, a, location, err)
			}); err != nil {
				return Signed{}, err
			}
			signers[b] = batch
			signed.Temporary = signed.Temporary || batch.temporary
			signed.Expires = earlier(signed.Expires, batch.expires)
		}
		jobs[i] = signingJob{a, batch.sign}
	}

	work, stopped := errgroup.WithContext(ctx)
	for first := range min(signingAtOnce, len(jobs)) {
		work.Go(func() (err error) {
			for i := first; i < len(jobs); i += signingAtOnce {
				if err = stopped.Err(); err == nil {
					signed.URLs[i], err = jobs[i].sign(jobs[i].key)
				}
				if err != nil {
					return diagnose(ctx, jobs[i].address, locations[i], err)
				}
			}
			return nil
		})
	}
	if err := work.Wait(); err != nil {
		return Signed{}, err
	}
	return signed, nil
}

type signingJob struct {
	address
	sign func(key string) (string, error)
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
