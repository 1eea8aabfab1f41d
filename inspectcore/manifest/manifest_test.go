package manifest_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/apache/iceberg-go"
	hamba "github.com/hamba/avro/v2"
	"github.com/hamba/avro/v2/ocf"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/testenv"
)

const tableJSON = `{"format-version": 1, "location": "/t", "partition-spec": [
	{"source-id": 1, "name": "id", "transform": "identity"}, {"source-id": 2, "name": "city", "transform": "identity"}],
	"schema": {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "long"}, {"id": 2, "name": "city", "type": "string"}]}}`

// The fields are out of order, renamed, nullable where the spec requires them,
// or not in the spec at all. The partition is from before id became a long.
const entrySchema = `{"type": "record", "name": "e", "fields": [
	{"name": "file", "field-id": 2, "type": {"type": "record", "name": "f", "fields": [
		{"name": "vendor", "field-id": 900, "type": {"type": "map", "values": "string"}, "default": {}},
		{"name": "rows", "field-id": 103, "type": "int"},
		{"name": "file_path", "type": ["null", "string"]},
		{"name": "file_format", "type": "string", "default": "parquet"},
		{"name": "first_row_id", "field-id": 142, "type": ["null", "long"], "default": null},
		{"name": "value_counts", "field-id": 109, "default": [], "type": {"type": "array", "items": {"type": "record", "name": "kv",
			"fields": [{"name": "value", "field-id": 120, "type": "long"}, {"name": "key", "field-id": 119, "type": "int"}]}}},
		{"name": "partition", "field-id": 102, "type": {"type": "record", "name": "p", "fields": [
			{"name": "city", "field-id": 1001, "type": ["string", "null"]}, {"name": "id", "field-id": 1000, "type": "int"}]}}]}},
	{"name": "sequence_number", "field-id": 3, "type": ["null", "long"], "default": null},
	{"name": "snapshot_id", "field-id": 1, "type": ["null", "long"], "default": null},
	{"name": "status", "field-id": 0, "type": "int"}]}`

const listSchema = `{"type": "record", "name": "m", "fields": [
	{"name": "manifest_path", "field-id": 500, "type": "string"},
	{"name": "added_data_files_count", "field-id": 504, "type": ["null", "int"]},
	{"name": "partitions", "field-id": 507, "type": {"type": "array", "items": {"type": "record", "name": "s", "fields": [
		{"name": "contains_null", "field-id": 509, "type": "boolean"}, {"name": "lower_bound", "field-id": 510, "type": "bytes"}]}}}]}`

type record = map[string]any

