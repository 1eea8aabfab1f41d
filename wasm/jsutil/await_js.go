package jsutil

import (
	"context"
	"encoding/json"
	"syscall/js"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Await calls start with an AbortSignal that follows ctx, and waits for the
// promise it returns. A rejection becomes an *api.Error.
func Await(ctx context.Context, start func(signal js.Value) js.Value) (js.Value, error) {
	if err := ctx.Err(); err != nil {
		return js.Undefined(), api.AsError(err)
	}
	var value js.Value
	var failure error
	settled := make(chan struct{})
	fulfil := js.FuncOf(func(_ js.Value, args []js.Value) any {
		value = args[0]
		close(settled)
		return nil
	})
	reject := js.FuncOf(func(_ js.Value, args []js.Value) any {
		failure = Error(args[0])
		close(settled)
		return nil
	})
	release := func() {
		<-settled
		fulfil.Release()
		reject.Release()
	}

	controller := js.Global().Get("AbortController").New()
	start(controller.Get("signal")).Call("then", fulfil, reject)
	select {
	case <-settled:
		release()
		return value, failure
	case <-ctx.Done():
		controller.Call("abort")
		go release()
		return js.Undefined(), api.AsError(ctx.Err())
	}
}

// Error converts a thrown value. The glue's own errors carry an api.Error as
// their "details".
func Error(thrown js.Value) *api.Error {
	if thrown.Type() == js.TypeObject && thrown.Get("details").Truthy() {
		var failure api.Error
		text := js.Global().Get("JSON").Call("stringify", thrown.Get("details")).String()
		if json.Unmarshal([]byte(text), &failure) == nil {
			return &failure
		}
	}
	return api.Errorf(api.Internal, "%s", js.Global().Call("String", thrown).String())
}

// Bytes copies a Uint8Array. Null and undefined give nil.
func Bytes(array js.Value) []byte {
	if !array.Truthy() {
		return nil
	}
	data := make([]byte, array.Length())
	js.CopyBytesToGo(data, array)
	return data
}

// Array copies data into a new Uint8Array. Nil gives null.
func Array(data []byte) js.Value {
	if data == nil {
		return js.Null()
	}
	array := js.Global().Get("Uint8Array").New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}
