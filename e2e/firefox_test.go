package e2e

import (
	"testing"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestTheMainViewsInFirefox(t *testing.T) {
	firefox := harness.OpenFirefox(t)
	server := harness.Serve(t, nil)
	expect := func(name, selector string, texts ...string) {
		t.Helper()
		if alert := firefox.Idle().Text("[role=alert]"); alert != "" {
			t.Errorf("%s says: %s", name, alert)
		}
		expectMentions(t, firefox.Text(selector), texts...)
		firefox.Screenshot("firefox-" + name)
	}
	view := func(name, keys string, texts ...string) {
		t.Helper()
		firefox.Go(server.Page + "#table=orders&view=" + name + keys)
		expect(name, ".view", texts...)
	}

	firefox.Go(server.URL).Idle()
	expect("timeline", ".view", "week-10-close", "audit", pageDemoWrong[:8])
	firefox.Click("main [role=gridcell]", pageDemoWrong[:8])
	expect("drawer", ".drawer", pageDemoWrong)
	firefox.Type("[")
	expect("step", ".drawer", pageDemoBefore)
	view("overview", "", pageDemoCurrent, "week-10-close")
	view("schema", "&from=0&to=1", "Schema 0 → 1")
	view("field", "&field=order_id", "order_id", "Over commits")
	view("rows", "", "order_id")
	firefox.Type("/").Idle().Type("order_id = 11840\n")
	expect("filter", ".view", "11840", "1 row")
	view("diff", "&key=order_id&from="+pageDemoBefore+"&to="+pageDemoWrong, "11840", "→")
	view("blame", "&where=order_id%20%3D%2011840", pageDemoWrong[:8])
	view("scan", "&name=refs", "week-10-close", "TAG")
	view("files", "", ".metadata.json")
	view("check", "", "warning")

	// ORC takes the second engine, and the script comes from another origin.
	orc := testenv.CorpusTable(t, "impala-mixed-file-format-test")
	library := harness.Host(t, harness.Mounts{"/": harness.WithHeader("Access-Control-Allow-Origin", "*", harness.Files(harness.SiteDir(t)))})
	firefox.Go(harness.Host(t, harness.Mounts{"/": harness.HTML("<!doctype html>"), "/t/": harness.Files(orc.Dir)}))
	var rows string
	want := orc.Snapshots[len(orc.Snapshots)-1]
	firefox.Eval(&rows, `async (library, url, snapshot) => {
		const table = await (await import(library + "/bergscope.js")).openTable(url);
		return (await table.rows({snapshot})).map(row => JSON.stringify(row)).join("\n");
	}`, library, "/t/"+orc.Metadata, want.ID)
	want.CheckJSONL(t, []byte(rows))
}
