package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	_ "github.com/apache/iceberg-go/io/gocloud/s3"
	"github.com/apache/iceberg-go/table"
	"github.com/go-rod/rod/lib/input"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/internal/testservices"
)

const storesRowCount = 6

// storesTable has three commits. Its partition folders are named like
// "slot=10%3A00+h", and the last like "slot=wait...".
func storesTable(t *testing.T) (dir string) {
	spec := iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{2}, FieldID: 1000, Name: "slot", Transform: iceberg.IdentityTransform{}})
	made, dir := pageTable(t, []iceberg.NestedField{pageIDField(), {ID: 2, Name: "slot", Type: iceberg.PrimitiveTypes.String}},
		catalog.WithPartitionSpec(&spec))
	rows := pageIDs(0, storesRowCount)
	for id, row := range rows {
		row["slot"] = fmt.Sprintf("1%d:00 h", id)
	}
	rows[storesRowCount-1]["slot"] = "wait..."
	for commit := range slices.Chunk(rows, 2) {
		made = pageAppend(t, made, commit, nil)
	}
	return dir
}

// storesShow opens a table afresh at its rows.
func storesShow(tab *harness.Tab, name string) *harness.Tab {
	return tab.Go("#view=timeline").Idle().Go("#view=rows&table=" + url.QueryEscape(name)).Idle()
}

func storesWantRows(t *testing.T, tab *harness.Tab) {
	t.Helper()
	var want []string
	for id := range storesRowCount {
		want = append(want, strconv.Itoa(id))
	}
	if got := slices.Sorted(slices.Values(pageColumn(tab, 1))); !slices.Equal(got, want) {
		t.Errorf("the ids are %q, want %q. Errors on show: %s", got, want, tab.Alert())
	}
}

// storesWantDirect checks that every data file came from endpoint, by a signed
// URL and with no cookie, and that the server carried nothing.
func storesWantDirect(t *testing.T, requests []harness.Request, endpoint string) {
	t.Helper()
	files := map[string]bool{}
	for _, r := range requests {
		if strings.HasSuffix(r.URL.Path, "/api/file") {
			t.Errorf("the server carried %s", r.URL)
		}
		if !strings.HasSuffix(r.URL.Path, ".parquet") || r.Method != http.MethodGet {
			continue
		}
		files[r.URL.Path] = true
		if _, signed := remote.Expiry(r.URL.String()); !signed || !strings.HasPrefix(r.URL.String(), endpoint) || r.Header.Get("Cookie") != "" {
			t.Errorf("%s was fetched with %v", r.URL, r.Header)
		}
	}
	if len(files) != storesRowCount {
		t.Errorf("%d data files were fetched from %s, want %d", len(files), endpoint, storesRowCount)
	}
}

func TestStoresInThePage(t *testing.T) {
	tab := harness.NewTab(t, harness.TabOptions{})
	s3, azure, gcs := testservices.S3(t), testservices.Azure(t), testservices.GCS(t)
	dir := storesTable(t)
	const folder = "my lake+1/"
	onS3, onAzure, onGCS := s3.PutDir(t, folder+"s3", dir), azure.PutDir(t, folder+"azure", dir), gcs.PutDir(t, folder+"gcs", dir)
	proxy := testservices.NewProxy(t, s3.Endpoint)
	env := slices.Concat(testservices.AWSEnv(proxy.URL), azure.Env, gcs.Env)
	server := harness.Serve(t, env, onS3, onAzure, onGCS)
	tab.Go(server.URL).Idle()

	// A store without CORS is still read, and the status line says how.
	storesWantRows(t, storesShow(tab, "azure").Expect(".status-line", "streamed by the server (CORS)"))
	tab.Click(".status-line button", "Why?").WaitText("dialog", "az storage cors add").Screenshot("stores-streamed")
	tab.Expect("dialog", strings.TrimSuffix(strings.Split(tab.URL(), "#")[0], "/")).Press(input.Escape)

	expectMentions(t, harness.MustRun(t, env, "share", onAzure, "--page", "http://localhost/").Stderr, "az storage cors add")

	azure.AllowCORS(t)
	for name, endpoint := range map[string]string{"s3": proxy.URL, "azure": azure.Endpoint, "gcs": gcs.Endpoint} {
		before := len(tab.Requests())
		storesWantRows(t, storesShow(tab, name).Expect(".status-line", "presigned URLs"))
		storesWantDirect(t, tab.Requests()[before:], endpoint)
	}

	storesShare(t, tab, env, onAzure, onGCS)
	tab.Go(server.URL).Idle()

	proxy.Set(testservices.Flaky())
	storesWantRows(t, storesShow(tab, "s3").Expect(".status-line", "presigned URLs"))
	proxy.Set(testservices.On("-m1.avro", testservices.Truncate))
	if storesShow(tab, "s3").Expect("[role=alert]", "-m1.avro"); len(tab.Grid()) > 0 {
		t.Errorf("rows are shown beside the error: %q", tab.Grid())
	}
	proxy.Set(nil)
	storesWantRows(t, tab.Click("[role=alert] button", "Retry").WaitText("main [role=grid]", "wait...").Idle())

	// This server's URLs last three seconds, and it has no key to sign for GCS.
	env = append(env, "GOOGLE_APPLICATION_CREDENTIALS=")
	tab.Go(harness.Serve(t, env, "--url-lifetime", "3s", onS3, onGCS).URL).Idle()
	storesWantRows(t, storesShow(tab, "gcs").Expect(".status-line", "streamed by the server"))
	tab.Click(".status-line button", "Why?").WaitText("dialog", "cannot sign URLs").Press(input.Escape)

	var held sync.Once
	var expired atomic.Bool
	proxy.Set(testservices.On(".parquet", func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		held.Do(func() {
			ends, _ := remote.Expiry(r.URL.String())
			time.Sleep(time.Until(ends) + time.Second) // the store's clock cannot be moved
			probe := httptest.NewRecorder()
			next.ServeHTTP(probe, r)
			expired.Store(strings.Contains(probe.Body.String(), "expired"))
		})
		next.ServeHTTP(w, r)
	}))
	if storesWantRows(t, storesShow(tab, "s3").Expect(".status-line", "presigned URLs")); !expired.Load() {
		t.Error("no URL expired during the scan")
	}

	storesBrowse(t, tab, s3)
	storesSignRemotely(t, tab, s3, onS3)
}

