package tableops_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/tableops"
	"github.com/bergscope/bergscope/tableops/internal/hadoop"
)

// adopted is a catalog and a store in which a corpus table can be written: new
// files go to a temporary folder, and the recorded ones come from the corpus.
type adopted struct {
	hadoop.Folder
	original *source.Table
	roots    []string
}

const adoptedAt = "s3://adopted/t"

func adopt(t *testing.T, corpus testenv.Expected) *adopted {
	a := &adopted{Dir: t.TempDir(), Disk: hadoop.Disk{Scratch: true}, original: testenv.OpenTable(t, corpus.Dir)}
	var recorded struct {
		Roots []string `json:"recorded_roots"`
	}
	check(t, json.Unmarshal(must(os.ReadFile(corpus.Dir+".expected.json")), &recorded))
	for _, root := range recorded.Roots {
		a.roots = append(a.roots, source.Canonical(root))
	}
	var keys map[string]json.RawMessage
	check(t, json.Unmarshal(must(metadata.Inflate(must(os.ReadFile(a.original.MetadataFile)))), &keys))
	properties := a.original.Meta.Properties
	for _, key := range []string{"write.data.path", "write.metadata.path"} {
		delete(properties, key)
	}
	keys["location"], keys["properties"] = must(json.Marshal(adoptedAt)), must(json.Marshal(properties))
	must(a.Publish(1, must(json.Marshal(keys)), false))
	return a
}

func (a *adopted) LoadTable(ctx context.Context, id table.Identifier) (*table.Table, error) {
	loaded, err := a.Folder.LoadTable(ctx, id)
	if err != nil {
		return nil, err
	}
	return table.New(id, loaded.Metadata(), adoptedAt+"/metadata/"+filepath.Base(loaded.MetadataLocation()), nil, a), nil
}

func (a *adopted) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	if rest, ok := strings.CutPrefix(path, adoptedAt); ok {
		return store.FS(os.DirFS(a.Dir), a.Dir).Read(ctx, a.Dir+rest, offset, length)
	}
	file, err := a.original.File(path, 0)
	if err != nil {
		return store.Chunk{}, err
	}
	return a.original.Store.Read(ctx, file.Path, offset, length)
}

func (a *adopted) Upload(_ context.Context, path string, data []byte) error {
	return a.Disk.WriteFile(a.Dir+strings.TrimPrefix(path, adoptedAt), data)
}

func (a *adopted) open(t *testing.T) *source.Table {
	location := must(a.LoadTable(t.Context(), nil)).MetadataLocation()
	return must(source.Open(t.Context(), a, location, source.Options{Allow: a.roots}))
}

// mostUnique returns the column that could be the key of the most rows, and those rows.
func mostUnique(schema *iceberg.Schema, rows []row) (key string, unique []row) {
	for _, field := range schema.Fields() {
		if _, plain := field.Type.(iceberg.PrimitiveType); !plain || field.Type.Equals(iceberg.VariantType{}) {
			continue
		}
		counts := map[any]int{}
		for _, r := range rows {
			counts[r[field.Name]]++
		}
		these := slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r[field.Name] == nil || counts[r[field.Name]] > 1 })
		if len(these) > len(unique) {
			key, unique = field.Name, these
		}
	}
	return key, unique
}

// Tables that other engines wrote take an upsert of their own export as no
// change, and a real change without harm to their other rows.
func TestUpsertIntoTablesOfOtherEngines(t *testing.T) {
	tried := 0
	for _, corpus := range testenv.CorpusTables(t) {
		last := slices.IndexFunc(corpus.Snapshots, func(s testenv.Snapshot) bool { return s.ID == corpus.CurrentSnapshotID })
		if corpus.Refusable() || last < 0 || corpus.Snapshots[last].Unreadable != "" || corpus.Snapshots[last].RowCount > 5000 {
			continue
		}
		t.Run(corpus.Name, func(t *testing.T) {
			a := adopt(t, corpus)
			rows := decodeLines[row](t, export(t, a.original, inspectcore.RowQuery{}, output.JSONL))
			key, unique := mostUnique(a.original.Meta.CurrentSchema(), rows)
			if len(unique) == 0 {
				t.Skip("no column can be a key")
			}
			opened, err := tableops.OpenCatalog(t.Context(), a, identifier(), tableops.Options{
				Allow: a.roots, Storage: func(context.Context) (tableops.Storage, error) { return a, nil }})
			check(t, err)
			tried++
			for n, format := range []string{output.CSV, output.JSONL, output.Arrow, output.Parquet} {
				if len(unique) < len(rows) {
					break
				}
				path := filepath.Join(t.TempDir(), "rows."+format)
				check(t, os.WriteFile(path, export(t, a.original, inspectcore.RowQuery{}, format), 0o600))
				options := tableops.UpsertOptions{Key: []string{key}, BatchRows: len(rows)/(1+n%2) + 1} // two chunks share one search
				if result, err := opened.UpsertFile(t.Context(), path, options); err != nil || result.Unchanged != int64(len(rows)) || result.Snapshots != nil {
					t.Errorf("upserting the %s export: %+v, %v", format, result, err)
				}
			}
			for range 2 { // the second time, over the deletes of the first
				swapped := unique[:min(2, len(unique))]
				swapped[0][key], swapped[len(swapped)-1][key] = swapped[len(swapped)-1][key], swapped[0][key]
				_, err = opened.UpsertJSONLines(t.Context(), "swapped", bytes.NewReader(must(json.Marshal(swapped))), keyed(key))
				check(t, err)
				got := decodeLines[row](t, export(t, a.open(t), inspectcore.RowQuery{}, output.JSONL))
				if diff := cmp.Diff(sortedText(rows), sortedText(got)); diff != "" {
					t.Fatalf("after two rows swapped their %s (-want +got):\n%s", key, diff)
				}
			}
			before, after := a.original.Meta, a.open(t).Meta
			if diff := cmp.Diff(spellSnapshots(before.Snapshots), spellSnapshots(after.Snapshots[:len(before.Snapshots)])) + cmp.Diff(fmt.Sprint(before.Schemas), fmt.Sprint(after.Schemas)); diff != "" {
				t.Errorf("the earlier snapshots or the schemas changed:\n%s", diff)
			}
		})
	}
	if tried < 30 {
		t.Errorf("only %d tables were tried", tried)
	}
}

func sortedText(rows []row) (texts []string) {
	for _, r := range rows {
		texts = append(texts, fmt.Sprint(r))
	}
	return slices.Sorted(slices.Values(texts))
}

func spellSnapshots(snapshots []*metadata.Snapshot) (texts []string) {
	for _, s := range snapshots {
		texts = append(texts, string(must(json.Marshal([]any{
			s.ID, s.ParentID, s.SequenceNumber, s.TimestampMs, s.SchemaID, s.ManifestList, s.Manifests, s.Summary.Sorted(), s.FirstRowID, s.AddedRows,
		}))))
	}
	return texts
}
