package e2e

import (
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/bergscope/bergscope/e2e/harness"
)

// pageKeys fails the test unless the address bar's link has these keys and
// values, in turn. An empty value means that the key is absent.
func pageKeys(t *testing.T, tab *harness.Tab, pairs ...string) {
	t.Helper()
	tab.Idle().Wait(`pairs => pairs.every((key, i) => i % 2 ||
		(new URLSearchParams(location.hash.slice(1)).get(key) ?? "") === pairs[i + 1])`, pairs)
}

// pageColumn returns the drawn cells of one column of the view's grid.
func pageColumn(tab *harness.Tab, column int) []string {
	return tab.Texts(fmt.Sprintf(`.view [role=gridcell][aria-colindex="%d"]`, column))
}

func pageHeaders(tab *harness.Tab) []string { return tab.Texts(".view [role=columnheader] .grid-name") }

func pageScrollTo(tab *harness.Tab, row int) {
	tab.Do(`top => { document.querySelector(".view [role=grid]").scrollTop = top }`, row*24)
	tab.Wait(`row => document.querySelector('.view [aria-rowindex="' + (row + 2) + '"]')?.textContent`, row).Idle()
}

// pageCopied returns what a click on a button puts on the clipboard.
func pageCopied(tab *harness.Tab, button string) string {
	tab.Do(`() => { window.copied = ""; navigator.clipboard.writeText = async text => { window.copied = text } }`)
	tab.Click("button", button).Wait(`() => window.copied`)
	return harness.Eval[string](tab, `() => window.copied`)
}

func pageWant[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: got %v; want %v", what, got, want)
	}
}

func TestPageTimeline(t *testing.T) {
	site := harness.StaticSite(t, map[string]string{"orders": pageDemo(t), "long": pageHistory(t, pageHistoryCount)})
	tab := harness.Open(t, site)
	tab.Click("main input", "").Type(" t/orders ").Press(input.Enter).Idle()
	tab.Expect(".view", "28 snapshots", "week-10-close", "audit", "rolled back", "restored", "schema 1", "spec 1")

	// A click selects; keys move the selection; Back and Forward retrace.
	tab.Click("[role=gridcell]", pageDemoWrong[:8]).Idle().Expect(".drawer", pageDemoWrong, "fix_vat_rounding")
	tab.Press(input.KeyJ)
	pageKeys(t, tab, "snapshot", pageDemoBefore)
	tab.Reload().Idle().Expect(".drawer", pageDemoBefore).Expect("[aria-selected=true]", pageDemoBefore[:8])
	tab.Do(`() => history.back()`)
	pageKeys(t, tab, "snapshot", "")
	tab.Wait(`() => !document.querySelector(".drawer")`).Do(`() => history.forward()`)
	tab.WaitText(".drawer", pageDemoBefore).Idle()

	pageCheck(t, tab.Page.Keyboard.Press(input.ControlLeft))
	tab.Click("[role=gridcell]", pageDemoCurrent[:8])
	pageCheck(t, tab.Page.Keyboard.Release(input.ControlLeft))
	pageKeys(t, tab, "view", "diff", "from", pageDemoBefore, "to", pageDemoCurrent)

	// The filter follows the typing, and Back undoes all of it.
	tab.Go("#table=t/orders").Idle().Click("[data-filter]", "").Type("fix").Idle().Type("_vat").Idle()
	pageWant(t, "the filtered snapshots", pageColumn(tab, 3), pageDemoWrong[:8])
	tab.Do(`() => history.back()`)
	pageKeys(t, tab, "filter", "")

	// Copy link pins what a ref or a time chose.
	tab.Go("#table=t/orders&view=schema&ref=week-10-close").Idle()
	if got, want := pageCopied(tab, "Copy link"), site+"#table=t/orders&view=schema&snapshot="+pageDemoWeekTag+"&schema=3"; got != want {
		t.Errorf("Copy link gave %s; want %s", got, want)
	}
	tab.Click(".selector button", "week-10-close").Click("input", "As of").Type("2026-03-16 09:30").Press(input.Enter)
	pageKeys(t, tab, "as-of", "2026-03-16 09:30", "ref", "", "view", "schema")
	tab.Expect(".selector", pageDemoWrong[:8])

	// A long history draws only what is in view, and reused rows answer as themselves.
	tab.Go("#table=t/long").Idle()
	pageScrollTo(tab, 12_345)
	for _, row := range []int{12_360, 12_390, 12_370, 12_345} { // each keeps some of the rows before
		pageScrollTo(tab, row)
		ids := pageColumn(tab, 3)
		top := slices.Index(ids, pageHistoryID(pageHistoryCount - 1 - row)[:8])
		for i, id := range ids {
			if want := pageHistoryID(pageHistoryCount - 1 - row + top - i)[:8]; id != want {
				t.Fatalf("scrolled to row %d, line %d has %s; want %s", row, i, id, want)
			}
		}
	}
	id := pageHistoryID(pageHistoryCount - 1 - 12_350)
	tab.Click("[role=gridcell]", id[:8]).Idle().Expect(".drawer", id)
	if drawn := len(tab.Grid()); drawn > 100 {
		t.Errorf("%d rows are in the document", drawn)
	}
	tab.Press(input.End).WaitText(".drawer h2", pageHistoryID(0)).Expect("[aria-selected=true]", "parent expired")
	tab.Go("#table=t/long&snapshot="+pageHistoryID(777)).Idle().Expect("[aria-selected=true]", pageHistoryID(777)[:8])

	tab.Go("#").Idle().Expect(".start", "Recent", "t/orders", "t/long")
}

