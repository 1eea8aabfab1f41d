package e2e

import (
	"fmt"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/go-rod/rod/lib/input"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/tabletest"
)

func TestFilesView(t *testing.T) {
	b := tabletest.New(t, 3, tabletest.Field(1, "id", iceberg.Int32Type{}), tabletest.Field(2, "shop", iceberg.StringType{}))
	b.SetSpec(tabletest.Partition{SourceID: 2, Transform: "identity"})
	load := func(shop string, from, to int32) *tabletest.Snapshot {
		var rows []tabletest.Row
		for id := from; id < to; id++ {
			rows = append(rows, tabletest.Row{1: id, 2: shop})
		}
		return b.Append(rows...)
	}
	gone := load("east", 0, 4)
	remover := b.CopyOnWrite(tabletest.Remove(func(tabletest.Row) bool { return true }))
	b.FileRows = 1
	many := load("north", 1000, 1300)
	b.FileRows, b.GroupRows = 100, 4
	missing := load("west", 50, 52).Added[0]
	south := load("south", 10, 20)
	b.MergeOnRead(tabletest.Remove(func(row tabletest.Row) bool { return row[1] == int32(13) }))
	delete(b.Files, strings.TrimPrefix(missing, tabletest.Location+"/"))

	const files = "#table=t/t&view=files"
	file := func(path string) string { return files + "&path=" + url.QueryEscape(path) }
	tab := harness.Open(t, harness.StaticSite(t, map[string]string{"t": b.Save()})+files).Idle()
	tab.Expect(".view", "v1.metadata.json", "manifest list", "300 data files", "1 delete file")
	for _, request := range tab.Requests() {
		if name := path.Base(request.URL.Path); path.Ext(name) == ".parquet" || path.Ext(name) == ".avro" && !strings.Contains(name, "snap") {
			t.Errorf("the closed tree read %s", name)
		}
	}

	// By keyboard: open a manifest, walk into it, and come back out.
	tab.Click("[role=gridcell] .small", "300 data files").Idle().Expect(".drawer", "300 added", "It reads well: 300 records")
	tab.Press(input.ArrowDown).WaitText(".drawer h2", path.Base(many.Added[0])).Idle().Expect(".drawer", "=north", "1000", fmt.Sprint(many.ID))
	tab.Press(input.ArrowLeft).WaitText(".drawer", "300 added").Press(input.ArrowLeft)
	pageKeys(t, tab, "open", "", "entry", "")

	// A bare name finds a file deep in a manifest, and only the rows near it are drawn.
	tab.Go(file(path.Base(many.Added[250]))).Idle().Expect("[aria-selected=true]", path.Base(many.Added[250])).Expect(".drawer", "1250")
	if drawn := len(tab.Grid()); drawn > 100 {
		t.Errorf("%d rows are in the document", drawn)
	}

	tab.Go(file(south.Added[0])).Idle()
	for _, step := range [][]string{
		{"Raw", `"record_count": 10`}, {"Footer", "10 rows", "3 row groups"}, {"Rows", "19"}, {"Deleted rows", "13"}, {"Deletes", "deletion vector"},
	} {
		tab.Click(".drawer .link-tabs a", step[0]).Idle().Expect(".drawer .scroll", step[1:]...)
	}
	tab.Click(".drawer [role=gridcell]", "deletion vector").Idle().Expect(".drawer", "Deletes from", path.Base(south.Added[0]))
	tab.Reload().Idle().Expect("[aria-selected=true]", "deletion vector")

	tab.Go(file(gone.Added[0])).Idle().Expect(".drawer", "not in this snapshot", fmt.Sprint(gone.ID), fmt.Sprint(remover.ID))
	tab.Go(file(missing)).Idle().Expect("[role=alert]", missing, "not found").Expect(".drawer", "=west")
	tab.Go(file("nothing.parquet")).Idle().Expect("[role=alert]", "nothing.parquet").Expect(".view", "manifest list")

	// Each picture's marks list their files.
	tab.Go(files+"&part=sizes").Idle().Expect(".view", "302 files", "512 MiB").Click("a.size-bar", "").Idle().Expect(".drawer", "=north")
	tab.Go(files+"&part=partitions").Idle().Expect(".view", "3 partitions").Click(".skew [role=gridcell]", "=north").Idle().Expect(".drawer-bar", "300 files")
	tab.Click(".heat", api.ShortID(api.ID(gone.ID))).Idle().Expect(".drawer", "=east", "1 file")
	tab.Go(files+"&part=growth").Idle().Click(".strip-plot", "").Idle().Expect(".drawer-bar", "Data files at")

	tab.Go(files + "&part=pruning").Idle().Press(input.Slash).Wait(`() => document.activeElement.dataset.filter`)
	tab.Type("shop = 'north' AND id < 1010").Press(input.Enter).WaitText(".meters", "10 of 302")
	tab.Click("[role=gridcell]", "column statistics").Idle().Reload().Idle().Expect(".drawer-bar", "290 files")
	tab.Go(files+"&part=pruning&where=id>=0").Idle().Expect(".view", "prunes no data file", "not partitioned by it")
}
