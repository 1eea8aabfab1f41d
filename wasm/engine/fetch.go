//go:build js

package main

import (
	"context"
	"syscall/js"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/wasm/jsutil"
)

// fetcher makes requests with the browser's fetch: see web/js/fetch.js.
func fetcher(worker js.Value) remote.Fetcher {
	origin := js.Global().Get("origin").String()
	return func(ctx context.Context, request remote.Request) (remote.Response, error) {
		patience := js.Undefined()
		if !request.Slow {
			patience = js.ValueOf(remote.Patience.Milliseconds())
		}
		reply, err := jsutil.Await(ctx, func(signal js.Value) js.Value {
			return worker.Call("fetch", request.URL, request.Range, jsutil.Array(request.Body), signal, remote.MaxReplyBytes, patience)
		})
		switch code := api.CodeOf(err); {
		case code == api.Blocked:
			return remote.Response{}, api.CORSAdvice(request.URL, origin)
		case code == api.TooLarge:
			return remote.Response{}, remote.ErrReplyTooLarge()
		case err != nil:
			return remote.Response{}, err
		}
		return remote.Response{
			Status: reply.Get("status").Int(), Body: take(worker, reply.Get("body")),
			ContentRange: reply.Get("contentRange").String(), ContentType: reply.Get("contentType").String(),
			RetryAfter: reply.Get("retryAfter").String(),
		}, nil
	}
}
