// Package remote reads tables over HTTP: from plain hosts, by presigned URLs,
// and through the signing server. It turns a failed reply into a diagnosis.
//
// All of it stands on a [Fetcher], which is fetch in the browser and net/http
// natively, so it imports no HTTP client itself.
package remote

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const (
	// MaxReplyBytes is the most that a Fetcher accepts in one reply.
	MaxReplyBytes = store.MaxWholeFile
	// Patience is how long a store may stay silent.
	Patience = 30 * time.Second
)

// Request is an HTTP request: a GET, or with Body a POST of JSON.
type Request struct {
	URL   string
	Range string // the Range header, if any
	Body  []byte
	// Slow marks a request to the page's server, which may work for minutes
	// before it answers.
	Slow bool
}

// Response is the whole of an HTTP reply. A header that the browser hides is empty.
type Response struct {
	Status       int
	ContentRange string
	ContentType  string
	RetryAfter   string
	Body         []byte
}

// Fetcher makes a request. It fails only when no reply could be read: with
// api.Blocked when the host answers but the browser hides the answer, as under
// CORS, and otherwise with api.Unavailable. Its errors never hold the URL.
type Fetcher func(ctx context.Context, request Request) (Response, error)

// ErrReplyTooLarge is a Fetcher's failure past MaxReplyBytes.
func ErrReplyTooLarge() *api.Error {
	return api.Errorf(api.TooLarge, "the host's reply is over the limit of %d GiB", MaxReplyBytes>>30).
		Try("Serve the file from a host that honours Range requests.")
}

// Read reads a range of the file at url, as [store.Driver] says. Errors name
// path, never url.
func (fetch Fetcher) Read(ctx context.Context, url, path string, offset, length int64) (store.Chunk, error) {
	response, err := fetch(ctx, rangeRequest(url, offset, length))
	if err != nil {
		return store.Chunk{}, naming(path, err)
	}
	return chunkOf(response, path, offset, length)
}

func naming(path string, err error) error {
	if failure := api.AsError(err); failure.Code != api.Canceled {
		return failure.In(path)
	}
	return err
}

func rangeRequest(url string, offset, length int64) Request {
	request := Request{URL: url}
	switch {
	case length >= 0:
		// HTTP has no empty range, so ask for one byte and drop it.
		request.Range = fmt.Sprintf("bytes=%d-%d", offset, offset+max(length, 1)-1)
	case offset > 0:
		request.Range = fmt.Sprintf("bytes=%d-", offset)
	}
	return request
}

func chunkOf(response Response, path string, offset, length int64) (store.Chunk, error) {
	data := response.Body
	start, size := parseContentRange(response.ContentRange)
	switch {
	case response.Status == 416:
		return store.Chunk{Size: size}, nil
	case response.Status != 200 && response.Status != 206:
		return store.Chunk{}, diagnose(response).In(path)
	case (response.Status == 200 || offset == 0) && isWebPage(response):
		return store.Chunk{}, api.Errorf(api.NotFound, "the host answered with a web page instead of this file").In(path).
			Try("Check the URL, and that the host needs no sign-in.")
	case response.Status == 200:
		return store.Chunk{Data: data, Size: int64(len(data)), Whole: offset > 0 || length >= 0}, nil
	case start >= 0 && start != offset:
		return store.Chunk{}, api.Errorf(api.Corrupt, "the host sent the bytes from %d when asked for those from %d", start, offset).In(path).
			Try("A proxy or cache may be mishandling Range requests.")
	}
	got := int64(len(data))
	short := length < 0 || got < length
	switch {
	case short && size > offset+got:
		return store.Chunk{}, api.Errorf(api.Unavailable, "the reply ended after %d bytes, before the range did", got).In(path).Try("Try again.")
	case short && size < 0 && got > 0:
		size = offset + got
	case !short:
		data = data[:length]
	}
	return store.Chunk{Data: data, Size: size}, nil
}

// parseContentRange reads "bytes 0-9/100" or "bytes */100". What it does not
// state is -1.
func parseContentRange(header string) (start, size int64) {
	number := func(text string) int64 {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 0 {
			return -1
		}
		return n
	}
	span, total, _ := strings.Cut(strings.TrimPrefix(header, "bytes "), "/")
	first, _, _ := strings.Cut(span, "-")
	return number(first), number(total)
}

// isWebPage spots the page that many hosts send, with status 200, for any path.
func isWebPage(response Response) bool {
	start := string(response.Body[:min(len(response.Body), 256)])
	return strings.HasPrefix(response.ContentType, "text/html") &&
		strings.HasPrefix(strings.TrimLeft(start, "\ufeff \t\r\n"), "<")
}
