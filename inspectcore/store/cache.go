package store

import (
	"context"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// tail is the end of a file, perhaps all of it.
type tail struct {
	data []byte
	size int64 // of the whole file
}

func (t tail) start() int64 { return t.size - int64(len(t.data)) }

// cache keeps the most recently used tails within a budget of bytes, and lets
// one reader at a time fill a path's entry.
type cache struct {
	mu      sync.Mutex
	tails   *simplelru.LRU[string, tail]
	used    int
	budget  int
	filling map[string]chan struct{}
}

func newCache(budget int) *cache {
	c := &cache{budget: budget, filling: map[string]chan struct{}{}}
	// NewLRU fails only for a size that is not positive.
	c.tails, _ = simplelru.NewLRU(math.MaxInt32, func(path string, t tail) { c.used -= cost(path, t) })
	return c
}

func cost(path string, t tail) int { return len(path) + cap(t.data) + 128 }

func (c *cache) get(path string) (tail, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.tails.Get(path)
}

// put keeps t. It may exceed the budget alone: a host that ignores ranges
// would otherwise send a large file again for each of them.
func (c *cache) put(path string, t tail) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tails.Remove(path)
	c.tails.Add(path, t)
	for c.used += cost(path, t); c.used > c.budget && c.tails.Len() > 1; {
		c.tails.RemoveOldest()
	}
}

// load returns the path's tail if enough accepts it, and otherwise fetches it.
func (c *cache) load(ctx context.Context, path string, enough func(tail) bool, fetch func() (tail, error)) (tail, error) {
	unlock, err := c.lock(ctx, path)
	if err != nil {
		return tail{}, err
	}
	defer unlock()
	if t, ok := c.get(path); ok && enough(t) {
		return t, nil
	}
	t, err := fetch()
	if err == nil {
		c.put(path, t)
	}
	return t, err
}

func (c *cache) lock(ctx context.Context, path string) (unlock func(), err error) {
	for ctx.Err() == nil {
		c.mu.Lock()
		done, busy := c.filling[path]
		if !busy {
			done = make(chan struct{})
			c.filling[path] = done
		}
		c.mu.Unlock()
		if !busy {
			return func() {
				c.mu.Lock()
				defer c.mu.Unlock()
				delete(c.filling, path)
				close(done)
			}, nil
		}
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
	return nil, ctx.Err()
}
