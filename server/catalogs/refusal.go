package catalogs

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

const signInAdvice = "Check the token or credential in the catalog's configuration; " +
	"for a catalog given by URL, set BERGSCOPE_CATALOG_TOKEN, or BERGSCOPE_CATALOG_CREDENTIAL to ID:SECRET."

func (c *Catalog) refusal(request *http.Request, response *http.Response, body []byte) *api.Error {
	status := response.StatusCode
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
	case store.Passing(status):
		return store.Busy(e.Cause, response.Header.Get("Retry-After"))
	}
	return e
}

// withoutSecrets guards against a catalog that repeats what it was sent, since
// its message reaches the browser.
func (c *Catalog) withoutSecrets(message string, request *http.Request) string {
	_, token, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	secrets := []string{token, request.Header.Get("X-Amz-Security-Token"), c.Properties["auth.basic.password"]}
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
		return ctx.Err()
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
		return httpfetch.Unreachable("the catalog", err)
	}
	return api.Errorf(api.Unsupported, "the catalog %s cannot be used: %s", c.Name, httpfetch.Redacted(err)).Try("Check that it is an Iceberg REST catalog.")
}
