//go:build js && wasm

// Command page is the WebAssembly module that draws Bergscope's page.
package main

import (
	"runtime/debug"

	"github.com/bergscope/bergscope/app"
	"github.com/bergscope/bergscope/app/client"
)

func main() {
	// Each frame builds a tree and drops it, while little stays live: at the
	// default pace, every few frames would wait for a collection.
	debug.SetGCPercent(400)
	app.Run(client.New(client.Browser()))
}
