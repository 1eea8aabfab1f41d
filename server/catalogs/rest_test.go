package catalogs_test

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server/catalogs"
)

const secret = testservices.Secret

// restTables has more of everything than fits a page, and names that need escaping.
func restTables() map[string]string {
	tables := map[string]string{}
	for i, name := range []string{
		"sales|orders", "sales|a b", "sales|a%20b", "sales|100%", "sales|a+b/c?d", "sales|v1.2", "sales|größe",
		"sales|eu|orders", "sales|eu|north pole|orders", "sales|us|orders", "sales|a.b|t", "hr|people", "logs|app|t",
	} {
		tables[name] = "s3://lake/" + string(rune('a'+i)) + "/metadata/v1.metadata.json"
	}
	return tables
}

func open(t *testing.T, arg string) *catalogs.Catalog {
	t.Helper()
	catalog, err := catalogs.Open(arg)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

// wantTables checks that the catalog lists just these tables, and finds each by
// the name that a user would be shown.
func wantTables(t *testing.T, catalog *catalogs.Catalog, want map[string]string) {
	t.Helper()
	found := 0
	for pending := [][]string{nil}; len(pending) > 0; pending = pending[1:] {
		level, err := catalog.Children(t.Context(), pending[0])
		if err != nil {
			t.Fatalf("listing %q: %v", pending[0], err)
		}
		for _, name := range level.Namespaces {
			pending = append(pending, slices.Concat(pending[0], []string{name}))
		}
		for _, name := range level.Tables {
			shown := catalogs.JoinName(slices.Concat(pending[0], []string{name}))
			identifier, _ := catalogs.SplitName(shown)
			located, err := catalog.Locate(t.Context(), identifier)
			if location := want[strings.Join(identifier, "|")]; err != nil || located.Location != location {
				t.Errorf("%s lies at %q, %v; want %q", shown, located.Location, err, location)
			}
			found++
		}
	}
	if found != len(want) {
		t.Errorf("%d tables are listed, want %d", found, len(want))
	}
}

func TestRESTWaysToSignIn(t *testing.T) {
	for name, tc := range map[string]struct {
		catalog  *testservices.RESTCatalog
		settings string
	}{
		"none":       {&testservices.RESTCatalog{}, ""},
		"bearer":     {&testservices.RESTCatalog{Token: secret}, "token: " + secret},
		"OAuth":      {&testservices.RESTCatalog{Credential: "id:a:&" + secret}, "credential: id:a:&" + secret},
		"auth block": {&testservices.RESTCatalog{Credential: "id:" + secret}, "auth: {type: oauth2, oauth2: {client_id: id, client_secret: " + secret + "}}"},
		"SigV4": {&testservices.RESTCatalog{SigningName: "glue", Warehouse: "012345678901:s3tablescatalog/lake", Prefix: "catalogs/lake"},
			"rest: {sigv4-enabled: yes, signing-name: glue, signing-region: eu-west-1}, warehouse: 012345678901:s3tablescatalog/lake"},
		"a prefix of the user's": {&testservices.RESTCatalog{Prefix: "main"}, "prefix: main"},
	} {
		t.Run(name, func(t *testing.T) {
			tc.catalog.Tables = restTables()
			configure(t, ".pyiceberg.yaml", "catalog: {prod: {uri: "+tc.catalog.Start(t).URL+", "+tc.settings+"}}")
			wantTables(t, open(t, "prod"), restTables())
		})
	}
}

func TestRESTByURL(t *testing.T) {
	configure(t, ".pyiceberg.yaml", "")
	server := (&testservices.RESTCatalog{Tables: restTables(), Token: secret, Credential: "id:" + secret, Warehouse: "a b", Prefix: "wh"}).Start(t)
	for _, spelling := range []string{"", "/", "/v1", "/v1/"} {
		catalog := open(t, server.URL+spelling+"?warehouse=a+b&token="+secret)
		if wantTables(t, catalog, restTables()); strings.Contains(catalog.Name, secret) {
			t.Errorf("the catalog's name is %s", catalog.Name)
		}
	}
	for variable, value := range map[string]string{"BERGSCOPE_CATALOG_TOKEN": secret, "BERGSCOPE_CATALOG_CREDENTIAL": "id:" + secret} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, value)
			wantTables(t, open(t, server.URL+"?warehouse=a+b"), restTables())
		})
	}
}

