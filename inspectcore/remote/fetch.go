// Package remote reads tables over HTTP: from plain hosts, by presigned URLs,
// and through the signing server. It turns a failed reply into a diagnosis.
//
// All of it stands on a [Fetcher], which is fetch in the browser and net/http
// natively, so it imports no HTTP client itself.
package remote

import "context"

// Request is an HTTP request: a GET, or with Body a POST of JSON.
type Request struct {
	URL   string
	Range string // the Range header, if any
	Body  []byte
	// Cookie lets the browser send its cookies, and then only to the page's own origin.
	Cookie bool
}

// Response is the whole of an HTTP reply. A header that the browser hides is empty.
type Response struct {
	Status       int
	ContentRange string
	ContentType  string
	Body         []byte
}

// Fetcher makes a request. It fails only when no reply could be read: with
// api.Blocked when the host answers but the browser hides the answer, as under
// CORS, and otherwise with api.Unavailable. Its errors never hold the URL.
type Fetcher func(ctx context.Context, request Request) (Response, error)
