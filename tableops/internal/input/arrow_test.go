package input_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

func oneColumn(t *testing.T, name string, kind arrow.DataType, json string) arrow.RecordBatch {
	t.Helper()
	column, _, err := array.FromJSON(memory.DefaultAllocator, kind, strings.NewReader("["+json+"]"))
	if err != nil {
		t.Fatal(err)
	}
	return array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: name, Type: kind, Nullable: true}}, nil), []arrow.Array{column}, int64(column.Len()))
}

func TestArrowTypesOfOtherWriters(t *testing.T) {
	text, numbers := arrow.BinaryTypes, arrow.PrimitiveTypes
	for _, tc := range []struct {
		column     string
		kind       arrow.DataType
		json, want string // what is wanted is a value, or part of an error
	}{
		{"id", numbers.Uint16, `7`, `"7"`}, {"id", numbers.Float64, `7`, `"7"`}, {"id", arrow.Null, `null`, `null`},
		{"id", numbers.Float64, `7.5`, `row 1, column "id"`}, {"id", numbers.Float64, `1e17`, "every digit"}, {"id", text.String, `"7"`, "expected long"},
		{"name", text.LargeString, `"a"`, `"a"`}, {"name", text.StringView, `"a"`, `"a"`},
		{"name", &arrow.DictionaryType{IndexType: numbers.Int8, ValueType: text.String}, `"a"`, `"a"`},
		{"total", &arrow.Decimal128Type{Precision: 38, Scale: 9}, `"1.5"`, `"1.50"`}, {"total", numbers.Float64, `0.1`, `"0.10"`},
		{"total", &arrow.Decimal128Type{Precision: 38, Scale: 2}, `"12345678901.5"`, `column "total"`},
		{"day", arrow.FixedWidthTypes.Date64, `"1969-12-31"`, `"1969-12-31"`},
		{"ordered_at", &arrow.TimestampType{Unit: arrow.Nanosecond}, `1000`, `"1970-01-01T00:00:00.000001"`},
		{"ordered_at", &arrow.TimestampType{Unit: arrow.Nanosecond}, `1001`, "more digits"},
		{"ordered_at", &arrow.TimestampType{Unit: arrow.Second, TimeZone: "+01:00"}, `0`, "Cast the column"},
		{"at", &arrow.TimestampType{Unit: arrow.Second, TimeZone: "+01:00"}, `1`, `"1970-01-01T00:00:01.000000+00:00"`},
		{"tags", arrow.LargeListOf(text.LargeString), `["a", null]`, `["a",null]`},
		{"sizes", arrow.MapOf(text.String, numbers.Int64), `[{"key": "a", "value": 1}]`, `[["a",1]]`},
	} {
		batch := oneColumn(t, tc.column, tc.kind, tc.json)
		records, _ := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
		got, err := spell(input.Arrow("", records, orders(input.Options{})))
		if err == nil && got != tc.want+"\n" || err != nil && !strings.Contains(err.Error(), tc.want) {
			t.Errorf("%s %s as %s gave %q, %v; want %s", tc.kind, tc.json, tc.column, got, err, tc.want)
		}
	}
}

func TestADamagedFileIsNamed(t *testing.T) {
	var stream bytes.Buffer
	batch := oneColumn(t, "name", arrow.BinaryTypes.String, `"first", "second"`)
	writer := ipc.NewWriter(&stream, ipc.WithSchema(batch.Schema()))
	if err := writer.Write(batch); err != nil || writer.Close() != nil {
		t.Fatal(err)
	}
	whole := stream.Bytes()
	for name, content := range map[string][]byte{
		"empty.parquet": nil, "text.parquet": []byte(cleanCSV), "empty.arrow": nil, "text.arrow": []byte(cleanCSV),
		"cut.arrow":     whole[:len(whole)-20],
		"offsets.arrow": bytes.Replace(whole, []byte{5, 0, 0, 0, 11, 0, 0, 0}, []byte{99, 0, 0, 0, 11, 0, 0, 0}, 1),
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		source, file, err := input.Open(t.Context(), path, orders(input.Options{}))
		if err == nil {
			_, err = spell(source)
			_ = file.Close()
		}
		if api.CodeOf(err) != api.Corrupt || api.AsError(err).File != path {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
