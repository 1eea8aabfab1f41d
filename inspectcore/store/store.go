package store

import (
	"context"
	"sync/atomic"

	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	// MaxWholeFile is the largest file that is read in one piece: a metadata
	// file, a manifest list or a manifest.
	MaxWholeFile = 1 << 30

	cacheBytes = 96 << 20
)

// Store reads the files of one table through a driver. Table files never
// change once written, so it caches them by path, within a bound.
type Store struct {
	driver          Driver
	cache           *cache
	requests, bytes atomic.Int64
}

// New returns a store with an empty cache.
func New(driver Driver) *Store { return &Store{driver: driver, cache: newCache(cacheBytes)} }

// Driver returns the driver beneath the store.
func (s *Store) Driver() Driver { return s.driver }

// Traffic returns what has been read so far.
func (s *Store) Traffic() api.Traffic {
	return api.Traffic{Requests: s.requests.Load(), Bytes: s.bytes.Load()}
}

// File returns a handle without reading anything. sizeHint is the size that a
// manifest records, which may be wrong, or 0 if there is none.
func (s *Store) File(path string, sizeHint int64) *File {
	return &File{Name: path, Path: path, store: s, sizeHint: sizeHint}
}

// List returns what lies directly in dir, or api.Unsupported if the driver cannot list.
func (s *Store) List(ctx context.Context, dir string) ([]Entry, error) {
	lister, ok := s.driver.(Lister)
	if !ok {
		return nil, api.Errorf(api.Unsupported, "this host cannot list a folder").In(dir)
	}
	return Retry(ctx, func() ([]Entry, error) {
		s.requests.Add(1)
		return lister.List(ctx, dir)
	})
}

// Prepare announces reads to a driver that gains from it.
func (s *Store) Prepare(ctx context.Context, paths []string) {
	if preparer, ok := s.driver.(Preparer); ok && len(paths) > 0 {
		preparer.Prepare(ctx, paths)
	}
}

// Read is [Driver.Read] with retries, and never cached.
func (s *Store) Read(ctx context.Context, path string, offset, length int64) (Chunk, error) {
	return Retry(ctx, func() (Chunk, error) {
		s.requests.Add(1)
		chunk, err := s.driver.Read(ctx, path, offset, length)
		s.bytes.Add(int64(len(chunk.Data)))
		return chunk, err
	})
}
