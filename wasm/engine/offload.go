//go:build js

package main

import (
	"context"
	"slices"
	"syscall/js"
	"time"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/source"
)

const (
	// maxHelpers is where the engine's own share of the work becomes the limit.
	maxHelpers = 4
	// helperQueue keeps a helper busy while its last reply waits for the engine.
	helperQueue = 3
	// helperIdleTime is how long a helper keeps its memory with nothing to do.
	helperIdleTime = 20 * time.Second
)

// helperPool is further workers that trim manifests for the engine. Go has one
// thread here, so it needs no lock.
type helperPool struct {
	worker  js.Value
	size    int
	helpers []*helper
}

// helper is the engine's end of one of them.
type helper struct {
	port    js.Value
	ready   bool
	waiting []chan []byte // for its replies, which come in order
	idle    *time.Timer
}

// newOffloader returns the pool of further workers, or nil to work alone.
func newOffloader(worker js.Value) source.Offloader {
	cores := js.Global().Get("navigator").Get("hardwareConcurrency")
	if !cores.Truthy() || cores.Int() < 2 || !js.Global().Get("Worker").Truthy() {
		return nil
	}
	return &helperPool{worker: worker, size: min(cores.Int()-1, maxHelpers)}
}

func (p *helperPool) Capacity() int { return p.size * helperQueue }

func (p *helperPool) Start() {
	for len(p.helpers) < p.size {
		p.helpers = append(p.helpers, p.spawn())
	}
}

func (p *helperPool) spawn() *helper {
	h := &helper{port: p.worker.Call("spawn", "helper")}
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		if h.ready {
			h.waiting[0] <- take(p.worker, args[0].Get("data"))
			h.waiting = h.waiting[1:]
		}
		h.ready = true
		h.idle.Reset(helperIdleTime)
		return nil
	})
	h.idle = time.AfterFunc(helperIdleTime, func() {
		if h.ready && len(h.waiting) == 0 {
			p.helpers = slices.DeleteFunc(p.helpers, func(other *helper) bool { return other == h })
			h.port.Call("postMessage", nil)
			listener.Release()
		}
	})
	h.port.Set("onmessage", listener)
	return h
}

// Trim passes over a helper that is still starting, so the engine never waits
// for one, and works alone where the page's policy lets none start.
func (p *helperPool) Trim(ctx context.Context, options string, data []byte) []byte {
	var free *helper
	for _, h := range p.helpers {
		if h.ready && len(h.waiting) < helperQueue && (free == nil || len(h.waiting) < len(free.waiting)) {
			free = h
		}
	}
	if free == nil {
		return nil
	}
	reply, array := make(chan []byte, 1), lend(p.worker, data)
	free.waiting = append(free.waiting, reply)
	free.port.Call("postMessage", []any{options, array}, transferred(array))
	select {
	case trimmed := <-reply:
		return trimmed
	case <-ctx.Done():
		return nil
	}
}

// serveHelper is the main of a worker that the engine has spawned. Its first
// message says that it is ready, and a null from the engine ends it.
func serveHelper(worker js.Value) {
	var trimmer manifest.Trimmer
	var data []byte
	trim := func(task js.Value) (trimmed []byte, err error) {
		defer parallel.Recover(&err)
		size := task.Index(1).Length()
		data = slices.Grow(data[:0], size)[:size]
		js.CopyBytesToGo(data, task.Index(1))
		worker.Call("recycle", task.Index(1))
		return trimmer.Trim(task.Index(0).String(), data)
	}
	port := worker.Get("port")
	port.Set("onmessage", js.FuncOf(func(_ js.Value, args []js.Value) any {
		task := args[0].Get("data")
		if task.IsNull() {
			return js.Global().Call("close")
		}
		array := js.Null()
		if trimmed, err := trim(task); err == nil {
			array = lend(worker, trimmed)
		}
		return port.Call("postMessage", array, transferred(array))
	}))
	port.Call("postMessage", nil)
}
