package session

import (
	"bytes"
	"context"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/internal/testenv"
)

// page calls a session that came from https://page.test/site/.
type page struct {
	*Session
	t      *testing.T
	lastID atomic.Int32
}

// newPage serves each folder beneath its path, on any host.
func newPage(t *testing.T, options Options, folders map[string]string) *page {
	options.Host.Base, _ = url.Parse("https://page.test/site/")
	options.Host.Fetch = func(_ context.Context, request remote.Request) (remote.Response, error) {
		address, err := url.Parse(request.URL)
		if err != nil {
			return remote.Response{}, err
		}
		for prefix, dir := range folders {
			if name, ok := strings.CutPrefix(address.Path, prefix); ok {
				if content, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
					return remote.Response{Status: 200, Body: content}, nil
				}
			}
		}
		return remote.Response{Status: 404}, nil
	}
	return &page{Session: New(options), t: t}
}

func (p *page) call(call api.Call) api.Reply {
	call.ID = int(p.lastID.Add(1))
	last := make(chan api.Reply, 1)
	p.Handle(call, func(reply api.Reply) {
		if reply.Done {
			last <- reply
		}
	})
	return <-last
}

func (p *page) body(call api.Call) string {
	p.t.Helper()
	reply := p.call(call)
	if reply.Error != nil {
		p.t.Fatal(reply.Error)
	}
	return string(reply.Body)
}

// The files in testdata/v1 are what format version 1 of share and export wrote.
// They must open in every later release: add new ones, and never rewrite these.
func TestSharesAndExportsOfVersion1StillOpen(t *testing.T) {
	link := func(name string) string {
		text, err := os.ReadFile("testdata/v1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return strings.TrimSpace(string(text))
	}
	for name, table := range map[string]string{
		"share link": link("link.txt"), "share file": link("link-to-file.txt"),
		"exported table": "shop.orders", "exported table by its URL": "https://elsewhere.test/site/tables/shop.orders",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // its clock stands before the links' expiry
				p := newPage(t, Options{}, map[string]string{
					"/site/": "testdata/v1/site", "/shares/": "testdata/v1", "/warehouse/shop/orders/": "testdata/v1/site/tables/shop.orders",
				})
				source := api.Source{Handle: 1, Table: table}
				got := p.body(api.Call{Method: api.MethodAsk, Table: source, Request: &api.Request{Op: api.OpRows}})
				if want := `[{"id":"1","item":"tea"},{"id":"2","item":null}]`; got != want {
					t.Errorf("the rows are %s; want %s", got, want)
				}
				p.call(api.Call{Method: api.MethodRelease, Table: source})
			})
		})
	}
}

// corpusPage has no site.json, and names the table by a relative URL.
func corpusPage(t *testing.T, options Options, name string) (*page, api.Source) {
	table := testenv.CorpusTable(t, name)
	return newPage(t, options, map[string]string{"/site/t/": table.Dir}), api.Source{Handle: 1, Table: "t/" + table.Metadata}
}

func TestAReadComesInPiecesAndARestartedEngineDoesNotRepeatThem(t *testing.T) {
	const table = "duckdb-lineitem-iceberg-gz"
	p, source := corpusPage(t, Options{}, table)
	call := api.Call{Method: api.MethodRead, Table: source, Result: 2, Format: "jsonl", Request: &api.Request{Op: api.OpRows, Limit: new(int64(2000))}}
	lines, pieces := 0, 0
	for more := true; more; pieces++ {
		reply := p.call(call)
		if reply.Error != nil {
			t.Fatal(reply.Error)
		}
		lines, more = lines+bytes.Count(reply.Body, []byte("\n")), reply.More
		call.Offset += int64(len(reply.Body))
	}
	if lines != 2000 || pieces < 2 {
		t.Errorf("got %d lines in %d pieces; want 2000 in several", lines, pieces)
	}
	restarted, _ := corpusPage(t, Options{}, table)
	if reply := restarted.call(call); reply.Error == nil || len(reply.Body) > 0 {
		t.Errorf("another engine gives %d bytes and the error %v", len(reply.Body), reply.Error)
	}
}

func TestWindowsFilterAndSortAHeldResult(t *testing.T) {
	p, source := corpusPage(t, Options{}, "pglake-spark-ddl-test")
	call := api.Call{Method: api.MethodWindow, Table: source, Result: 2, Request: &api.Request{Op: api.OpRows},
		Window: &api.WindowQuery{Where: "id < 6", OrderBy: "id desc", Offset: 1, Count: 2, Columns: []int{0}}}
	var window api.Window
	if err := json.Unmarshal([]byte(p.body(call)), &window); err != nil {
		t.Fatal(err)
	}
	if len(window.Rows) != 2 || *window.Rows[0].Cells[0] != "4" || *window.Rows[1].Cells[0] != "3" || window.Matched != 5 || window.Loaded != 7 || !window.Done {
		t.Fatalf("got %s; want ids 4 and 3, of 5 in 7", p.body(call))
	}
	call.Method, call.Offset = api.MethodRecord, window.Rows[0].Index
	if record := p.body(call); !strings.Contains(record, `"match":"id = 4"`) {
		t.Errorf("the first of them is %s", record)
	}
	p.call(api.Call{Method: api.MethodRelease, Table: source, Result: 2})
	if reply := p.call(call); reply.Error == nil || reply.Error.Code != api.Canceled {
		t.Errorf("a released result answers %+v", reply)
	}
}

func TestAFullMemoryEndsAResultWithAnError(t *testing.T) {
	p, source := corpusPage(t, Options{MemoryIsFull: func() bool { return true }}, "pglake-spark-ddl-test")
	reply := p.call(api.Call{Method: api.MethodWindow, Table: source, Result: 2, Request: &api.Request{Op: api.OpRows}, Window: &api.WindowQuery{ToEnd: true}})
	if reply.Error == nil || reply.Error.Code != api.TooLarge {
		t.Errorf("got %+v", reply)
	}
}
