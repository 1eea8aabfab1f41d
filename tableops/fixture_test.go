package tableops_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/output/parquetout"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/tableops"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantError fails the test unless err has the code and mentions each of the texts.
func wantError(t testing.TB, err error, code api.Code, texts ...string) {
	t.Helper()
	if api.CodeOf(err) != code {
		t.Fatalf("got the error %v (%s), want %s", err, api.CodeOf(err), code)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			t.Errorf("the error %q does not mention %q", err, text)
		}
	}
}

// schemaOf makes optional columns of "name type" pairs; a "!" after the type makes one required.
func schemaOf(columns ...string) *iceberg.Schema {
	var fields []iceberg.NestedField
	for i, column := range columns {
		name, kind, _ := strings.Cut(column, " ")
		kind, required := strings.CutSuffix(kind, "!")
		field := iceberg.NestedField{ID: i + 1, Name: name, Required: required}
		switch base := 100 + 10*i; kind {
		case "list":
			field.Type = &iceberg.ListType{ElementID: base, Element: iceberg.StringType{}}
		case "map":
			field.Type = &iceberg.MapType{KeyID: base, KeyType: iceberg.StringType{}, ValueID: base + 1, ValueType: iceberg.Int64Type{}}
		case "struct":
			field.Type = &iceberg.StructType{FieldList: []iceberg.NestedField{
				{ID: base, Name: "city", Type: iceberg.StringType{}}, {ID: base + 1, Name: "zip", Type: iceberg.Int32Type{}}}}
		default:
			field.Type = must(values.ParseType(kind))
		}
		fields = append(fields, field)
	}
	return iceberg.NewSchema(0, fields...)
}

// fixture is a Hadoop table that iceberg-go's own catalog creates and alters,
// as an independent second writer.
type fixture struct {
	*tableops.Table
	t       testing.TB
	dir     string
	catalog catalog.Catalog
}

func identifier() table.Identifier { return table.Identifier{"db", "t"} }

func newFixture(t testing.TB, version int, schema *iceberg.Schema, properties ...string) *fixture {
	t.Helper()
	return newFixtureIn(t, t.TempDir(), version, schema, properties...)
}

func newFixtureIn(t testing.TB, warehouse string, version int, schema *iceberg.Schema, properties ...string) *fixture {
	t.Helper()
	f := &fixture{t: t, dir: filepath.Join(warehouse, "db", "t"), catalog: must(hadoop.NewCatalog("test", warehouse, nil))}
	settings := iceberg.Properties{"format-version": fmt.Sprint(version), "write.parquet.compression-codec": "snappy"}
	for pair := range slices.Chunk(properties, 2) {
		settings[pair[0]] = pair[1]
	}
	check(t, f.catalog.CreateNamespace(t.Context(), identifier()[:1], nil))
	_, err := f.catalog.CreateTable(t.Context(), identifier(), schema, catalog.WithProperties(settings))
	check(t, err)
	f.Table, err = tableops.OpenFolder(t.Context(), f.dir, tableops.Options{})
	check(t, err)
	return f
}

// alter commits a transaction of iceberg-go's.
func (f *fixture) alter(change func(*table.Transaction) error) *table.Table {
	f.t.Helper()
	tx := must(f.catalog.LoadTable(f.t.Context(), identifier())).NewTransaction()
	check(f.t, change(tx))
	altered, err := tx.Commit(f.t.Context())
	check(f.t, err)
	return altered
}

func (f *fixture) partitionBy(column, transform string) {
	f.t.Helper()
	f.alter(func(tx *table.Transaction) error {
		name := strings.NewReplacer(".", "_", "[", "_", "]", "").Replace(column + "_by_" + transform)
		return tx.UpdateSpec(true).AddField(column, must(iceberg.ParseTransform(transform)), name).Commit()
	})
}

func keyed(columns ...string) tableops.UpsertOptions { return tableops.UpsertOptions{Key: columns} }

func (f *fixture) tryCSV(options tableops.UpsertOptions, lines ...string) (tableops.UpsertResult, error) {
	return f.UpsertCSV(f.t.Context(), "in.csv", strings.NewReader(strings.Join(lines, "\n")), options)
}

