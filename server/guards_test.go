package server_test

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server"
	"github.com/bergscope/bergscope/server/sources"
)

// warehouse has a table to serve, and secrets all around it. The table says
// that it lies where they do.
func warehouse(t *testing.T) (dir string) {
	secret := []byte(testservices.Secret)
	dir = testservices.Folder(t, map[string][]byte{
		"wh/orders/data/f": []byte("0123456789"), "wh/orders/data/p=a%2F..%2Fb/f": []byte("partition"), "wh/orders/metadata/version-hint.text": []byte("1"),
		"wh/orders-private/data/f": secret, "wh/orders-private/metadata/v1.metadata.json": secret, "wh/f": secret,
		"outside/f": secret, "outside/metadata/v1.metadata.json": secret, "hot/f": []byte("allowed"),
	})
	check(t, os.WriteFile(dir+"/wh/orders/metadata/v1.metadata.json", metadataFile(dir+"/outside"), 0o600))
	for link, target := range map[string]string{
		"wh/orders/data/within": "f", "wh/orders/data/absolute": dir + "/wh/orders/data/f", "wh/orders/data/file-out": "../../f",
		"wh/orders/folder-out": dir + "/outside", "wh/orders/to-allowed": dir + "/hot", "wh/linked": dir + "/outside",
	} {
		check(t, os.Symlink(target, dir+"/"+link))
	}
	return dir
}

func TestTokenBecomesACookie(t *testing.T) {
	v := serve(t, server.Options{}, sources.Options{}, warehouse(t)+"/wh/orders")
	if c := v.cookie; c.Name != "bergscope_8080" || !c.HttpOnly || c.SameSite != http.SameSiteStrictMode || c.Secure {
		t.Errorf("the cookie is %s", c)
	}
	if got := v.get(v.URL()); got.status != http.StatusSeeOther || got.header.Get("Location") != "./" {
		t.Errorf("the token stays in the address bar: %+v", got)
	}
	for _, v.cookie = range []*http.Cookie{nil, {Name: v.cookie.Name, Value: "guess"}, {Name: "bergscope_8081", Value: v.cookie.Value}} {
		for method, paths := range map[string][]string{
			http.MethodGet:  {api.SitePath, api.ResolvePath, api.ListPath, api.BrowsePath, api.SearchPath},
			http.MethodPost: {api.SignPath, api.SharePath, api.RollbackPath},
		} {
			for _, path := range paths {
				testservices.WantError(t, v.do(method, path+"?table=orders", nil).err(), api.AccessDenied, "not signed in")
			}
		}
	}
	once := v.OneTimeURL()
	for _, tc := range []struct {
		target  string
		cookies int
	}{{"?token=", 0}, {"?token=wrong", 0}, {once, 1}, {once, 0}, {v.URL(), 1}} {
		if got := v.get(tc.target); len(got.cookies) != tc.cookies || tc.cookies == 0 && got.status != http.StatusForbidden {
			t.Errorf("%s gives %d and the cookies %v", tc.target, got.status, got.cookies)
		}
	}
	_, err := server.New(&net.TCPAddr{}, server.Options{Token: "short"})
	testservices.WantError(t, err, api.Invalid, "shorter than")
}

func TestHostAndOrigin(t *testing.T) {
	v := serve(t, server.Options{}, sources.Options{}, warehouse(t)+"/wh/orders")
	for host, want := range map[string]int{
		"localhost:9000": 200, "[::1]:8080": 200, "rebound.example:8080": 403, "localhost.example": 403, "127.0.0.1.example": 403, "192.0.2.1": 403,
	} {
		for _, path := range []string{"", api.SitePath} {
			if got := v.get("http://" + host + "/" + path); got.status != want {
				t.Errorf("Host %s, /%s: %d, want %d", host, path, got.status, want)
			}
		}
		if got := v.get("http://" + host + "/" + api.HealthPath); got.status != http.StatusOK {
			t.Errorf("Host %s: the health check gives %d", host, got.status)
		}
	}
	for _, tc := range []struct {
		headers []string
		want    int
	}{
		{[]string{"Origin", origin, "Sec-Fetch-Site", "same-origin"}, 200},
		{[]string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"}, 200},
		{[]string{"Origin", "http://127.0.0.1:8081"}, 403},
		{[]string{"Origin", "null"}, 403},
		{[]string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Mode", "no-cors"}, 403},
	} {
		if got := v.get(api.SitePath, tc.headers...); got.status != tc.want || got.header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%q: %d, want %d", tc.headers, got.status, tc.want)
		}
	}
	form := v.do(http.MethodPost, api.RollbackPath, nil, "Sec-Fetch-Site", "same-site", "Sec-Fetch-Mode", "navigate")
	testservices.WantError(t, form.err(), api.AccessDenied, "only its own page")
	testservices.WantError(t, v.do(http.MethodPost, api.RollbackPath, nil).err(), api.AccessDenied, "--allow-writes")
}

func TestBehindAProxy(t *testing.T) {
	v := serve(t, server.Options{PublicURL: "https://Tools.example:443/berg/"}, sources.Options{}, warehouse(t)+"/wh/orders")
	if c := v.cookie; v.base != "https://tools.example:443/berg/" || !c.Secure || c.Path != "/berg/" {
		t.Errorf("at %s the cookie is %s", v.base, c)
	}
	// A proxy may keep or drop the path, and the host.
	for _, base := range []string{"http://tools.example/berg/", "http://tools.example/", origin + "/berg/", origin + "/"} {
		if err := v.get(base+api.SitePath, "Origin", "https://tools.example").err(); err != nil {
			t.Errorf("%s: %v", base, err)
		}
	}
	if got := v.get("http://tools.example/berg?a=b"); got.header.Get("Location") != "/berg/?a=b" {
		t.Errorf("without the last slash: %+v", got)
	}
	testservices.WantError(t, v.get(api.SitePath, "Origin", "https://other.example").err(), api.AccessDenied)
}

func TestOnlyWhatLiesBeneathASourceIsRead(t *testing.T) {
	dir := warehouse(t)
	orders := dir + "/wh/orders"
	v := serve(t, server.Options{}, sources.Options{Allow: []string{dir + "/hot"}}, orders)
	for path, want := range map[string]string{
		orders + "/data/f": "0123456789", "file://" + orders + "/data/f": "0123456789", orders + "/data/within": "0123456789",
		orders + "/data/absolute": "0123456789", orders + "/data/p=a%2F..%2Fb/f": "partition", dir + "/hot/f": "allowed", orders + "/to-allowed/f": "allowed",
	} {
		if got, err := v.read("orders", path); got != want {
			t.Errorf("%s: %q, %v", path, got, err)
		}
	}
	for _, path := range []string{
		orders + "/../f", orders + "/data/../../f", orders + `/..\f`, orders + "/%2e%2e/f", orders + "/%2E%2E%2Ff", orders + "/%252e%252e/f",
		orders + "/data/f\x00", "file://" + orders + "/../f", orders + "-private/data/f", dir + "/wh/f",
		orders + "/data/file-out", orders + "/folder-out/f", dir + "/outside/f", "s3://lake" + orders + "/data/f", "http://127.0.0.1:1/f",
	} {
		_, err := v.read("orders", path)
		testservices.WantError(t, err, api.OutsideTable)
		folder := path[:strings.LastIndex(path, "/")]
		if listed, err := decoded[api.Listing](v.get(api.ListPath + "?table=orders&dir=" + url.QueryEscape(folder))); err == nil &&
			folder != orders && folder != orders+"/data" {
			t.Errorf("%s lists as %v", folder, listed)
		}
	}
	for _, table := range []string{orders + "-private", dir + "/wh", orders + "/..", dir + "/outside/metadata/v1.metadata.json", dir + "/hot"} {
		_, err := v.resolve(table)
		testservices.WantError(t, err, api.OutsideTable)
	}
	for _, target := range []string{"..%2f..%2foutside%2ff", "%2e%2e/outside/f", strings.TrimPrefix(dir, "/") + "/outside/f"} {
		if got := v.get(target); got.status == http.StatusOK {
			t.Errorf("the page at %s is %s", target, got.body)
		}
	}
}

func TestNamesCannotLeaveAWarehouse(t *testing.T) {
	dir := warehouse(t)
	v := serve(t, server.Options{}, sources.Options{}, dir+"/wh")
	for _, table := range []string{"../outside", "orders/../../outside", "`..`.outside", "`../outside`", "%2e%2e/outside"} {
		_, err := v.resolve(table)
		testservices.WantError(t, err, api.OutsideTable)
	}
	_, err := v.read("linked", dir+"/wh/linked/f")
	testservices.WantError(t, err, api.OutsideTable, "symbolic link")
	for _, in := range []string{"linked", "`..`"} {
		if nodes, _ := decoded[api.Nodes](v.get(api.BrowsePath + "?in=" + url.QueryEscape(in))); len(nodes.Nodes) > 0 || len(nodes.Problems) != 1 {
			t.Errorf("browsing %s gives %+v", in, nodes)
		}
	}
}

func TestALooseMetadataFileDoesNotOpenItsFolder(t *testing.T) {
	dir := testservices.Folder(t, map[string][]byte{"saved.json": metadataFile("/t"), "taxes.csv": []byte(testservices.Secret)})
	v := serve(t, server.Options{}, sources.Options{}, dir+"/saved.json")
	if got, err := v.read("saved.json", dir+"/saved.json"); got != string(metadataFile("/t")) {
		t.Errorf("got %q, %v", got, err)
	}
	_, err := v.read("saved.json", dir+"/taxes.csv")
	testservices.WantError(t, err, api.OutsideTable)
}
