package e2e

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/go-rod/rod/lib/input"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/tabletest"
)

// leading returns the first cells of each drawn line of the view's grid, joined by "|".
func leading(tab *harness.Tab, cells int) (lines []string) {
	for _, line := range tab.Grid() {
		lines = append(lines, strings.Join(line[:cells], "|"))
	}
	return lines
}

func TestThreeClicksFromASuspiciousValueToItsCommit(t *testing.T) {
	site := harness.StaticSite(t, map[string]string{"orders": pageDemo(t)})
	tab := harness.Open(t, site+"#table=t/orders&view=rows").Idle()

	tab.Click("[role=gridcell]", "17980.00").Idle().Expect(".why", "stored", pageDemoWrong, "fix_vat_rounding", "ordered_day=2026-03-15")
	tab.Click("a", "Blame this row").Idle().Expect(".view", "ingest_orders", "placed → shipped", "179.80 → 17980.00", "3 changes")
	tab.Click(".view a", pageDemoWrong[:8]).Idle().Expect(".drawer", pageDemoWrong, "fix_vat_rounding", "7 updated", "179.80 → 17980.00")

	link := pageCopied(tab, "Copy link")
	tab.Go("about:blank").Go(link).Idle().Expect(".drawer", pageDemoWrong, "179.80 → 17980.00")

	// A line of the commit's changes leads back to its row's blame.
	tab.Click(".drawer [role=gridcell]", "11840")
	pageKeys(t, tab, "view", "blame", "where", "order_id = 11840", "snapshot", "")

	// The same commit shows in the column's chart, as does the load without prices.
	tab.Go("#table=t/orders&view=field&field=amount").Idle().Expect(".view", "renamed amount → total", "Nulls jump at 45937680", "10.76 to 17980.00")
	tab.Do(`() => document.querySelector("[role=slider]").focus()`)
	tab.Press(input.ArrowLeft).WaitText(".view .line", "10:00:").Press(input.ArrowLeft).WaitText(".view .line", pageDemoWrong[:8]).Press(input.Enter)
	pageKeys(t, tab, "view", "timeline", "snapshot", pageDemoWrong)

	tab.Go("#table=t/orders&view=field&field=discount").Idle().Expect(".note", "2 different fields", "old data does not come back")
	if sheets := tab.Texts(".field-sheet > .row"); len(sheets) != 2 || !strings.Contains(sheets[1], "dropped") {
		t.Errorf("a reused name shows %q; want the new field, then the dropped one", sheets)
	}
	tab.Go("#table=t/orders&view=field&field=region").Idle().Expect(".view", "Partition spec 0")
	tab.Go("#table=t/orders&view=schema&part=evolution").Idle().Click("[role=gridcell]", "renamed")
	pageKeys(t, tab, "part", "", "from", "0", "to", "1")
	tab.Expect(".view", "amount → total")
}

