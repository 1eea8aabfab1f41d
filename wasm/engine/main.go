//go:build js

// Command engine is inspectcore in a Web Worker. It gives package session the
// browser's fetch, dropped folders and event loop, and carries its messages.
package main

import (
	"encoding/json"
	"net/url"
	"syscall/js"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/session"
	"github.com/bergscope/bergscope/wasm/jsutil"
)

func main() {
	paceCollector()
	worker := js.Global().Get("bergscopeWorker") // from web/js/worker.js
	if worker.Get("role").String() == "engine" {
		serve(worker)
	} else {
		serveHelper(worker)
	}
	select {}
}

// serve answers the calls that arrive on the worker's port. The first message
// is a further port, to the services of the page's thread.
func serve(worker js.Value) {
	port := worker.Get("port")
	send := func(reply api.Reply) {
		text, _ := json.Marshal(reply) // a plain struct
		body := jsutil.Array(reply.Body)
		port.Call("postMessage", map[string]any{"reply": string(text), "body": body}, transferred(body))
	}

	var engine *session.Session
	port.Set("onmessage", js.FuncOf(func(_ js.Value, args []js.Value) any {
		data := args[0].Get("data")
		if engine == nil {
			engine = newSession(worker, services{worker.Call("link", data, map[string]any{})})
			return nil
		}
		var call api.Call
		if err := json.Unmarshal([]byte(data.String()), &call); err != nil {
			failure := api.Errorf(api.Invalid, "an option has the wrong type: %w", err).Try("bergscope.d.ts gives the types.")
			send(api.Reply{ID: call.ID, Done: true, Error: failure})
			return nil
		}
		engine.Handle(call, send)
		return nil
	}))
}

func newSession(worker js.Value, page services) *session.Session {
	base, _ := url.Parse(worker.Get("base").String()) // the browser made it
	return session.New(session.Options{
		Host:         remote.Host{Fetch: fetcher(worker), Base: base},
		Hook:         page.sign,
		Folder:       page.folder,
		Offload:      newOffloader(worker),
		Yield:        newYielder(worker).yield,
		MemoryIsFull: memoryIsFull,
	})
}
