package ui

import (
	"runtime"
	"runtime/metrics"
	"time"
)

// collectWhenIdle collects garbage between inputs, so that the collector, which
// stops the only thread, seldom has to run within one.
func (s *Screen) collectWhenIdle() {
	const idle, leastGarbage = 150 * time.Millisecond, 8 << 20
	if s.collector != nil {
		s.collector.Reset(idle)
		return
	}
	s.collector = time.AfterFunc(idle, func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}}
		if metrics.Read(heap); heap[0].Value.Uint64() > heap[1].Value.Uint64()+leastGarbage {
			runtime.GC()
		}
	})
}
