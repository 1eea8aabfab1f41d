package storage

import (
	"bytes"
	"context"
	"io"
	"iter"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// webHost is a plain host, read as the browser reads it.
type webHost struct {
	origin string
	driver *remote.PlainDriver
}

// Fetcher returns a fetcher that shares the stores' connections.
func (s *Stores) Fetcher() remote.Fetcher {
	return httpfetch.New(s.send)
}

func (h *webHost) read(ctx context.Context, key string, offset, length int64) (store.Chunk, error) {
	return h.driver.Read(ctx, h.origin+"/"+key, offset, length)
}

func (h *webHost) open(ctx context.Context, key string, offset, length int64) (*Object, error) {
	chunk, err := h.read(ctx, key, offset, length)
	if err != nil {
		return nil, err
	}
	return &Object{ReadCloser: io.NopCloser(bytes.NewReader(chunk.Data)), Size: chunk.Size, whole: chunk.Whole}, nil
}

func (h *webHost) entries(ctx context.Context, prefix string, _ int) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		entries, err := h.driver.List(ctx, h.origin+"/"+prefix)
		if err != nil {
			yield(store.Entry{}, err)
		}
		for _, entry := range entries {
			if !yield(entry, nil) {
				return
			}
		}
	}
}

// signer gives plain URLs, which need no signature and never expire.
func (h *webHost) signer(context.Context, string, time.Duration) (signer, error) {
	return signer{sign: func(key string) (string, error) { return store.URL(h.origin + "/" + key), nil }}, nil
}

func (*webHost) create(context.Context, string, []byte) error {
	return api.Errorf(api.Unsupported, "a plain host takes no uploads").Try("Use a bucket, or place the file yourself.")
}

func (h *webHost) remove(ctx context.Context, key string) error { return h.create(ctx, key, nil) }
