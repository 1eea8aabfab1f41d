//go:build js

package main

import (
	"syscall/js"

	"github.com/bergscope/bergscope/wasm/jsutil"
)

// lend copies data into a spare buffer: see web/js/buffers.js.
func lend(worker js.Value, data []byte) js.Value {
	array := worker.Call("borrow", len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// take copies a Uint8Array, or null, and makes its buffer a spare one.
func take(worker, array js.Value) []byte {
	defer worker.Call("recycle", array)
	return jsutil.Bytes(array)
}

// transferred lists the buffer of a Uint8Array, or of null, for postMessage to hand over.
func transferred(array js.Value) []any {
	if array.IsNull() {
		return []any{}
	}
	return []any{array.Get("buffer")}
}
