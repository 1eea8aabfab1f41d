package tableops_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/google/uuid"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/tableops"
)

func TestRowsToArrowTakesOrdinaryGoValues(t *testing.T) {
	type label string
	oslo := time.Date(2024, 3, 1, 0, 30, 0, 0, time.FixedZone("", 3600))
	for _, tc := range []struct {
		kind  string
		value any
		want  string
	}{
		{"long", 7, `"7"`}, {"long", uint8(7), `"7"`}, {"long", 7.0, `"7"`}, {"int", new(int64(7)), `7`}, {"int", (*int)(nil), `null`},
		{"double", 7, `7`}, {"float", 0.5, `0.5`}, {"decimal(9,2)", "12.5", `"12.50"`}, {"decimal(9,2)", 0.1, `"0.10"`},
		{"string", label("x"), `"x"`}, {"boolean", true, `true`}, {"binary", []byte{1, 255}, `"01ff"`},
		{"uuid", uuid.Max, `"ffffffff-ffff-ffff-ffff-ffffffffffff"`}, {"date", time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC), `"1969-12-31"`},
		{"time", 90 * time.Minute, `"01:30:00.000000"`}, {"timestamp", oslo, `"2024-03-01T00:30:00.000000"`},
		{"timestamptz", oslo, `"2024-02-29T23:30:00.000000+00:00"`}, {"list", []string{"a"}, `["a"]`},
		{"map", map[string]int{"a": 1}, `[["a","1"]]`}, {"struct", row{"zip": 150, "unknown": 1}, `{"city":null,"zip":150}`},
		{"variant", row{"a": []any{1, "x"}}, `{"variant":{"a":[1,"x"]}}`},
	} {
		batch, err := tableops.RowsToArrow(schemaOf("v "+tc.kind), []row{{"v": tc.value, "unknown": 1}, {}, nil})
		check(t, err)
		var got bytes.Buffer
		check(t, output.Write(&got, output.JSONL, must(array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch}))))
		if want := `{"v":` + tc.want + "}\n" + `{"v":null}` + "\n" + `{"v":null}` + "\n"; got.String() != want {
			t.Errorf("%#v as a %s gave %s", tc.value, tc.kind, &got)
		}
	}
}

func TestRowsToArrowNamesTheRowAndColumnOfAWrongValue(t *testing.T) {
	for _, tc := range []struct {
		kind   string
		value  any
		column string
	}{
		{"long", "7", "v"}, {"long", 7.5, "v"}, {"int", 1 << 40, "v"}, {"long", true, "v"}, {"long", uint64(1 << 63), "v"},
		{"string", 7, "v"}, {"string", "\xff", "v"}, {"boolean", 1, "v"}, {"decimal(4,2)", 100, "v"}, {"decimal(4,2)", "0.125", "v"},
		{"date", time.Unix(1, 0), "v"}, {"timestamp", 0, "v"}, {"fixed[2]", []byte{1}, "v"}, {"long", make(chan int), "v"},
		{"list", "a", "v"}, {"list", []int{1}, "v.element"}, {"map", row{"a": "b"}, "v.value"}, {"struct", row{"zip": "x"}, "v.zip"},
	} {
		_, err := tableops.RowsToArrow(schemaOf("v "+tc.kind), []row{{}, {"v": tc.value}})
		wantError(t, err, api.BadArgument, `row 2, column "`+tc.column+`"`)
	}
	_, err := tableops.RowsToArrow(schemaOf("v long!"), []row{{}})
	wantError(t, err, api.BadArgument, `row 1, column "v"`, "required")
}
