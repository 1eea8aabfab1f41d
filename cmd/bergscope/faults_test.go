package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
)

// flakyTable has data files, position deletes and several snapshots.
const flakyTable = "dremio-multi-rowgroup-orders-with-deletes"

// behindProxy serves a folder as the bucket lake of every cloud, and on the
// web, as far as reading goes.
func behindProxy(t *testing.T, dir string) *testservices.Proxy {
	files := httptest.NewServer(http.StripPrefix("/lake", http.FileServer(http.Dir(dir))))
	t.Cleanup(files.Close)
	proxy := testservices.NewProxy(t, files.URL)
	testservices.Setenv(t, append(testservices.AWSEnv(proxy.URL), "STORAGE_EMULATOR_HOST="+proxy.URL, "GOOGLE_APPLICATION_CREDENTIALS=",
		"AZURE_STORAGE_ACCOUNT=", "AZURE_STORAGE_CONNECTION_STRING=AccountName=a;AccountKey="+testservices.AzureKey+";BlobEndpoint="+proxy.URL))
	return proxy
}

func everyStore(proxy *testservices.Proxy) []string {
	return []string{"s3://lake/", "gs://lake/", "azblob://lake/", proxy.URL + "/lake/"}
}

func mainFlows(want testenv.Expected) [][]string {
	return [][]string{
		{"rows"}, {"scan", "files"}, {"diff", want.Snapshots[0].ID, want.CurrentSnapshotID}, {"blame", "--where", "order_id < 3"},
	}
}

func flowArgs(flow []string, location string) []string {
	return slices.Concat(flow[:1], []string{location}, flow[1:], []string{"--format", "jsonl"})
}

func TestAFlakyStoreGivesTheSameAnswers(t *testing.T) {
	want := testenv.CorpusTable(t, flakyTable)
	proxy := behindProxy(t, want.Dir)
	stores := everyStore(proxy)
	for _, root := range stores {
		proxy.Set(testservices.Flaky())
		current := slices.IndexFunc(want.Snapshots, func(s testenv.Snapshot) bool { return s.ID == want.CurrentSnapshotID })
		want.Snapshots[current].CheckJSONL(t, []byte(succeed(t, flowArgs([]string{"rows"}, root+want.Metadata)...)))
	}
	for i, flow := range mainFlows(want)[1:] {
		proxy.Set(testservices.Flaky())
		if got := succeed(t, flowArgs(flow, stores[i]+want.Metadata)...); got == "" || got != succeed(t, flowArgs(flow, want.Dir)...) {
			t.Errorf("%s gives other records from %s than from disk", flow, stores[i])
		}
	}
}

func TestALastingFaultNamesTheFile(t *testing.T) {
	want := testenv.CorpusTable(t, flakyTable)
	var waiting sync.WaitGroup // each takes seconds to give up
	defer waiting.Wait()
	faults := map[string]testservices.Fault{"drop": testservices.Drop, "truncate": testservices.Truncate, "fail": testservices.Answer(503, "SlowDown")}
	suffixes := []string{".metadata.json", ".avro", ".parquet"}
	dir := t.TempDir()
	for name := range faults {
		for _, suffix := range suffixes {
			if err := os.Symlink(want.Dir, filepath.Join(dir, name+suffix)); err != nil {
				t.Fatal(err)
			}
		}
	}
	proxy := behindProxy(t, dir)
	proxy.Set(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		name, suffix, _ := strings.Cut(strings.Split(r.URL.Path, "/")[2], ".")
		testservices.On(suffix, faults[name])(w, r, next)
	})
	for name := range faults {
		for _, suffix := range suffixes {
			for _, root := range everyStore(proxy) {
				waiting.Go(func() {
					got := call(t, "rows", root+name+suffix+"/"+want.Metadata)
					if first, _, _ := strings.Cut(got.stderr, "\n"); got.status != exitFailure || got.stdout != "" || !strings.Contains(first+":", suffix+":") {
						t.Errorf("%s, where %s files %s: %+v", root, suffix, name, got)
					}
				})
			}
		}
	}
}

