package main

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/rest"
	_ "github.com/apache/iceberg-go/io/gocloud/s3"

	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/tableops/demo"
)

func callWithInput(t *testing.T, input string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), args, strings.NewReader(input), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func (o outcome) expect(t *testing.T, status int, texts ...string) outcome {
	t.Helper()
	if o.status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(o.stdout+o.stderr, text) }) {
		t.Fatalf("got status %d; want %d and %q\n%s%s", o.status, status, texts, o.stdout, o.stderr)
	}
	return o
}

// printedCommand returns the arguments of the rollback that a command suggests.
func (o outcome) printedCommand() []string {
	return strings.Fields(regexp.MustCompile(`rollback \S+ \d+.*`).FindString(o.stdout + o.stderr))
}

func TestRepairingTheDemo(t *testing.T) {
	const good, wrong, newest = "1873078420982247986", "5034607846098575808", "2473466490980173974"
	orders, err := demo.Write(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	order := func() string {
		return succeed(t, "rows", orders, "--where", "order_id = 11840", "--select", "total,status", "--format", "csv")
	}
	broken := order()
	dry := call(t, "rollback", orders, good, "--dry-run").expect(t, 0, "undo 3 commits", wrong, "remove 9 rows and change 7 rows")
	if order() != broken {
		t.Fatal("the dry run changed the table")
	}
	done := call(t, dry.printedCommand()...).expect(t, 0, "To undo")
	mended := order()
	call(t, done.printedCommand()...).expect(t, 0, newest+" is now current")
	if mended == broken || order() != broken {
		t.Fatalf("the order was %q, then %q, then %q", broken, mended, order())
	}

	corrected := filepath.Join(t.TempDir(), "corrected.csv")
	rows := succeed(t, "rows", orders, "--snapshot", good, "--where", "order_id >= 11840", "--select", "order_id,total", "--limit", "500", "--format", "csv")
	if err := os.WriteFile(corrected, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	call(t, "upsert", orders, corrected, "--dry-run").expect(t, 0, "nothing was written")
	loaded := call(t, "upsert", orders, corrected, "--key", "order_id", "--format", "jsonl").expect(t, 0, `"inserted":"0"`, `"commits":"1"`)
	if order() != mended {
		t.Errorf("after the upsert the order is %q, not %q", order(), mended)
	}
	call(t, dry.printedCommand()...).expect(t, exitFailure, "moved on")
	call(t, loaded.printedCommand()...).expect(t, 0, newest+" is now current")

	callWithInput(t, `{"order_id": 11840, "gift": true}`, "upsert", orders, "-").expect(t, exitFailure, "line 1", `"gift"`, "--ignore-unknown")
	callWithInput(t, `{"order_id": 11840, "gift": true}`, "upsert", orders, "-", "--ignore-unknown", "--format", "jsonl").expect(t, 0, `{"rows":"1",`)
	call(t, "upsert", orders, corrected, "--batch-rows", "0").expect(t, exitUsage, "positive")
	call(t, "upsert", orders, corrected, "--key", "").expect(t, exitUsage, "--key is empty")
	call(t, "upsert", orders, corrected+".gone").expect(t, exitFailure, "no such file")
	call(t, "rollback", orders, "yesterday").expect(t, exitUsage, "not a snapshot id")
	call(t, "rollback", orders, "42").expect(t, exitFailure, "no snapshot 42")
	call(t, "rollback", "orders", good, "--catalog", filepath.Dir(orders), "--format", "jsonl").expect(t, 0, `"previous_snapshot_id":"`+newest)
}

func TestWritesAreRefusedBeforeAnyRequest(t *testing.T) {
	store := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s was requested", r.URL) }))
	defer store.Close()
	testservices.Setenv(t, testservices.AWSEnv(store.URL))
	t.Setenv("HOME", testservices.Folder(t, map[string][]byte{".pyiceberg.yaml": []byte("catalog:\n  aws:\n    type: glue\n")}))
	for says, table := range map[string][]string{
		"object store":    {"s3://lake/orders"},
		"with no catalog": {"shop.orders", "--catalog", "s3://lake/warehouse"},
		"share link":      {store.URL + "/index.html#share=abc"},
		"REST endpoint":   {"shop.orders", "--catalog", "aws"},
	} {
		call(t, slices.Concat([]string{"rollback"}, table, []string{"1"})...).expect(t, exitFailure, says)
		call(t, slices.Concat([]string{"upsert"}, table, []string{"-"})...).expect(t, exitFailure, says)
	}
}

// restTable is a table of SeaweedFS's catalog, which is also reached through a proxy that can fail.
type restTable struct {
	*testing.T
	weed  *testservices.SeaweedFS
	proxy *testservices.Proxy
	name  string
}

func (r restTable) upsert(catalogURL, rows string) outcome {
	return callWithInput(r.T, rows, "upsert", r.name, "-", "--key", "id", "--catalog", catalogURL, "--format", "jsonl")
}

func (r restTable) expectRows(want ...string) {
	r.Helper()
	got := strings.Fields(succeed(r.T, "rows", r.name, "--catalog", r.weed.CatalogURL, "--format", "csv"))[1:]
	if slices.Sort(got); !slices.Equal(got, want) {
		r.Fatalf("the rows are %q, want %q", got, want)
	}
}

// spoilCommits gives the next commits a fault each.
func (r restTable) spoilCommits(faults ...testservices.Fault) {
	var commits atomic.Int64
	r.proxy.Set(func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		if request.Method == http.MethodPost {
			if n := int(commits.Add(1)); n <= len(faults) {
				faults[n-1](w, request, next)
				return
			}
		}
		next.ServeHTTP(w, request)
	})
}

// overtake commits another writer's rows.
func (r restTable) overtake(rows string) {
	if got := r.upsert(r.weed.CatalogURL, rows); got.status != 0 {
		r.Error(got.stderr)
	}
}

// after lets a commit through once it is stale.
func (r restTable) after(rows string) testservices.Fault {
	return func(w http.ResponseWriter, request *http.Request, next http.Handler) {
		r.overtake(rows)
		next.ServeHTTP(w, request)
	}
}

func TestCommitsToARESTCatalog(t *testing.T) {
	weed := testservices.S3(t)
	weed.Setenv(t)
	creator, err := rest.NewCatalog(t.Context(), "test", weed.CatalogURL, rest.WithAdditionalProps(weed.CatalogProperties()))
	if err == nil {
		err = creator.CreateNamespace(t.Context(), []string{"shop"}, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.Int64Type{}},
		iceberg.NestedField{ID: 2, Name: "a", Type: iceberg.StringType{}}, iceberg.NestedField{ID: 3, Name: "b", Type: iceberg.StringType{}})
	scenario := func(name, version string, act func(r restTable, first string)) {
		t.Run(name, func(t *testing.T) {
			if _, err := creator.CreateTable(t.Context(), []string{"shop", name}, schema, catalog.WithProperties(iceberg.Properties{"format-version": version})); err != nil {
				t.Fatal(err)
			}
			r := restTable{t, weed, testservices.NewProxy(t, weed.CatalogURL), "shop." + name}
			first := r.upsert(weed.CatalogURL, `{"id": 1, "a": "old"}`).expect(t, 0)
			act(r, regexp.MustCompile(`"snapshot_id":"(\d+)`).FindStringSubmatch(first.stdout)[1])
		})
	}
	const change, counted = `{"id": 1, "a": "new"} {"id": 2, "a": "new"}`, `"inserted":"1","updated":"1","unchanged":"0","commits":"1"`
	landAndDrop := func(then func()) testservices.Fault {
		return func(w http.ResponseWriter, request *http.Request, next http.Handler) {
			next.ServeHTTP(httptest.NewRecorder(), request)
			then()
			testservices.Drop(w, request, next)
		}
	}

	for _, version := range []string{"1", "2"} {
		scenario("stale"+version, version, func(r restTable, first string) {
			r.spoilCommits(r.after(`{"id": 1, "b": "rival"}`))
			r.upsert(r.proxy.URL, change).expect(r.T, 0, counted)
			r.spoilCommits(r.after(`{"id": 3}`))
			call(r.T, "rollback", r.name, first, "--catalog", r.proxy.URL).expect(r.T, exitFailure, "moved on")
			r.expectRows("1,new,rival", "2,new,", "3,,")
			done := call(r.T, "rollback", r.name, first, "--catalog", r.proxy.URL).expect(r.T, 0)
			r.expectRows("1,old,")
			call(r.T, done.printedCommand()...).expect(r.T, 0)
			r.expectRows("1,new,rival", "2,new,", "3,,")
		})
	}
	scenario("stale3", "3", func(r restTable, _ string) { // only inserts: this store refuses Puffin files
		r.spoilCommits(r.after(`{"id": 2}`))
		r.upsert(r.proxy.URL, `{"id": 3}`).expect(r.T, 0)
		call(r.T, "rows", r.name, "--catalog", weed.CatalogURL, "--select", "id,_row_id", "--format", "csv").expect(r.T, 0, "1,0\n", "2,1\n", "3,2\n")
	})
	scenario("answer_lost", "2", func(r restTable, first string) {
		r.spoilCommits(landAndDrop(func() { r.overtake(`{"id": 2, "a": "later"}`) }))
		r.upsert(r.proxy.URL, change).expect(r.T, 0, counted)
		r.expectRows("1,new,", "2,later,")
		r.spoilCommits(landAndDrop(func() { r.overtake(`{"id": 3}`) }))
		call(r.T, "rollback", r.name, first, "--catalog", r.proxy.URL).expect(r.T, 0)
		r.expectRows("1,old,", "3,,")
	})
	scenario("request_lost", "2", func(r restTable, _ string) {
		r.spoilCommits(testservices.Drop, testservices.Answer(http.StatusBadGateway, "BadGateway"))
		r.upsert(r.proxy.URL, change).expect(r.T, 0, counted)
		r.expectRows("1,new,", "2,new,")
	})
	scenario("request_late", "2", func(r restTable, _ string) {
		held := make(chan []byte, 1)
		r.spoilCommits(func(w http.ResponseWriter, request *http.Request, next http.Handler) {
			body, _ := io.ReadAll(request.Body)
			held <- body
			testservices.Drop(w, request, next)
		}, func(w http.ResponseWriter, request *http.Request, next http.Handler) {
			next.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, request.URL.String(), bytes.NewReader(<-held)))
			next.ServeHTTP(w, request)
		})
		r.upsert(r.proxy.URL, change).expect(r.T, 0, counted)
		r.expectRows("1,new,", "2,new,")
	})
	scenario("catalog_gone", "2", func(r restTable, _ string) {
		r.spoilCommits(landAndDrop(func() { r.proxy.Set(testservices.Drop) }))
		r.upsert(r.proxy.URL, change).expect(r.T, exitFailure, "may or may not have happened", "Nothing was deleted")
		r.expectRows("1,new,", "2,new,")
		r.upsert(weed.CatalogURL, change).expect(r.T, 0, `"commits":"0"`)
	})
	scenario("forbidden", "2", func(r restTable, _ string) {
		r.spoilCommits(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			http.Error(w, `{"error": {"message": "read-only role", "type": "ForbiddenException", "code": 403}}`, http.StatusForbidden)
		})
		r.upsert(r.proxy.URL, change).expect(r.T, exitFailure, "refused", "an account that may write")
		r.expectRows("1,old,")
	})
}
