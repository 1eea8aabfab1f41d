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
