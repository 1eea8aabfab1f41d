package parallel

import (
	"context"
	"iter"
	"sync"
)

// Flatten yields the values of inner(item) for each item, in order, and ends at
// the first error. Up to ahead() later sequences run meanwhile, each holding at
// most depth values. One that was not started ahead runs only as it is pulled.
func Flatten[T, R any](
	ctx context.Context, items iter.Seq2[T, error], ahead func() int, depth int, inner func(context.Context, T) iter.Seq2[R, error],
) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		var running sync.WaitGroup
		next, stop := iter.Pull2(items)
		defer stop()
		defer running.Wait()
		defer cancel()

		// take returns the next item's sequence, or nil after the last.
		take := func() iter.Seq2[R, error] {
			item, err, ok := next()
			switch {
			case !ok:
				return nil
			case err != nil:
				stop()
				return func(yield func(R, error) bool) { yield(*new(R), err) }
			}
			return inner(ctx, item)
		}
		var started []iter.Seq2[R, error]
		runAhead := func() {
			for len(started) < ahead() {
				sequence := take()
				if sequence == nil {
					return
				}
				started = append(started, start(ctx, &running, sequence, depth))
			}
		}
		for {
			var head iter.Seq2[R, error]
			if len(started) > 0 {
				head, started[0], started = started[0], nil, started[1:]
			} else if head = take(); head == nil {
				return
			}
			runAhead()
			for value, err := range head {
				if !yield(value, err) || err != nil {
					return
				}
				runAhead()
			}
		}
	}
}

// start runs a sequence in the background, and returns what it yields.
func start[R any](ctx context.Context, running *sync.WaitGroup, sequence iter.Seq2[R, error], depth int) iter.Seq2[R, error] {
	queue := make(chan R, depth)
	var failure error // read after the queue is closed
	running.Go(func() {
		defer close(queue)
		defer Recover(&failure)
		for value, err := range sequence {
			if failure = err; err != nil {
				return
			}
			select {
			case queue <- value:
			case <-ctx.Done():
				failure = ctx.Err()
				return
			}
		}
	})
	return func(yield func(R, error) bool) {
		for value := range queue {
			if !yield(value, nil) {
				return
			}
		}
		if failure != nil {
			yield(*new(R), failure)
		}
	}
}
