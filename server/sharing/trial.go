package sharing

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// tryOut fetches one URL as the recipient's browser will. A refusal means the
// link cannot work; a missing CORS rule can still be added, so it is a note.
func (m *maker) tryOut(ctx context.Context) error {
	origin, allowed := httpfetch.Origin(m.page), false
	fetch := httpfetch.New(func(request *http.Request) (*http.Response, error) {
		request.Header.Set("Origin", origin)
		response, err := http.DefaultTransport.RoundTrip(request)
		if err == nil {
			allowed = slices.Contains([]string{"*", origin}, response.Header.Get("Access-Control-Allow-Origin"))
		}
		return response, err
	})
	trial, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	address := m.grant.URLs[m.grant.MetadataFile]
	_, err := store.Retry(trial, func() (store.Chunk, error) { return fetch.Read(trial, address, m.grant.MetadataFile, 0, 1) })
	target, _ := url.Parse(address) // the signer made it
	switch code := api.CodeOf(err); {
	case ctx.Err() != nil:
		return ctx.Err()
	case code == api.AccessDenied, code == api.WrongRegion:
		return api.AsError(err).Try("The store refuses presigned URLs, so the link could not work. Check the bucket's policy and the credentials.")
	case m.page.Scheme == "https" && target.Scheme == "http" && !isLoopback(target.Hostname()):
		m.note("Browsers will not let an https page read this store, which speaks plain http. Host the page on http, or the store on https.")
	case err != nil:
		m.note("A trial of the link failed, so the store's CORS rules were not checked.")
	case !allowed && httpfetch.Origin(target) != origin:
		advice := api.CORSAdvice(m.grant.MetadataFile, origin)
		m.note("The store's CORS rules do not allow %s, so the link will not open in a browser until they do. %s\n%s", origin, advice.Next, advice.Detail)
	}
	return nil
}

func isLoopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }
