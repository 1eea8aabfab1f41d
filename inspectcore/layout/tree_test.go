package layout_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/layout"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/tabletest"
	"github.com/bergscope/bergscope/internal/testenv"
)

// must ends the whole run, which suits results that only a broken reader fails to give.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func filesAt(table *source.Table, snapshot string) *layout.Files {
	return must(inspectcore.New(table).Files(api.Selector{Snapshot: snapshot}))
}

func all(records array.RecordReader) [][]any { return must(tabletest.Collect(values.Batches(records))) }

func paths(t *testing.T, files *layout.Files, args api.FileListArgs, where string) (found []string) {
	for _, row := range all(files.List(t.Context(), args, where)) {
		found = append(found, row[api.ListedPath].(string))
	}
	slices.Sort(found)
	return found
}

func checkRaw(t *testing.T, node *layout.Node, holds string) {
	t.Helper()
	raw := must(node.Raw(t.Context()))
	for _, record := range raw {
		if !record.Cut && !json.Valid([]byte(record.Text)) {
			t.Errorf("%s of %s is not JSON: %.200s", record.Title, node.Record().Path, record.Text)
		}
	}
	if !strings.Contains(raw[0].Text, holds) {
		t.Errorf("%s lacks %s: %.300s", raw[0].Title, holds, raw[0].Text)
	}
}

// Walking the tree must meet the files and rows that the corpus expects.
func TestEveryNodeOfTheCorpus(t *testing.T) {
	t.Parallel()
	for _, want := range testenv.CorpusTables(t) {
		at := slices.IndexFunc(want.Snapshots, func(s testenv.Snapshot) bool { return s.ID == want.CurrentSnapshotID })
		if want.Refusable() || at < 0 || want.Snapshots[at].Unreadable != "" {
			continue
		}
		t.Run(want.Name, func(t *testing.T) {
			t.Parallel()
			snapshot, files := want.Snapshots[at], filesAt(testenv.OpenTable(t, want.Dir), want.CurrentSnapshotID)
			node := func(args api.FileArgs) *layout.Node { return must(files.Node(t.Context(), args)) }
			tree := must(files.Tree(t.Context()))
			if tree.MetadataFile != want.Metadata || tree.Error != nil {
				t.Fatalf("the tree begins at %s, with error %v; want %s", tree.MetadataFile, tree.Error, want.Metadata)
			}
			checkRaw(t, node(api.FileArgs{Path: tree.MetadataFile}), `"format-version"`)
			checkRaw(t, node(api.FileArgs{Path: api.SnapshotNode}), `"snapshot-id": `+snapshot.ID)
			var counted [2]int // data files, delete files
			var live int64
			for _, m := range tree.Manifests {
				if tree.ManifestList != "" {
					checkRaw(t, node(api.FileArgs{Path: m.Path}), filepath.Base(m.Path))
				}
				for _, row := range all(files.List(t.Context(), api.FileListArgs{Manifest: m.Path}, "")) {
					args := api.FileArgs{Path: row[api.ListedPath].(string), Manifest: m.Path, Entry: int(row[api.ListedEntry].(int64))}
					file := node(args)
					checkRaw(t, file, filepath.Base(args.Path))
					switch record := file.Record(); {
					case record.Entry != args.Entry:
						t.Errorf("entry %d of %s is found as %d", args.Entry, m.Path, record.Entry)
					case record.Deleted:
					case record.Kind == api.NodeData:
						counted[0]++
						kept, deleted := len(all(must(file.Rows(t.Context())))), len(all(must(file.DeletedRows(t.Context()))))
						if footer := must(file.Footer(t.Context())); footer.Rows >= 0 && footer.Rows != int64(kept+deleted) {
							t.Errorf("%s has %d live and %d deleted rows, and its footer %d", args.Path, kept, deleted, footer.Rows)
						} else if footer.Bytes <= 0 || footer.Rows > 0 && len(footer.RowGroups[0].Chunks) != len(footer.Columns) {
							t.Errorf("the footer of %s lacks its size or its columns' chunks: %+v", args.Path, footer)
						}
						live += int64(kept)
					default:
						counted[1]++
						if held := len(all(must(file.Rows(t.Context())))); held == 0 {
							t.Errorf("the delete file %s shows no rows", args.Path)
						}
					}
				}
			}
			if counted != [2]int{snapshot.LiveDataFiles, snapshot.LiveDeleteFiles} || live != snapshot.RowCount {
				t.Errorf("met %v files and %d rows; want %d data files, %d delete files and %d rows",
					counted, live, snapshot.LiveDataFiles, snapshot.LiveDeleteFiles, snapshot.RowCount)
			}
		})
	}
}

