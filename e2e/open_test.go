package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/web"
)

// ddlTable is a table that Spark wrote in seven commits, with a change of schema before each.
func ddlTable(t *testing.T) testenv.Expected { return testenv.CorpusTable(t, "pglake-spark-ddl-test") }

// expectSnapshotRows fails unless the grid shows exactly the snapshot's columns and rows.
func expectSnapshotRows(t *testing.T, tab *harness.Tab, snapshot testenv.Snapshot) {
	t.Helper()
	var got, want []string
	for _, row := range tab.Grid() {
		got = append(got, strings.Join(row, " | "))
	}
	for _, row := range snapshot.Rows {
		var cells []string
		for _, value := range row {
			text, _ := json.Marshal(value)
			cells = append(cells, strings.ReplaceAll(strings.Trim(string(text), `"`), "null", "NULL"))
		}
		want = append(want, strings.Join(cells, " | "))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("snapshot %s shows %q; want %q. %s", snapshot.ID, got, want, tab.Alert())
	}
	tab.Expect("main [role=columnheader]", snapshot.Columns...)
}

// walkDDLTable goes through the main views of ddlTable from its timeline, and
// then has each view's link reopen it.
func walkDDLTable(t *testing.T, tab *harness.Tab) {
	t.Helper()
	table, start := ddlTable(t), tab.URL()
	links, checks := []string{}, []func(){}
	visit := func(check func()) {
		tab.Idle()
		check()
		links, checks = append(links, tab.URL()), append(checks, check)
	}

	visit(func() {
		rows := tab.Grid()
		for i, snapshot := range table.Snapshots {
			if at := len(table.Snapshots) - 1 - i; len(rows) != len(table.Snapshots) || !strings.Contains(fmt.Sprint(rows[at]), snapshot.ID[:8]) {
				t.Fatalf("the timeline is %q; want %s in row %d. %s", rows, snapshot.ID, at, tab.Alert())
			}
		}
	})
	tab.Go(start + "&view=schema&from=1&to=3")
	visit(func() { tab.Expect("main [role=row]", "new_column → payload", "renamed, retyped", "int → long") })
	tab.Click("main [role=gridcell] a", "payload")
	visit(func() {
		tab.Expect("main", "added as int", "renamed new_column → payload", "retyped int → long", "dropped", table.Snapshots[2].ID[:8])
	})
	tab.Go(start + "&view=scan&name=files&select=record_count,file_format")
	visit(func() {
		if got, want := fmt.Sprint(tab.Grid()), fmt.Sprint(slices.Repeat([][]string{{"PARQUET", "1"}}, 7)); got != want {
			t.Errorf("the files are %s; want %s", got, want)
		}
	})
	tab.Go(start + "&view=rows").Idle()
	for i, snapshot := range slices.Backward(table.Snapshots) {
		if i == 1 {
			visit(func() { expectSnapshotRows(t, tab, snapshot) })
		}
		expectSnapshotRows(t, tab, snapshot)
		tab.Press('[').Idle()
	}

	for i, link := range links {
		tab.Go("about:blank").Go(link).Idle()
		checks[i]()
	}
}

func TestAPrivateBucket(t *testing.T) {
	s3 := testservices.S3(t)
	folder := s3.PutDir(t, "db/ddl", ddlTable(t).Dir)
	t.Run("served", func(t *testing.T) { testServedTable(t, s3, folder) })
	t.Run("shared", func(t *testing.T) { testSharing(t, s3, folder) })
	t.Run("signed by another site", func(t *testing.T) { testSignHook(t, s3, folder) })
}

func testServedTable(t *testing.T, s3 *testservices.SeaweedFS, folder string) {
	server := harness.Serve(t, s3.Env, folder)
	tab := harness.Open(t, server.URL) // an only table opens at once
	if link := tab.URL(); link != server.Page+"#table=ddl" {
		t.Fatalf("the address bar holds %s", link)
	}
	walkDDLTable(t, tab)

	fromStore := map[string]bool{}
	for _, request := range tab.Requests() {
		switch origin := "http://" + request.URL.Host; {
		case origin == s3.Endpoint && request.URL.Query().Has("X-Amz-Signature") && request.Header.Get("Cookie") == "":
			fromStore[filepath.Ext(request.URL.Path)] = true
		case origin+"/" != server.Page || strings.Contains(request.URL.Path, "api/file"):
			t.Errorf("%s %s is neither the page's nor a presigned URL of the store", request.Method, request.URL)
		}
	}
	if !fromStore[".json"] || !fromStore[".avro"] || !fromStore[".parquet"] {
		t.Errorf("the store gave only %v", fromStore)
	}

	stranger := harness.Open(t, tab.URL()).Expect("[role=alert]", "bergscope serve")
	reachesStore := func(r harness.Request) bool { return "http://"+r.URL.Host == s3.Endpoint }
	if len(stranger.Grid()) > 0 || slices.ContainsFunc(stranger.Requests(), reachesStore) {
		t.Errorf("without the cookie, the link shows:\n%s", stranger.Text("main"))
	}
}

// hostExport runs export, and serves the site under a sub-path of a host with no
// listing, compression or Range. It returns the page's address.
func hostExport(t *testing.T, args ...string) string {
	t.Helper()
	dir := t.TempDir()
	harness.MustRun(t, nil, append([]string{"export", dir}, args...)...)
	files := harness.WithHeader("Content-Security-Policy", web.ContentSecurityPolicy(), harness.NoRange(harness.Files(dir)))
	return harness.Host(t, harness.Mounts{"/incidents/42/": files}) + "/incidents/42/"
}

