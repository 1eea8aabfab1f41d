package session

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
)

func TestALongCellIsCutUnlessItIsAPath(t *testing.T) {
	prose, path := strings.Repeat("é", 900), "s3://lake/"+strings.Repeat("key=value/", 90)+"a.parquet"
	for text, want := range map[string]string{prose: strings.Repeat("é", 400) + "…", path: path} {
		if got := *cell(iceberg.StringType{}, text, true); got != want {
			t.Errorf("the cell is %q; want %q", got, want)
		}
	}
}

func TestTheFilterThatPicksOutAValue(t *testing.T) {
	for _, tc := range []struct {
		name  string
		typ   iceberg.Type
		value any
		want  string
	}{
		{"id", iceberg.Int64Type{}, int64(-7), "id = -7"},
		{"in", iceberg.BooleanType{}, true, `"in" = true`},
		{"ship.To", iceberg.StringType{}, "O'Hare", `ship."To" = 'O''Hare'`},
		{"x", iceberg.Float64Type{}, math.NaN(), "x = 'NaN'"},
		{"day", iceberg.DateType{}, int32(1), "day = '1970-01-02'"},
		{"a b", iceberg.DateType{}, nil, `"a b" IS NULL`},
		{"tags", &iceberg.ListType{ElementID: 2, Element: iceberg.StringType{}}, []any{"a"}, ""},
	} {
		if got := fullValue(iceberg.NestedField{ID: 1, Name: tc.name, Type: tc.typ}, tc.value).Match; got != tc.want {
			t.Errorf("%s: got %q; want %q", tc.name, got, tc.want)
		}
	}
}