// Trino repeats each blob's description in the metadata file, which Blobs does not look at.
func TestBlobsAreThoseThatTheWriterRecorded(t *testing.T) {
	t.Parallel()
	want := testenv.CorpusTable(t, "icebergcxx-all-trino-types")
	var metadata struct {
		Statistics []struct {
			Path  string `json:"statistics-path"`
			Blobs []struct {
				Type       string
				Properties map[string]string
			} `json:"blob-metadata"`
		}
	}
	if err := json.Unmarshal(must(os.ReadFile(filepath.Join(want.Dir, want.Metadata))), &metadata); err != nil {
		t.Fatal(err)
	}
	recorded := metadata.Statistics[len(metadata.Statistics)-1]
	node := must(filesAt(testenv.OpenTable(t, want.Dir), "").Node(t.Context(), api.FileArgs{Path: recorded.Path}))
	checkRaw(t, node, filepath.Base(recorded.Path))
	blobs := must(node.Blobs(t.Context())).Blobs
	if len(blobs) != len(recorded.Blobs) || len(blobs) == 0 {
		t.Fatalf("%d blobs; want %d", len(blobs), len(recorded.Blobs))
	}
	for i, blob := range blobs {
		ndv := api.Property{Key: "ndv", Value: recorded.Blobs[i].Properties["ndv"]}
		if blob.Type != recorded.Blobs[i].Type || !slices.Contains(blob.Properties, ndv) || !slices.Contains(want.CurrentColumns, strings.Split(blob.Columns[0], ".")[0]) {
			t.Errorf("blob %d = %+v; want %+v", i, blob, recorded.Blobs[i])
		}
	}
}

func idRows(from, to int32) (rows []tabletest.Row) {
	for id := from; id < to; id++ {
		rows = append(rows, tabletest.Row{1: id})
	}
	return rows
}

func relative(path string) string { return strings.TrimPrefix(path, tabletest.Location+"/") }

func TestDeletesAreRelatedBothWays(t *testing.T) {
	t.Parallel()
	for _, version := range []int{2, 3} {
		b := tabletest.New(t, version, tabletest.Field(1, "id", iceberg.Int32Type{}))
		hit, spared := b.Append(idRows(0, 5)...).Added[0], b.Append(idRows(10, 15)...).Added[0]
		positions := b.MergeOnRead(tabletest.Remove(func(row tabletest.Row) bool { return row[1] == int32(3) })).Added[0]
		keys := b.EqualityDelete([]int{1}, idRows(1, 2), true).Added[0]
		files := filesAt(b.Open(), "")
		for path, want := range map[string][]string{hit: {positions, keys}, spared: nil, positions: {hit}, keys: {hit}} {
			for i := range want {
				want[i] = relative(want[i])
			}
			if slices.Sort(want); !slices.Equal(paths(t, files, api.FileListArgs{Related: &api.FileArgs{Path: path}}, ""), want) {
				t.Errorf("v%d: %s is not related to just %v", version, path, want)
			}
		}
		node := must(files.Node(t.Context(), api.FileArgs{Path: hit}))
		if got := all(must(node.DeletedRows(t.Context()))); len(got) != 2 || got[0][0] != int64(1) || got[1][1] != int32(3) {
			t.Errorf("v%d: the deleted rows are %v; want positions and ids 1 and 3", version, got)
		}
		if column := node.Record().Columns[0]; column.Name != "id" || *column.Lower != "0" || *column.Upper != "4" || *column.Values != 5 || column.Bytes != nil {
			t.Errorf("v%d: the statistics are %+v", version, column)
		}
	}
}

func TestEachVectorOfOnePuffinFileLeadsBackToItsDataFile(t *testing.T) {
	t.Parallel()
	files := filesAt(testenv.OpenTable(t, testenv.CorpusTable(t, "icebergcxx-deletion-vectors").Dir), "")
	data := paths(t, files, api.FileListArgs{}, "")
	for _, path := range data {
		vector := all(files.List(t.Context(), api.FileListArgs{Related: &api.FileArgs{Path: path}}, ""))[0]
		args := api.FileArgs{Path: vector[api.ListedPath].(string), Manifest: vector[api.ListedManifest].(string), Offset: api.ID(vector[api.ListedOffset].(int64))}
		if got := paths(t, files, api.FileListArgs{Related: &args}, ""); len(data) != 2 || !slices.Equal(got, []string{path}) {
			t.Errorf("the vector of %s, one of %d files, applies to %v", path, len(data), got)
		}
	}
}

func TestTheTreeStandsAboveABrokenFile(t *testing.T) {
	t.Parallel()
	b := tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.Int32Type{}))
	data := b.Append(idRows(0, 5)...).Added[0]
	tree := must(filesAt(b.Open(), "").Tree(t.Context()))

	delete(b.Files, relative(data))
	node := must(filesAt(b.Open(), "").Node(t.Context(), api.FileArgs{Path: data}))
	if _, err := node.Footer(t.Context()); api.CodeOf(err) != api.NotFound || api.AsError(err).File != data || node.Record().Kind != api.NodeData {
		t.Errorf("the footer of a missing file: %v", err)
	}
	b.Files[tree.Manifests[0].Path].Data = []byte("<html>")
	node = must(filesAt(b.Open(), "").Node(t.Context(), api.FileArgs{Path: tree.Manifests[0].Path}))
	if raw := must(node.Raw(t.Context())); len(raw) != 2 || !strings.Contains(raw[1].Text, "not a readable manifest") {
		t.Errorf("the raw record of a damaged manifest is %+v", raw)
	}
	delete(b.Files, tree.ManifestList)
	if broken := must(filesAt(b.Open(), "").Tree(t.Context())); broken.Error == nil || broken.Error.Code != api.NotFound || broken.ManifestList != tree.ManifestList {
		t.Errorf("the tree without its manifest list is %+v", broken)
	}
}
