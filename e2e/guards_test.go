package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testservices"
)

func TestGuardsInTheBrowser(t *testing.T) {
	tab := harness.NewTab(t, harness.TabOptions{})
	warehouse := testservices.Folder(t, map[string][]byte{"orders-private/list.avro": []byte(testservices.Secret)})
	orders := filepath.Join(warehouse, "orders")
	pageCheck(t, os.Rename(pageHistory(t, 1), orders))
	pageCheck(t, os.Symlink("../orders-private", filepath.Join(orders, "linked")))
	// A stranger's table, in versions that each name another manifest list.
	honest, err := os.ReadFile(filepath.Join(orders, "metadata", "v1.metadata.json"))
	pageCheck(t, err)
	elsewhere := harness.Host(t, harness.Mounts{"/": http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was fetched because metadata names it", r.URL)
	})})
	named := map[string][2]string{
		"climbing": {orders + "/../orders-private/list.avro", `".."`},
		"encoded":  {orders + "/%2e%2e/orders-private/list.avro", `".."`},
		"sibling":  {orders + "-private/list.avro", "outside"},
		"linked":   {orders + "/linked/list.avro", "symbolic link"},
		"remote":   {elsewhere + "/list.avro", "outside"},
	}
	for name, each := range named {
		dishonest := strings.NewReplacer(`"/t"`, `"`+orders+`"`, "/t/metadata/snap-1.avro", each[0]).Replace(string(honest))
		pageCheck(t, os.WriteFile(filepath.Join(orders, "metadata", name+".json"), []byte(dishonest), 0o600))
	}
	server := harness.Serve(t, nil, orders)

	// Without the cookie a link opens nothing. The token gives it, and leaves the address bar.
	tab.Go(server.Page+"#table=orders").Idle().Expect("[role=alert]", "not signed in")
	if tab.Go(server.Link("table=orders")).Idle().Expect(".view", "1 snapshot"); tab.URL() != server.Page+"#table=orders" {
		t.Errorf("the address is %s", tab.URL())
	}
	if cookies := harness.Eval[string](tab, `() => document.cookie`); cookies != "" {
		t.Errorf("scripts can read %s", cookies)
	}
	for name, each := range named {
		tab.Go("#view=rows&table="+url.QueryEscape(orders+"/metadata/"+name+".json")).Idle().Expect("[role=alert]", "list.avro", each[1])
	}
	for _, table := range []string{orders + "-private", orders + "/../orders-private", "file://" + warehouse} {
		tab.Go("#table="+url.QueryEscape(table)).Idle().Expect("[role=alert]", strings.TrimPrefix(table, "file://"))
	}

	// A link to a table on another origin: that host gets no cookie, and is never asked to sign.
	foreign := harness.Host(t, harness.Mounts{"/t/": harness.WithHeader("Access-Control-Allow-Origin", "*", harness.Files(orders)), "/page/": harness.HTML("<p>")})
	tab.Go("#table="+url.QueryEscape(foreign+"/t")).Idle().Expect(".view", "1 snapshot")
	for _, r := range tab.Requests() {
		if strings.HasPrefix(r.URL.String(), foreign) &&
			(r.Header.Get("Cookie")+r.Header.Get("Referer")+r.URL.RawQuery != "" || !strings.HasPrefix(r.URL.Path, "/t/")) {
			t.Errorf("the other origin was sent %s with %v", r.URL, r.Header)
		}
	}

	// A page on another port is the same site, so the browser sends it the cookie.
	before := len(tab.Go(foreign + "/page/").Requests())
	tab.Do(`async page => {
		const init = {credentials: "include", mode: "no-cors"};
		await Promise.allSettled([fetch(page + "site.json", init), fetch(page + "api/sign", {...init, method: "POST", body: "{}"})]);
	}`, server.Page)
	refused := 0
	for _, r := range tab.Requests()[before:] {
		if strings.HasPrefix(r.URL.String(), server.Page) && r.Header.Get("Cookie") != "" && r.Status == http.StatusForbidden {
			refused++
		}
	}
	if refused != 2 {
		t.Errorf("%d of another page's two requests were refused", refused)
	}

	// Chromium resolves any name under localhost to loopback, as a rebound name would be.
	harness.NewTab(t, harness.TabOptions{Direct: true}).Go(strings.Replace(server.URL, "127.0.0.1", "rebound.localhost", 1)).
		Expect("body", "does not answer to the name")
}