func TestDiffBlameAndWhy(t *testing.T) {
	id, city, visits := tabletest.Field(1, "id", iceberg.Int32Type{}), tabletest.Field(2, "city", iceberg.StringType{}), tabletest.Field(3, "visits", iceberg.Int32Type{})
	has := func(n int32) func(tabletest.Row) bool { return func(row tabletest.Row) bool { return row[1] == n } }
	b := tabletest.New(t, 3, id, city, visits)
	first := b.Append(tabletest.Row{1: int32(1), 2: "Oslo", 3: int32(10)}, tabletest.Row{1: int32(2), 2: "Lima", 3: int32(20)}, tabletest.Row{1: int32(3), 2: "Pune"})
	moved := b.MergeOnRead(tabletest.Set(2, pageMarkup, has(1)))
	b.MergeOnRead(tabletest.Remove(has(2)))
	tier, note := tabletest.Field(4, "tier", iceberg.StringType{}), tabletest.Field(5, "note", iceberg.StringType{})
	tier.InitialDefault, city.Name, visits.Type = "basic", "town", iceberg.Int64Type{}
	b.SetSchema(id, city, visits, tier, note)
	grown := b.Append(tabletest.Row{1: int32(4), 2: "Bern", 3: int64(40), 4: "gold"})
	b.Checkout("side")
	aside := b.CopyOnWrite(tabletest.Set(3, int64(30), has(3)))
	b.Checkout("main")
	compacted := b.Compact()
	at := func(format string, args ...any) string { return "#table=t/t&" + fmt.Sprintf(format, args...) }
	tab := harness.Open(t, harness.StaticSite(t, map[string]string{"t": b.Save()})+at("view=diff&from=%d&to=side", first.ID)).Idle()

	tab.Expect(".totals", "3 inserted", "3 deleted", "Choose a key")
	tab.Click("button", "Key").Click("dialog label", "id").Click("dialog button", "Apply")
	pageKeys(t, tab, "key", "id")
	tab.Expect(".totals", "1 inserted", "1 deleted", "2 updated", "town", "visits")
	pageWant(t, "the lines", slices.Sorted(slices.Values(leading(tab, 2))), "+ inserted|4", "~ updated|1", "~ updated|3", "− deleted|2")
	tab.Click(".totals button", "visits").Idle().Reload().Idle()
	pageWant(t, "the lines that change visits", leading(tab, 4), "~ updated|3|Pune|NULL → 30")

	// A row of a branch is blamed along that branch.
	tab.Click("[role=gridcell]", "NULL → 30").Idle().Expect(".drawer", "updated", "NULL", "30", fmt.Sprint(aside.ID))
	tab.Click("a", "Blame this row")
	pageKeys(t, tab, "view", "blame", "where", "id = 3", "key", "id", "snapshot", fmt.Sprint(aside.ID))
	tab.Expect(".view", "2 changes", "NULL → 30")

	tab.Go(at("view=diff&from=%d&to=side&key=id", first.ID)).Idle()
	if got, want := pageCopied(tab, "Copy link"), fmt.Sprintf("schema=1&from=%d&to=%d&key=id", first.ID, aside.ID); !strings.HasSuffix(got, want) {
		t.Errorf("Copy link gave %s; want it to end in %s", got, want)
	}
	tab.Click("button", "Swap").Idle().Expect(".view", "Not compared", "tier, note", "30 → NULL")
	tab.Click(".diff-side button", "From").Wait(`() => document.activeElement.matches("dialog input")`)
	tab.Type(fmt.Sprint(moved.ID)).WaitText("dialog", "1 of 1").Press(input.ArrowDown).Press(input.Enter)
	pageKeys(t, tab, "from", fmt.Sprint(moved.ID))
	tab.Expect(".view [role=grid]", "<img src=x")
	tab.Go(at("view=diff&to=%d", compacted.ID)).Idle().Expect(".view", "No row differs", "compaction")
	tab.Press(input.BracketLeft)
	pageKeys(t, tab, "to", fmt.Sprint(grown.ID))
	tab.Expect(".view [role=grid]", "Bern")
	tab.Go(at("view=blame&where=id=2")).Idle().Expect(".view", "2 changes", "deleted")

	// Row 3 lies third in the first file, which predates the new schema.
	for column, want := range map[string][]string{
		"town": {"stored", "city string"}, "visits": {"promoted", "visits int"},
		"tier": {"initial-default", "before this column existed"}, "note": {"not in the file"},
	} {
		tab.Go(at("view=rows&snapshot=%d&where=id=3&row=1&column=%s", grown.ID, column)).Idle().Expect(".why", append(want, fmt.Sprint(first.ID), "Position\n2")...)
	}
	tab.Click(".why a", "parquet").Idle().Expect("[aria-selected=true]", ".parquet").Expect(".drawer", path.Base(first.Added[0]), fmt.Sprint(compacted.ID))
	if said := tab.Text(".drawer"); strings.Contains(said, "not in this snapshot") || tab.Alert() != "" {
		t.Errorf("the value's file is not found where it was read: %s", said)
	}
}
