package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
)

func TestTwoElementsInAForeignPage(t *testing.T) {
	ddl, other := ddlTable(t), testenv.CorpusTable(t, "duckdb-partition-timestamptz")
	origin := harness.Host(t, harness.Mounts{
		"/lib/": harness.Files(harness.SiteDir(t)), "/blog/ddl/": harness.Files(ddl.Dir), "/other/": harness.Files(other.Dir),
		"/blog/post": harness.HTML(`<!doctype html><title>A post</title>
			<style>main, .app, [role=row] { display: none !important } body { font: 20px serif }</style>
			<script>
				const host = () => JSON.stringify([location.href, history.length, document.title, scrollY, document.activeElement.tagName,
					document.styleSheets.length, document.adoptedStyleSheets.length, getComputedStyle(document.body).font, localStorage["bergscope.recent"]]);
				const before = Promise.resolve().then(() => new Promise(done => addEventListener("DOMContentLoaded", () => done(host()))));
				const heard = [];
				addEventListener("navigate", event => heard.push(event.target.id + " " + new URLSearchParams(event.detail.keys)));
			</script>
			<script type="module" src="/lib/bergscope.js"></script>
			<body><bergscope-table id="a" table="ddl/` + ddl.Metadata + `"></bergscope-table>
			<bergscope-table id="b" table="/other/` + other.Metadata + `" view="rows"></bergscope-table>`),
	})
	tab := harness.NewTab(t, harness.TabOptions{}).Go(origin + "/blog/post?x=1#comments")
	a, b := tab.Frame("#a").Idle(), tab.Frame("#b").Idle()
	a.Expect("main", "7 snapshots")
	expectSnapshotRows(t, b, other.Snapshots[0])
	tab.Screenshot("two-elements")

	second, third := ddl.Snapshots[1], ddl.Snapshots[2]
	tab.Do(`id => { a.setAttribute("view", "rows"); a.setAttribute("snapshot", id) }`, second.ID)
	expectSnapshotRows(t, a.WaitText("[role=columnheader]", "new_column").Idle(), second)
	a.Do(`() => document.querySelector("header [aria-label^=Newer]").click()`)
	expectSnapshotRows(t, a.WaitText("[role=columnheader]", "payload").Idle(), third)
	a.Do(`() => document.querySelector(".tab[href*='view=schema']").click()`)
	tab.Wait(`() => a.getAttribute("view") === "schema"`)

	heard := harness.Eval[[]string](tab, `() => heard`)
	if len(heard) != 2 || !strings.HasPrefix(heard[0], "a ") || !strings.Contains(heard[0], "view=rows&snapshot="+third.ID) || !strings.Contains(heard[1], "view=schema") {
		t.Errorf("the host heard %q; want a step and a change of view", heard)
	}
	expectSnapshotRows(t, b, other.Snapshots[0])
	if host := harness.Eval[[2]string](tab, `async () => [await before, host()]`); host[0] != host[1] {
		t.Errorf("the host was\n%s and is\n%s", host[0], host[1])
	}

	tab.Do(`() => { b.setAttribute("table", a.getAttribute("table")); a.remove(); document.body.prepend(b) }`)
	expectSnapshotRows(t, tab.Frame("#b").Idle(), ddl.Snapshots[6])
}

// signingBackEnd is a site's own endpoint, which signs with the AWS SDK. asked returns the paths it was given.
func signingBackEnd(store *testservices.SeaweedFS) (handler http.Handler, asked func() []string) {
	var mu sync.Mutex
	var all []string
	handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var paths []string
		_ = json.NewDecoder(r.Body).Decode(&paths) // no paths get no URLs
		urls := make([]*string, len(paths))
		for i, path := range paths {
			input := &s3.GetObjectInput{Bucket: aws.String(testservices.Bucket), Key: aws.String(strings.TrimPrefix(path, store.Root+"/"))}
			if signed, err := s3.NewPresignClient(store.Client).PresignGetObject(r.Context(), input); err == nil {
				urls[i] = &signed.URL
			}
		}
		mu.Lock()
		defer mu.Unlock()
		all = append(all, paths...)
		_ = json.NewEncoder(w).Encode(urls)
	})
	return handler, func() []string {
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(all)
	}
}

func testSignHook(t *testing.T, store *testservices.SeaweedFS, folder string) {
	table := ddlTable(t)
	location, third := folder+"/"+table.Metadata, table.Snapshots[2]
	backEnd, asked := signingBackEnd(store)
	// The script comes from another origin, as from a CDN.
	library := harness.Host(t, harness.Mounts{"/": harness.WithHeader("Access-Control-Allow-Origin", "*", harness.Files(harness.SiteDir(t)))})
	tab := harness.NewTab(t, harness.TabOptions{}).Go(harness.Host(t, harness.Mounts{"/sign": backEnd, "/": harness.HTML(`<!doctype html><body>`)}))
	tab.Do(`async library => {
		window.sign = async paths => (await fetch("/sign", {method: "POST", body: JSON.stringify(paths)})).json();
		window.element = Object.assign(document.createElement("bergscope-table"), {sign}); // before it is defined
		window.bergscope = await import(library + "/bergscope.js");
	}`, library)

	third.CheckJSONL(t, []byte(harness.Eval[string](tab, `async (url, snapshot) => {
		const table = await bergscope.openTable(url, {sign});
		return (await table.rows({snapshot})).map(row => JSON.stringify(row)).join("\n");
	}`, location, third.ID)))

	for hook, want := range map[string]string{
		`undefined`:                        "no_credentials .* no server behind it",
		`() => { throw new Error("401") }`: "no_credentials .* sign hook failed: 401",
		`paths => paths.map(() => null)`:   "access_denied .* gave no URL for this file",
		`() => []`:                         "invalid .* 0 URLs for 1 path",
	} {
		expectRejection(t, tab, fmt.Sprintf(`bergscope.openTable(%q, {sign: %s})`, location, hook), want)
	}
	expectRejection(t, tab, fmt.Sprintf(`bergscope.openTable(%q, {sign})`, folder), "not_found .* metadata file")

	presigned := harness.Eval[string](tab, `async path => (await sign([path]))[0]`, location)
	if got := harness.Eval[string](tab, `async url => {
		window.lone = await bergscope.openTable(url);
		return [await lone.log(), await lone.schema(), await lone.lineage(2)].map(records => records.length) + " " + lone.metadataFile.includes("?");
	}`, presigned); got != "7,4,5 false" {
		t.Errorf("a lone URL gives %s; want 7 commits, 4 fields, 5 changes and no signature", got)
	}
	expectRejection(t, tab, `lone.rows()`, "not_granted .* metadata file alone")

	before := len(asked())
	tab.Do(`(table, snapshot) => {
		for (const [name, value] of Object.entries({table, snapshot, view: "rows"})) element.setAttribute(name, value);
		document.body.append(element);
	}`, location, third.ID)
	expectSnapshotRows(t, tab.Frame("bergscope-table").Idle(), third)
	if paths := asked(); len(paths) == before || slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, folder) }) {
		t.Errorf("the back end was asked for %q", paths)
	}
}
