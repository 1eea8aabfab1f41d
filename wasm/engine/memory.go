//go:build js

package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// ballastBytes puts off the collector, which stops the only thread, while
	// the heap is small. Its pages are never touched, so they cost no memory.
	ballastBytes = 32 << 20
	// maxHeldBytes leaves room to collect within WebAssembly's 4 GiB.
	maxHeldBytes = 1536 << 20
	softLimit    = 3 << 30
)

func paceCollector() {
	debug.SetMemoryLimit(softLimit)
	go func() {
		ballast := make([]byte, ballastBytes)
		debug.SetGCPercent(100)
		<-make(chan struct{})
		runtime.KeepAlive(ballast)
	}()
}

// collectBuffers collects early while the heap is mostly buffers, as in a read
// of rows. They cost nothing to trace, and a worker's memory never shrinks.
func collectBuffers() {
	const leastGarbage = 16 << 20
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	if held, live, traced := heap[0].Value.Uint64(), heap[1].Value.Uint64(), heap[2].Value.Uint64(); held > live+leastGarbage+4*traced {
		runtime.GC()
	}
}

func memoryIsFull() bool {
	live := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	if live() < maxHeldBytes {
		return false
	}
	runtime.GC() // the figure may date from before a result was released
	return live() >= maxHeldBytes
}
