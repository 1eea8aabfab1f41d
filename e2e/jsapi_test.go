package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/internal/testenv"
)

// expectRejection fails unless a promise rejects with an Error whose code and message match a pattern.
func expectRejection(t *testing.T, tab *harness.Tab, promise, pattern string) {
	t.Helper()
	got := harness.Eval[string](tab, `() => (`+promise+`).then(() => "it resolved", e => e instanceof Error ? e.code + " - " + e.message : "no Error: " + e)`)
	if !regexp.MustCompile(`^(?s)` + pattern).MatchString(got) {
		t.Errorf("%s gives %q; want %s", promise, got, pattern)
	}
}

func TestTheJSAPI(t *testing.T) {
	ddl := ddlTable(t)
	second, third := ddl.Snapshots[1].ID, ddl.Snapshots[2].ID
	waiting, abandoned := make(chan struct{}, 99), make(chan struct{}, 99)
	tab := apiTab(t, harness.Mounts{
		"/blog/ddl/": harness.Files(ddl.Dir), "/slow/": harness.Files(ddl.Dir),
		"/slow/data/": http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			waiting <- struct{}{}
			<-r.Context().Done()
			abandoned <- struct{}{}
		}),
	})
	tab.Do(`async url => { window.table = await bergscope.openTable(url) }`, "ddl/"+ddl.Metadata)

	t.Run("answers", func(t *testing.T) {
		for call, want := range map[string]string{
			`table.rows({snapshot: "` + third + `", select: ["payload"], where: "id > 2", limit: 100})`: `[{"payload":3}]`,
			`table.rows({snapshot: ` + second + `n, cast: {new_column: "string"}, where: "id = 2"})`:    `[{"id":"2","new_column":"2"}]`,
			`table.rows({asOf: new Date("2024-10-21T12:25:24Z"), count: true})`:                         `[{"count":"2"}]`,
			`table.rows({limit: 0})`: `[]`,
			`table.log().then(log => [log.length, log[2].snapshot_id, log[2].schema_id, log[2].operation])`: `[7,"` + third + `",2,"append"]`,
			`table.scan("files", {select: ["record_count"], limit: 2})`:                                     `[{"record_count":"1"},{"record_count":"1"}]`,
			`table.lineage("point.x").then(all => all.map(c => [c.field_id, c.change, c.schema_id]))`:       `[[4,"added",5]]`,
			`table.schema({from: 1, to: 2}).then(all => all.map(c => [c.change, c.from, c.to]))`:            `[["renamed","new_column","payload"]]`,
			`table.diff("` + second + `", "` + third + `", {key: ["id"]})`:                                  `[{"id":"3","payload":3,"_change_type":"INSERT"}]`,
			`table.blame({where: "id = 3"}).then(all => all.map(c => c._commit_snapshot_id))`:               `["` + third + `"]`,
			`table.why("id = 3").then(cells => JSON.stringify(cells).includes("` + third + `"))`:            `true`,
			`table.check().then(all => all.filter(f => f.severity === "error"))`:                            `[]`,
		} {
			if got := harness.Eval[string](tab.For(t), `async () => JSON.stringify(await `+call+`)`); got != want {
				t.Errorf("%s is\n%s; want\n%s", call, got, want)
			}
		}
	})

	t.Run("records are those of jsonl", func(t *testing.T) {
		url := harness.Eval[string](tab.For(t), `() => table.metadataFile`)
		for _, command := range []string{"describe", "log", "schema", "rows", "check"} {
			var want []any
			for line := range strings.Lines(harness.MustRun(t, nil, command, url, "--format", "jsonl").Stdout) {
				want = append(want, nil)
				if err := json.Unmarshal([]byte(line), &want[len(want)-1]); err != nil {
					t.Fatal(err)
				}
			}
			if got := harness.Eval[[]any](tab.For(t), `() => table.`+command+`()`); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
				t.Errorf("%s gives\n%v; the command gives\n%v", command, got, want)
			}
		}
	})

	t.Run("other formats are bytes", func(t *testing.T) {
		read := func(format string) []byte {
			return harness.Eval[[]byte](tab.For(t), `async (format, snapshot) => (await table.rows({format, snapshot, where: "id = 3"})).toBase64()`, format, third)
		}
		reader, err := ipc.NewReader(bytes.NewReader(read("arrow")))
		if err != nil || !reader.Next() {
			t.Fatalf("the Arrow stream has no batch: %v", err)
		}
		if batch := reader.RecordBatch(); fmt.Sprint(batch.ColumnName(1), batch.Column(1).DataType(), batch.Columns()) != "payloadint32 [[3] [3]]" {
			t.Errorf("the Arrow batch is %v", batch)
		}
		if csv := string(read("csv")); strings.Join(strings.Fields(csv), " ") != "id,payload 3,3" {
			t.Errorf("the CSV is %q", csv)
		}
		if parquet := read("parquet"); !bytes.HasPrefix(parquet, []byte("PAR1")) || !bytes.HasSuffix(parquet, []byte("PAR1")) {
			t.Errorf("the Parquet file is %q", parquet)
		}
	})

	t.Run("failures name their cause", func(t *testing.T) {
		for call, want := range map[string]string{
			`bergscope.openTable("/absent/v1.metadata.json")`: "not_found .*/absent/v1.metadata.json",
			`table.rows({snapshot: "1"})`:                     "bad_argument .* no snapshot",
			`table.rows({snapshot: ` + third + `})`:           "invalid .* pass it as a string",
			`table.rows({select: ["pont"]})`:                  `\w+ .*pont.*point`,
			`table.rows({filter: "id = 1"})`:                  `invalid .* no option "filter"`,
			`table.log({where: "id = 1"})`:                    `invalid .* no option "where"`,
			`table.rows({limit: "ten"})`:                      "invalid .* wrong type",
			`table.rows({format: "xml"})`:                     "invalid .*xml",
			`table.scan("history", {ref: "main"})`:            `\w+ .*history`,
		} {
			expectRejection(t, tab.For(t), call, want)
		}
	})

	t.Run("a signal stops the fetches", func(t *testing.T) {
		tab := tab.For(t)
		tab.Do(`async url => {
			window.slow = await bergscope.openTable(url);
			window.controller = new AbortController();
			window.ended = slow.rows({signal: controller.signal}).catch(error => error.name);
		}`, "/slow/"+ddl.Metadata)
		<-waiting
		if got := harness.Eval[string](tab, `() => { controller.abort(); return ended }`); got != "AbortError" {
			t.Errorf("the call ended with %q", got)
		}
		<-abandoned
		expectRejection(t, tab, `slow.log({signal: AbortSignal.abort()})`, "20 .*abort")
		expectRejection(t, tab, `slow.log().then(() => Promise.all([slow.rows(), slow.close()]))`, "invalid .* closed")
		expectRejection(t, tab, `slow.log()`, "invalid .* closed")
		if got := harness.Eval[int](tab, `async () => (await table.rows()).length`); got != 7 {
			t.Errorf("the other table has %d rows", got)
		}
	})
}

func TestTheTypeDeclarations(t *testing.T) {
	tsc := testenv.Tool(t, "tsc")
	if output, err := exec.CommandContext(t.Context(), tsc, "--project", testenv.Root(t)).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
