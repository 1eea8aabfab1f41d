package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/e2e/harness"
	"github.com/bergscope/bergscope/tableops/demo"
)

// Snapshots of the demo's story.
const (
	pageDemoCurrent  = "2473466490980173974"
	pageDemoWrong    = "5034607846098575808"
	pageDemoBefore   = "1873078420982247986"
	pageDemoWeekTag  = "1169154165854104097"
	pageMarkup       = `<img src=x onerror="window.ran=1"><b id=injected>`
	pageWideColumns  = 500
	pageHistoryCount = 15_000
)

func pageCheck(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pageDemo(t *testing.T) string {
	t.Helper()
	dir, err := demo.Write(t.Context(), t.TempDir())
	pageCheck(t, err)
	return dir
}

// pageTable has iceberg-go make an empty table, and returns it and its folder.
func pageTable(t *testing.T, fields []iceberg.NestedField, options ...catalog.CreateTableOpt) (*table.Table, string) {
	t.Helper()
	warehouse := t.TempDir()
	tables, err := hadoop.NewCatalog("test", warehouse, nil)
	pageCheck(t, err)
	pageCheck(t, tables.CreateNamespace(t.Context(), table.Identifier{"db"}, nil))
	made, err := tables.CreateTable(t.Context(), table.Identifier{"db", "t"}, iceberg.NewSchema(0, fields...), options...)
	pageCheck(t, err)
	return made, filepath.Join(warehouse, "db", "t")
}

func pageAppend(t *testing.T, to *table.Table, rows []map[string]any, summary iceberg.Properties) *table.Table {
	t.Helper()
	schema, err := table.SchemaToArrowSchema(to.Schema(), nil, true, false)
	pageCheck(t, err)
	text, err := json.Marshal(rows)
	pageCheck(t, err)
	batch, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{string(text)})
	pageCheck(t, err)
	to, err = to.AppendTable(t.Context(), batch, int64(len(rows)), summary)
	pageCheck(t, err)
	return to
}

// pageAddFile commits a data file of three rows by its path alone.
func pageAddFile(t *testing.T, to *table.Table, path string) {
	t.Helper()
	file, err := iceberg.NewDataFileBuilder(to.Spec(), iceberg.EntryContentData, path, iceberg.ParquetFile, nil, nil, nil, 3, 100)
	pageCheck(t, err)
	commit := to.NewTransaction()
	pageCheck(t, commit.AddDataFiles(t.Context(), []iceberg.DataFile{file.Build()}, nil))
	_, err = commit.Commit(t.Context())
	pageCheck(t, err)
}

func pageIDField() iceberg.NestedField {
	return iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64}
}

func pageIDs(from, to int) []map[string]any {
	var rows []map[string]any
	for id := from; id < to; id++ {
		rows = append(rows, map[string]any{"id": id})
	}
	return rows
}

// pageAwkward writes 500 columns, with markup and long text wherever a table
// can hold text. Column cN of row R holds R*1000+N.
func pageAwkward(t *testing.T) string {
	t.Helper()
	long := strings.Repeat("a_very_long_name_", 12)
	fields := []iceberg.NestedField{pageIDField(),
		{ID: 2, Name: pageMarkup, Type: iceberg.PrimitiveTypes.String, Doc: pageMarkup},
		{ID: 3, Name: long, Type: iceberg.PrimitiveTypes.String}}
	for n := len(fields); n < pageWideColumns; n++ {
		fields = append(fields, iceberg.NestedField{ID: n + 1, Name: fmt.Sprint("c", n), Type: iceberg.PrimitiveTypes.Int32})
	}
	made, dir := pageTable(t, fields, catalog.WithProperties(iceberg.Properties{
		pageMarkup: pageMarkup, long: long + long, "write.metadata.metrics.default": "counts"}))
	rows := pageIDs(0, 80)
	for r, row := range rows {
		row[pageMarkup], row[long] = []any{pageMarkup, nil, "NULL", "", "\x1b[31mred\u202e"}[r%5], long+long
		for n := 3; n < pageWideColumns; n++ {
			row[fmt.Sprint("c", n)] = r*1000 + n
		}
	}
	pageAppend(t, made, rows, iceberg.Properties{"app-name": pageMarkup, "engine-name": long})
	return dir
}

// pageShapes writes one row, whose geometry is the point (1, 2).
func pageShapes(t *testing.T) string {
	t.Helper()
	_, dir := pageTable(t, []iceberg.NestedField{pageIDField(), {ID: 2, Name: "shape", Type: iceberg.GeometryType{}}},
		catalog.WithProperties(iceberg.Properties{"format-version": "3"}))
	rows := filepath.Join(t.TempDir(), "rows.jsonl")
	pageCheck(t, os.WriteFile(rows, []byte(`{"id":1,"shape":"0101000000000000000000f03f0000000000000040"}`), 0o644))
	harness.MustRun(t, nil, "upsert", dir, rows, "--key", "id")
	return dir
}

func pageHistoryID(n int) string { return fmt.Sprintf("%d00000000001", 10_000_001+n) }

// pageHistory writes only the metadata file of a table with a long line of
// commits, where the nth from 0 has pageHistoryID(n).
func pageHistory(t *testing.T, count int) string {
	t.Helper()
	snapshots := make([]string, count)
	for n := range snapshots {
		snapshots[n] = fmt.Sprintf(`{"snapshot-id":%s,"parent-snapshot-id":%s,"sequence-number":%d,"timestamp-ms":%d,"schema-id":0,
			"manifest-list":"/t/metadata/snap-%[3]d.avro","summary":{"operation":"append","added-records":"%[3]d"}}`,
			pageHistoryID(n), pageHistoryID(n-1), n+1, 1_700_000_000_000+n*60_000)
	}
	dir := t.TempDir()
	pageCheck(t, os.Mkdir(filepath.Join(dir, "metadata"), 0o755))
	pageCheck(t, os.WriteFile(filepath.Join(dir, "metadata", "version-hint.text"), []byte("1"), 0o644))
	pageCheck(t, os.WriteFile(filepath.Join(dir, "metadata", "v1.metadata.json"), fmt.Appendf(nil, `{"format-version":2,
		"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1","location":"/t","last-sequence-number":%d,"last-updated-ms":1800000000000,
		"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":true,"type":"long"}]}],
		"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,
		"sort-orders":[{"order-id":0,"fields":[]}],"current-snapshot-id":%s,"snapshots":[%s]}`,
		count, pageHistoryID(count-1), strings.Join(snapshots, ",")), 0o644))
	return dir
}
