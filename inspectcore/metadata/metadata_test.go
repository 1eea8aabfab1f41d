package metadata_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/internal/testenv"
)

func TestIcebergsOwnMetadataFiles(t *testing.T) {
	faults := map[string]string{
		"TableMetadataUnsupportedVersion.json": "format version", "TableMetadataV1MissingSchemaType.json": `"type"`,
		"TableMetadataV2CurrentSchemaNotFound.json": "current schema", "TableMetadataV2MissingLastPartitionId.json": "last-partition-id",
		"TableMetadataV2MissingPartitionSpecs.json": "partition-specs", "TableMetadataV2MissingSchemas.json": "schemas",
		"TableMetadataV2MissingSortOrder.json": "sort-orders",
	}
	files, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), "metadata-json", "*", "*.json"))
	if len(files) <= len(faults) {
		t.Fatalf("found only %d files", len(files))
	}
	for _, file := range files {
		data, _ := os.ReadFile(file)
		got, err := metadata.Parse(file, data)
		if filepath.Base(filepath.Dir(file)) == "invalid" {
			if e := api.AsError(err); e == nil || e.File != file || e.Next == "" || !strings.Contains(e.Cause, faults[filepath.Base(file)]) {
				t.Errorf("%s gave %v", file, err)
			}
			continue
		}
		want, wantErr := table.ParseMetadataBytes(data)
		if err != nil || wantErr != nil {
			t.Fatalf("%s: %v; iceberg-go says %v", file, err, wantErr)
		}
		wantSpec := want.PartitionSpec()
		if spec, _ := got.Spec(got.DefaultSpecID); got.CurrentSchema().String() != want.CurrentSchema().String() ||
			len(got.Snapshots) != len(want.Snapshots()) || len(spec.Fields) != wantSpec.NumFields() || got.UUID != want.TableUUID().String() {
			t.Errorf("%s reads otherwise than in iceberg-go: %+v", file, got)
		}
	}
}

// Snapshot 3 was rolled back to 2; the log is out of order, and names the expired 9.
const history = `{"format-version": 2, "location": "s3://b/t", "last-partition-id": 999, "sort-orders": [],
	"partition-specs": [{"spec-id": 0, "fields": []}], "current-schema-id": 2,
	"schemas": [
		{"type": "struct", "schema-id": 0, "fields": [{"id": 1, "name": "a", "required": true, "type": "int"}]},
		{"type": "struct", "schema-id": 1, "fields": [{"id": 1, "name": "b", "required": true, "type": "int"}]},
		{"type": "struct", "schema-id": 2, "fields": [{"id": 1, "name": "c", "required": true, "type": "long"}]}],
	"current-snapshot-id": 2,
	"refs": {"dev": {"snapshot-id": 1, "type": "branch"}, "v1": {"snapshot-id": 1, "type": "tag"}},
	"snapshots": [
		{"snapshot-id": 1, "parent-snapshot-id": 9, "timestamp-ms": 86400000, "schema-id": 0, "manifest-list": "1"},
		{"snapshot-id": 2, "parent-snapshot-id": 1, "timestamp-ms": 2000, "schema-id": 1, "manifest-list": "2"},
		{"snapshot-id": 3, "parent-snapshot-id": 2, "timestamp-ms": 3000, "manifest-list": "3"}],
	"snapshot-log": [
		{"snapshot-id": 9, "timestamp-ms": 1000}, {"snapshot-id": 1, "timestamp-ms": 86400000}, {"snapshot-id": 2, "timestamp-ms": 90000000},
		{"snapshot-id": 2, "timestamp-ms": 99000000}, {"snapshot-id": 3, "timestamp-ms": 95000000}]}`

