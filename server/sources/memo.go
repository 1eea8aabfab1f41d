package sources

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"

	"github.com/bergscope/bergscope/inspectcore/parallel"
)

// memo remembers a bounded number of answers for a while each. Callers who ask
// at once share one search.
type memo[T any] struct {
	answers *lru.Cache[string, remembered[T]]
	flights singleflight.Group
}

type remembered[T any] struct {
	value T
	until time.Time
}

const (
	memoSize = 1024
	// searchLimit ends a search that every caller may have left.
	searchLimit = 5 * time.Minute
)

func newMemo[T any]() *memo[T] {
	answers, _ := lru.New[string, remembered[T]](memoSize) // fails only for a size below one
	return &memo[T]{answers: answers}
}

func (m *memo[T]) forget(key string) {
	m.answers.Remove(key)
	m.flights.Forget(key)
}

func (m *memo[T]) get(ctx context.Context, key string, find func(context.Context) (T, time.Duration, error)) (T, error) {
	if known, ok := m.answers.Get(key); ok && time.Now().Before(known.until) {
		return known.value, nil
	}
	flight := m.flights.DoChan(key, func() (_ any, err error) {
		defer parallel.Recover(&err)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), searchLimit)
		defer cancel()
		value, life, err := find(ctx)
		if err == nil {
			m.answers.Add(key, remembered[T]{value, time.Now().Add(life)})
		}
		return value, err
	})
	select {
	case result := <-flight:
		value, _ := result.Val.(T)
		return value, result.Err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