func TestRESTBehindAGateway(t *testing.T) {
	inner, _ := url.Parse((&testservices.RESTCatalog{Tables: restTables()}).Start(t).URL)
	gateway := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != secret || r.Header.Get("X-Realm") != "Sales" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		httputil.NewSingleHostReverseProxy(inner).ServeHTTP(w, r)
	}))
	defer gateway.Close()
	bundle := testservices.Folder(t, map[string][]byte{"ca.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gateway.Certificate().Raw})})
	configure(t, ".pyiceberg.yaml", `
catalog:
  untrusted: &common
    uri: `+gateway.URL+`
    header.X-Realm: Sales
    auth: {type: basic, basic: {username: me, password: `+secret+`}}
  prod:
    <<: *common
    ssl: {cabundle: `+bundle+`/ca.pem}
`)
	wantTables(t, open(t, "prod"), restTables())
	_, err := open(t, "untrusted").Children(t.Context(), nil)
	testservices.WantError(t, err, api.BadArgument, "certificate authority")
}

func TestRESTSignsInAgainWhenItsTokenEnds(t *testing.T) {
	server := (&testservices.RESTCatalog{Tables: restTables(), Credential: "id:" + secret}).Start(t)
	catalog := open(t, server.URL+"?credential=id:"+secret)
	wantTables(t, catalog, restTables())
	server.RevokeTokens()
	wantTables(t, catalog, restTables())
}

func TestRESTRetriesPassingFaults(t *testing.T) {
	server := (&testservices.RESTCatalog{Tables: restTables(), Credential: "id:" + secret}).Start(t)
	for _, fault := range []testservices.Fault{
		testservices.Drop, testservices.Truncate, testservices.Answer(429, "SlowDown"), testservices.Answer(503, "Unavailable"),
	} {
		for _, path := range []string{"/v1/oauth/tokens", "/v1/config", "/v1/namespaces/hr/tables", "/v1/namespaces/hr/tables/people"} {
			proxy := testservices.NewProxy(t, server.URL)
			var spoiled atomic.Bool
			proxy.Set(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if r.URL.Path == path && !spoiled.Swap(true) {
					fault(w, r, next)
				} else {
					next.ServeHTTP(w, r)
				}
			})
			if wantTables(t, open(t, proxy.URL+"?credential=id:"+secret), restTables()); !spoiled.Load() {
				t.Errorf("%s was never asked for", path)
			}
		}
	}
}

func TestRESTFailures(t *testing.T) {
	configure(t, ".pyiceberg.yaml", "")
	server := (&testservices.RESTCatalog{Tables: restTables(), Token: "right", Credential: "id:right", SigningName: "glue"}).Start(t)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed to another host") }))
	defer elsewhere.Close()
	odd := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/moved") {
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		}
		_, _ = io.WriteString(w, "<html>Sign in</html>")
	}))
	defer odd.Close()
	for _, tc := range []struct {
		catalog, table string
		code           api.Code
		says           string
	}{
		{server.URL, "hr.people", api.NoCredentials, "BERGSCOPE_CATALOG_TOKEN"},
		{server.URL + "?token=" + secret, "hr.people", api.AccessDenied, "401: not a valid token"},
		{server.URL + "?credential=id:" + secret, "hr.people", api.AccessDenied, "gave no token"},
		{server.URL + "?rest.sigv4-enabled=true&rest.signing-name=glue", "hr.people", api.AccessDenied, "401"},
		{server.URL + "?token=right&warehouse=absent", "hr.people", api.NotFound, "no such warehouse"},
		{server.URL + "/wrong?token=right", "hr.people", api.NotFound, "v1/config"},
		{server.URL + "?token=right", "hr.absent", api.NotFound, "has no table hr.absent"},
		{server.URL + "?token=right", "people", api.NotFound, "namespace.table"},
		{server.URL + "?token=right", "`..`.people", api.OutsideTable, "cannot be part"},
		{server.URL + "?auth.type=google", "hr.people", api.Unsupported, "access token"},
		{odd.URL, "hr.people", api.Corrupt, "does not answer as an Iceberg REST catalog"},
		{odd.URL + "/moved?token=" + secret, "hr.people", api.AccessDenied, "redirects"},
	} {
		identifier, _ := catalogs.SplitName(tc.table)
		_, err := open(t, tc.catalog).Locate(t.Context(), identifier)
		testservices.WantError(t, err, tc.code, tc.says)
	}
}