func write(t testing.TB, schema string, codec ocf.CodecName, records ...record) []byte {
	t.Helper()
	var file bytes.Buffer
	encoder, err := ocf.NewEncoder(schema, &file, ocf.WithCodec(codec), ocf.WithBlockLength(2),
		ocf.WithSchemaMarshaler(ocf.FullSchemaMarshaler), ocf.WithEncoderSchemaCache(&hamba.SchemaCache{}))
	for _, r := range records {
		if err == nil {
			err = encoder.Encode(r)
		}
	}
	if err != nil || encoder.Close() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func entry(status manifest.Status, path any, rows int, sequence, snapshot, firstRow any) record {
	return record{"status": int(status), "sequence_number": sequence, "snapshot_id": snapshot, "file": record{
		"file_path": path, "rows": rows, "first_row_id": firstRow, "vendor": record{"a": "b"},
		"partition":    record{"id": rows, "city": "Oslo"},
		"value_counts": []any{record{"key": 2, "value": int64(7)}, record{"key": 1, "value": int64(rows)}},
	}}
}

func entries() []record {
	return []record{
		entry(manifest.Added, "a", 10, nil, nil, nil),
		entry(manifest.Deleted, "b", 20, int64(2), int64(9), nil),
		entry(manifest.Existing, "c", 30, int64(3), int64(8), int64(5)),
		entry(manifest.Existing, "d", 40, nil, int64(8), nil),
	}
}

func listed() manifest.File {
	return manifest.File{
		Path: "/t/m.avro", SequenceNumber: 6, MinSequenceNumber: 3, AddedSnapshotID: new(int64(9)), FirstRowID: new(int64(100)),
		AddedFiles: 1, ExistingFiles: 2, DeletedFiles: 1,
	}
}

// tableWith returns a table that has the file at /t/m.avro.
func tableWith(t testing.TB, data []byte) *source.Table {
	t.Helper()
	files := fstest.MapFS{"metadata/v1.metadata.json": {Data: []byte(tableJSON)}, "m.avro": {Data: data}}
	table, err := source.Open(context.Background(), store.FS(files, "/t"), "/t/metadata/v1.metadata.json", source.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func codecs() []ocf.CodecName {
	return []ocf.CodecName{ocf.Null, ocf.Deflate, ocf.Snappy, ocf.ZStandard}
}

func TestFollowsFieldIDsAndInherits(t *testing.T) {
	want := []string{
		"a PARQUET [10 Oslo] [{1 10}] snapshot 9 sequence 6 row 100",
		"b PARQUET [20 Oslo] [{1 20}] snapshot 9 sequence 2 row none",
		"c PARQUET [30 Oslo] [{1 30}] snapshot 8 sequence 3 row 5",
		"d PARQUET [40 Oslo] [{1 40}] snapshot 8 sequence -1 row 110",
	}
	for _, codec := range codecs() {
		table := tableWith(t, write(t, entrySchema, codec, entries()...))
		read, err := manifest.Read(t.Context(), table, listed(), manifest.Options{StatsFor: []int{1}})
		var got []string
		for _, e := range read {
			var row any = "none"
			if e.FirstRowID != nil {
				row = *e.FirstRowID
			}
			got = append(got, fmt.Sprint(e.Path, " ", e.Format, " ", e.Partition, e.ValueCounts, " snapshot ", e.SnapshotID, " sequence ", e.SequenceNumber, " row ", row))
		}
		if err != nil || !slices.Equal(got, want) || read[0].Partition[0] != int64(10) {
			t.Errorf("%s: got %q, %v; want %q, with long ids", codec, got, err, want)
		}
	}
}

func TestExistingFilesOfAV1ManifestHaveSequenceNumberZero(t *testing.T) {
	schema := strings.Replace(entrySchema, `"sequence_number", "field-id": 3`, `"unknown", "field-id": 901`, 1)
	got, err := manifest.Read(t.Context(), tableWith(t, write(t, schema, ocf.Null, entries()...)), listed(), manifest.Options{})
	if err != nil || got[0].SequenceNumber != 6 || got[3].SequenceNumber != 0 || got[3].FileSequenceNumber != 0 {
		t.Errorf("got %+v, %v; want 6 for the added file and 0 for an existing one", got, err)
	}
}

func TestASummaryThatSaysNothingRulesNothingOut(t *testing.T) {
	schema := strings.NewReplacer(`"boolean"`, `["null", "boolean"]`, `"bytes"`, `["null", "bytes"]`).Replace(listSchema)
	files, err := manifest.ParseList(write(t, schema, ocf.Null,
		record{"manifest_path": "a", "added_data_files_count": 4, "partitions": []any{record{"contains_null": nil, "lower_bound": nil}}}))
	if err != nil {
		t.Fatal(err)
	}
	if got := files[0].PartitionStats([]iceberg.NestedField{{ID: 1000, Type: iceberg.Int64Type{}}})(1000); got != values.Unknown() {
		t.Errorf("got %+v", got)
	}
}

func TestBuildsOnlyWhatIsAsked(t *testing.T) {
	table := tableWith(t, write(t, entrySchema, ocf.Null, entries()...))
	got, err := manifest.Read(t.Context(), table, listed(), manifest.Options{LiveOnly: true, Fields: []int{manifest.FieldRecordCount}, AllStats: true})
	if err != nil || len(got) != 3 {
		t.Fatalf("got %d entries, %v; want the 3 live ones", len(got), err)
	}
	want := manifest.Entry{Manifest: got[0].Manifest, Status: manifest.Added, SnapshotID: 9, SequenceNumber: 6, FileSequenceNumber: 6, RecordCount: 10}
	if !reflect.DeepEqual(got[0], want) {
		t.Errorf("got %+v; want %+v", got[0], want)
	}
}

func TestDamageNamesTheFileAndTheCause(t *testing.T) {
	whole, fractional := write(t, entrySchema, ocf.Null, entries()...), entries()[0]
	fractional["file"].(record)["partition"].(record)["id"] = 1.5
	for says, data := range map[string][]byte{
		"cut short":             whole[:len(whole)-20],
		"2 of its 4 entries":    write(t, entrySchema, ocf.Null, entries()[:2]...),
		"unknown status 7":      write(t, entrySchema, ocf.Null, entry(7, "a", 1, nil, nil, nil)),
		"names no file":         write(t, entrySchema, ocf.Null, entry(manifest.Added, nil, 1, nil, nil, nil)),
		"have no status":        write(t, listSchema, ocf.Null),
		"has the wrong type":    write(t, strings.Replace(entrySchema, `103, "type": "int"`, `103, "type": "string"`, 1), ocf.Null),
		"lack the field city":   write(t, strings.Replace(entrySchema, `{"name": "city", "field-id": 1001, "type": ["string", "null"]},`, "", 1), ocf.Null),
		"double 1.5 is no long": write(t, strings.Replace(entrySchema, `1000, "type": "int"`, `1000, "type": "double"`, 1), ocf.Null, fractional),
		"not with Avro's sign":  []byte("PAR1"),
	} {
		file := listed()
		file.Length = int64(len(whole))
		_, err := manifest.Read(t.Context(), tableWith(t, data), file, manifest.Options{})
		if e := api.AsError(err); e == nil || e.Code != api.Corrupt || e.File != file.Path || !strings.Contains(e.Cause, says) || e.Next == "" {
			t.Errorf("got %v; want an error that says %q", err, says)
		}
	}
}

func writeList(t testing.TB, codec ocf.CodecName) []byte {
	return write(t, listSchema, codec,
		record{"manifest_path": "a", "added_data_files_count": 4, "partitions": []any{record{"contains_null": false, "lower_bound": []byte{}}}},
		record{"manifest_path": "b", "added_data_files_count": nil, "partitions": []any{}})
}

func TestListTellsUnknownFromZero(t *testing.T) {
	files, err := manifest.List(t.Context(), tableWith(t, writeList(t, ocf.Deflate)), &metadata.Snapshot{ManifestList: "/t/m.avro"})
	if err != nil || len(files) != 2 {
		t.Fatalf("got %d manifests, %v; want 2", len(files), err)
	}
	a, b := files[0], files[1]
	if want := []manifest.Summary{{Lower: []byte{}}}; a.AddedFiles != 4 || a.LiveFiles() != manifest.Unknown || !reflect.DeepEqual(a.Partitions, want) {
		t.Errorf("the first is %+v", a)
	}
	if b.AddedFiles != manifest.Unknown || b.SequenceNumber != 0 || b.Deletes {
		t.Errorf("the second is %+v", b)
	}
}

func TestAScanThatOutgrowsTheCacheKeepsOnlyItsStart(t *testing.T) {
	for length, want := range map[int64]int64{1 << 20: 1, 30 << 20: 3} {
		table, file := tableWith(t, write(t, entrySchema, ocf.Null, entries()...)), listed()
		file.Length = length
		opening := table.Store.Traffic().Requests
		for _, err := range manifest.Entries(t.Context(), table, []manifest.File{file, file, file}, manifest.Options{}) {
			if err != nil {
				t.Fatal(err)
			}
		}
		if got := table.Store.Traffic().Requests - opening; got != want {
			t.Errorf("reading a manifest of %d bytes three times took %d requests; want %d", length, got, want)
		}
	}
}

// helper trims in the caller's goroutine.
type helper struct {
	mu      sync.Mutex
	trimmer manifest.Trimmer
	trimmed int
}

func (*helper) Capacity() int { return 1 }

func (*helper) Start() {}

func (h *helper) Trim(_ context.Context, options string, data []byte) []byte {
	h.mu.Lock()
	defer h.mu.Unlock()
	trimmed, err := h.trimmer.Trim(options, data)
	if err != nil {
		return nil
	}
	h.trimmed++
	return bytes.Clone(trimmed)
}

// sameWithHelper reads a manifest alone and with a helper, and returns the error that both gave.
func sameWithHelper(t *testing.T, table *source.Table, file manifest.File, options manifest.Options) error {
	t.Helper()
	large := file
	large.Length = 1 << 30 // small scans are not shared
	read := func(offload source.Offloader) (text string, err error) {
		table.Offload = offload
		for entries, err := range manifest.Reduce(t.Context(), table, []manifest.File{file, file, large}, options, describe) {
			if text += entries; err != nil {
				return "", err
			}
		}
		return text, nil
	}
	h := &helper{}
	want, wantErr := read(nil)
	got, err := read(h)
	if got != want || (err == nil) != (wantErr == nil) || err == nil && h.trimmed == 0 {
		t.Fatalf("%s under %+v, after %d were trimmed:\ngot  %.500s %v\nwant %.500s %v", file.Path, options, h.trimmed, got, err, want, wantErr)
	}
	return err
}

// describe spells out every field, with what its pointers point to.
func describe(_ *manifest.File, entries []manifest.Entry) (string, error) {
	var text strings.Builder
	for _, e := range entries {
		for _, field := range reflect.ValueOf(e).Fields() {
			if field.Type() != reflect.TypeOf(e.Manifest) && !field.IsZero() {
				fmt.Fprintf(&text, "%#v", reflect.Indirect(field))
			}
			text.WriteByte(' ')
		}
	}
	return text.String(), nil
}

func randomOptions(rng *rand.Rand) manifest.Options {
	o := manifest.Options{LiveOnly: rng.IntN(2) == 0, AllStats: rng.IntN(2) == 0, StatsFor: []int{rng.IntN(4)}, Fields: []int{}}
	for id := manifest.FieldPath; id <= manifest.FieldContentSize; id++ {
		if rng.IntN(2) == 0 {
			o.Fields = append(o.Fields, id)
		}
	}
	return o
}

func TestAHelperChangesNoEntry(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, want := range slices.DeleteFunc(testenv.CorpusTables(t), testenv.Expected.Refusable) {
		table := testenv.OpenTable(t, want.Dir)
		files, err := manifest.List(t.Context(), table, table.Meta.Current())
		for _, file := range files {
			for _, options := range []manifest.Options{{AllStats: true}, {Fields: []int{}}, randomOptions(rng)} {
				if err == nil {
					err = sameWithHelper(t, table, file, options)
				}
			}
		}
		if err != nil {
			t.Errorf("%s: %v", want.Name, err)
		}
	}
}

func FuzzManifest(f *testing.F) {
	for i, codec := range codecs() {
		f.Add(write(f, entrySchema, codec, entries()...), uint64(i))
	}
	f.Fuzz(func(t *testing.T, data []byte, seed uint64) {
		err := sameWithHelper(t, tableWith(t, data), listed(), randomOptions(rand.New(rand.NewPCG(seed, 0))))
		if api.CodeOf(err) == api.Internal {
			t.Fatal(err, api.AsError(err).Detail)
		}
	})
}

func FuzzManifestList(f *testing.F) {
	for _, codec := range codecs() {
		f.Add(writeList(f, codec))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		table := tableWith(t, data)
		files, err := manifest.List(t.Context(), table, &metadata.Snapshot{ManifestList: "/t/m.avro"})
		if e := api.AsError(err); e != nil && (e.Code == api.Internal || e.File == "") {
			t.Fatal(err)
		}
		fields, _ := manifest.PartitionType(table, 0)
		for _, file := range files {
			for _, field := range fields {
				file.PartitionStats(fields)(field.ID)
			}
		}
	})
}