func TestPageRowsAndSchema(t *testing.T) {
	tab := harness.Open(t, harness.StaticSite(t, map[string]string{"orders": pageDemo(t)})+"#table=t/orders&view=rows")

	tab.Click("button", "Count").Idle().Expect(".summary", "of 1,857 rows")
	tab.Click("[role=gridcell]", "11840").Idle()
	for range 4 {
		tab.Press(input.ArrowRight)
	}
	pageKeys(t, tab, "column", "total")
	tab.Reload().Idle().Expect(".drawer pre", "5975.00").Click(".drawer a", "Blame this row")
	pageKeys(t, tab, "view", "blame", "where", "order_id = 11840")

	// Scrolling loads every row, each once.
	tab.Go("#table=t/orders&view=rows&select=order_id").Idle()
	tab.Wait(`() => {
		const grid = document.querySelector(".view [role=grid]");
		grid.scrollTop = grid.scrollHeight;
		return grid.querySelector('[aria-rowindex="1858"]')?.textContent;
	}`).Idle().Expect(".summary", "1,857 rows")
	last := pageColumn(tab, 1)
	tab.Click("button", "Download")
	name, file := tab.Download(func() { tab.Click("[role=menuitem]", "CSV") })
	lines := strings.Fields(string(file))
	if name != "orders-rows.csv" || len(lines) != 1+1857 {
		t.Fatalf("the download is %s, with %d lines", name, len(lines))
	}
	pageWant(t, "the last rows", last, lines[len(lines)-len(last):]...)

	// Each format has its own mark at the start.
	for format, start := range map[string]string{"JSON Lines": `{"order_id":"`, "Parquet": "PAR1", "Arrow": "\xff\xff\xff\xff"} {
		tab.Click("button", "Download")
		if _, file := tab.Download(func() { tab.Click("[role=menuitem]", format) }); !strings.HasPrefix(string(file), start) {
			t.Errorf("the %s download begins with %.20q", format, file)
		}
	}

	tab.Click("[role=columnheader]", "order_id").Idle()
	ids := lines[1:]
	slices.Sort(ids) // all have five digits
	pageWant(t, "the top after sorting", pageColumn(tab, 1)[:20], ids[:20]...)

	// The picker, the filter and a cast all go into the link.
	tab.Click("button", "Columns").Click("dialog label", "total").Click("dialog label", "_pos").Press(input.Enter).Idle()
	tab.Press(input.Slash).Wait(`() => document.activeElement.matches("input")`).Type("total > 5000").Press(input.Enter).Idle()
	tab.Click("button", "Cast").Click("dialog button", "Cast")
	pageKeys(t, tab, "select", "order_id,total,_pos", "where", "total > 5000", "cast", "order_id=string")
	pageWant(t, "headers", pageHeaders(tab), "order_id", "total", "_pos")
	tab.Expect(`[role=columnheader][aria-colindex="1"]`, "string").Expect(".view [role=grid]", "5975.00")
	tab.Click("button", "Copy as").Idle().Expect("dialog", "Spark", "Trino", "DuckDB", "PyIceberg", "5000").Press(input.Escape)

	// Steps that outrun the engine all count, and columns follow their renames.
	tab.Go("#table=t/orders&view=rows&ref=week-10-close&select=total,shipping&where=total>0").Idle()
	for range 20 {
		tab.Press(input.BracketLeft)
	}
	pageKeys(t, tab, "select", "amount,shipping", "where", "amount>0", "absent", "shipping")
	tab.Wait(`() => document.querySelector("[aria-label='Older snapshot']").ariaDisabled`).Idle()
	pageWant(t, "headers at the first commit", pageHeaders(tab), "amount")
	for range 40 {
		tab.Press(input.BracketRight)
	}
	pageKeys(t, tab, "snapshot", pageDemoCurrent, "select", "total,shipping", "absent", "")

	tab.Go("#table=t/orders&view=schema&from=0&to=6").Idle()
	tab.Expect(".view .grid-row.change", "amount → total", "int → long").Expect(".view .grid-row.remove", "discount").
		Expect(".view .grid-row.add", "discount", "carrier")
	tab.Click("a", "Partition specs").Click(".version", "spec 1").Idle().Expect(".grid-row.remove", "region").Expect(".grid-row.add", "day")
}