func TestSelectors(t *testing.T) {
	m, err := metadata.Parse("m", []byte(history))
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		selector api.Selector
		snapshot int64
		schema   int
		code     api.Code
	}{
		{api.Selector{}, 2, 2, ""},
		{api.Selector{Snapshot: "2"}, 2, 1, ""},
		{api.Selector{Snapshot: "3"}, 3, 2, ""},
		{api.Selector{Ref: "v1"}, 1, 0, ""},
		{api.Selector{Ref: "dev"}, 1, 2, ""},
		{api.Selector{Ref: "main"}, 2, 2, ""},
		{api.Selector{Ref: "v1", Schema: "1"}, 1, 1, ""},
		{api.Selector{AsOf: "1970-01-02"}, 1, 0, ""},
		{api.Selector{AsOf: "1970-01-02 02:00+01:00"}, 2, 1, ""},
		{api.Selector{AsOf: "98999999"}, 3, 2, ""},
		{api.Selector{AsOf: "2030-01-01T00:00:00Z"}, 2, 1, ""},
		{selector: api.Selector{AsOf: "999"}, code: api.BadArgument},
		{selector: api.Selector{AsOf: "1000"}, code: api.BadArgument},
		{selector: api.Selector{AsOf: "yesterday"}, code: api.Invalid},
		{selector: api.Selector{Snapshot: "99999999999999999999"}, code: api.BadArgument},
		{selector: api.Selector{Ref: "V1"}, code: api.BadArgument},
		{selector: api.Selector{Schema: "7"}, code: api.BadArgument},
		{selector: api.Selector{Snapshot: "1", Ref: "v1"}, code: api.Invalid},
	} {
		got, err := m.Select(tc.selector)
		if api.CodeOf(err) != tc.code || err == nil && (got.Snapshot.ID != tc.snapshot || got.Schema.ID != tc.schema) {
			t.Errorf("%+v gives %+v, %v", tc.selector, got, err)
		}
	}
	if order := m.History(); order[0].ID != 1 || order[1].ID != 2 || order[2].ID != 3 {
		t.Errorf("a wrong clock put a child before its parent: %v", order)
	}
}

func TestRepeatsThatLeaveTheRestReadable(t *testing.T) {
	m, err := metadata.Parse("m", []byte(strings.NewReplacer(
		`{"spec-id": 0, "fields": []}`, `{"spec-id": 0, "fields": []}, {"spec-id": 0, "fields": []}`,
		`"long"}`, `"long"}, {"id": 2, "name": "c", "type": "date"}`).Replace(history)))
	if err != nil || len(m.Specs) != 1 {
		t.Fatalf("got %+v, %v", m, err)
	}
	if _, err := m.Select(api.Selector{}); api.CodeOf(err) != api.Corrupt || !strings.Contains(err.Error(), `two fields named "c"`) {
		t.Errorf("the current schema gave %v", err)
	}
	if _, err := m.Select(api.Selector{Schema: "1"}); err != nil {
		t.Errorf("an earlier schema gave %v", err)
	}
}

