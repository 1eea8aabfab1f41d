package server_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server"
	"github.com/bergscope/bergscope/server/sources"
)

func TestTheServersOwnURLs(t *testing.T) {
	orders := warehouse(t) + "/wh/orders"
	synctest.Test(t, func(t *testing.T) {
		v := serve(t, server.Options{}, sources.Options{}, orders)
		reply, err := v.sign(api.SignRequest{Table: "orders", Paths: []string{orders + "/data/f"}})
		check(t, err)
		if reply.Streamed != nil || reply.ValidMs != server.DefaultURLLife.Milliseconds() {
			t.Errorf("got %+v", reply)
		}
		file := reply.Files[0].URL
		for header, want := range map[string]string{
			"": "200  0123456789", "bytes=2-4": "206 bytes 2-4/10 234", "bytes=8-": "206 bytes 8-9/10 89", "bytes=8-99": "206 bytes 8-9/10 89",
			"bytes=10-11": "416 bytes */10 ", "bytes=-3": "200  0123456789", "bytes=0-99999999999999999999": "200  0123456789",
		} {
			r := v.get(file, "Range", header)
			if got := strconv.Itoa(r.status) + " " + r.header.Get("Content-Range") + " " + string(r.body); got != want {
				t.Errorf("Range %q: %q, want %q", header, got, want)
			}
		}
		if got := v.get(file).header; got.Get("Content-Type") != "application/octet-stream" || got.Get("X-Content-Type-Options") != "nosniff" {
			t.Errorf("a table's file could be taken for a page: %v", got)
		}
		for _, forged := range []string{strings.Replace(file, "data%2Ff", "data%2Fwithin", 1), strings.Replace(file, "until=", "until=9", 1), api.FilePath} {
			testservices.WantError(t, v.get(forged).err(), api.AccessDenied, "did not sign")
		}
		time.Sleep(server.DefaultURLLife + time.Second)
		testservices.WantError(t, v.get(file).err(), api.Expired)
	})
}

func TestVendedCredentialsSignAndStayOnTheServer(t *testing.T) {
	var keys sync.Map // what the store saw
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, key, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		keys.Store(r.URL.Path, strings.Split(key, "/")[0]+" "+r.Header.Get("X-Amz-Security-Token"))
		_, _ = io.WriteString(w, "x")
	}))
	defer store.Close()
	testservices.Setenv(t, testservices.AWSEnv("http://127.0.0.1:1"))
	var loads atomic.Int64
	catalog := (&testservices.RESTCatalog{
		Token: testservices.Secret, Defaults: map[string]string{"s3.endpoint": store.URL},
		Tables: map[string]string{"db|t": "s3://lake/t/metadata/00001-x.metadata.json"},
		Vended: func() map[string]any {
			loads.Add(1)
			ends := strconv.FormatInt(time.Now().Add(5*time.Minute).UnixMilli(), 10)
			credential := func(prefix, key, session string) map[string]any {
				return map[string]any{"prefix": prefix, "config": map[string]string{
					"s3.access-key-id": key, "s3.secret-access-key": testservices.Secret, "s3.session-token": session, "s3.session-token-expires-at-ms": ends,
				}}
			}
			return map[string]any{
				"config":              map[string]string{"s3.access-key-id": "OLD", "s3.secret-access-key": testservices.Secret},
				"storage-credentials": []any{credential("s3", "ANY", ""), credential("s3://lake/t", "TABLE", "session"), credential("s3://hot/t/", "HOT", "")},
			}
		},
	}).Start(t)
	v := serve(t, server.Options{}, sources.Options{Catalog: catalog.URL + "?token=" + testservices.Secret})
	resolved, err := v.resolve("db.t")
	if err != nil || resolved.Location != "s3://lake/t" || resolved.CatalogArg != catalog.URL {
		t.Fatalf("got %+v, %v", resolved, err)
	}
	reply, err := v.sign(api.SignRequest{Table: "db.t", Paths: []string{"s3a://lake/t/data/f", "s3://hot/t/f", "s3://lake/t-private/f", "s3://other/f"}})
	check(t, err)
	for i, key := range []string{"TABLE/", "HOT/"} {
		if u, _ := url.Parse(reply.Files[i].URL); "http://"+u.Host != store.URL || !strings.HasPrefix(u.Query().Get("X-Amz-Credential"), key) {
			t.Errorf("%+v is not signed by %s", reply.Files[i], key)
		}
	}
	for _, refused := range reply.Files[2:] {
		if refused.URL != "" || refused.Error.Code != api.OutsideTable {
			t.Errorf("got %+v", refused)
		}
	}
	if valid := time.Duration(reply.ValidMs) * time.Millisecond; valid > 5*time.Minute || valid < 4*time.Minute {
		t.Errorf("the URLs are said to last %s, on credentials that last five minutes", valid)
	}
	if got, err := v.read("db.t", "s3://lake/t/data/g"); got != "x" {
		t.Errorf("streamed %q, %v", got, err)
	}
	if key, _ := keys.Load("/lake/t/data/g"); key != "TABLE session" || loads.Load() != 1 {
		t.Errorf("the store was asked with %q, after %d loads of the table", key, loads.Load())
	}
	v.get(api.SitePath)
	v.get(api.SearchPath + "?q=t")
}
