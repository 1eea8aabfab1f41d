// Package parallel runs work concurrently, in order and within bounds, and
// keeps a panic in it from ending the program.
package parallel

import (
	"context"
	"iter"
	"runtime/debug"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Recover, when deferred, turns a panic into the function's error.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = &api.Error{
			Code:   api.Internal,
			Cause:  api.Errorf(api.Internal, "Bergscope failed unexpectedly: %v", r).Cause,
			Next:   "Please report it with these details.",
			Detail: string(debug.Stack()),
		}
	}
}

// Ordered yields f of each item, in the items' order. At most workers results
// are under way or waiting, which bounds memory. It ends at the first error.
// When it ends, it cancels the work still running and waits for it.
func Ordered[T, R any](ctx context.Context, items []T, workers int, f func(context.Context, T) (R, error)) iter.Seq2[R, error] {
	type outcome struct {
		result R
		err    error
	}
	return func(yield func(R, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()

		var pending []chan outcome
		for next := 0; next < len(items) || len(pending) > 0; pending = pending[1:] {
			for ; next < len(items) && len(pending) < max(workers, 1); next++ {
				item, done := items[next], make(chan outcome, 1)
				pending = append(pending, done)
				running.Go(func() {
					var o outcome
					defer func() { done <- o }()
					defer Recover(&o.err)
					if o.err = ctx.Err(); o.err == nil {
						o.result, o.err = f(ctx, item)
					}
				})
			}
			if o := <-pending[0]; !yield(o.result, o.err) || o.err != nil {
				return
			}
		}
	}
}

// Map returns f of each item, or the first error.
func Map[T, R any](ctx context.Context, items []T, workers int, f func(context.Context, T) (R, error)) ([]R, error) {
	results := make([]R, 0, len(items))
	for result, err := range Ordered(ctx, items, workers, f) {
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}
