package tabletest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Reads records what is read of a table's data and delete files.
type Reads struct {
	store.Driver
	mu    sync.Mutex
	bytes map[string]int
}

// Watch is [Table.Open], with a record of what the table reads.
func (b *Table) Watch() (*source.Table, *Reads) {
	reads := &Reads{Driver: b.Driver(), bytes: map[string]int{}}
	return b.open(reads), reads
}

func (r *Reads) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	chunk, err := r.Driver.Read(ctx, path, offset, length)
	if strings.HasPrefix(path, Location+"/data/") {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.bytes[path] += len(chunk.Data)
	}
	return chunk, err
}

// Paths lists the files that were read, sorted.
func (r *Reads) Paths() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.bytes))
}

// Bytes counts what was read of them.
func (r *Reads) Bytes() (n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, bytes := range r.bytes {
		n += bytes
	}
	return n
}
