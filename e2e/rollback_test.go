package e2e

import (
	"strings"
	"testing"

	"github.com/bergscope/bergscope/e2e/harness"
)

func TestRollingBackFromThePage(t *testing.T) {
	orders := pageDemo(t)
	current := func() string {
		return strings.Fields(harness.MustRun(t, nil, "scan", orders, "refs", "--where", "name = 'main'", "--select", "snapshot_id", "--format", "csv").Stdout)[1]
	}
	var tab *harness.Tab
	confirm := func(snapshot string) {
		tab.Go("#table=orders&snapshot="+snapshot).Idle().Click("button", "Roll back…").WaitText("dialog", "It would").Idle()
	}
	const effect = "It would remove 9 rows and change 7 rows."

	tab = harness.Open(t, harness.Serve(t, nil, orders).Link("table=orders"))
	confirm(pageDemoBefore)
	tab.Expect("dialog", effect, "--allow-writes").Expect("dialog [role=grid]", "11840")
	if tab.Text("dialog .danger") != "" {
		t.Error("a read-only server offers to roll back")
	}
	shown := strings.Fields(tab.Text("dialog pre"))
	if harness.MustRun(t, nil, shown[1:]...); current() != pageDemoBefore {
		t.Fatalf("%q left snapshot %s current", shown, current())
	}

	tab.Go(harness.Serve(t, nil, orders, "--allow-writes").Link("table=orders")).Idle()
	confirm(pageDemoCurrent)
	tab.Expect("dialog", "It would restore 9 rows and change 7 rows.").Click("dialog button", "Cancel")
	if current() != pageDemoBefore {
		t.Fatal("Cancel changed the table")
	}
	confirm(pageDemoCurrent)
	tab.Click("dialog .danger", "Roll back").WaitText(".toast", "is now current").Idle()
	if current() != pageDemoCurrent || strings.Contains(tab.Text("main"), "Roll back…") {
		t.Fatalf("snapshot %s is current, and the page says %s", current(), tab.Text("main"))
	}

	confirm(pageDemoBefore)
	harness.MustRun(t, nil, "rollback", orders, pageDemoWrong)
	tab.Click("dialog .danger", "Roll back").WaitText("dialog [role=alert]", "moved on").Screenshot("rollback-moved-on")
	if current() != pageDemoWrong {
		t.Fatal("the page undid a commit that it had not shown")
	}
	tab.Click("dialog button", "Load the newer commits").Idle()
	confirm(pageDemoBefore)
	tab.Expect("dialog", "It would change 7 rows.")
}
