package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/go-rod/rod/lib/input"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestPageWhenThingsGoWrong(t *testing.T) {
	growing, dir := pageTable(t, []iceberg.NestedField{pageIDField()})
	growing = pageAppend(t, growing, pageIDs(0, 3), nil)
	borrowing, borrowingDir := pageTable(t, []iceberg.NestedField{pageIDField()})
	var fault atomic.Value // what the store does with data files
	fault.Store("")
	store := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch isData := strings.HasSuffix(r.URL.Path, ".parquet"); {
		case isData && fault.Load() == "missing":
			http.NotFound(w, r)
		case isData && fault.Load() == "hang":
			<-r.Context().Done()
		default:
			harness.Files(dir).ServeHTTP(w, r)
		}
	})
	site := harness.Host(t, harness.Mounts{"/site/": harness.Files(harness.SiteDir(t)), "/site/t/": store, "/site/borrowing/": harness.Files(borrowingDir)}) + "/site/"
	tab := harness.NewTab(t, harness.TabOptions{Direct: true})
	_, err := tab.Page.EvalOnNewDocument(`window.workers = []; window.Worker = class extends Worker {
		constructor(...args) { super(...args); workers.push(this) } }`)
	pageCheck(t, err)

	// A mangled link is an error from the first load on, and stays in the address bar.
	tab.Go(site+"#table=t&where=%zz").Idle().Expect("[role=alert]", "link is damaged")
	if !strings.HasSuffix(tab.URL(), "%zz") {
		t.Errorf("the address became %s", tab.URL())
	}
	tab.Go("#table=t&snapshot=42").Idle().Expect("[role=alert]", "42").Click("a", "Show the current snapshot").Idle().Expect(".view", "1 snapshot")
	tab.Go("#table=t&view=rows&where=idd=1").Idle().Expect("[role=alert]", "idd")

	fault.Store("missing")
	tab.Go("#table=t&view=rows").Idle().Expect(".view [role=alert]", ".parquet")
	fault.Store("hang")
	tab.Click("button", "Retry").Click(".status-line button", "Cancel").Idle().Expect(".view", "Canceled")
	fault.Store("")
	tab.Click("button", "Run again").Idle()
	pageWant(t, "rows after the store came back", pageColumn(tab, 1), "0", "1", "2")

	// A file outside the table is read only once the user allows it.
	data, err := filepath.Glob(filepath.Join(dir, "data", "*.parquet"))
	pageCheck(t, err)
	pageAddFile(t, borrowing, site+"t/data/"+filepath.Base(data[0]))
	tab.Go("#table=borrowing&view=rows").Idle().Expect("[role=alert]", "outside the table").Click("[role=alert] a", "Allow")
	pageKeys(t, tab, "allow", site+"t/data")
	pageWant(t, "rows from elsewhere", pageColumn(tab, 1), "0", "1", "2")
	tab.Go("#table=t&view=rows").Idle()

	// A new commit is offered, and the view stays until it is taken.
	pageAppend(t, growing, pageIDs(3, 5), nil)
	tab.Wait(`() => (dispatchEvent(new Event("focus")), document.querySelector(".offer").textContent.includes("1 new commit"))`)
	tab.Expect(".summary", "3 rows").Click(".offer button", "").Idle().Expect(".summary", "5 rows")

	// The page reports the engine's death and carries on with a new one.
	tab.Do(`() => workers.forEach(worker => worker.dispatchEvent(new ErrorEvent("error", {message: "runtime: out of memory"})))`)
	tab.WaitText("[role=alert]", "ran out of memory").Go("#table=t&view=rows&where=id>3").Idle().Expect("[role=alert]", "restarted")
	pageWant(t, "rows from the new engine", pageColumn(tab, 1), "4")
}

