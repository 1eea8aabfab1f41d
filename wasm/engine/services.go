//go:build js

package main

import (
	"context"
	"encoding/json"
	"strings"
	"syscall/js"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/wasm/jsutil"
)

// services are what only the page's thread has: the site's sign hook, and
// dropped folders, of which it is the store.Driver.
type services struct{ ask js.Value }

func (s services) call(ctx context.Context, args ...any) (js.Value, error) {
	return jsutil.Await(ctx, func(js.Value) js.Value { return s.ask.Invoke(args...) })
}

func (s services) decode(ctx context.Context, into any, args ...any) error {
	text, err := s.call(ctx, args...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text.String()), into)
}

func (s services) sign(ctx context.Context, handle int, paths []string) (urls []string, err error) {
	asked, _ := json.Marshal(paths) // strings
	err = s.decode(ctx, &urls, "sign", handle, string(asked))
	return urls, err
}

func (s services) folder(ctx context.Context, name string) (store.Driver, error) {
	has, err := s.call(ctx, "hasFolder", name)
	if err == nil && !has.Bool() {
		err = api.Errorf(api.NotFound, "this link names a local folder, which a page forgets when it is reloaded").In(name).
			Try("Drop the folder on the page again.")
	}
	return s, err
}

func (s services) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	file, err := s.call(ctx, "file", strings.TrimPrefix(path, "/"))
	if err != nil {
		return store.Chunk{}, err
	}
	if !file.Truthy() {
		return store.Chunk{}, api.Errorf(api.NotFound, "the folder has no such file").In(path).Try("Drop the table's whole folder.")
	}
	size := int64(file.Get("size").Float())
	start, end := min(offset, size), size
	if length >= 0 && length < end-start {
		end = start + length
	}
	if end-start > store.MaxWholeFile {
		return store.Chunk{}, store.TooLargeToRead(path)
	}
	buffer, err := jsutil.Await(ctx, func(js.Value) js.Value { return file.Call("slice", start, end).Call("arrayBuffer") })
	if api.CodeOf(err) == api.Internal {
		err = api.Errorf(api.AccessDenied, "the browser could not read the file, which may have changed: %w", err).In(path).Try("Drop the folder again.")
	}
	if err != nil {
		return store.Chunk{}, err
	}
	return store.Chunk{Data: jsutil.Bytes(js.Global().Get("Uint8Array").New(buffer)), Size: size}, nil
}

func (s services) List(ctx context.Context, dir string) ([]store.Entry, error) {
	var listing api.Listing
	err := s.decode(ctx, &listing, "list", strings.TrimPrefix(dir, "/"))
	return remote.Entries(listing), err
}
