package tableops_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/tableops"
)

// awkward has, for each type, values that text or statistics tend to spoil, as jsonl spells them.
func awkward() map[string][]string {
	long := `"` + strings.Repeat("é\U0010FFFF", 20) + `"`
	return map[string][]string{
		"boolean": {`true`, `false`}, "int": {`-2147483640`, `2147483647`, `0`}, "long": {`"-9223372036854775800"`, `"9223372036854775807"`, `"-1"`},
		"float":          {`0.10000000149011612`, `"NaN"`, `"-Infinity"`, `-0`, `1.401298464324817e-45`, `1.125`},
		"double":         {`1.234`, `"NaN"`, `"Infinity"`, `-0`, `1e+300`, `5e-324`},
		"decimal(38,10)": {`"-999999999999999999999999999.9999999999"`, `"0.0000000001"`}, "decimal(9,3)": {`"1.250"`, `"-0.001"`, `"1.280"`},
		"decimal(18,0)": {`"123456789012345678"`, `"-129"`}, "date": {`"0001-01-01"`, `"1969-12-31"`, `"9999-12-31"`},
		"time":           {`"00:00:00.000000"`, `"23:59:59.999999"`},
		"timestamp":      {`"1969-12-31T23:59:59.999999"`, `"2024-02-29T12:00:00.000001"`, `"9999-12-31T23:59:59.999999"`},
		"timestamptz":    {`"1969-12-31T23:59:59.999999+00:00"`, `"2024-02-29T12:00:00.000001+00:00"`},
		"timestamp_ns":   {`"1969-12-31T23:59:59.999999999"`, `"2024-02-29T12:00:00.000000001"`},
		"timestamptz_ns": {`"1969-12-31T23:59:59.999999999+00:00"`, `"2262-01-01T00:00:00.000000001+00:00"`},
		"string": {`""`, `" padded "`, `"NULL"`, `"a,b;c\td|\"e\""`, `"one\r\ntwo\r"`, `"=1+1"`, `"'=x"`, `"007"`, `"../%3A"`, `"\\N"`,
			"\"\uFEFFid\"", `"\u0000"`, long},
		"uuid":     {`"00000000-0000-0000-0000-000000000000"`, `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`},
		"fixed[2]": {`"0000"`, `"ff7f"`}, "binary": {`""`, `"00"`, `"` + strings.Repeat("ff", 40) + `"`},
		"list": {`[]`, `[null,"","=a,\"b\""]`}, "map": {`[]`, `[["b",null],["","1"]]`}, "struct": {`{"city":null,"zip":null}`, `{"city":"","zip":0}`},
		"variant":   {`{"variant":null}`, `{"variant":{"a":[1,1.5,"x",true],"variant":{}}}`, `{"variant":"NULL"}`, `{"variant":100000000000000000000}`, `{"variant":{"variant":1}}`},
		"geometry":  {`"0101000000000000000000f03f0000000000000040"`, `"00000000013ff00000000000004000000000000000"`},
		"geography": {`"0101000000000000000000f03f0000000000000040"`},
		"unknown":   {`null`},
	}
}

func onlyInV3(kind string) bool {
	return strings.HasSuffix(kind, "_ns") || slices.Contains([]string{"variant", "geometry", "geography", "unknown"}, kind)
}

// everyType returns a table's columns and its rows as JSON Lines; the last row is null but for its id.
func everyType(version int) (columns, lines []string) {
	samples := awkward()
	kinds := slices.DeleteFunc(slices.Sorted(maps.Keys(samples)), func(kind string) bool { return version < 3 && onlyInV3(kind) })
	columns = []string{"id int!"}
	for i, kind := range kinds {
		columns = append(columns, fmt.Sprintf("c%d %s", i, kind))
	}
	for id := range len(samples["string"]) + 1 {
		line := fmt.Sprintf(`{"id":%d`, id)
		for i, kind := range kinds {
			line += fmt.Sprintf(`,"c%d":%s`, i, append(samples[kind], "null")[min(id, len(samples[kind]))])
		}
		lines = append(lines, line+"}")
	}
	return columns, lines
}

