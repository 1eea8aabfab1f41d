package remote

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Signer returns a GET URL for each path, in order.
type Signer func(ctx context.Context, paths []string) (api.SignReply, error)

const (
	// A read signs this many announced paths beyond its own. The first batch
	// is small so that the first rows come soon; each later one doubles.
	firstLookahead = 64
	// maxKnownPaths bounds each of the two maps; past it, they start afresh.
	maxKnownPaths  = 200_000
	maxSignCalls   = 4
	signTimeout    = 2 * time.Minute
	renewAfterPart = 0.75 // of a URL's life
)

// signatures hands out URLs. It signs in batches, and again before expiry.
type signatures struct {
	sign  Signer
	calls chan struct{}

	mu        sync.Mutex
	known     map[string]*signature
	following map[string][]string // for an announced path, those announced after it
	gathering *batch
	lookahead int
}

type signature struct {
	batch *batch
	file  api.SignedFile
}

// batch is one call of the Signer. Several reads wait on it, and it is canceled
// when the last of them leaves.
type batch struct {
	paths   []string
	members []*signature
	waiting int
	cancel  context.CancelFunc // nil once it is abandoned

	// These are set before done closes.
	done    chan struct{}
	renewAt time.Time
	err     error
}

func newSignatures(sign Signer) *signatures {
	return &signatures{
		sign: sign, calls: make(chan struct{}, maxSignCalls), lookahead: firstLookahead,
		known: map[string]*signature{}, following: map[string][]string{},
	}
}

func (s *signatures) announce(paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.following) > maxKnownPaths {
		clear(s.following)
	}
	for i, path := range paths {
		s.following[path] = paths[i+1:]
	}
}

// get returns the signature of path. If one has just failed, pass it as
// rejected: it is replaced, along with the rest of its batch.
func (s *signatures) get(ctx context.Context, path string, rejected *signature) (*signature, error) {
	s.mu.Lock()
	if rejected != nil {
		rejected.batch.renewAt = time.Time{}
	}
	if !s.usable(path) {
		s.gather(path)
	}
	wanted := s.known[path]
	wanted.batch.waiting++
	s.mu.Unlock()

	select {
	case <-wanted.batch.done:
	case <-ctx.Done():
		s.leave(wanted.batch)
		return nil, ctx.Err()
	}
	switch {
	case wanted.batch.err != nil:
		return nil, naming(path, wanted.batch.err)
	case wanted.file.Error != nil:
		return nil, wanted.file.Error.In(path)
	}
	return wanted, nil
}

func (s *signatures) leave(b *batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if b.waiting--; b.waiting > 0 || b.cancel == nil {
		return
	}
	b.cancel()
	b.cancel = nil
	if s.gathering == b {
		s.gathering = nil
	}
}

func (s *signatures) usable(path string) bool {
	known := s.known[path]
	if known == nil {
		return false
	}
	select {
	case <-known.batch.done:
		return known.file.Error == nil && time.Now().Before(known.batch.renewAt)
	default:
		return known.batch.cancel != nil
	}
}

// gather adds path, and some that will be read after it, to the next batch.
func (s *signatures) gather(path string) {
	if len(s.known) > maxKnownPaths {
		clear(s.known)
	}
	if s.gathering == nil || len(s.gathering.paths) == api.MaxSignPaths {
		ctx, cancel := context.WithTimeout(context.Background(), signTimeout)
		b := &batch{done: make(chan struct{}), cancel: cancel}
		s.gathering = b
		go func() {
			defer cancel()
			s.send(ctx, b)
		}()
	}
	next := s.gathering
	add := func(path string) {
		s.known[path] = &signature{batch: next}
		next.paths, next.members = append(next.paths, path), append(next.members, s.known[path])
	}
	add(path)
	following := s.following[path]
	for _, later := range following[:min(len(following), s.lookahead)] {
		if len(next.paths) < api.MaxSignPaths && !s.usable(later) {
			add(later)
		}
	}
	if len(following) > s.lookahead {
		s.lookahead = min(2*s.lookahead, api.MaxSignPaths)
	}
}

func (s *signatures) send(ctx context.Context, b *batch) {
	runtime.Gosched() // lets reads that are about to start join the batch
	s.calls <- struct{}{}
	defer func() { <-s.calls }()
	s.mu.Lock()
	if s.gathering == b {
		s.gathering = nil
	}
	s.mu.Unlock()

	asked := time.Now()
	reply, err := s.sign(ctx, b.paths)
	switch {
	case err != nil && ctx.Err() != nil:
		b.err = api.Errorf(api.NoCredentials, "no signed URL came within %v", signTimeout).Try("Check the service that signs them.")
	case err != nil:
		b.err = err
	case len(reply.Files) != len(b.paths):
		b.err = api.Errorf(api.Invalid, "the signer gave %d URLs for %d paths", len(reply.Files), len(b.paths)).
			Try("It must return one URL for each path, in order.")
	default:
		b.renewAt = asked.Add(time.Duration(renewAfterPart*float64(reply.ValidMs)) * time.Millisecond)
		for i, member := range b.members {
			member.file = reply.Files[i]
		}
	}
	close(b.done)
}
