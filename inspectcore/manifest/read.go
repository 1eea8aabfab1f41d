package manifest

import (
	"context"
	"iter"
	"runtime"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// Read returns the entries of one manifest.
func Read(ctx context.Context, t *source.Table, f File, options Options) ([]Entry, error) {
	data, err := fetchManifest(ctx, t, &f, true)
	if err != nil {
		return nil, err
	}
	return (&reader{table: t, options: options}).decode(ctx, &f, data, nil, new(storage))
}

// Entries yields the entries of the manifests in order, while later manifests
// are fetched and decoded. The caller may keep them. An error ends it.
func Entries(ctx context.Context, t *source.Table, files []File, options Options) iter.Seq2[*Entry, error] {
	keep := func(_ *File, entries []Entry) ([]Entry, error) { return entries, nil }
	return func(yield func(*Entry, error) bool) {
		for entries, err := range Map(ctx, t, files, options, keep) {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range entries {
				if !yield(&entries[i], nil) {
					return
				}
			}
		}
	}
}

// Map calls use with the entries of each manifest, on several goroutines, and
// yields the results in the manifests' order. An error ends it.
func Map[R any](
	ctx context.Context, t *source.Table, files []File, options Options, use func(*File, []Entry) (R, error),
) iter.Seq2[R, error] {
	return mapEntries(ctx, t, files, options, nil, use)
}

// Reduce is [Map] for a function that keeps no entry and no statistic, whose
// memory then serves the next manifest. It may keep paths and partitions.
func Reduce[R any](
	ctx context.Context, t *source.Table, files []File, options Options, use func(*File, []Entry) (R, error),
) iter.Seq2[R, error] {
	return mapEntries(ctx, t, files, options, make(spareStorage, runtime.GOMAXPROCS(0)+1), use)
}

func mapEntries[R any](
	ctx context.Context, t *source.Table, files []File, options Options, spare spareStorage, use func(*File, []Entry) (R, error),
) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		r, ahead := &reader{table: t, options: options}, newPrefetcher(ctx, t, files)
		helpers, width := offloader(t, files), runtime.GOMAXPROCS(0)+1
		if helpers != nil {
			width += helpers.Capacity()
		}
		// On one thread the first manifest goes alone, so that its rows show at once.
		firstUsed := make(chan struct{})
		release := sync.OnceFunc(func() { close(firstUsed) })
		if runtime.GOMAXPROCS(0) > 1 {
			release()
		}
		places := make([]int, len(files))
		for i := range places {
			places[i] = i
		}
		work := func(ctx context.Context, i int) (result R, err error) {
			if i > 0 {
				select {
				case <-firstUsed:
				case <-ctx.Done():
					return result, ctx.Err()
				}
			}
			data, err := ahead.take(i)
			if err != nil {
				return result, err
			}
			var trimmed []byte
			if i > 0 {
				trimmed = r.trim(ctx, helpers, data)
			}
			memory := spare.take()
			defer spare.give(memory)
			entries, err := r.decode(ctx, &files[i], data, trimmed, memory)
			if err != nil {
				return result, err
			}
			return use(&files[i], entries)
		}
		done := 0
		for result, err := range parallel.Ordered(ctx, places, width, work) {
			done++
			progress.Step(ctx, "manifests", done, len(files))
			if !yield(result, err) || err != nil {
				return
			}
			release()
		}
	}
}

// PartitionType returns the fields of Entry.Partition under a spec.
func PartitionType(t *source.Table, specID int) ([]iceberg.NestedField, error) {
	spec, ok := t.Meta.Spec(specID)
	if !ok {
		return nil, api.Errorf(api.Corrupt, "a manifest uses partition spec %d, which the table's metadata lacks", specID).
			Try("Open an earlier metadata file that still has that spec.")
	}
	return t.Meta.PartitionType(spec), nil
}
