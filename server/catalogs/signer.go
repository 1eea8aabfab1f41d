package catalogs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/httpfetch"
)

// remoteSigner has a REST catalog sign each request for one table's files.
type remoteSigner struct {
	catalog    *restCatalog
	identifier []string
	loaded     atomic.Pointer[loadReply]
}

// signingConfig is what a catalog wants repeated in each request for a signature.
type signingConfig struct {
	Properties map[string]string   `json:"properties"`
	Headers    map[string][]string `json:"headers"`
}

// signedRequest is both the question and the answer.
type signedRequest struct {
	Region     string              `json:"region"`
	Method     string              `json:"method"`
	URI        string              `json:"uri"`
	Headers    map[string][]string `json:"headers"`
	Properties map[string]string   `json:"properties,omitempty"`
}

func (s *remoteSigner) sign(request *http.Request, region string) error {
	answer, err := s.ask(request, region)
	if errors.Is(err, errSignedOut) {
		var reply loadReply // it comes with a new token
		if reply, err = s.catalog.load(request.Context(), s.identifier); err == nil {
			s.loaded.Store(&reply)
			answer, err = s.ask(request, region)
		}
	}
	if err != nil {
		return err
	}
	address, err := url.Parse(answer.URI)
	if err != nil || !store.IsHTTP(answer.URI) {
		return api.Errorf(api.Corrupt, "the catalog %s answered a request for a signature with something else", s.catalog.Name).
			Try("Check its signer.uri and signer.endpoint.")
	}
	request.URL, request.Host = address, address.Host
	setHeaders(request.Header, answer.Headers)
	return nil
}

func (s *remoteSigner) ask(request *http.Request, region string) (answer signedRequest, err error) {
	loaded := s.loaded.Load()
	config := cmp.Or(loaded.Signing, &signingConfig{})
	question, _ := json.Marshal(signedRequest{region, request.Method, request.URL.String(), request.Header, config.Properties}) // a plain struct
	post, err := http.NewRequestWithContext(request.Context(), http.MethodPost, s.address(loaded), bytes.NewReader(question))
	if err != nil {
		return answer, api.Errorf(api.Corrupt, "the catalog %s names a signer that is not a URL", s.catalog.Name).
			Try("Check its signer.uri and signer.endpoint.")
	}
	post.Header = loaded.request.Header.Clone()
	if token := loaded.Config["token"]; token != "" {
		post.Header.Set("Authorization", "Bearer "+token)
	}
	setHeaders(post.Header, config.Headers)

	response, body, err := whole(s.catalog.send, post) //nolint:bodyclose // whole has closed it
	if err != nil {
		return answer, httpfetch.Unreachable("the catalog's signer at "+post.URL.Host, err)
	}
	if response.StatusCode != http.StatusOK {
		refusal := s.catalog.refusal(post, response, body)
		refusal.Cause = "the request was not signed: " + refusal.Cause
		if refusal.Code == api.NotFound { // which would mean that the file is missing
			refusal.Code, refusal.Next = api.NoCredentials, "Check the catalog's signer.uri and signer.endpoint."
		}
		return answer, refusal
	}
	_ = json.Unmarshal(body, &answer) // anything else leaves no URI
	return answer, nil
}

// address is where the table's settings say that the signer is. By default it is
// beneath the table or, for an older catalog, at the one path for all of S3.
func (s *remoteSigner) address(loaded *loadReply) string {
	const tableSigner = "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}/sign"
	base, endpoint := loaded.settings.First("signer.uri", "s3.signer.uri"), loaded.settings.First("signer.endpoint", "s3.signer.endpoint")
	switch {
	case store.IsHTTP(endpoint):
		return endpoint
	case base+endpoint == "" && (loaded.Signing != nil || slices.Contains(s.catalog.configured().Endpoints, tableSigner)):
		table, _, _ := strings.Cut(loaded.request.URL.String(), "?")
		return table + "/sign"
	}
	return store.Join(cmp.Or(base, baseURI(loaded.settings)), strings.TrimPrefix(cmp.Or(endpoint, "v1/aws/s3/sign"), "/"))
}

func setHeaders(header http.Header, from map[string][]string) {
	for name, values := range from {
		header[http.CanonicalHeaderKey(name)] = values
	}
}