func TestPageScan(t *testing.T) {
	site := harness.StaticSite(t, map[string]string{"orders": pageDemo(t), "long": pageHistory(t, 5000)})
	tab := harness.Open(t, site+"#table=t/long&view=scan&name=snapshots&select=snapshot_id")
	tab.Expect(".summary", "5,000 rows")
	pageScrollTo(tab, 3000)
	tab.Click("[role=columnheader]", "snapshot_id").Idle().Click("[role=columnheader]", "snapshot_id")
	pageKeys(t, tab, "order-by", "snapshot_id desc")
	pageWant(t, "the top after sorting", pageColumn(tab, 1)[:2], pageHistoryID(4999), pageHistoryID(4998))
	pageScrollTo(tab, 1000)
	tab.Click("[role=gridcell]", pageHistoryID(3990)).Idle().Expect(".drawer", "Row 1,010", pageHistoryID(3990), "Show this commit")
	if link := pageCopied(tab, "Copy link"); strings.Contains(link, "snapshot=") || strings.Contains(link, "schema=") {
		t.Errorf("a table without time travel got a selector: %s", link)
	}

	// A filter gives the same files over the held scan as in a scan of its own.
	tab.Go("#table=t/orders&view=scan&name=files&order-by=record_count").Idle()
	at := slices.Index(pageHeaders(tab), "record_count") + 1
	tab.Click("[data-filter]", "").Type("record_count > 100").Press(input.Enter).Idle()
	counts := pageColumn(tab, at)
	if least, _ := strconv.Atoi(counts[0]); least <= 100 {
		t.Errorf("the filter kept %v", counts)
	}
	tab.Go("#table=t/orders&view=scan&select=record_count&order-by=record_count&where=" + url.QueryEscape("record_count > 100")).Idle()
	pageWant(t, "the projected scan", pageColumn(tab, 1), counts...)
	tab.Click("button", "Count").Idle()
	pageWant(t, "the count", pageColumn(tab, 1), strconv.Itoa(len(counts)))

	tab.Go("#table=t/orders&view=scan&where=record_count<0").Idle().Expect(".empty", "No rows match").Click("a", "Clear filter").Idle()
	tab.Click(".toolbar button", "files").Wait(`() => document.querySelector("[role=menu]")`)
	for _, name := range tab.Texts("[role=menuitem]")[1:] {
		tab.Press(input.Escape).Go("#table=t/orders&view=scan&name=" + strings.TrimSpace(name)).Idle()
		if len(tab.Grid()) == 0 {
			t.Errorf("%s shows no rows: %s", name, tab.Alert())
		}
	}
}
