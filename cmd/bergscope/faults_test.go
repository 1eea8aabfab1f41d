package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/bergscope/bergscope/inspectcore/share"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/web"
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
	return []string{"s3://lake/", "azblob://lake/", "gs://lake/", proxy.URL + "/lake/"}
}

// flow is a command, and the ends of the names of the files that it reads.
type flow struct {
	args, reads []string
}

// mainFlows has TABLE for the table, and DIR for a new folder.
func mainFlows(want testenv.Expected) []flow {
	all := []string{".metadata.json", ".avro", ".parquet"}
	records := func(args ...string) []string {
		return slices.Concat(args[:1], []string{"TABLE"}, args[1:], []string{"--format", "jsonl"})
	}
	flows := []flow{
		{records("rows"), all}, {records("log"), all[:1]}, {records("scan", "files"), all[:2]},
		{records("diff", want.Snapshots[0].ID, want.CurrentSnapshotID), all}, {records("blame", "--where", "order_id < 3"), all},
		{records("check"), all}, {[]string{"share", "TABLE", "--with-rows", "--page", "http://localhost/"}, all[:2]},
	}
	if _, err := web.Site(); err == nil {
		flows = append(flows, flow{[]string{"export", "DIR", "TABLE", "--with-rows"}, all})
	}
	return flows
}

// on returns the command for the table at path in the nth store, of those that it works on.
func (f flow) on(t *testing.T, stores []string, n int, path string) []string {
	if f.args[0] == "share" {
		stores = stores[:2]
	}
	args := slices.Clone(f.args)
	args[slices.Index(args, "TABLE")] = stores[n%len(stores)] + path
	if at := slices.Index(args, "DIR"); at >= 0 {
		args[at] = t.TempDir()
	}
	return args
}

// answer is what a command gave, less what changes from one run to the next.
func answer(t *testing.T, args []string) string {
	got := call(t, args...)
	switch args[0] {
	case "share":
		link, err := share.ParseLink(strings.TrimSpace(got.stdout))
		grant, _ := share.Unpack(link.Share)
		return fmt.Sprint(got.status, err, slices.Sorted(maps.Keys(grant.URLs)))
	case "export":
		hashes, err := os.ReadFile(filepath.Join(args[1], ".bergscope-export.json"))
		return fmt.Sprint(got.status, err, string(hashes))
	}
	return fmt.Sprint(got.status, " ", got.stdout)
}

// copies returns a folder in which the table lies under each name.
func copies(t *testing.T, table string, names []string) string {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.Symlink(table, filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAFlakyStoreGivesTheSameAnswers(t *testing.T) {
	want := testenv.CorpusTable(t, flakyTable)
	current := want.Snapshots[slices.IndexFunc(want.Snapshots, func(s testenv.Snapshot) bool { return s.ID == want.CurrentSnapshotID })]
	flows := mainFlows(want)
	flows = append(slices.Repeat(flows[:1], 3), flows...) // rows, from every store
	// Each has a copy to itself, so that all can wait out their faults at once.
	var names, sound []string
	for n := range flows {
		names = append(names, strconv.Itoa(n))
	}
	proxy := behindProxy(t, copies(t, want.Dir, names))
	ask := func(n int) string { return answer(t, flows[n].on(t, everyStore(proxy), n, names[n]+"/"+want.Metadata)) }
	for n := range flows {
		sound = append(sound, ask(n))
	}
	for _, rows := range sound[:4] {
		current.CheckJSONL(t, []byte(strings.TrimPrefix(rows, "0 ")))
	}
	proxy.Set(testservices.Flaky())
	var waiting sync.WaitGroup
	for n, flow := range flows {
		waiting.Go(func() {
			if got := ask(n); got != sound[n] || got[0] != '0' {
				t.Errorf("%s gives\n%.2000s\nand from a sound store\n%.2000s", flow.args, got, sound[n])
			}
		})
	}
	waiting.Wait()
}

func TestALastingFaultNamesTheFile(t *testing.T) {
	want := testenv.CorpusTable(t, flakyTable)
	var waiting sync.WaitGroup // each takes seconds to give up
	defer waiting.Wait()
	faults := map[string]testservices.Fault{"drop": testservices.Drop, "truncate": testservices.Truncate, "fail": testservices.Answer(503, "SlowDown")}
	suffixes := []string{".metadata.json", ".avro", ".parquet"}
	var folders []string
	for name := range faults {
		for _, suffix := range suffixes {
			folders = append(folders, name+suffix)
		}
	}
	proxy := behindProxy(t, copies(t, want.Dir, folders))
	proxy.Set(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		name, suffix, _ := strings.Cut(strings.Split(r.URL.Path, "/")[2], ".")
		testservices.On(suffix, faults[name])(w, r, next)
	})
	stores := everyStore(proxy)
	wantNamed := func(args []string, suffix string) {
		waiting.Go(func() {
			got := call(t, args...)
			named := got.stdout == "" && strings.Contains(strings.ReplaceAll(got.stderr, "\n", ":"), suffix+":")
			if args[0] == "check" && got.stdout != "" {
				named = strings.Contains(got.stdout, `"unreadable_file"`) && strings.Contains(got.stdout, suffix+`","message"`)
			}
			if got.status != exitFailure || !named {
				t.Errorf("%s: %+v", args, got)
			}
		})
	}
	flows := mainFlows(want)
	for name := range faults {
		for _, suffix := range suffixes {
			for n := range stores {
				wantNamed(flows[0].on(t, stores, n, name+suffix+"/"+want.Metadata), suffix)
			}
		}
	}
	names := slices.Sorted(maps.Keys(faults))
	for n, flow := range flows[1:] {
		for k, suffix := range flow.reads {
			wantNamed(flow.on(t, stores, n+k, names[(n+k)%len(names)]+suffix+"/"+want.Metadata), suffix)
		}
	}
}

func TestCancelLeavesNothingRunning(t *testing.T) {
	want := testenv.CorpusTable(t, flakyTable)
	proxy := behindProxy(t, want.Dir)
	stores := everyStore(proxy)
	for _, flow := range mainFlows(want) {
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
			args := flow.on(t, stores, at, want.Metadata)
			if status = run(ctx, args, nil, io.Discard, &stderr); ctx.Err() != nil && status != exitInterrupted {
				t.Errorf("%s, canceled at request %d, ends with status %d: %s", args, at, status, &stderr)
			}
			cancel()
			for deadline := time.Now().Add(20 * time.Second); hanging.Load() > 0 || engineGoroutine() != ""; runtime.Gosched() {
				if time.Now().After(deadline) {
					t.Fatalf("%s, canceled at request %d, leaves %d requests open, and\n%s", args, at, hanging.Load(), engineGoroutine())
				}
			}
		}
	}
}

// engineGoroutine returns the stack of one that runs the engine's code, or "".
func engineGoroutine() string {
	stacks := make([]byte, 1<<20)
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "bergscope/inspectcore") || strings.Contains(stack, "bergscope/server") {
			return stack
		}
	}
	return ""
}
