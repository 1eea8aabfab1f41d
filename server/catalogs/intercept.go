package catalogs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// interceptor lies beneath iceberg-go's REST client, which shows neither the
// status of a failure nor the credentials that a catalog vends. It leaves
// requests alone that [reading] did not mark, such as commits.
type interceptor struct {
	next    httpfetch.Sender
	catalog *Catalog
}

// capture asks for a reply's JSON.
type capture struct {
	into any
	stop bool // end the call with errCaptured
	// request is the one that was answered, with its credentials.
	request *http.Request
}

type captureKey struct{}

var (
	errCaptured  = errors.New("the reply was captured")
	errSignedOut = errors.New("the catalog did not accept the token")
)

func reading(ctx context.Context, c *capture) context.Context {
	return context.WithValue(ctx, captureKey{}, c)
}

func (i *interceptor) RoundTrip(request *http.Request) (*http.Response, error) {
	// The client above adds its token to redirected requests too.
	if from := request.Response; from != nil && (from.Request.URL.Host != request.URL.Host || from.Request.URL.Scheme != request.URL.Scheme) {
		return nil, api.Errorf(api.AccessDenied, "the catalog %s redirects to %s://%s, which is not sent its credentials",
			i.catalog.Name, request.URL.Scheme, request.URL.Host).Try("If that is the catalog, give its URL.")
	}
	if request.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		response, _, err := whole(i.next, request)
		i.catalog.tokenFault.Store(tokenFault(request, response, err))
		return response, err
	}
	wanted, _ := request.Context().Value(captureKey{}).(*capture)
	if wanted == nil || request.Method != http.MethodGet {
		return i.next.RoundTrip(request)
	}
	response, body, err := whole(i.next, request)
	switch {
	case err != nil || response.StatusCode/100 == 3:
		return response, err
	case response.StatusCode != http.StatusOK:
		return nil, i.catalog.refusal(request, response, body)
	case json.Unmarshal(body, cmp.Or[any](wanted.into, &struct{}{})) != nil:
		return nil, api.Errorf(api.Corrupt, "%s does not answer as an Iceberg REST catalog does", i.catalog.Name).
			Try("Check the URL. A table on a web host is opened without --catalog.")
	case wanted.stop:
		wanted.request = request
		return nil, errCaptured
	}
	return response, nil
}

// whole makes a request and reads all of the reply, which can then be read again.
func whole(send httpfetch.Sender, request *http.Request) (*http.Response, []byte, error) {
	response, err := send(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	body, err := httpfetch.ReadAll(response.Body, response.ContentLength)
	if err != nil {
		return nil, nil, err
	}
	again := *response
	again.Body = io.NopCloser(bytes.NewReader(body))
	return &again, body, nil
}

// tokenFault tells a token server that fails from one that refuses, which the
// client's error does not.
func tokenFault(request *http.Request, response *http.Response, err error) *api.Error {
	switch {
	case err != nil:
		return httpfetch.Unreachable("the token server at "+request.URL.Host, err)
	case store.Passing(response.StatusCode):
		return store.Busy(fmt.Sprintf("the token server at %s answered %d", request.URL.Host, response.StatusCode), response.Header.Get("Retry-After"))
	}
	return nil
}
