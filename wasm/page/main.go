//go:build js && wasm

// Command page is the WebAssembly module that draws Bergscope's page.
package main

import (
	"github.com/bergscope/bergscope/app"
	"github.com/bergscope/bergscope/app/client"
)

func main() { app.Run(client.New(client.Browser())) }
