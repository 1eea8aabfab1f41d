package rows_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/tabletest"
)

// cast converts a null and one value, given as text, and returns the value as JSON.
func cast(t *testing.T, from, text, to string) (string, error) {
	t.Helper()
	fromType, err := values.ParseType(from)
	if err != nil {
		t.Fatal(err)
	}
	v, err := values.Parse(fromType, text)
	if err != nil {
		t.Fatal(err)
	}
	fields := []iceberg.NestedField{tabletest.Field(1, "amount", fromType)}
	c, err := rows.NewCast(fields, map[string]string{"amount": to}, true)
	if err != nil {
		return "", err
	}
	got, err := tabletest.Collect(c.Apply(func(yield func(arrow.RecordBatch, error) bool) {
		yield(values.Batch(values.ArrowSchema(fields), [][]any{{nil}, {v}}), nil)
	}))
	if err != nil {
		return "", err
	}
	if got[0][0] != nil {
		t.Errorf("a null %s became the %s %v", from, to, got[0][0])
	}
	return string(values.AppendJSON(nil, c.To[0].Type, got[1][0])), nil
}

func TestCastConverts(t *testing.T) {
	for _, tc := range [][4]string{
		{"int", "-7", "long", `"-7"`},
		{"long", "12", "int", `12`},
		{"long", "12", "decimal(9,2)", `"12.00"`},
		{"long", "9007199254740993", "string", `"9007199254740993"`},
		{"double", "2", "int", `2`},
		{"double", "1e21", "decimal(38,0)", `"1000000000000000000000"`},
		{"double", "NaN", "float", `"NaN"`},
		{"float", "3.14", "decimal(9,2)", `"3.14"`},
		{"float", "3.14", "double", `3.140000104904175`},
		{"decimal(9,2)", "1.50", "double", `1.5`},
		{"decimal(9,2)", "1.50", "decimal(4,1)", `"1.5"`},
		{"decimal(9,2)", "0.00", "boolean", `false`},
		{"int", "10", "boolean", `true`},
		{"boolean", "true", "long", `"1"`},
		{"string", " 42 ", "int", `42`},
		{"string", "TRUE", "boolean", `true`},
		{"string", "2024-01-31 09:30:00+01:00", "timestamptz", `"2024-01-31T08:30:00.000000+00:00"`},
		{"string", "hé", "binary", `"68c3a9"`},
		{"binary", "68c3a9", "string", `"hé"`},
		{"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", "binary", `"f79c3e09677c4bbda4793f349cb785e7"`},
		{"fixed[16]", "f79c3e09677c4bbda4793f349cb785e7", "uuid", `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`},
		{"geometry", "0101000000000000000000f03f0000000000000040", "string", `"POINT (1 2)"`},
		{"date", "1969-12-31", "timestamp", `"1969-12-31T00:00:00.000000"`},
		{"date", "1970-01-03", "int", `2`},
		{"timestamp", "1969-12-31 23:59:59.5", "date", `"1969-12-31"`},
		{"timestamptz", "2024-01-31 09:30:00", "time", `"09:30:00.000000"`},
		{"timestamptz", "2024-01-31 09:30:00", "timestamp_ns", `"2024-01-31T09:30:00.000000000"`},
		{"long", "1000000", "timestamp", `"1970-01-01T00:00:01.000000"`},
	} {
		if got, err := cast(t, tc[0], tc[1], tc[2]); got != tc[3] || err != nil {
			t.Errorf("the %s %s as %s is %s, %v; want %s", tc[0], tc[1], tc[2], got, err, tc[3])
		}
	}
}

func TestCastNamesTheColumnAndTheValueThatWillNotConvert(t *testing.T) {
	for _, tc := range [][3]string{
		{"long", "3000000000", "int"},
		{"double", "1.5", "long"},
		{"double", "NaN", "decimal(9,2)"},
		{"double", "1e+300", "float"},
		{"decimal(9,2)", "1.25", "decimal(9,1)"},
		{"decimal(9,2)", "1000.00", "decimal(4,2)"},
		{"string", "twelve", "int"},
		{"string", "2024-02-30", "date"},
		{"string", "abc", "fixed[2]"},
		{"binary", "ff", "string"},
		{"timestamp_ns", "2024-01-31T09:30:00.000000001", "timestamp"},
		{"timestamp", "9999-01-01T00:00:00.000000", "timestamp_ns"},
		{"long", "86400000000", "time"},
		{"long", "-1", "time"},
	} {
		got, err := cast(t, tc[0], tc[1], tc[2])
		if api.CodeOf(err) != api.BadArgument || !strings.Contains(err.Error(), `"amount"`) || !strings.Contains(err.Error(), tc[1]) {
			t.Errorf("the %s %s as %s is %s, %v; want an error that names both", tc[0], tc[1], tc[2], got, err)
		}
	}
	if _, err := cast(t, "boolean", "true", "date"); err == nil || !strings.Contains(err.Error(), "from boolean to date") {
		t.Errorf("a cast that no value survives gave %v", err)
	}
}
