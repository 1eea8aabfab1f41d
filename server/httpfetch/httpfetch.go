// Package httpfetch is HTTP outside the browser: a Fetcher for the drivers of
// inspectcore/remote, and the timeouts and diagnoses that every client shares.
package httpfetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
)

// New returns a Fetcher that makes its requests with send.
func New(send Sender) remote.Fetcher {
	client := &http.Client{Transport: Sender(func(request *http.Request) (*http.Response, error) {
		// After a redirect net/http names the first URL, with its signature.
		request.Header.Del("Referer")
		return send(request)
	})}
	return func(ctx context.Context, request remote.Request) (remote.Response, error) {
		outgoing, err := newRequest(ctx, request)
		if err != nil {
			return remote.Response{}, api.Errorf(api.Invalid, "not a valid URL").Try("Check how it is spelt.")
		}
		var body []byte
		reply, err := client.Do(outgoing)
		if err == nil {
			defer reply.Body.Close()
			body, err = ReadAll(reply.Body, reply.ContentLength)
		}
		switch {
		case err == nil:
			return remote.Response{
				Status: reply.StatusCode, Body: body, ContentRange: reply.Header.Get("Content-Range"),
				ContentType: reply.Header.Get("Content-Type"), RetryAfter: reply.Header.Get("Retry-After"),
			}, nil
		case errors.Is(ctx.Err(), context.Canceled):
			return remote.Response{}, ctx.Err()
		case api.CodeOf(err) == api.TooLarge:
			return remote.Response{}, err
		}
		return remote.Response{}, Unreachable("the host", err)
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

// largestReservation is the most memory that a host's word for a size can
// reserve before the bytes arrive.
const largestReservation = 64 << 20

// ReadAll reads a body that is said to have size bytes, or -1 if nothing is
// said. Past remote.MaxReplyBytes the error is api.TooLarge.
func ReadAll(body io.Reader, size int64) ([]byte, error) {
	if size > remote.MaxReplyBytes {
		return nil, remote.ErrReplyTooLarge()
	}
	data := bytes.NewBuffer(make([]byte, 0, min(max(size, 0), largestReservation)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(body, remote.MaxReplyBytes+1)); err != nil {
		return nil, err
	}
	if data.Len() > remote.MaxReplyBytes {
		return nil, remote.ErrReplyTooLarge()
	}
	return data.Bytes(), nil
}

// Origin returns a URL's origin as a browser writes it.
func Origin(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}