func TestPageWithAwkwardTables(t *testing.T) {
	_, empty := pageTable(t, []iceberg.NestedField{pageIDField()})
	site := harness.StaticSite(t, map[string]string{"odd": pageAwkward(t), "empty": empty, "shapes": pageShapes(t)})
	tab := harness.Open(t, site+"#table=t/odd&view=rows")
	pageWant(t, "awkward values", pageColumn(tab, 2)[:5], pageMarkup, "NULL", "NULL", `""`, `\x1b[31mred\u202e`)
	pageWant(t, "true nulls", tab.Texts(`[aria-rowindex="3"] .null, [aria-rowindex="4"] .null`), "NULL")

	// Of 500 columns few are drawn, and the keyboard reaches the last.
	tab.Press(input.ArrowDown).Idle().Press(input.ArrowDown).Press(input.End).Idle().Expect(".cursor", "1499")
	if drawn := len(tab.Grid()[0]); drawn > 60 {
		t.Errorf("%d columns are in the document", drawn)
	}

	// Rows further down come with only the columns near the view, and then with others.
	tab.Press(input.ControlLeft, input.End).Idle().Expect(".cursor", "79499")
	tab.Do(`() => { document.querySelector(".view [role=grid]").scrollLeft /= 2 }`)
	tab.Wait(`() => document.querySelector('[aria-rowindex="81"] [aria-colindex="250"]')?.textContent === "79249"`)

	tab.Resize(390, 800)
	views := map[string]bool{"view=rows&row=1&column=id": true, "view=schema&part=evolution": true, "view=field&field=2": true,
		"ref=main": true, "view=overview": true, "view=schema": true, "view=blame&where=id=0": true,
		"view=scan&name=snapshots": false, "view=files": false, "view=check": false}
	for view, showsMarkup := range views {
		if tab.Go("#table=t/odd&" + view).Idle(); showsMarkup {
			tab.Expect("main", pageMarkup)
		}
		if harness.Eval[bool](tab, `() => Boolean(window.ran || document.querySelector("#injected, img"))`) {
			t.Fatalf("%s turned text into markup", view)
		}
		if wide := harness.Eval[[]string](tab, `() => [...document.querySelectorAll("body, .top-bar, main, .view, .toolbar, .drawer")]
			.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.className || e.tagName)`); len(wide) > 0 || tab.Alert() != "" {
			t.Errorf("%s overflows %v at 390 px, or fails: %s", view, wide, tab.Alert())
		}
	}
	tab.Go("#table=t/shapes&view=rows").Idle()
	pageWant(t, "a geometry", pageColumn(tab, 2), "POINT (1 2)")
	for _, view := range api.Views() {
		if tab.Go("#table=t/empty&view=" + string(view)).Idle(); tab.Alert() != "" || strings.TrimSpace(tab.Text(".view")) == "" {
			t.Errorf("%s of an empty table is blank, or fails: %s", view, tab.Alert())
		}
	}
}

func TestPageMeetsWCAG(t *testing.T) {
	axe, err := os.ReadFile(filepath.Join(testenv.Root(t), "node_modules", "axe-core", "axe.min.js"))
	if err != nil {
		testenv.Missing(t, `axe-core: run "npm ci"`)
	}
	tab := harness.Open(t, harness.Serve(t, nil, "--allow-writes", "--page", "https://example.com/").URL)
	tab.Expect(".view", "28 snapshots").Click(".brand", "").Idle().Expect(".start", "orders")
	tab.Do("() => {" + string(axe) + "\n}")
	audit := func(what string) {
		t.Helper()
		// Only colours differ between the themes.
		for dark, only := range map[bool][]string{false: {"wcag2a", "wcag2aa", "wcag21a", "wcag21aa"}, true: {"cat.color"}} {
			tab.SetDark(dark)
			for _, fault := range harness.Eval[[]string](tab.Idle(), `async values => {
				const {violations} = await axe.run({runOnly: {type: "tag", values}, resultTypes: ["violations"], preload: false,
					rules: {"color-contrast-enhanced": {enabled: false}}});
				return violations.map(v => v.id + ": " + v.nodes[0].html.slice(0, 200) + "\n" + v.nodes[0].failureSummary);
			}`, only) {
				t.Errorf("%s (dark: %t): %s", what, dark, fault)
			}
		}
	}
	audit("the start page")
	tab.Resize(1200, 640) // fewer rows of the same kind
	for _, view := range []string{
		"view=overview", "snapshot=" + pageDemoWrong, "view=schema&from=0&to=6", "view=schema&part=evolution",
		"view=schema&part=specs&from=0&to=1", "view=field&field=discount", "view=blame&where=order_id=11840",
		fmt.Sprintf("view=diff&from=%s&to=%s&key=order_id", pageDemoBefore, pageDemoWrong), "view=scan&name=refs&order-by=name",
		"view=files&open=1&path=:snapshot", "view=files&part=sizes&size=8192", "view=files&part=partitions", "view=files&part=growth",
		"view=files&part=pruning&where=region='EMEA'", "view=diff&from=week-10-close&to=main&only=update&row=1&column=status",
		"view=check", "view=rows&where=nothing=1", "view=rows&where=order_id<0",
		"view=rows&where=total>5000&row=1&column=total",
	} {
		tab.Go("#table=orders&" + view).Idle()
		audit(view)
	}
	auditDialogs := func(buttons ...string) {
		for _, button := range buttons {
			tab.Click("button", button).Wait(`() => document.querySelector("dialog[open]")`)
			audit("what " + button + " opens")
			tab.Press(input.Escape).Wait(`() => !document.querySelector("dialog")`)
		}
	}
	auditDialogs("Columns", "Cast", "current", "Settings", "Copy as", "Search", "Share")
	tab.Resize(390, 700)
	tab.Go("#table=orders&snapshot=" + pageDemoBefore).Idle()
	auditDialogs("Roll back")
	tab.Click("button", "Navigator")
	audit("a phone's navigator")
}
