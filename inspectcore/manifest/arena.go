package manifest

// arena hands out small slices from a few large ones, since a manifest holds a
// hundred statistics per entry and one allocation each would dominate.
type arena[T any] struct {
	chunk []T
	start int // of the slice being built
	used  int // in earlier chunks
}

// reset takes back every slice, and makes room for as much again in one chunk.
func (a *arena[T]) reset() {
	if total := a.used + len(a.chunk); total > cap(a.chunk) {
		a.chunk = make([]T, 0, total+total/8)
	}
	a.chunk, a.start, a.used = a.chunk[:0], 0, 0
}

func (a *arena[T]) reserve(n int) {
	const smallest, largest = 16, 8192
	if a.chunk == nil || len(a.chunk)+n > cap(a.chunk) {
		open := a.chunk[a.start:]
		a.used += a.start
		size := max(min(2*cap(a.chunk), largest), smallest, 2*len(open)+n)
		a.chunk, a.start = append(make([]T, 0, size), open...), 0
	}
}

// add appends to the slice being built.
func (a *arena[T]) add(v T) {
	if len(a.chunk) == cap(a.chunk) {
		a.reserve(1)
	}
	a.chunk = append(a.chunk, v)
}

// cut ends the slice being built and returns it, never nil.
func (a *arena[T]) cut() []T {
	a.reserve(0)
	end := len(a.chunk)
	slice := a.chunk[a.start:end:end]
	a.start = end
	return slice
}

func (a *arena[T]) clone(items []T) []T {
	a.reserve(len(items))
	a.chunk = append(a.chunk, items...)
	return a.cut()
}

// storage is the memory of one manifest's entries.
type storage struct {
	entries []Entry
	bytes   arena[byte]
	longs   arena[int64]
	counts  arena[Stat[int64]]
	bounds  arena[Stat[[]byte]]
}

func (s *storage) reset() {
	s.entries = s.entries[:0]
	s.bytes.reset()
	s.longs.reset()
	s.counts.reset()
	s.bounds.reset()
}

// spareStorage holds memory for the next manifests. A nil one keeps none.
type spareStorage chan *storage

func (spare spareStorage) take() *storage {
	select {
	case s := <-spare:
		s.reset()
		return s
	default:
		return new(storage)
	}
}

func (spare spareStorage) give(s *storage) {
	select {
	case spare <- s:
	default:
	}
}
