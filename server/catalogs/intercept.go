package catalogs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
	"github.com/bergscope/bergscope/server/storage"
)

// interceptor lies beneath iceberg-go's REST client, which shows neither the
// status of a failure nor the credentials that a catalog vends. It leaves
// requests alone that [reading] did not mark, such as commits.
type interceptor struct {
	next    http.RoundTripper
	catalog *Catalog
}

// capture asks for a reply's JSON.
type capture struct {
	into any
	stop bool // end the call with errCaptured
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
		response, _, err := i.whole(request)
		i.catalog.tokenFault.Store(tokenFault(request, response, err))
		return response, err
	}
	wanted, _ := request.Context().Value(captureKey{}).(*capture)
	if wanted == nil || request.Method != http.MethodGet {
		return i.next.RoundTrip(request)
	}
	response, body, err := i.whole(request)
	switch {
	case err != nil || response.StatusCode/100 == 3:
		return response, err
	case response.StatusCode != http.StatusOK:
		return nil, i.catalog.refusal(response.StatusCode, body, request)
	case json.Unmarshal(body, cmp.Or[any](wanted.into, &struct{}{})) != nil:
		return nil, api.Errorf(api.Corrupt, "%s does not answer as an Iceberg REST catalog does", i.catalog.Name).
			Try("Check the URL. A table on a web host is opened without --catalog.")
	case wanted.stop:
		return nil, errCaptured
	}
	return response, nil
}

// whole makes a request and reads all of the reply, which can then be read again.
func (i *interceptor) whole(request *http.Request) (*http.Response, []byte, error) {
	ctx, cancel := context.WithCancel(request.Context())
	defer cancel()
	response, err := i.next.RoundTrip(request.WithContext(ctx))
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	// A loaded table comes with its metadata, so the limit is that of a metadata file.
	body, err := io.ReadAll(io.LimitReader(httpfetch.Watched(response.Body, cancel), store.MaxWholeFile))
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
		return storage.Unreachable("the token server at "+request.URL.Host, err)
	case passing(response.StatusCode):
		return api.Errorf(api.Unavailable, "the token server at %s answered %d", request.URL.Host, response.StatusCode).Try("Try again in a moment.")
	}
	return nil
}

func passing(status int) bool {
	return status == http.StatusTooManyRequests || status >= 500 && status != http.StatusNotImplemented
}

const signInAdvice = "Check the token or credential in the catalog's configuration; " +
	"for a catalog given by URL, set BERGSCOPE_CATALOG_TOKEN, or BERGSCOPE_CATALOG_CREDENTIAL to ID:SECRET."

func (c *Catalog) refusal(status int, body []byte, request *http.Request) *api.Error {
	var reply struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &reply) // a proxy's page has no message
	authorization := request.Header.Get("Authorization")
	message := api.Printable(c.withoutSecrets(reply.Error.Message, request))
	if message == "" || len(message) > 300 {
		message = http.StatusText(status)
	}
	e := api.Errorf(api.Unsupported, "the catalog %s answered %d: %s", c.Name, status, message).Try("Check the catalog's URL and warehouse.")
	switch {
	case status == http.StatusUnauthorized && authorization == "":
		e.Code, e.Next = api.NoCredentials, signInAdvice
	case status == http.StatusUnauthorized, status == 419: // the REST spec's "token expired"
		e.Code, e.Next, e.Err = api.AccessDenied, signInAdvice, errSignedOut
	case status == http.StatusForbidden:
		e.Code, e.Next = api.AccessDenied, "Ask for the right to read it, or check the catalog's credentials."
	case status == http.StatusNotFound:
		e.Code, e.Next = api.NotFound, "Check the name."
	case passing(status):
		e.Code, e.Next = api.Unavailable, "Try again in a moment."
	}
	return e
}

// withoutSecrets guards against a catalog that repeats what it was sent, since
// its message reaches the browser.
func (c *Catalog) withoutSecrets(message string, request *http.Request) string {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	secrets := []string{token, request.Header.Get("X-Amz-Security-Token")}
	for key, value := range c.Properties {
		if strings.HasPrefix(key, "header.") {
			secrets = append(secrets, value)
		}
	}
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "…")
		}
	}
	return message
}

func (c *Catalog) explainREST(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return errors.Join(ctx.Err())
	}
	if e, ok := errors.AsType[*api.Error](err); ok {
		return e
	}
	if errors.Is(err, rest.ErrOAuthError) {
		if fault := c.tokenFault.Load(); fault != nil {
			return fault
		}
		return api.Errorf(api.AccessDenied, "the catalog %s gave no token for the client credentials", c.Name).
			Try("Check its credential (ID:SECRET), scope and oauth2-server-uri.")
	}
	if _, ok := errors.AsType[*url.Error](err); ok {
		return storage.Unreachable("the catalog", err)
	}
	return api.Errorf(api.Unsupported, "the catalog %s cannot be used: %w", c.Name, err).Try("Check that it is an Iceberg REST catalog.")
}