// csv upserts lines by the key id.
func (f *fixture) csv(lines ...string) tableops.UpsertResult {
	f.t.Helper()
	result, err := f.tryCSV(keyed("id"), lines...)
	check(f.t, err)
	return result
}

func (f *fixture) open() *source.Table      { return testenv.OpenTable(f.t, f.dir) }
func (f *fixture) meta() *metadata.Metadata { return f.open().Meta }
func (f *fixture) current() int64           { return f.meta().Current().ID }

func export(t testing.TB, opened *source.Table, query inspectcore.RowQuery, format string) []byte {
	t.Helper()
	records, err := inspectcore.New(opened).Rows(context.Background(), query)
	check(t, err)
	var out bytes.Buffer
	if format == output.Parquet {
		check(t, parquetout.Write(&out, records))
	} else {
		check(t, output.Write(&out, format, records))
	}
	return out.Bytes()
}

// lines returns the current rows as sorted CSV lines, without the header.
func (f *fixture) lines(columns ...string) []string {
	f.t.Helper()
	text := string(export(f.t, f.open(), inspectcore.RowQuery{Select: columns}, output.CSV))
	return slices.Sorted(slices.Values(strings.Split(strings.TrimSuffix(text, "\n"), "\n")[1:]))
}

func (f *fixture) expect(lines ...string) {
	f.t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(lines)), f.lines()); diff != "" {
		f.t.Fatalf("rows (-want +got):\n%s", diff)
	}
}

// files lists everything in the table's folder.
func (f *fixture) files() (paths []string) {
	_ = filepath.WalkDir(f.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil // a racing writer's temporary file may vanish
	})
	return paths
}

func decodeLines[T any](t testing.TB, jsonl []byte) (rows []T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(jsonl))
	decoder.UseNumber()
	for decoder.More() {
		var row T
		check(t, decoder.Decode(&row))
		rows = append(rows, row)
	}
	return rows
}

func (f *fixture) ask(request api.Request) []row {
	f.t.Helper()
	answer, err := inspectcore.New(f.open()).Run(f.t.Context(), request)
	check(f.t, err)
	var out bytes.Buffer
	check(f.t, output.Write(&out, output.JSONL, answer.Records))
	return decodeLines[row](f.t, out.Bytes())
}

// scan returns the rows of a metadata table, at the current snapshot where it has time travel.
func (f *fixture) scan(name string) []row { return f.ask(api.Request{Op: api.OpScan, Name: name}) }

// expectSound fails the test if check finds an error in any snapshot.
func (f *fixture) expectSound() {
	f.t.Helper()
	for _, finding := range f.ask(api.Request{Op: api.OpCheck, AllSnapshots: true}) {
		if finding["severity"] == "error" {
			f.t.Error(finding)
		}
	}
}

// expectNoOrphans fails the test if the folder holds a file that no snapshot needs.
func (f *fixture) expectNoOrphans() {
	f.t.Helper()
	needed := map[any]bool{}
	for name, column := range map[string]string{"all_files": "file_path", "all_manifests": "path", "snapshots": "manifest_list"} {
		for _, r := range f.scan(name) {
			needed[r[column]] = true
		}
	}
	for _, path := range f.files() {
		if !needed[path] && !strings.HasSuffix(path, ".metadata.json") && !strings.HasSuffix(path, "version-hint.text") {
			f.t.Errorf("%s was left behind", path)
		}
	}
}

// partitionOnlyBy puts one partition field in the place of the newest, under a name that suits neither Avro nor a folder.
func (f *fixture) partitionOnlyBy(column, transform string) {
	f.t.Helper()
	if spec, _ := f.meta().Spec(f.meta().DefaultSpecID); len(spec.Fields) > 0 {
		f.alter(func(tx *table.Transaction) error {
			return tx.UpdateSpec(true).RemoveField(spec.Fields[len(spec.Fields)-1].Name).Commit()
		})
	}
	f.alter(func(tx *table.Transaction) error {
		return tx.UpdateSpec(true).AddField(column, must(iceberg.ParseTransform(transform)), "1é/"+transform).Commit()
	})
}
