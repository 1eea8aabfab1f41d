//go:build js

package main

import (
	"syscall/js"

	"github.com/bergscope/bergscope/inspectcore/source"
)

// newOffloader returns the pool of further workers, or nil to work alone.
func newOffloader(js.Value) source.Offloader { return nil }

// serveHelper is the main of a worker that the engine has spawned.
func serveHelper(js.Value, string) {}
