package site

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/server/sources"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func page(asset string) fs.FS {
	return fstest.MapFS{"index.html": {Data: []byte(asset)}, "assets/" + asset: {Data: []byte("code")}}
}

func open(t *testing.T, location string) *sources.Table {
	t.Helper()
	table, err := sources.Open(t.Context(), location, sources.Options{})
	must(t, err)
	return table
}

func export(t *testing.T, dir string, tables ...Table) Report {
	t.Helper()
	report, err := Export(t.Context(), dir, page("a.js"), tables)
	must(t, err)
	return report
}

func matches(dir, pattern string) []string {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	return names
}

func TestEveryCorpusTableReadsTheSameFromItsExport(t *testing.T) {
	dir := t.TempDir()
	host := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer host.Close()
	for _, table := range testenv.CorpusTables(t) {
		if table.Refusable() {
			continue
		}
		t.Run(table.Name, func(t *testing.T) {
			report := export(t, dir, Table{Table: open(t, table.Dir), WithRows: true, AllSnapshots: true})
			copied := open(t, host.URL+"/tables/"+table.Name)
			for _, want := range table.Snapshots {
				var rows bytes.Buffer
				answer, err := copied.Run(t.Context(), api.Request{Op: api.OpRows, Snapshot: want.ID})
				if err == nil {
					err = output.Write(&rows, output.JSONL, answer.Records)
				}
				if want.Unreadable == "" {
					must(t, err)
					want.CheckJSONL(t, rows.Bytes())
				} else if notes := strings.Join(report.Notes, "\n"); err == nil || !strings.Contains(notes, "missing or damaged") {
					t.Errorf("snapshot %s lacks a file, yet reads with the error %v, and export says:\n%s", want.ID, err, notes)
				}
			}
		})
	}
}

func TestOnlyTheChosenRowsAreCopied(t *testing.T) {
	table := testenv.CorpusTable(t, "pglake-spark-ddl-test")
	third := table.Snapshots[2]
	for _, tc := range []struct {
		copy  Table
		files int
		note  string
	}{
		{Table{}, 0, "no data file was copied"},
		{Table{WithRows: true, Selector: api.Selector{Snapshot: third.ID}}, third.LiveDataFiles, "snapshot " + third.ID + " (3 files)"},
	} {
		dir := t.TempDir()
		tc.copy.Table = open(t, table.Dir)
		notes := strings.Join(export(t, dir, tc.copy).Notes, "\n")
		if got := matches(dir, "tables/*/data/*"); len(got) != tc.files || !strings.Contains(notes, tc.note) || !strings.Contains(notes, "column bounds") {
			t.Errorf("it copied %q; want %d files. It says:\n%s", got, tc.files, notes)
		}
	}
}

func TestRowsOfAnEarlierExportAreStillDisclosed(t *testing.T) {
	dir, table := t.TempDir(), open(t, testenv.CorpusTable(t, "pglake-spark-ddl-test").Dir)
	export(t, dir, Table{Table: table, WithRows: true})
	if notes := strings.Join(export(t, dir, Table{Table: table}).Notes, "\n"); !strings.Contains(notes, "still holds 7 data files") {
		t.Errorf("it says:\n%s", notes)
	}
}

func TestExportReplacesOnlyItsOwnFiles(t *testing.T) {
	for name, exportedBefore := range map[string]bool{"a stranger's file": false, "a file that was edited": true} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if exportedBefore {
				export(t, dir)
			}
			index := filepath.Join(dir, "index.html")
			must(t, os.WriteFile(index, []byte("mine"), 0o644))
			before := matches(dir, "*/*")
			_, err := Export(t.Context(), dir, page("b.js"), nil)
			content, _ := os.ReadFile(index)
			if api.CodeOf(err) != api.Conflict || api.AsError(err).File != index || string(content) != "mine" || !slices.Equal(matches(dir, "*/*"), before) {
				t.Errorf("the error is %v, index.html holds %q, and the assets are %q", err, content, matches(dir, "*/*"))
			}
		})
	}
}

func TestANewPageKeepsTheTablesOfAVersion1Site(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testenv.Root(t), "inspectcore/session/testdata/v1/site"))))
	export(t, dir)
	must(t, os.WriteFile(filepath.Join(dir, "assets", "mine.js"), nil, 0o644))
	_, err := Export(t.Context(), dir, page("b.js"), nil)
	must(t, err)
	listed, _ := os.ReadFile(filepath.Join(dir, api.SitePath))
	if assets := matches(dir, "assets/*"); !slices.Equal(assets, []string{"assets/b.js", "assets/mine.js"}) || !bytes.Contains(listed, []byte(`"tables/shop.orders"`)) {
		t.Errorf("the assets are %q, and the site lists %s", assets, listed)
	}
}

func TestTwoTablesOfOneNameKeepApart(t *testing.T) {
	var tables []Table
	for _, name := range []string{"duckdb-uuid", "icebergcxx-decimals"} {
		dir := filepath.Join(t.TempDir(), "my orders")
		must(t, os.CopyFS(dir, os.DirFS(testenv.CorpusTable(t, name).Dir)))
		tables = append(tables, Table{Table: open(t, dir)})
	}
	if got, want := export(t, t.TempDir(), tables...).Links, []string{"index.html#table=my-orders", "index.html#table=my-orders-2"}; !slices.Equal(got, want) {
		t.Errorf("the links are %q; want %q", got, want)
	}
}
