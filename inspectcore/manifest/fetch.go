package manifest

import (
	"context"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// Manifests are fetched ahead of their decoding, within both of these bounds.
const (
	maxFetches    = 16
	maxFetchBytes = 64 << 20
)

// A scan of more than maxCachedScan would push its own start out of the store's
// cache, and all else with it. It caches only that start.
const (
	maxCachedScan = 80 << 20
	cachedStart   = 16 << 20
)

func totalLength(files []File) (total int64) {
	for i := range files {
		total += files[i].Length
	}
	return total
}

// prefetcher keeps the network busy while manifests are decoded.
type prefetcher struct {
	start func(*File) <-chan fetched
	files []File
	// firstAlone holds the rest back until the first is in. In a browser, starting
	// many requests keeps the only thread from a long scan's first rows.
	firstAlone bool

	mu      sync.Mutex
	pending []<-chan fetched // one per file started so far
	count   int              // started and not yet taken
	bytes   int64            // their recorded lengths
}

type fetched struct {
	data []byte
	err  error
}

func newPrefetcher(ctx context.Context, t *source.Table, files []File) *prefetcher {
	paths := make([]string, len(files))
	for i := range files {
		paths[i] = files[i].Path
	}
	t.Prepare(ctx, paths)
	fits, started := totalLength(files) <= maxCachedScan, int64(0)
	return &prefetcher{files: files, firstAlone: offloader(t, files) != nil, start: func(f *File) <-chan fetched {
		result, cached := make(chan fetched, 1), fits || started < cachedStart
		started += f.Length
		go func() {
			var got fetched
			defer func() { result <- got }()
			defer parallel.Recover(&got.err)
			got.data, got.err = fetchManifest(ctx, t, f, cached)
		}()
		return result
	}}
}

// take returns the bytes of manifest i, and starts on those after it.
func (p *prefetcher) take(i int) ([]byte, error) {
	p.mu.Lock()
	for next := len(p.pending); next < len(p.files); next++ {
		if next > i && (i == 0 && p.firstAlone || p.count >= maxFetches || p.bytes >= maxFetchBytes) {
			break
		}
		p.pending = append(p.pending, p.start(&p.files[next]))
		p.count, p.bytes = p.count+1, p.bytes+p.files[next].Length
	}
	pending := p.pending[i]
	p.count, p.bytes = p.count-1, p.bytes-p.files[i].Length
	p.mu.Unlock()
	result := <-pending
	return result.data, result.err
}

func fetch(ctx context.Context, t *source.Table, path string, sizeHint int64, cached bool) ([]byte, error) {
	file, err := t.File(path, sizeHint)
	if err != nil {
		return nil, err
	}
	if !cached {
		return file.ReadFresh(ctx)
	}
	return file.ReadAll(ctx)
}

func fetchManifest(ctx context.Context, t *source.Table, f *File, cached bool) ([]byte, error) {
	if len(f.KeyMetadata) > 0 {
		return nil, encrypted(f.Path)
	}
	data, err := fetch(ctx, t, f.Path, f.Length, cached)
	return data, explainMissing(err, f.Path, "the snapshot needs this manifest")
}

// explainMissing says why a file that was not found mattered.
func explainMissing(err error, path, need string) error {
	if api.CodeOf(err) != api.NotFound {
		return err
	}
	missing := api.Errorf(api.NotFound, "%s, but it was not found", need).In(path).
		Try("The snapshot may have expired. Reload the table or pick a newer snapshot.")
	missing.Err = err
	return missing
}

func encrypted(path string) error {
	return api.Errorf(api.Unsupported, "the file is encrypted").In(path).Try("Read the table with an engine that holds its keys.")
}
