package catalogs

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/storage"
)

// restCatalog reads through iceberg-go's client, which signs in, finds the
// prefix and follows pages.
type restCatalog struct {
	*Catalog

	mu     sync.Mutex
	client *rest.Catalog
	config configReply
}

// configReply is the catalog's own settings, which may say how to reach storage.
type configReply struct {
	Defaults  storage.Properties `json:"defaults"`
	Overrides storage.Properties `json:"overrides"`
}

const restPageSize = 1000

// connectREST also decodes the catalog's settings into config, if that is set;
// the client is then only for reading.
func (c *Catalog) connectREST(ctx context.Context, config *configReply) (*rest.Catalog, error) {
	props := c.Properties
	options, err := restAuth(ctx, props)
	if err != nil {
		return nil, err
	}
	transport, err := restTransport(props)
	if err != nil {
		return nil, err
	}
	further := iceberg.Properties(props.Merged(nil))
	delete(further, "uri") // the client would prefer it to the tidied one
	wanted := &capture{}
	if config != nil {
		wanted.into = config
		further["snapshot-loading-mode"] = "refs" // the metadata in the reply is not used
	}
	options = append(options, rest.WithCustomTransport(&interceptor{next: transport, catalog: c}), rest.WithAdditionalProps(further),
		rest.WithWarehouseLocation(props["warehouse"]), rest.WithPrefix(props["prefix"]))
	uri := strings.TrimSuffix(strings.TrimRight(props["uri"], "/"), "/v1")
	client, err := rest.NewCatalog(reading(ctx, wanted), c.Name, uri, options...)
	if err = c.explainREST(ctx, err); api.CodeOf(err) == api.NotFound {
		return nil, api.AsError(err).Try("Check the catalog's URL, under which v1/config must answer, and its warehouse.")
	}
	return client, err
}

func restAuth(ctx context.Context, props storage.Properties) ([]rest.Option, error) {
	if kind := strings.ToLower(props["auth.type"]); !slices.Contains([]string{"", "noop", "basic", "oauth2", "legacyoauth2"}, kind) {
		return nil, api.Errorf(api.Unsupported, "the catalog signs in by %s, and Bergscope by a token, OAuth client credentials, a password or SigV4", kind).
			Try("Give the catalog's URL, and an access token in BERGSCOPE_CATALOG_TOKEN.")
	}
	credential := props["credential"]
	if id := props["auth.oauth2.client_id"]; id != "" {
		credential = id + ":" + props["auth.oauth2.client_secret"]
	}
	options := []rest.Option{
		rest.WithOAuthToken(props["token"]), rest.WithCredential(credential), rest.WithScope(props.First("scope", "auth.oauth2.scope")),
		rest.WithAudience(props["audience"]), rest.WithResource(props["resource"]),
	}
	if server := props.First("oauth2-server-uri", "rest.authorization-url", "auth.oauth2.token_url"); server != "" {
		u, err := url.Parse(server)
		if err != nil || u.Host == "" {
			return nil, api.Errorf(api.BadArgument, "the catalog's oauth2-server-uri is not a URL").Try("Correct its configuration.")
		}
		options = append(options, rest.WithAuthURI(u))
	}
	if user := props["auth.basic.username"]; user != "" {
		login := base64.StdEncoding.EncodeToString([]byte(user + ":" + props["auth.basic.password"]))
		options = append(options, rest.WithHeaders(map[string]string{"Authorization": "Basic " + login}))
	}
	if props.Enabled("rest.sigv4-enabled") {
		cfg, err := signedIn(ctx, "rest", props)
		if err != nil {
			return nil, err
		}
		options = append(options, rest.WithAwsConfig(cfg),
			rest.WithSigV4RegionSvc(cmp.Or(props["rest.signing-region"], cfg.Region), props["rest.signing-name"]))
	}
	return options, nil
}

func restTransport(props storage.Properties) (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = Listers
	transport.ResponseHeaderTimeout = time.Minute
	transport.TLSClientConfig = &tls.Config{InsecureSkipVerify: props.Enabled("rest.tls.skip-verify")}
	unusable := func(file string, err error) error {
		return api.Errorf(api.BadArgument, "the catalog's certificate cannot be used: %w", err).In(file).Try("Correct its ssl settings.")
	}
	if bundle := props["ssl.cabundle"]; bundle != "" {
		certificates, err := os.ReadFile(bundle)
		if err != nil {
			return nil, unusable(bundle, err)
		}
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(certificates)
	}
	if file := props["ssl.client.cert"]; file != "" {
		certificate, err := tls.LoadX509KeyPair(file, cmp.Or(props["ssl.client.key"], file))
		if err != nil {
			return nil, unusable(file, err)
		}
		transport.TLSClientConfig.Certificates = []tls.Certificate{certificate}
	}
	return transport, nil
}