func (f *fixture) jsonl(options tableops.UpsertOptions, lines ...string) tableops.UpsertResult {
	f.t.Helper()
	result, err := f.UpsertJSONLines(f.t.Context(), "in.jsonl", strings.NewReader(strings.Join(lines, "\n")), options)
	check(f.t, err)
	return result
}

func (f *fixture) expectJSONL(lines []string) {
	f.t.Helper()
	text := strings.TrimSpace(string(export(f.t, f.open(), inspectcore.RowQuery{OrderBy: "id"}, output.JSONL)))
	if diff := cmp.Diff(lines, strings.Split(text, "\n")); diff != "" {
		f.t.Fatalf("rows (-want +got):\n%s", diff)
	}
}

func TestAnExportOfEveryTypeUpsertsAsNoChange(t *testing.T) {
	eachVersion(t, 2, func(t *testing.T, version int) {
		columns, lines := everyType(version)
		f := newFixture(t, version, schemaOf(columns...))
		f.jsonl(keyed("id"), lines...)
		f.expectJSONL(lines)
		f.expectSound()
		for _, format := range []string{output.CSV, output.JSONL, output.Arrow, output.Parquet} {
			path := filepath.Join(t.TempDir(), "rows."+format)
			check(t, os.WriteFile(path, export(t, f.open(), inspectcore.RowQuery{}, format), 0o600))
			if result, err := f.UpsertFile(t.Context(), path, keyed("id")); err != nil || result.Unchanged != int64(len(lines)) || result.Snapshots != nil {
				t.Errorf("upserting the %s export: %+v, %v", format, result, err)
			}
			inChunks := tableops.UpsertOptions{Key: []string{"id"}, BatchRows: 5} // so the table's rows are put by
			if result, err := f.UpsertFile(t.Context(), path, inChunks); err != nil || result.Unchanged != int64(len(lines)) {
				t.Errorf("upserting the %s export in chunks: %+v, %v", format, result, err)
			}
			empty := newFixture(t, version, schemaOf(columns...))
			_, err := empty.UpsertFile(t.Context(), path, keyed("id"))
			check(t, err)
			empty.expectJSONL(lines)
		}
	})
}

// Each value is once a key and a partition's source, so a wrong bound or
// partition value would hide its row from the next upsert, and from PyIceberg's filter.
func TestEveryTypeAsAKeyUnderEveryTransform(t *testing.T) {
	var folders []string
	for kind, samples := range awkward() {
		schema := schemaOf("id int", "v "+kind)
		if _, plain := schema.Field(1).Type.(iceberg.PrimitiveType); !plain || onlyInV3(kind) && !strings.HasSuffix(kind, "_ns") {
			continue
		}
		t.Run(kind, func(sub *testing.T) {
			version := 1 + len(kind)%2
			if onlyInV3(kind) {
				version = 3
			}
			f := newFixtureIn(sub, t.TempDir(), version, schema)
			var lines []string
			for round, name := range []string{"void", "identity", "bucket[4]", "truncate[5]", "year", "month", "day", "hour"} {
				if !must(iceberg.ParseTransform(name)).CanTransform(schema.Field(1).Type) {
					continue
				}
				f.partitionOnlyBy("v", name)
				existing := len(lines)
				lines = nil
				for i, v := range samples {
					lines = append(lines, fmt.Sprintf(`{"id":%d,"v":%s}`, 100*round+i, v))
				}
				if result := f.jsonl(keyed("v"), lines...); result.Updated != int64(existing) {
					sub.Fatalf("under %s: %+v", name, result)
				}
				f.expectJSONL(lines)
			}
			if version < 3 {
				folders = append(folders, f.dir)
			}
		})
	}
	t.Run("PyIceberg", func(t *testing.T) {
		out, err := exec.CommandContext(t.Context(), testenv.Python(t), append([]string{"testdata/check_pruning.py"}, folders...)...).CombinedOutput()
		if err != nil || strings.Count(string(out), "agrees\n") != len(folders) {
			t.Errorf("%v\n%s", err, out)
		}
	})
}
