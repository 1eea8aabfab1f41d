package sources_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server/sources"
)

const emptyTable = `{"format-version": 1, "location": "/t", "schema": {"type": "struct", "fields": []}}`

func folderOf(t *testing.T, tables ...string) string {
	files := map[string][]byte{"delta/_delta_log/0.json": nil}
	for _, table := range tables {
		files[table+"/metadata/v1.metadata.json"] = []byte(emptyTable)
	}
	return testservices.Folder(t, files)
}

func newSet(t *testing.T, catalog string, args ...string) *sources.Set {
	t.Helper()
	set, err := sources.New(t.Context(), args, sources.Options{Catalog: catalog})
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func names(nodes api.Nodes) string {
	var all []string
	for _, node := range nodes.Nodes {
		all = append(all, node.Name+map[bool]string{false: "/"}[node.Table])
	}
	return strings.Join(all, " ")
}

func TestEverySourceHasANameThatOpensIt(t *testing.T) {
	dir := folderOf(t, "cat/sales/orders", "a/wh/db/t", "b/wh/db.v2/t", "x/sales", "y/orders", "z/orders")
	set := newSet(t, dir+"/cat", dir+"/a/wh", dir+"/b/wh/", dir+"/x/sales", dir+"/y/orders/metadata", dir+"/y/orders",
		dir+"/z/orders/metadata/v1.metadata.json")
	want := map[string]string{
		"sales.orders": "cat/sales/orders", "wh.db.t": "a/wh/db/t", "wh-2.`db.v2`.t": "b/wh/db.v2/t",
		"sales-2": "x/sales", "orders": "y/orders", "orders-2": "z/orders",
	}
	walked := 0
	set.Walk(t.Context(), func(tables []sources.Listed, problem error) {
		if walked += len(tables); problem != nil {
			t.Error(problem)
		}
		for _, listed := range tables {
			for _, name := range []string{listed.Name, listed.Location} {
				if table, err := set.Open(t.Context(), name); err != nil || table.Location != dir+"/"+want[listed.Name] {
					t.Errorf("%s opens as %+v, %v", name, table, err)
				}
			}
		}
	})
	if walked != len(want) {
		t.Errorf("%d tables were found, want %d", walked, len(want))
	}
	for in, want := range map[string]string{
		"": "wh/ wh-2/ sales/ sales-2 orders orders-2", "sales": "sales.orders", "wh-2": "wh-2.`db.v2`/", "wh-2.`db.v2`": "wh-2.`db.v2`.t",
	} {
		if nodes, err := set.Browse(t.Context(), in); names(nodes) != want {
			t.Errorf("in %q: %s, %v; want %s", in, names(nodes), err, want)
		}
	}
}

func TestSourcesThatAreRefused(t *testing.T) {
	dir := folderOf(t)
	host := httptest.NewServer(http.NotFoundHandler())
	defer host.Close()
	for _, tc := range []struct {
		source string
		code   api.Code
		says   string
	}{
		{dir + "/absent", api.NotFound, dir + "/absent"},
		{dir + "/absent.metadata.json", api.NotFound, "absent.metadata.json"},
		{testservices.Folder(t, map[string][]byte{"rows.csv": []byte("a,b")}) + "/rows.csv", api.Corrupt, "not a readable Iceberg metadata file"},
		{dir + "/delta", api.NotATable, "Delta"},
		{host.URL + "/catalog", api.NotFound, "--catalog"},
		{host.URL + "/v1.metadata.json?sig=" + testservices.Secret, api.Invalid, "presigned URL"},
		{"s3://me:" + testservices.Secret + "@lake/t", api.Invalid, "no password"},
		{"hdfs://namenode/t", api.Unsupported, "s3://"},
	} {
		_, err := sources.New(t.Context(), []string{tc.source}, sources.Options{})
		testservices.WantError(t, err, tc.code, tc.says)
	}
}

func TestSearch(t *testing.T) {
	tables := []string{"sales/Orders", "sales/orders_old", "sales/back_orders", "orders/lines", "hr/people"}
	for i := range 510 {
		tables = append(tables, fmt.Sprintf("logs/day%03d", i))
	}
	dir := folderOf(t, tables...)
	synctest.Test(t, func(t *testing.T) {
		set := newSet(t, "", dir)
		for query, want := range map[string]string{
			"orders": "sales.Orders sales.orders_old sales.back_orders orders.lines", " PEOPLE  hr": "hr.people", "sales.back": "sales.back_orders", "new": "",
		} {
			if got := set.Search(t.Context(), query); names(got) != want || got.Searching || got.More > 0 {
				t.Errorf("%q finds %+v, want %s", query, got, want)
			}
		}
		if got := set.Search(t.Context(), "day"); len(got.Nodes) != 500 || got.More != 10 {
			t.Errorf("%d tables and %d more", len(got.Nodes), got.More)
		}
		if err := os.Rename(dir+"/hr/people", dir+"/hr/new"); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
		if got := names(set.Search(t.Context(), "new")); got != "hr.new" {
			t.Errorf("a minute after a table was made, a search finds %q", got)
		}
	})
}

func TestAWalkEndsAtAStatedDepth(t *testing.T) {
	var found []string
	newSet(t, "", folderOf(t, "near", strings.Repeat("d/", 40)+"far")).Walk(t.Context(), func(tables []sources.Listed, problem error) {
		for _, table := range tables {
			found = append(found, table.Name)
		}
		if problem != nil {
			found = append(found, string(api.CodeOf(problem)))
		}
	})
	if !slices.Equal(found, []string{"near", "too_large"}) {
		t.Errorf("found %q", found)
	}
}

func TestSpellingsOfATable(t *testing.T) {
	dir := folderOf(t, "wh/db/a b")
	table := dir + "/wh/db/a b"
	if err := os.WriteFile(table+"/metadata/version-hint.text", []byte("1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	host := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer host.Close()
	t.Setenv("HOME", dir)
	t.Chdir(dir + "/wh")
	for _, tc := range [][2]string{
		{table + "/"}, {"db/a b"}, {"../wh/./db/a b"}, {"~/wh/db/a b"}, {table + "/metadata"}, {table + "/metadata/v1.metadata.json"},
		{"file://" + table}, {"file:" + table}, {"file://" + dir + "/wh/db/a%20b"}, {host.URL + "/wh/db/a%20b/"},
		{"db.a b", "."}, {`db."a b"`, dir + "/wh"}, {"db/a b", "file://" + dir + "/wh"}, {table, dir + "/wh"},
	} {
		opened, err := sources.Open(t.Context(), tc[0], sources.Options{Catalog: tc[1]})
		if err != nil || !strings.HasSuffix(opened.MetadataFile, "/wh/db/a b/metadata/v1.metadata.json") {
			t.Errorf("%q: %+v, %v", tc, opened, err)
		}
	}
}

func TestASecretInALocationIsNotRepeated(t *testing.T) {
	host := httptest.NewServer(http.NotFoundHandler())
	defer host.Close()
	testservices.Setenv(t, append(testservices.AWSEnv(host.URL), "AZURE_STORAGE_CONNECTION_STRING=AccountName=a;AccountKey="+testservices.AzureKey+";BlobEndpoint="+host.URL))
	for _, location := range []string{
		"azblob://lake/t?sv=1&sig=" + testservices.Secret, "s3://lake/t/v1.metadata.json?X-Amz-Signature=" + testservices.Secret,
		"http://me:" + testservices.Secret + "@" + host.Listener.Addr().String() + "/v1.metadata.json?a=b",
	} {
		_, err := sources.Open(t.Context(), location, sources.Options{})
		testservices.WantError(t, err, api.Invalid)
		_, err = sources.New(t.Context(), []string{location}, sources.Options{})
		testservices.WantError(t, err, api.Invalid)
	}
}
