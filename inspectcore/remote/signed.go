package remote

import (
	"context"
	"sync/atomic"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// SignedDriver reads by URLs that it has signed as it goes.
type SignedDriver struct {
	fetch    Fetcher
	direct   *signatures
	fallback *signatures // nil where nothing can carry the bytes instead

	answered atomic.Bool               // the store itself has been read
	blocked  atomic.Pointer[api.Error] // why every read now takes the fallback
}

// Signed returns a driver whose URLs come from sign.
func Signed(fetch Fetcher, sign Signer) *SignedDriver {
	return &SignedDriver{fetch: fetch, direct: newSignatures(sign)}
}

// Prepare implements [store.Preparer].
func (d *SignedDriver) Prepare(_ context.Context, paths []string) { d.current().announce(paths) }

func (d *SignedDriver) current() *signatures {
	if d.blocked.Load() != nil {
		return d.fallback
	}
	return d.direct
}

// Read implements [store.Driver].
func (d *SignedDriver) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	urls := d.current()
	chunk, unreachable, err := d.read(ctx, urls, path, offset, length)
	if !unreachable || d.fallback == nil || urls == d.fallback {
		return chunk, err
	}
	// A store that has worked keeps its place: its error replies may lack CORS headers.
	if !d.answered.Load() {
		d.blocked.CompareAndSwap(nil, api.AsError(err).In(""))
	}
	chunk, _, err = d.read(ctx, d.fallback, path, offset, length)
	return chunk, err
}

// read tries a URL and, if it may have expired, a new one. unreachable means
// that no reply could be read.
func (d *SignedDriver) read(ctx context.Context, urls *signatures, path string, offset, length int64) (chunk store.Chunk, unreachable bool, err error) {
	var rejected *signature
	for range 2 {
		var signed *signature
		if signed, err = urls.get(ctx, path, rejected); err != nil {
			return store.Chunk{}, false, err
		}
		var response Response
		response, err = d.fetch(ctx, rangeRequest(signed.file.URL, offset, length))
		unreachable = api.CodeOf(err) == api.Blocked || api.CodeOf(err) == api.Unavailable
		if err != nil {
			err = naming(path, err)
		} else {
			if urls == d.direct {
				d.answered.Store(true)
			}
			chunk, err = chunkOf(response, path, offset, length)
		}
		switch code := api.CodeOf(err); {
		case code == api.Expired, code == api.AccessDenied, code == api.Blocked:
			rejected = signed
		case unreachable && urls == d.direct && !d.answered.Load():
			// One dropped connection is no reason to give the store up.
		default:
			return chunk, unreachable, err
		}
	}
	return chunk, unreachable, err
}
