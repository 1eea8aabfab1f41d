//go:build js

package main

import (
	"syscall/js"
	"time"
)

// yieldInterval is about the longest that a question waits behind other work.
const yieldInterval = 12 * time.Millisecond

// yielder lets messages reach a busy worker. Go returns to the event loop only
// when every goroutine is blocked, so they all wait at one gate. There is one
// thread and no preemption, so it needs no lock.
type yielder struct {
	worker js.Value
	open   js.Func
	gate   chan struct{} // nil while it is open
	due    time.Time
}

func newYielder(worker js.Value) *yielder {
	y := &yielder{worker: worker}
	y.open = js.FuncOf(func(js.Value, []js.Value) any {
		gate := y.gate
		y.gate, y.due = nil, time.Now().Add(yieldInterval)
		close(gate)
		return nil
	})
	return y
}

func (y *yielder) yield() {
	if time.Now().Before(y.due) {
		return
	}
	gate := y.gate
	if gate == nil {
		gate = make(chan struct{})
		y.gate = gate
		y.worker.Call("nextTurn", y.open)
		collectBuffers()
	}
	<-gate
}
