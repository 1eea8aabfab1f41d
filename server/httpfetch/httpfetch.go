// Package httpfetch gives the drivers of inspectcore/remote a Fetcher over
// net/http, for use outside the browser.
package httpfetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
)

// New returns a Fetcher that makes its requests with client.
func New(client *http.Client) remote.Fetcher {
	return func(ctx context.Context, request remote.Request) (remote.Response, error) {
		watched, cancel := context.WithCancel(ctx)
		defer cancel()
		outgoing, err := newRequest(watched, request)
		if err != nil {
			return remote.Response{}, api.Errorf(api.Invalid, "not a valid URL: %w", withoutURL(err)).Try("Check how it is spelt.")
		}
		reply, err := client.Do(outgoing)
		if err != nil {
			return remote.Response{}, unreachable(ctx, err)
		}
		defer func() { _ = reply.Body.Close() }()
		if reply.ContentLength > remote.MaxReplyBytes {
			return remote.Response{}, remote.ErrReplyTooLarge()
		}
		body, err := io.ReadAll(io.LimitReader(Watched(reply.Body, cancel), remote.MaxReplyBytes+1))
		if err != nil {
			return remote.Response{}, unreachable(ctx, err)
		}
		if len(body) > remote.MaxReplyBytes {
			return remote.Response{}, remote.ErrReplyTooLarge()
		}
		return remote.Response{
			Status: reply.StatusCode, Body: body,
			ContentRange: reply.Header.Get("Content-Range"), ContentType: reply.Header.Get("Content-Type"),
		}, nil
	}
}

func newRequest(ctx context.Context, request remote.Request) (*http.Request, error) {
	method := http.MethodGet
	if request.Body != nil {
		method = http.MethodPost
	}
	outgoing, err := http.NewRequestWithContext(ctx, method, request.URL, bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	if request.Body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	if request.Range != "" {
		outgoing.Header.Set("Range", request.Range)
	}
	return outgoing, nil
}

func unreachable(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return api.Errorf(api.Unavailable, "the host could not be reached: %w", withoutURL(err)).Try("Check the address and the network.")
}

// withoutURL drops the URL that net/http repeats, since it may be presigned.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
