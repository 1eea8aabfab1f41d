package testservices

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// RESTCatalog is the reading half of the Iceberg REST specification, with the
// authentication and paging that SeaweedFS's catalog lacks. Set its fields,
// then call Start.
type RESTCatalog struct {
	// Tables has each table's metadata file, by its name with "|" between the parts.
	Tables map[string]string
	// Warehouse, if set, must be asked for; Prefix is then given as an override.
	Warehouse, Prefix string
	// Token, Credential (ID:SECRET) and SigningName each turn on that way of signing in.
	Token, Credential, SigningName string
	// Defaults go in the configuration, and Vended in each loaded table.
	Defaults map[string]string
	Vended   func() map[string]any
	// Endpoints, if set, are advertised in the configuration.
	Endpoints []string
	// SignerPath, if set, is where requests to S3 are signed with [SecretKey].
	SignerPath string

	URL string

	mu     sync.Mutex
	issued []string
}

// catalogPage is small, so that every list takes several requests.
const catalogPage = 2

// Start serves the catalog until the test ends.
func (c *RESTCatalog) Start(t testing.TB) *RESTCatalog {
	base := strings.TrimSuffix("GET /v1/"+c.Prefix, "/") + "/namespaces"
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/oauth/tokens", c.issueToken)
	routes.HandleFunc("GET /v1/config", c.guarded(c.config))
	routes.HandleFunc(base, c.guarded(c.namespaces))
	routes.HandleFunc(base+"/{namespace}/tables", c.guarded(c.tables))
	routes.HandleFunc(base+"/{namespace}/tables/{table}", c.guarded(c.load))
	if c.SignerPath != "" {
		routes.HandleFunc("POST "+c.SignerPath, c.guarded(signRemotely))
	}
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

// RevokeTokens ends the tokens that were issued for the credential, and returns them.
func (c *RESTCatalog) RevokeTokens() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	issued := c.issued
	c.issued = nil
	return issued
}

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func restError(status int, kind, message string) (int, object) {
	return status, object{"error": object{"code": status, "type": kind, "message": message}}
}

func (c *RESTCatalog) issueToken(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("grant_type") != "client_credentials" || r.FormValue("client_id")+":"+r.FormValue("client_secret") != c.Credential {
		reply(w, http.StatusUnauthorized, object{"error": "invalid_client", "error_description": "no client has the secret " + r.FormValue("client_secret")})
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	token := rand.Text()
	c.issued = append(c.issued, token)
	reply(w, http.StatusOK, object{"access_token": token, "token_type": "bearer", "expires_in": 3600})
}

func (c *RESTCatalog) guarded(answer func(*http.Request) (int, object)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		defer c.mu.Unlock()
		token, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		// Like some real catalogs, this one repeats what it refuses.
		status, body := restError(http.StatusUnauthorized, "NotAuthorizedException", "not a valid token: "+token)
		if c.Token+c.Credential+c.SigningName == "" || bearer && (token == c.Token || slices.Contains(c.issued, token)) ||
			signedForAWS(r, "eu-west-1", c.SigningName) {
			status, body = answer(r)
		}
		reply(w, status, body)
	}
}

func (c *RESTCatalog) config(r *http.Request) (int, object) {
	if r.FormValue("warehouse") != c.Warehouse {
		return restError(http.StatusNotFound, "NoSuchWarehouseException", "there is no such warehouse")
	}
	overrides := object{}
	if c.Warehouse != "" {
		overrides["prefix"] = c.Prefix
	}
	return http.StatusOK, object{"defaults": c.Defaults, "overrides": overrides, "endpoints": c.Endpoints}
}

func (c *RESTCatalog) namespaces(r *http.Request) (int, object) {
	parent := strings.FieldsFunc(r.FormValue("parent"), func(r rune) bool { return r == '\x1f' })
	names, _ := c.within(parent)
	page, next := pageOf(names, r.FormValue("pageToken"))
	namespaces := [][]string{}
	for _, name := range page {
		namespaces = append(namespaces, append(slices.Clone(parent), name))
	}
	return http.StatusOK, object{"namespaces": namespaces, "next-page-token": next}
}

func (c *RESTCatalog) tables(r *http.Request) (int, object) {
	namespace := strings.Split(r.PathValue("namespace"), "\x1f")
	nested, names := c.within(namespace)
	if len(nested)+len(names) == 0 {
		return restError(http.StatusNotFound, "NoSuchNamespaceException", "there is no such namespace")
	}
	page, next := pageOf(names, r.FormValue("pageToken"))
	identifiers := []object{}
	for _, name := range page {
		identifiers = append(identifiers, object{"namespace": namespace, "name": name})
	}
	return http.StatusOK, object{"identifiers": identifiers, "next-page-token": next}
}

func (c *RESTCatalog) load(r *http.Request) (int, object) {
	location, ok := c.Tables[strings.ReplaceAll(r.PathValue("namespace"), "\x1f", "|")+"|"+r.PathValue("table")]
	if !ok {
		return restError(http.StatusNotFound, "NoSuchTableException", "there is no such table")
	}
	loaded := object{"metadata-location": location, "metadata": object{}}
	if c.Vended != nil && r.Header.Get("X-Iceberg-Access-Delegation") == "vended-credentials" {
		maps.Copy(loaded, c.Vended())
	}
	return http.StatusOK, loaded
}

func signRemotely(r *http.Request) (int, object) {
	var asked struct {
		Region, Method, URI string
		Headers             http.Header
	}
	err := json.NewDecoder(r.Body).Decode(&asked)
	request, urlErr := http.NewRequestWithContext(r.Context(), asked.Method, asked.URI, nil)
	if err != nil || urlErr != nil || asked.Region == "" || asked.Headers == nil {
		return restError(http.StatusBadRequest, "BadRequestException", "this is no request to sign")
	}
	const payload = "UNSIGNED-PAYLOAD"
	request.Header = asked.Headers
	request.Header.Set("X-Amz-Content-Sha256", payload)
	signer := v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	_ = signer.SignHTTP(r.Context(), aws.Credentials{AccessKeyID: AccessKey, SecretAccessKey: SecretKey}, request, payload, "s3", asked.Region, time.Now())
	return http.StatusOK, object{"uri": asked.URI, "headers": request.Header}
}

func (c *RESTCatalog) within(namespace []string) (namespaces, tables []string) {
	for name := range c.Tables {
		parts := strings.Split(name, "|")
		switch depth := len(namespace); {
		case len(parts) <= depth || !slices.Equal(parts[:depth], namespace):
		case len(parts) == depth+1:
			tables = append(tables, parts[depth])
		default:
			namespaces = append(namespaces, parts[depth])
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(namespaces))), slices.Sorted(slices.Values(tables))
}

// pageOf returns one page and the next one's token, which is nil after the last.
func pageOf(names []string, token string) (page []string, next any) {
	const opaque = "at +/=&"
	from, _ := strconv.Atoi(strings.TrimPrefix(token, opaque))
	if from+catalogPage >= len(names) {
		return names[from:], nil
	}
	return names[from : from+catalogPage], opaque + strconv.Itoa(from+catalogPage)
}