func TestAnExportUnderASubPath(t *testing.T) {
	table := ddlTable(t)
	page := hostExport(t, table.Dir, "--with-rows", "--all-snapshots", "--demo")
	tab := harness.Open(t, page).Click("main a", table.Name).Idle()
	walkDDLTable(t, tab)
	tab.Go("#table=orders&view=blame&where=order_id%20%3D%2011840").Idle().Expect("main", "50346078")
	for _, request := range tab.Requests() {
		if !strings.HasPrefix(request.URL.String(), page) || request.Status >= 400 {
			t.Errorf("%s gave %d", request.URL, request.Status)
		}
	}
}

func TestAnExportSaysWhatItLeftOut(t *testing.T) {
	elsewhere := t.TempDir()
	table, dir := pageTable(t, []iceberg.NestedField{pageIDField()}, catalog.WithProperties(iceberg.Properties{"write.data.path": elsewhere}))
	table = pageAppend(t, table, pageIDs(7, 8), nil)
	kept := fmt.Sprint(table.CurrentSnapshot().SnapshotID)
	pageAppend(t, table, pageIDs(8, 9), nil)

	tab := harness.Open(t, hostExport(t, dir, "--with-rows", "--snapshot", kept, "--allow", elsewhere)+"#table=t&view=rows&snapshot="+kept)
	if got := fmt.Sprint(tab.Grid()); got != "[[7]]" {
		t.Errorf("the rows are %s. %s", got, tab.Alert())
	}
	tab.Press(']').Idle().Expect("[role=alert]", "data files of snapshot "+kept+" only", "--all-snapshots")
}

// awkwardlyNamed returns a table whose paths hold "%3A", "+" and a space.
func awkwardlyNamed(t *testing.T) string {
	dir := filepath.Join(t.TempDir(), "my table")
	pageCheck(t, os.Rename(storesTable(t), dir))
	return dir
}

func TestAFolderThatIsDroppedOrPickedStaysOnTheMachine(t *testing.T) {
	page := harness.StaticSite(t, nil)
	tab := harness.Open(t, page)
	dir := awkwardlyNamed(t)
	for _, give := range []func(){
		func() { tab.Drop(dir) },
		func() { tab.Pick(dir, func() { tab.Click("button", "Choose a folder") }) },
	} {
		tab.Go("#").Idle()
		give()
		storesWantRows(t, tab.WaitText("h1", "my table").Idle().Click(".tab", "Rows").Idle())
	}
	for _, request := range tab.Requests() {
		if name := strings.TrimPrefix(request.URL.String(), page); request.Method != http.MethodGet || name != "" && name != "site.json" && !strings.HasPrefix(name, "assets/") {
			t.Errorf("the page sent %s %s", request.Method, request.URL)
		}
	}
	tab.Reload().Idle().Expect("[role=alert]", "Drop the folder on the page again")
}

func TestATableOnAPlainHostOfAnotherOrigin(t *testing.T) {
	files := harness.Files(filepath.Dir(awkwardlyNamed(t)))
	host := harness.Host(t, harness.Mounts{"/open/": harness.WithHeader("Access-Control-Allow-Origin", "*", files), "/closed/": files})
	tab := harness.Open(t, harness.StaticSite(t, nil))
	tab.Click("main input", "").Type(host+"/open/my table").Click("main button", "Open").Idle().Click(".tab", "Rows").Idle()
	storesWantRows(t, tab)
	tab.Go("#table="+host+"/closed/my%2520table").Idle().Expect("[role=alert]", "CORS", "Access-Control-Allow-Origin")
}

func TestEachMistakeHasItsOwnMessage(t *testing.T) {
	root := testservices.Folder(t, map[string][]byte{
		"notes/a.txt": []byte("a"), "delta/_delta_log/00000000000000000000.json": []byte(`{"protocol":{"minReaderVersion":1}}`),
	})
	pageCheck(t, os.CopyFS(filepath.Join(root, "ddl"), os.DirFS(ddlTable(t).Dir)))
	server := harness.Serve(t, nil, root)
	tab := harness.Open(t, server.URL)
	at := func(name string) string { return filepath.Join(root, name) }
	link := func(name string) string { return "#table=" + url.QueryEscape(at(name)) }
	for _, mistake := range []struct {
		fragment string
		args     []string
		want     []string
	}{
		{link("absent"), []string{at("absent")}, []string{"no such folder or file", at("absent")}},
		{link("notes"), []string{at("notes")}, []string{"not an Iceberg table: it has no metadata", at("notes")}},
		{link("delta"), []string{at("delta")}, []string{"Delta Lake table", at("delta")}},
		{link("ddl") + "&view=rows&snapshot=12345", []string{at("ddl"), "--snapshot", "12345"}, []string{"no snapshot", "12345"}},
		{"#table=t&share=1.eJyrVkqt", []string{server.Page + "#table=t&share=1.eJyrVkqt"}, []string{"link is damaged", "Copy the whole link"}},
		{"#table=%zz&share=1.e", []string{server.Page + "#table=%zz&share=1.e"}, []string{"link is damaged", "%zz"}},
	} {
		tab.Go(mistake.fragment).Idle().Expect("main [role=alert]", mistake.want...)
		got := harness.Run(t, nil, append([]string{"rows"}, mistake.args...)...)
		if got.Status == 0 || got.Stdout != "" || !strings.Contains(got.Stderr, mistake.want[0]) || !strings.Contains(got.Stderr, mistake.want[1]) {
			t.Errorf("rows %q gives %+v; want %q", mistake.args, got, mistake.want)
		}
	}
	tab.Reload().Idle().Expect("main [role=alert]", "link is damaged")
	tab.Go(link("ddl")).Idle().Click("header button", "Share").WaitText("dialog", "bergscope export")
}
