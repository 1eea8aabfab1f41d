package client

import (
	"context"
	"encoding/json"
	"syscall/js"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/wasm/jsutil"
)

// Browser returns the transport that the page's boot script has set up.
func Browser() Transport { return browser{js.Global().Get("bergscopePage")} }

type browser struct{ glue js.Value }

func (b browser) Call(ctx context.Context, call api.Call, heard func(api.Reply)) (json.RawMessage, error) {
	body, err := b.send(ctx, "call", call, "", heard)
	if err != nil {
		return nil, err
	}
	return jsutil.Bytes(body), nil
}

func (b browser) Download(ctx context.Context, call api.Call, fileName string, heard func(api.Reply)) error {
	_, err := b.send(ctx, "download", call, fileName, heard)
	return err
}

func (b browser) send(ctx context.Context, function string, call api.Call, fileName string, heard func(api.Reply)) (js.Value, error) {
	message, _ := json.Marshal(call) // a plain struct
	listener := js.FuncOf(func(_ js.Value, args []js.Value) any {
		var reply api.Reply
		if json.Unmarshal([]byte(args[0].String()), &reply) == nil {
			heard(reply)
		}
		return nil
	})
	defer listener.Release()
	return jsutil.Await(ctx, func(signal js.Value) js.Value {
		return b.glue.Call(function, string(message), signal, listener, fileName)
	})
}

func (b browser) Fetch(ctx context.Context, path string, body []byte) (int, []byte, error) {
	reply, err := jsutil.Await(ctx, func(signal js.Value) js.Value {
		return b.glue.Call("fetch", path, jsutil.Array(body), signal)
	})
	if err != nil {
		return 0, nil, err
	}
	return reply.Get("status").Int(), jsutil.Bytes(reply.Get("body")), nil
}

func (b browser) Save(fileName string, data []byte) {
	b.glue.Call("save", fileName, jsutil.Array(data))
}

func (b browser) PickFolder() { b.glue.Call("pickFolder") }

func (b browser) Listen(events Events) {
	b.glue.Call("listen", js.FuncOf(func(_ js.Value, args []js.Value) any {
		switch kind := args[0].String(); {
		case kind == "folder" && events.Folder != nil:
			go events.Folder(args[1].String())
		case kind == "died" && events.EngineDied != nil:
			go events.EngineDied(jsutil.Error(args[1]))
		case kind == "restarted" && events.EngineRestarted != nil:
			go events.EngineRestarted()
		}
		return nil
	}))
}