// storesShare opens a link to each table, with no server and no credentials.
func storesShare(t *testing.T, tab *harness.Tab, env []string, tables ...string) {
	page := harness.StaticSite(t, nil)
	for _, table := range tables {
		shared := harness.MustRun(t, env, "share", table, "--page", page, "--with-rows", "--view", "rows")
		if strings.Contains(shared.Stderr, "CORS") || strings.Contains(fmt.Sprint(grantOf(t, strings.TrimSpace(shared.Stdout))), testservices.AzureKey[:12]) {
			t.Errorf("sharing %s gives %+v", table, shared)
		}
		storesWantRows(t, tab.Go(strings.TrimSpace(shared.Stdout)).Idle())
	}
}

// storesSignRemotely reads a table through a catalog that alone holds the store's key.
func storesSignRemotely(t *testing.T, tab *harness.Tab, s3 *testservices.SeaweedFS, location string) {
	catalog := (&testservices.RESTCatalog{
		Tables: map[string]string{"db|t": location + "/metadata/v4.metadata.json"}, SignerPath: "/v1/aws/s3/sign",
		Defaults: map[string]string{"s3.remote-signing-enabled": "true"},
	}).Start(t)
	tab.Go(harness.Serve(t, append(s3.Env, "AWS_SECRET_ACCESS_KEY=wrong"), "--catalog", catalog.URL).URL).Idle()
	storesWantRows(t, storesShow(tab, "db.t").Expect(".status-line", "streamed by the server"))
}

// storesBrowse finds tables in SeaweedFS's REST catalog, and in its bucket as a warehouse.
func storesBrowse(t *testing.T, tab *harness.Tab, s3 *testservices.SeaweedFS) {
	tables, err := rest.NewCatalog(t.Context(), "test", s3.CatalogURL, rest.WithAdditionalProps(s3.CatalogProperties()))
	pageCheck(t, err)
	pageCheck(t, tables.CreateNamespace(t.Context(), table.Identifier{"sales"}, nil))
	made, err := tables.CreateTable(t.Context(), table.Identifier{"sales", "orders"}, iceberg.NewSchema(0, pageIDField()))
	pageCheck(t, err)
	made = pageAppend(t, made, pageIDs(0, 2), nil)

	tab.Go(harness.Serve(t, s3.Env, "--catalog", s3.CatalogURL, s3.Root).URL).Idle()
	tab.Click("[role=treeitem]", "sales").Click("[role=treeitem]", "orders").Idle().Expect(".view", "1 snapshot")
	pageAppend(t, made, pageIDs(2, storesRowCount), nil)
	storesWantRows(t, storesShow(tab, "sales.orders"))
	// The bucket's only folder opens by itself.
	tab.Click("[role=treeitem]", testservices.Bucket).Click("[role=treeitem]", "s3").Idle().Expect(".view", "3 snapshots")
	storesWantRows(t, tab.Click(".tab", "Rows").Idle())

	listed := harness.MustRun(t, s3.Env, "tables", "--catalog", s3.CatalogURL, s3.Root, "--format", "csv").Stdout
	if want := "name,namespace,table,location\nlake.my lake+1.s3,lake.my lake+1,s3,s3://lake/my lake+1/s3\nsales.orders,sales,orders,\n"; listed != want {
		t.Errorf("tables prints\n%s\nwant\n%s", listed, want)
	}
}