func TestRESTWithoutNestedNamespaces(t *testing.T) {
	tables := map[string]string{"hr|people": "s3://lake/p/metadata/v1.metadata.json"}
	proxy := testservices.NewProxy(t, (&testservices.RESTCatalog{Tables: tables}).Start(t).URL)
	onParent := func(fault testservices.Fault) {
		proxy.Set(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.URL.Query().Has("parent") {
				fault(w, r, next)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
	onParent(testservices.Answer(400, "Multipart namespaces are not supported"))
	wantTables(t, open(t, proxy.URL), tables)
	onParent(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		r.URL.RawQuery = ""
		next.ServeHTTP(w, r)
	})
	wantTables(t, open(t, proxy.URL), tables)

	onParent(testservices.Answer(403, "Forbidden"))
	level, err := open(t, proxy.URL).Children(t.Context(), []string{"hr"})
	if testservices.WantError(t, err, api.AccessDenied); len(level.Tables) != 1 {
		t.Errorf("the tables that may be listed are %q", level.Tables)
	}
}

// loading starts a catalog whose one table, db.t, comes with the given members.
func loading(t *testing.T, server *testservices.RESTCatalog, members string) *testservices.RESTCatalog {
	configure(t, ".pyiceberg.yaml", "")
	server.Tables = map[string]string{"db|t": "s3://lake/t/metadata/v1.metadata.json"}
	server.Vended = func() (loaded map[string]any) {
		if err := json.Unmarshal([]byte("{"+strings.ReplaceAll(members, "CATALOG", server.URL)+"}"), &loaded); err != nil {
			t.Error(err)
		}
		return loaded
	}
	return server.Start(t)
}

func TestRESTRulesThatCannotBeKeptAreRefused(t *testing.T) {
	for members, says := range map[string]string{
		`"read-restrictions": {"required-column-projections": [{"field-id": 2, "action": "show-last-4"}]}`: "column masks",
		`"read-restrictions": {"required-row-filter": {"type": "eq", "term": "country", "value": "US"}}`:   "row filters",
		`"read-restrictions": {"required-row-filter": false}`:                                              "row filters",
		`"config": {"scan-planning-mode": "server"}`:                                                       "plans every scan",
		`"read-restrictions": {"required-row-filter": true, "required-column-projections": []}`:            "",
		`"read-restrictions": {"required-row-filter": {"type": "true"}}`:                                   "",
		`"read-restrictions": null, "config": {"scan-planning-mode": "client"}`:                            "",
	} {
		_, err := open(t, loading(t, &testservices.RESTCatalog{}, members).URL).Locate(t.Context(), []string{"db", "t"})
		if (err == nil) != (says == "") || err != nil && !strings.Contains(err.Error(), says) {
			t.Errorf("with %s: %v", members, err)
		}
	}
}

func TestRESTWithoutListingsSaysSo(t *testing.T) {
	catalog := open(t, loading(t, &testservices.RESTCatalog{Endpoints: []string{"GET /v1/{prefix}/namespaces/{namespace}/tables/{table}"}}, "").URL)
	for _, namespace := range [][]string{nil, {"db"}} {
		_, err := catalog.Children(t.Context(), namespace)
		testservices.WantError(t, err, api.AccessDenied, "does not offer", "full name")
	}
	if _, err := catalog.Locate(t.Context(), []string{"db", "t"}); err != nil {
		t.Error(err)
	}
}

func TestRESTRemoteSigning(t *testing.T) {
	bucket := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.Header.Get("Authorization"))
	}))
	defer bucket.Close()
	const enabled, byCatalog = `"config": {"s3.remote-signing-enabled": "true"`, "Credential=" + testservices.AccessKey
	for _, tc := range []struct{ members, path, want string }{
		{enabled + `}`, "/v1/aws/s3/sign", byCatalog},
		{enabled + `}, "remote-signing-config": {}`, "/v1/namespaces/db/tables/t/sign", byCatalog},
		{enabled + `, "signer.endpoint": "v1/own"}`, "/v1/own", byCatalog},
		{`"config": {"s3.signer": "S3V4RestSigner", "s3.signer.uri": "CATALOG/own/", "s3.signer.endpoint": "sign"}`, "/own/sign", byCatalog},
		{enabled + `, "s3.access-key-id": "VENDED", "s3.secret-access-key": "s"}`, "", "Credential=VENDED"},
		{enabled + `}`, "", "was not signed"},
		{enabled + `, "token": "` + secret + `"}`, "/v1/aws/s3/sign", "not a valid token: …"},
	} {
		server := loading(t, &testservices.RESTCatalog{Credential: "id:" + secret, SignerPath: tc.path}, tc.members)
		testservices.Setenv(t, append(testservices.AWSEnv(bucket.URL), "AWS_ACCESS_KEY_ID=AMBIENT"))
		located, err := open(t, server.URL+"?credential=id:"+secret).Locate(t.Context(), []string{"db", "t"})
		if err != nil {
			t.Fatal(err)
		}
		scope := located.Stores.Within("s3://lake")
		for range 2 {
			chunk, err := scope.Read(t.Context(), located.Location, 0, -1)
			if got := string(chunk.Data) + fmt.Sprint(err); !strings.Contains(got, tc.want) || api.CodeOf(err) == api.NotFound {
				t.Errorf("with %s: %s", tc.members, got)
			}
			server.RevokeTokens()
		}
		if tc.want == byCatalog {
			_, err = scope.Sign(t.Context(), []string{located.Location}, time.Hour)
			testservices.WantError(t, err, api.Unsupported, "gives no URLs")
		}
	}
}

func TestRESTCanBeCanceledWhileItSignsIn(t *testing.T) {
	proxy := testservices.NewProxy(t, loading(t, &testservices.RESTCatalog{Credential: "id:" + secret}, "").URL)
	for _, stalled := range []int64{1, 2} { // the client fetches one token for the configuration, and one for the rest
		ctx, cancel := context.WithCancel(t.Context())
		var asked atomic.Int64
		release := make(chan struct{})
		proxy.Set(testservices.On("/tokens", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if asked.Add(1) == stalled {
				cancel()
				<-release
			}
			next.ServeHTTP(w, r)
		}))
		_, err := open(t, proxy.URL+"?credential=id:"+secret).Locate(ctx, []string{"db", "t"})
		testservices.WantError(t, err, api.Canceled)
		close(release)
		cancel()
	}
}
