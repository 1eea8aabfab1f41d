package catalogs

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/rest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/httpfetch"
	"github.com/bergscope/bergscope/server/storage"
)

// connectREST also decodes the catalog's settings into config, if that is set;
// the client is then only for reading.
func (c *Catalog) connectREST(ctx context.Context, config *configReply) (*rest.Catalog, error) {
	props := c.Properties
	options, err := restAuth(ctx, props)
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
	options = append(options, rest.WithCustomTransport(&interceptor{next: c.send, catalog: c}), rest.WithAdditionalProps(further),
		rest.WithWarehouseLocation(props["warehouse"]), rest.WithPrefix(props["prefix"]))
	client, err := httpfetch.Abandonable(ctx, func() (*rest.Catalog, error) {
		return rest.NewCatalog(reading(ctx, wanted), c.Name, baseURI(props), options...)
	})
	if err = c.explainREST(ctx, err); api.CodeOf(err) == api.NotFound {
		return nil, api.AsError(err).Try("Check the catalog's URL, under which v1/config must answer, and its warehouse.")
	}
	return client, err
}

// baseURI is the catalog's address, under which v1 lies.
func baseURI(props storage.Properties) string {
	return strings.TrimSuffix(strings.TrimRight(props["uri"], "/"), "/v1")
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

func restTransport(props storage.Properties) (httpfetch.Sender, error) {
	transport := httpfetch.NewTransport()
	transport.ResponseHeaderTimeout = time.Minute // a catalog reads a table's metadata before it answers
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
	return httpfetch.Watched(transport.RoundTrip), nil
}
