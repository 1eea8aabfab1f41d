package check_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/check"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/internal/tabletest"
)

const metadataFile = "metadata/v1.metadata.json"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(ctx context.Context, driver store.Driver, location string) (*inspectcore.Table, error) {
	return inspectcore.Open(ctx, driver, location, inspectcore.Options{})
}

// run checks a table as the command line does, and returns how far it came.
func run(ctx context.Context, driver store.Driver, location string, query check.Query) (found []api.Finding, err error) {
	table, err := open(ctx, driver, location)
	if err != nil {
		if finding, ok := check.Unopened(ctx, driver, err); ok {
			return []api.Finding{finding}, nil
		}
		return nil, err
	}
	for finding, err := range table.Check(ctx, query) {
		if err != nil {
			return found, err
		}
		found = append(found, finding)
	}
	return found, nil
}

// findings checks the files of a table made by tabletest, and that each finding is complete.
func findings(t *testing.T, files fs.FS, query check.Query) []api.Finding {
	t.Helper()
	found, err := run(t.Context(), store.FS(files, tabletest.Location), tabletest.Location, query)
	must(t, err)
	for _, f := range found {
		_, linkErr := api.ParseLink(f.Link)
		if f.Path == "" || !strings.HasSuffix(f.Message, ".") || f.Evidence == "" || f.Fix == "" || f.Link == "" || linkErr != nil {
			t.Errorf("this finding is not complete: %+v", f)
		}
	}
	return found
}

func codes(found []api.Finding) (codes []string) {
	for _, f := range found {
		codes = append(codes, f.Code)
	}
	return codes
}

func withCode(t *testing.T, found []api.Finding, code string) api.Finding {
	t.Helper()
	i := slices.IndexFunc(found, func(f api.Finding) bool { return f.Code == code })
	if i < 0 {
		t.Fatalf("there is no %s among %+v", code, found)
	}
	return found[i]
}

// newTable has the columns 1 id and 2 part.
func newTable(t *testing.T, version int) *tabletest.Table {
	return tabletest.New(t, version, tabletest.Field(1, "id", iceberg.Int64Type{}), tabletest.Field(2, "part", iceberg.Int64Type{}))
}

// span returns the rows with ids from and up to, in one partition.
func span(from, to, part int) (rows []tabletest.Row) {
	for id := from; id < to; id++ {
		rows = append(rows, tabletest.Row{1: int64(id), 2: int64(part)})
	}
	return rows
}

func below(limit int) tabletest.Edit {
	return tabletest.Remove(func(row tabletest.Row) bool { return row[1].(int64) < int64(limit) })
}

// filesOf returns a table's files, to be tampered with.
func filesOf(b *tabletest.Table) fstest.MapFS {
	b.Driver()
	return maps.Clone(b.Files)
}

// named returns the names that end so, in the order written.
func named(files fstest.MapFS, prefix, suffix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return !strings.HasPrefix(name, prefix) || !strings.HasSuffix(name, suffix)
	})
}

func put(files fstest.MapFS, name string, data []byte) fstest.MapFS {
	files[name] = &fstest.MapFile{Data: data}
	return files
}

type object = map[string]any

func editMetadata(t *testing.T, files fstest.MapFS, edit func(doc object)) fstest.MapFS {
	var doc object
	decoder := json.NewDecoder(bytes.NewReader(files[metadataFile].Data))
	decoder.UseNumber()
	must(t, decoder.Decode(&doc))
	edit(doc)
	data, err := json.Marshal(doc)
	must(t, err)
	return put(files, metadataFile, data)
}

func lastSnapshot(doc object) object {
	snapshots := doc["snapshots"].([]any)
	return snapshots[len(snapshots)-1].(object)
}

// editList has iceberg-go write the newest manifest list anew.
func editList(t *testing.T, b *tabletest.Table, edit func([]iceberg.ManifestFile) []iceberg.ManifestFile) fstest.MapFS {
	files := filesOf(b)
	name := slices.Max(named(files, "metadata/snap-", ".avro"))
	list, err := iceberg.ReadManifestList(bytes.NewReader(files[name].Data))
	must(t, err)
	var out bytes.Buffer
	must(t, iceberg.WriteManifestList(list[0].Version(), &out, b.Head().ID, nil, new(int64(len(b.Snapshots))), 0, edit(list)))
	return put(files, name, out.Bytes())
}

// rebuilt starts a copy of a manifest's record.
func rebuilt(m iceberg.ManifestFile, length int64, specID int32) *iceberg.ManifestBuilder {
	return iceberg.NewManifestFile(2, m.FilePath(), length, specID, m.SnapshotID()).SequenceNum(m.SequenceNum(), m.MinSequenceNum()).
		Content(m.ManifestContent()).AddedFiles(m.AddedDataFiles()).AddedRows(m.AddedRows())
}

func mentions(t *testing.T, f api.Finding, parts ...any) {
	t.Helper()
	text := strings.Join([]string{f.Path, f.Message, f.Evidence, f.Fix, f.SparkSQL, f.TrinoSQL, f.Link}, "\n")
	for _, part := range parts {
		if !strings.Contains(text, fmt.Sprint(part)) {
			t.Errorf("%s does not mention %v:\n%s", f.Code, part, text)
		}
	}
}
