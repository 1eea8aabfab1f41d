package rows

import (
	"sync"
	"sync/atomic"
)

// lazy holds a value that several goroutines may want at once. Unlike
// sync.OnceValues it forgets a failure, which may be one caller's cancellation.
type lazy[T any] struct {
	mu    sync.Mutex
	value T
	ready atomic.Bool
}

func (l *lazy[T]) get(load func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if !l.ready.Load() {
		l.value, err = load()
		l.ready.Store(err == nil)
	}
	return l.value, err
}
