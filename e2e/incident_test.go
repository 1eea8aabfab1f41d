package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/go-rod/rod/lib/input"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/tabletest"
	"github.com/bergscope/bergscope/internal/testenv"
)

// incidentTable has three appends, of which the second's data file is overwritten with text.
func incidentTable(t *testing.T) (b *tabletest.Table, dir, damaged string) {
	b = tabletest.New(t, 2, tabletest.Field(1, "amount", iceberg.Int64Type{}))
	for i, job := range []string{"load-monday", "load-tuesday", "load-wednesday"} {
		b.Summary = map[string]string{"spark.app.id": job}
		b.Append(tabletest.Row{1: int64(i)})
	}
	b.SetSchema(tabletest.Field(1, "total", iceberg.Int64Type{}))
	dir = b.Save()
	files, err := filepath.Glob(filepath.Join(dir, "data", "*"))
	if err != nil || len(files) != 3 {
		t.Fatalf("got the files %v, %v", files, err)
	}
	if err := os.WriteFile(files[1], []byte("503 <b id=injected>"), 0o644); err != nil {
		t.Fatal(err)
	}
	return b, dir, "data/" + filepath.Base(files[1])
}

func TestIncident(t *testing.T) {
	b, dir, damaged := incidentTable(t)
	good, guilty := api.ID(b.Snapshots[0].ID), api.ID(b.Snapshots[1].ID)
	var stall atomic.Bool
	stalled := make(chan struct{}, 100)
	files := harness.Files(dir)
	site := harness.Host(t, harness.Mounts{"/site/": harness.Files(harness.SiteDir(t)), "/site/t/": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if stall.Load() && strings.HasPrefix(r.URL.Path, "/data/") {
			stalled <- struct{}{}
			<-r.Context().Done()
			return
		}
		files.ServeHTTP(w, r)
	})}) + "/site/"
	tab := harness.Open(t, site+"#table=t")
	search := func(text string) {
		tab.Press(input.ControlLeft, input.KeyK).Wait(`() => document.activeElement.role === "combobox"`).Type(text).Press(input.Enter)
		tab.Wait(`() => !document.querySelector("dialog[open]")`).Idle()
	}
	at := func(want string) {
		t.Helper()
		tab.Wait(`want => location.hash.includes(want)`, want).Idle()
	}

	// From a pasted stack trace to the guilty commit, by keyboard alone.
	trace, err := os.ReadFile(filepath.Join(testenv.Root(t), "inspectcore", "search", "testdata", "trino.txt"))
	if err != nil {
		t.Fatal(err)
	}
	search(strings.ReplaceAll(string(trace), "PATH", tabletest.Location+"/"+damaged))
	at("view=files")
	tab.Expect(".drawer", damaged, "Added by", guilty, "load-tuesday", "Parquet")
	tab.Wait(`id => document.activeElement.textContent === id`, guilty).Press(input.Enter)
	at("view=timeline&snapshot=" + guilty)
	tab.Expect(".drawer", "Snapshot "+guilty, "load-tuesday")

	search("amount")
	at("view=field&field=1")
	search("monday")
	at("snapshot=" + good)
	search("current snapshot")
	search("go to check")
	at("view=check")

	if got := tab.Grid(); len(got) != 2 || !slices.Equal(got[0][2:], []string{damaged, "wrong_format"}) || !strings.Contains(got[1][1], good) {
		t.Fatalf("the findings are %q", got)
	}
	tab.Click("[role=gridcell]", "still reads").Idle().Expect(".drawer", "rollback_to_snapshot", good)
	tab.Click("[role=gridcell]", "is not Parquet").Idle().Expect(".drawer", "<b id=injected>")
	tab.Click(".drawer a", "Show in Files")
	at("view=files")
	tab.Expect(".drawer", damaged)

	// Cancel ends a check that a slow store holds up, and it can be run again.
	tab.Go("#table=t&view=check").Idle()
	stall.Store(true)
	tab.Click("button", "Check again")
	<-stalled
	tab.Click(".status-line button", "Cancel").WaitText("main", "Canceled")
	stall.Store(false)
	tab.Click("button", "Check again").Idle().Expect("main", "wrong_format", "1 error")

	got := harness.Eval[[]api.Finding](tab, `async () => {
		const { openTable } = await import("./bergscope.js");
		const table = await openTable("t");
		return table.check({ allSnapshots: true, onNote() {} }).finally(() => table.close());
	}`)
	if len(got) != 2 || got[0].Code != "wrong_format" || !strings.HasSuffix(got[0].Path, damaged) || got[1].SnapshotID != good {
		t.Errorf("the JS API found %+v", got)
	}
}
