//go:build js && wasm

// Command page is the WebAssembly module that draws Bergscope's page.
package main

import (
	"runtime/debug"

	"github.com/bergscope/bergscope/app"
	"github.com/bergscope/bergscope/app/client"
)

func main() {
	// Each frame builds a tree and drops it, while little stays live. The page
	// collects when it is idle; this pace is for when it never is.
	debug.SetGCPercent(1000)
	app.Run(client.New(client.Browser()))
}
