package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testservices"
)

func TestNavigatorWithThousandsOfTables(t *testing.T) {
	const line, current = "[role=treeitem]", "[role=treeitem][aria-current]"
	tab := harness.NewTab(t, harness.TabOptions{Direct: true})
	metadata, err := os.ReadFile(filepath.Join(pageHistory(t, 2), "metadata", "v1.metadata.json"))
	pageCheck(t, err)
	files := map[string][]byte{"sales/eu/orders/metadata/v1.metadata.json": metadata, "sales/<b>text/metadata/v1.metadata.json": nil}
	for n := range 2000 {
		files[fmt.Sprintf("logs/day%04d/metadata/v1.metadata.json", n)] = metadata
	}
	warehouse := testservices.Folder(t, files)
	pageCheck(t, os.Symlink(t.TempDir(), filepath.Join(warehouse, "linked")))

	// A link opens the way to its table, and only the lines near it are drawn.
	tab.Go(harness.Serve(t, nil, warehouse).Link("table=logs.day1500")).WaitText(current, "day1500").Idle().Screenshot("navigator")
	if drawn := len(tab.Texts(line)); drawn > 100 {
		t.Errorf("%d lines are in the document", drawn)
	}
	tab.Do(`() => { document.querySelector("[role=tree]").scrollTop = 1e6 }`)
	tab.Click(line, "day1999").WaitText(current, "day1999").Idle()
	if !strings.HasSuffix(tab.URL(), "#table=logs.day1999") {
		t.Errorf("the click led to %s", tab.URL())
	}

	// The keyboard: to the namespace, close it, and down into the next.
	tab.Do(`() => document.querySelector("[role=tree]").focus()`)
	for _, key := range []input.Key{input.ArrowLeft, input.ArrowLeft, input.ArrowDown, input.ArrowRight} {
		tab.Press(key).Idle()
	}
	tab.WaitText(line, "<b>text").Press(input.ArrowRight).Idle().Press(input.Enter).WaitText(line, "orders")
	tab.Press(input.ArrowDown).Idle().Press(input.Enter).WaitText("h1", "sales.eu.orders")

	tab.Click(line, "linked").Click(line, "symbolic link").WaitText("dialog [role=alert]", "--allow").Press(input.Escape)

	tab.Click(".navigator input", "").Type("DAY").WaitText("[role=tree]", "day0000")
	tab.Wait(`() => (document.querySelector("[role=tree]").scrollTop = 1e6, document.querySelector("[role=tree]").textContent.includes("1,500 more"))`)
	tab.Type("0042 logs").WaitText(line+":first-child", "day0042").Screenshot("navigator-search")
	tab.Press(input.Enter).WaitText("h1", "logs.day0042")
	tab.Type("x").WaitText(line, "No table has such a name")
	tab.Click(".navigator button", "Clear search").WaitText(current, "day0042").WaitText(line, "day0041")
}
