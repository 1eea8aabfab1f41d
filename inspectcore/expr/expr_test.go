package expr_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func sample() ([]iceberg.NestedField, arrow.RecordBatch) {
	fields := []iceberg.NestedField{
		{ID: 1, Name: "id", Type: iceberg.Int32Type{}},
		{ID: 2, Name: "status", Type: iceberg.StringType{}},
		{ID: 3, Name: "price", Type: iceberg.DecimalTypeOf(5, 2)},
		{ID: 4, Name: "ratio", Type: iceberg.Float32Type{}},
		{ID: 5, Name: "date", Type: iceberg.DateType{}},
		{ID: 6, Name: "at", Type: iceberg.TimestampTzType{}},
		{ID: 7, Name: "ok", Type: iceberg.BooleanType{}},
		{ID: 8, Name: "point", Type: &iceberg.StructType{FieldList: []iceberg.NestedField{
			{ID: 9, Name: "x", Type: iceberg.Int64Type{}, Required: true}}}},
		{ID: 10, Name: "odd name.x", Type: iceberg.BinaryType{}},
		{ID: 11, Name: "tags", Type: &iceberg.ListType{ElementID: 12, Element: iceberg.StringType{}}},
		{ID: 13, Name: "later", Type: iceberg.UnknownType{}},
	}
	cents := decimal128.FromI64
	return fields, values.Batch(values.ArrowSchema(fields), [][]any{
		{int32(1), "paid", cents(150), float32(0.1), int32(0), int64(0), true, []any{int64(1)}, []byte{0xab}, []any{"a"}, nil},
		{int32(2), "it's 5%", cents(-1), float32(math.NaN()), int32(19753), int64(3_600_000_000), false, []any{int64(7)}, []byte{}, []any{}, nil},
		{int32(-3), "pa_d", cents(99999), float32(math.Copysign(0, -1)), int32(-1), int64(-1), true, nil, nil, nil, nil},
		make([]any, len(fields)),
	})
}

func TestMatches(t *testing.T) {
	fields, batch := sample()
	for text, want := range map[string][]int32{
		"":                                   {0, 1, 2, 3},
		"1 = 1":                              {0, 1, 2, 3},
		"where id=1":                         {0},
		"id <> 1":                            {1, 2},
		"NOT id = 1":                         {1, 2},
		"0 > id":                             {2},
		"id = NULL OR NOT (id = NULL)":       {},
		"id IN (1, 2, NULL)":                 {0, 1},
		"id NOT IN (1, NULL)":                {},
		"id NOT IN (1, 1.5)":                 {1, 2},
		"id NOT BETWEEN 1 AND 2":             {2},
		"id NOT BETWEEN NULL AND 1":          {1},
		"id < 1.5":                           {0, 2},
		"id >= -2.5":                         {0, 1},
		"id = 1.5":                           {},
		"id != 1e30 and id > -1e30":          {0, 1, 2},
		"id = '2'":                           {1},
		"id = 1 OR id = 2 AND ok":            {0},
		"not (id = 1 or ok)":                 {1},
		"ok IS NOT TRUE":                     {1, 3},
		"status = 'it''s 5%'":                {1},
		"status LIKE 'pa%'":                  {0, 2},
		"status NOT LIKE 'pa%'":              {1},
		"status LIKE 'pa_d'":                 {0, 2},
		`status LIKE 'pa\_%'`:                {2},
		`status LIKE '%\%'`:                  {1},
		"status LIKE '%ai%'":                 {0},
		"status LIKE 'pai'":                  {},
		"price = 1.5":                        {0},
		"price > -0.015 AND price < 1000":    {0, 1, 2},
		"ratio = 0.1":                        {0},
		"ratio = 0":                          {2},
		"ratio IN (0, 'NaN')":                {1, 2},
		"ratio = NaN":                        {1},
		"ratio > 1e300":                      {1},
		"NOT ratio < Infinity":               {1},
		"date = DATE '2024-01-31'":           {1},
		"at = '1970-01-01T02:00:00+01:00'":   {1},
		"at < '1970-01-01'":                  {2},
		"point.x IS NULL":                    {2, 3},
		`"point"."x" > id`:                   {1},
		`"point.x" = 1`:                      {0},
		"`odd name.x` = X'AB'":               {0},
		"tags IS NOT NULL":                   {0, 1},
		"later IS NULL AND NOT status > 'p'": {1},
		"later = 1 OR later <> 1":            {},
	} {
		p, err := expr.Compile(text, fields, true)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := p.Matches(batch); !slices.Equal(got, want) {
			t.Errorf("%s matches %v, want %v", text, got, want)
		}
	}
}