func TestRefusals(t *testing.T) {
	const byA = `{"source-id": 1, "field-id": 1000, "name": "a", "transform": "identity"}`
	deep := strings.Repeat(`{"type": "list", "element-id": 0, "element": `, 2) + `"int"}}`
	for _, tc := range []struct {
		old, new, want string
		code           api.Code
	}{
		{`"format-version": 2, "location": "s3://b/t"`, `"format-version": 4, "location": {}`, "format version 4", api.Unsupported},
		{`"refs"`, `"encryption-keys": [{"key-id": "k"}], "refs"`, "encrypted", api.Unsupported},
		{`"long"`, `"interval"`, `"interval"`, api.Unsupported},
		{`"long"`, `"fixed[2000000000]"`, "fixed[2000000000]", api.TooLarge},
		{`"long"`, strings.Repeat(`{"type": "list", "element": `, 101), "more than 100 levels", api.TooLarge},
		{`"schema-id": 2,`, strings.Repeat(`"identifier-field-ids": [`+strings.Repeat(`0,`, 99)+`0],`, 200_000), "20,000,000", api.TooLarge},
		{`, "manifest-list": "3"`, ``, `snapshot 3 has no "manifest-list"`, api.Corrupt},
		{`"parent-snapshot-id": 9`, `"parent-snapshot-id": 3`, "its own ancestor", api.Corrupt},
		{`"snapshot-id": 3, "parent`, `"snapshot-id": 2, "parent`, "twice", api.Corrupt},
		{`"schema-id": 1, "fields"`, `"schema-id": 0, "fields"`, "two schemas have the id 0", api.Corrupt},
		{`"fields": []}`, `"fields": []}, {"spec-id": 0, "fields": [` + byA + `]}`, "two partition specs have the id 0", api.Corrupt},
		{`"fields": []}`, `"fields": [` + byA + "," + byA + `]}`, "two fields have the id 1000", api.Corrupt},
		{`"long"`, deep, "two fields have the id 0", api.Corrupt},
		{`"parent-snapshot-id": 9`, `"parent-snapshot-id": 9223372036854775808`, "64-bit integer", api.Corrupt},
		{`"parent-snapshot-id": 9`, `"parent-snapshot-id": 9.5`, "a comma", api.Corrupt},
		{`"refs"`, `"x": ` + strings.Repeat("[", 2000), "nested too deeply", api.Corrupt},
		{history, history + "}", "nothing more", api.Corrupt},
		{history, "<html>", "HTML", api.Corrupt},
		{history, "", "empty", api.Corrupt},
		{history, history[:len(history)-20], "not a readable", api.Corrupt},
	} {
		_, err := metadata.Parse("m.json", []byte(strings.Replace(history, tc.old, tc.new, 1)))
		if e := api.AsError(err); e == nil || e.Code != tc.code || e.File != "m.json" || !strings.Contains(e.Cause, tc.want) {
			t.Errorf("with %.40s: got %v; want %s about %s", tc.new, err, tc.code, tc.want)
		}
	}
}

func TestAGzipBombIsRefused(t *testing.T) {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	if _, err := w.Write(make([]byte, 1<<20)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	_, err := metadata.Parse("m.json.gz", bytes.Repeat(member.Bytes(), 300))
	if e := api.AsError(err); e == nil || e.Code != api.TooLarge || e.File != "m.json.gz" {
		t.Errorf("got %v", err)
	}
}

// Any layout of any strings and numbers reads as the standard library has it.
func TestReadsJSONHoweverItIsSpelled(t *testing.T) {
	rng, letters := rand.New(rand.NewPCG(1, 2)), []rune("abcdefgh/ \"\\\n\x00\x7fé€😀")
	text := func() string {
		runes := make([]rune, rng.IntN(20))
		for i := range runes {
			runes[i] = letters[rng.IntN(1+rng.IntN(len(letters)))]
		}
		return string(runes)
	}
	for _, id := range []int64{0, 7, -2, math.MaxInt64, math.MinInt64} {
		for _, indent := range []string{"", " \t\r"} {
			want := map[string]string{}
			for range 50 {
				want[text()] = text()
			}
			data, _ := json.MarshalIndent(map[string]any{
				"format-version": 1, "location": "t", "schema": map[string]any{"type": "struct", "fields": []any{}},
				"properties": want, "refs": nil, "unknown": []any{1.5e-9, nil, true, want, []any{}},
				"snapshots": []any{map[string]any{"snapshot-id": id, "parent-snapshot-id": nil, "manifest-list": "m", "summary": want}},
			}, "", indent)
			m, err := metadata.Parse("m", data)
			if err != nil || !maps.Equal(m.Properties, want) || m.Snapshots[0].ID != id || !maps.Equal(maps.Collect(m.Snapshots[0].Summary.All()), want) {
				t.Fatalf("%s gave %+v, %v", data, m, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(history))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := metadata.Parse("m", data)
		if err != nil {
			if api.CodeOf(err) == api.Internal {
				t.Fatal(err)
			}
			return
		}
		if text, _ := metadata.Inflate(data); json.Unmarshal(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))), new(json.RawMessage)) != nil {
			t.Fatal("it accepted what is not JSON")
		}
		for _, spec := range m.Specs {
			m.PartitionType(spec)
		}
		if len(m.History()) != len(m.Snapshots) {
			t.Fatal("the history lost a snapshot")
		}
	})
}