func TestCancelLeavesNothingRunning(t *testing.T) {
	want := testenv.CorpusTable(t, flakyTable)
	proxy := behindProxy(t, want.Dir)
	stores := everyStore(proxy)
	for _, flow := range append(mainFlows(want), []string{"check"}) {
		// The request at which it is canceled goes up until the command no longer makes that many.
		for at, status := 1, exitInterrupted; status == exitInterrupted; at += 1 + at/4 {
			ctx, cancel := context.WithCancel(t.Context())
			var requests, hanging atomic.Int64
			proxy.Set(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if requests.Add(1) < int64(at) {
					next.ServeHTTP(w, r)
					return
				}
				hanging.Add(1)
				defer hanging.Add(-1)
				cancel()
				<-r.Context().Done()
			})
			var stderr strings.Builder
			root := stores[at%len(stores)]
			if status = run(ctx, flowArgs(flow, root+want.Metadata), nil, io.Discard, &stderr); ctx.Err() != nil && status != exitInterrupted {
				t.Errorf("%s on %s, canceled at request %d, ends with status %d: %s", flow, root, at, status, &stderr)
			}
			cancel()
			for deadline := time.Now().Add(20 * time.Second); hanging.Load() > 0 || engineGoroutine() != ""; runtime.Gosched() {
				if time.Now().After(deadline) {
					t.Fatalf("%s, canceled at request %d, leaves %d requests open, and\n%s", flow, at, hanging.Load(), engineGoroutine())
				}
			}
		}
	}
}

// engineGoroutine returns the stack of one that runs the engine's code, or "".
func engineGoroutine() string {
	stacks := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "bergscope/inspectcore") {
			return stack
		}
	}
	return ""
}

func TestCommitsDuringARead(t *testing.T) {
	warehouse := t.TempDir()
	tables, err := hadoop.NewCatalog("test", warehouse, nil)
	must := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	must(err)
	must(tables.CreateNamespace(t.Context(), table.Identifier{"db"}, nil))
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int32})
	live, err := tables.CreateTable(t.Context(), table.Identifier{"db", "t"}, schema)
	must(err)
	overwrite := func(rows string, expire bool) {
		columns, err := table.SchemaToArrowSchema(schema, nil, true, false)
		must(err)
		batch, err := array.TableFromJSON(memory.DefaultAllocator, columns, []string{rows})
		must(err)
		live, err = live.OverwriteTable(t.Context(), batch, 10, nil)
		if must(err); expire {
			change := live.NewTransaction()
			must(change.ExpireSnapshots(table.WithRetainLast(1), table.WithOlderThan(0)))
			// iceberg-go also removes files that an earlier expiry removed.
			if _, err = change.Commit(t.Context()); !errors.Is(err, fs.ErrNotExist) {
				must(err)
			}
			live, err = tables.LoadTable(t.Context(), live.Identifier())
			must(err)
		}
	}
	overwrite(`[{"id": 1}]`, false)
	proxy := behindProxy(t, warehouse)
	during := func(suffix string, commit func()) outcome {
		var once sync.Once
		proxy.Set(testservices.On(suffix, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			once.Do(commit)
			next.ServeHTTP(w, r)
		}))
		return call(t, "rows", "s3://lake/db/t", "--format", "csv")
	}
	if got := during(".avro", func() { overwrite(`[{"id": 2}]`, false) }); got.status != 0 || got.stdout != "id\n1\n" {
		t.Errorf("a commit during the read gives %+v; want the rows from before it", got)
	}
	for _, suffix := range []string{".avro", ".parquet"} {
		got := during(suffix, func() { overwrite(`[{"id": 3}]`, true) })
		if got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, suffix) || !strings.Contains(got.stderr, "expired") {
			t.Errorf("expiring the snapshot before its %s file is read gives %+v", suffix, got)
		}
	}
	if got := during("none", nil); got.stdout != "id\n3\n" {
		t.Errorf("afterwards: %+v", got)
	}
}