func TestErrorsSayWhereAndWhatNext(t *testing.T) {
	fields, _ := sample()
	for _, tc := range []struct {
		text  string
		code  api.Code
		caret int
		says  string
	}{
		{"id = = 1", api.Invalid, 5, "expected a value"},
		{"id > 1 AND", api.Invalid, 10, "the filter ends"},
		{"(id = 1", api.Invalid, 7, "or )"},
		{"status = 'é' 'b", api.Invalid, 13, "never closed"},
		{"status = ‘a’", api.Invalid, 9, "typographic"},
		{"date = 2024-01-31", api.Invalid, 11, "single quotes"},
		{"year(date) = 1", api.Invalid, 0, "function"},
		{"'status' = 'paid'", api.Invalid, 0, "names no column"},
		{"ok AND stauts = 'a'", api.BadArgument, 7, `Did you mean "status"?`},
		{"ID = 1", api.BadArgument, 0, `Did you mean "id"?`},
		{"x = 1", api.BadArgument, 0, `Did you mean "point.x"?`},
		{`status = "shipped"`, api.BadArgument, 9, "'shipped'"},
		{"status = 5", api.BadArgument, 9, "'5'"},
		{"date = '2024-02-30'", api.BadArgument, 7, "not a valid date"},
		{"id = TRUE", api.BadArgument, 5, "type int"},
		{"ok AND id", api.BadArgument, 7, "of type int, so it is neither true nor false"},
		{"id LIKE '1%'", api.BadArgument, 0, "LIKE tests strings"},
		{"tags = 'a'", api.BadArgument, 0, "cannot be compared"},
		{"tags.element = 'a'", api.BadArgument, 0, "inside the list"},
		{"id < date", api.BadArgument, 5, "cannot be compared"},
	} {
		_, err := expr.Compile(tc.text, fields, true)
		e := api.AsError(err)
		if e == nil || e.Code != tc.code || !strings.Contains(e.Error(), tc.says) ||
			e.Detail != tc.text+"\n"+strings.Repeat(" ", tc.caret)+"^" {
			t.Errorf("%s: got %v (%s); want %s, %q, a caret at %d", tc.text, err, api.CodeOf(err), tc.code, tc.says, tc.caret)
		}
	}
	if _, err := expr.Parse(strings.Repeat("(", 1e6)); api.CodeOf(err) != api.Invalid {
		t.Errorf("deep nesting: %v", err)
	}
}

func TestNamesThatDifferByCase(t *testing.T) {
	fields := []iceberg.NestedField{
		{ID: 1, Name: "user", Type: iceberg.Int32Type{}},
		{ID: 2, Name: "USER", Type: iceberg.Int32Type{}},
		{ID: 3, Name: "Age", Type: iceberg.Int32Type{}},
	}
	for name, want := range map[string]int{"user": 1, "USER": 2, "age": 3, `"AGE"`: 3} {
		if c, err := expr.Resolve(fields, name, false); err != nil || c.Field().ID != want {
			t.Errorf("Resolve(%s) = %v, %v; want field %d", name, c, err, want)
		}
	}
	if _, err := expr.Resolve(fields, "User", false); api.CodeOf(err) != api.Ambiguous {
		t.Errorf("Resolve(User): %v", err)
	}
}

func ExampleIn() {
	fields, batch := sample()
	ids := make([]any, 100_000)
	for i := range ids {
		ids[i] = int32(2 * i)
	}
	p, err := expr.Bind(expr.Or(expr.In(1, ids), expr.IsNull(1)), fields, true)
	fmt.Println(p.Matches(batch), err)
	// Output: [1 3] <nil>
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{"id IN (1, 2e3) AND NOT (status LIKE 'a%_' OR point.x IS NULL)", `"at" BETWEEN '2024-01-01' AND NULL`, "price<-.5 or ratio=NaN"} {
		f.Add(seed)
	}
	fields, batch := sample()
	f.Fuzz(func(t *testing.T, text string) {
		p, err := expr.Compile(text, fields, false)
		if err != nil {
			if api.CodeOf(err) == api.Internal {
				t.Fatalf("%q: %v", text, err)
			}
			return
		}
		if len(p.Matches(batch)) > 0 && !p.MayMatch(func(int) values.Stats { return values.Unknown() }) {
			t.Fatalf("%q matches rows, yet prunes them without statistics", text)
		}
	})
}