// connected returns the client, making a new one in place of stale.
func (r *restCatalog) connected(ctx context.Context, stale *rest.Catalog) (*rest.Catalog, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.client == nil || r.client == stale {
		var config configReply
		client, err := r.connectREST(ctx, &config)
		if err != nil {
			return nil, err
		}
		r.client, r.config = client, config
	}
	return r.client, nil
}

// ask retries passing faults, and signs in again if the token ended early.
func ask[T any](ctx context.Context, r *restCatalog, call func(context.Context, *rest.Catalog) (T, error)) (T, error) {
	return store.Retry(ctx, func() (answer T, err error) {
		var client *rest.Catalog
		for range 2 {
			if client, err = r.connected(ctx, client); err != nil {
				return answer, err
			}
			answer, err = call(client.SetPageSize(reading(ctx, &capture{}), restPageSize), client)
			if err = r.explainREST(ctx, err); !errors.Is(err, errSignedOut) {
				break
			}
		}
		return answer, err
	})
}

func (r *restCatalog) children(ctx context.Context, namespace []string) (level Level, err error) {
	level.Namespaces, err = ask(ctx, r, func(ctx context.Context, client *rest.Catalog) (names []string, err error) {
		children, err := client.ListNamespaces(ctx, namespace)
		for _, child := range children {
			// A catalog without nesting may ignore the parent and repeat the top level.
			if len(child) > len(namespace) && slices.Equal(child[:len(namespace)], namespace) {
				names = append(names, child[len(namespace)])
			}
		}
		return names, err
	})
	if len(namespace) == 0 {
		return level, err
	}
	var denied error // someone who may not list namespaces may still list tables
	switch api.CodeOf(err) {
	case "", api.Unsupported, api.NotFound: // other catalogs without nesting refuse the question
	case api.AccessDenied:
		denied = err
	default:
		return level, err
	}
	level.Tables, err = ask(ctx, r, func(ctx context.Context, client *rest.Catalog) (names []string, err error) {
		for identifier, err := range client.ListTables(ctx, namespace) {
			if err != nil {
				return nil, err
			}
			names = append(names, identifier[len(identifier)-1])
		}
		return names, nil
	})
	if api.CodeOf(err) == api.NotFound && len(level.Namespaces) > 0 {
		err = nil // a level that exists only as its children's parent
	}
	return level, cmp.Or(err, denied)
}

// loadReply is what is needed of a loaded table. The metadata is left out on
// purpose: iceberg-go refuses some that Bergscope reads, and would let a table's
// own properties redirect its storage.
type loadReply struct {
	MetadataLocation string               `json:"metadata-location"`
	Config           storage.Properties   `json:"config"`
	Credentials      []storage.Credential `json:"storage-credentials"`
}

func (r *restCatalog) locate(ctx context.Context, identifier []string) (Located, error) {
	// The client escapes the namespace, but not the table's own name.
	escaped := slices.Clone(identifier)
	escaped[len(escaped)-1] = url.PathEscape(escaped[len(escaped)-1])
	reply, err := ask(ctx, r, func(ctx context.Context, client *rest.Catalog) (reply loadReply, err error) {
		if _, err = client.LoadTable(reading(ctx, &capture{into: &reply, stop: true}), escaped); errors.Is(err, errCaptured) {
			err = nil
		}
		return reply, err
	})
	r.mu.Lock()
	config := r.config
	r.mu.Unlock()
	switch {
	case api.CodeOf(err) == api.NotFound && r.SignedIn():
		return Located{}, r.noSuchTable(identifier)
	case err != nil:
		return Located{}, err
	case reply.MetadataLocation == "":
		return Located{}, api.Errorf(api.Unsupported, "the catalog %s gives no metadata file for %s", r.Name, JoinName(identifier)).
			Try("The table may be staged and not yet committed.")
	}
	settings := storageSettings(config.Defaults)
	for key, value := range r.Properties {
		if value != "" {
			delete(settings, key)
		}
	}
	settings = settings.Merged(storageSettings(config.Overrides)).Merged(storageSettings(reply.Config))
	located := Located{Location: reply.MetadataLocation, Stores: r.Stores.With(settings, reply.Credentials)}
	for _, credential := range reply.Credentials {
		// A whole scheme or bucket says where the credential works, not what the table owns.
		if root, dir := store.SplitRoot(credential.Prefix); root != "" && strings.Trim(dir, "/") != "" &&
			!storage.IsLocal(credential.Prefix) && !storage.Holds(credential.Prefix, reply.MetadataLocation) {
			located.Granted = append(located.Granted, strings.TrimRight(credential.Prefix, "/"))
		}
	}
	return located, nil
}

func storageSettings(props storage.Properties) storage.Properties {
	settings := storage.Properties{}
	for key, value := range props {
		switch group, _, _ := strings.Cut(key, "."); group {
		case "s3", "gcs", "adls", "client", "expiration-time":
			settings[key] = value
		}
	}
	return settings
}

// SignedIn reports whether a REST catalog has accepted the user's credentials.
func (c *Catalog) SignedIn() bool {
	r, ok := c.backend.(*restCatalog)
	if !ok {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.client != nil
}
