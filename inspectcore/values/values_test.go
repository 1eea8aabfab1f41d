package values

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/compute"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
)

func mustType(t testing.TB, name string) iceberg.Type {
	t.Helper()
	typ, err := ParseType(name)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func TestTypedTextBecomesItsJSON(t *testing.T) {
	for _, tc := range []struct{ typ, text, want string }{
		{"boolean", "TRUE", `true`},
		{"int", " -7 ", `-7`},
		{"int", "1e3", `1000`},
		{"long", "-9223372036854775808", `"-9223372036854775808"`},
		{"float", "3.14", `3.140000104904175`},
		{"double", "nan", `"NaN"`},
		{"double", "-Infinity", `"-Infinity"`},
		{"double", "1e21", `1e+21`},
		{"decimal(9, 2)", "-.5", `"-0.50"`},
		{"DECIMAL(5,5)", "0.00001", `"0.00001"`},
		{"decimal(38, 0)", strings.Repeat("9", 38), `"` + strings.Repeat("9", 38) + `"`},
		{"decimal(38, 10)", "-1234567890123456789012345678.0123456789", `"-1234567890123456789012345678.0123456789"`},
		{"date", "1969-12-31", `"1969-12-31"`},
		{"time", "9:30", `"09:30:00.000000"`},
		{"timestamp", "0001-01-01", `"0001-01-01T00:00:00.000000"`},
		{"timestamp", "1969-12-31 23:59:59.999999", `"1969-12-31T23:59:59.999999"`},
		{"timestamptz", "2024-01-31t12:00:00-0530", `"2024-01-31T17:30:00.000000+00:00"`},
		{"timestamptz", "2026-03-14 09:26:53 UTC", `"2026-03-14T09:26:53.000000+00:00"`},
		{"timestamptz_ns", "2024-01-31T12:00:00.123456789Z", `"2024-01-31T12:00:00.123456789+00:00"`},
		{"uuid", "F79C3E09-677C-4BBD-A479-3F349CB785E7", `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`},
		{"fixed[2]", "0xFF01", `"ff01"`},
		{"string", " a\"\n\xff", `" a\"\n` + "\ufffd" + `"`},
	} {
		typ := mustType(t, tc.typ)
		v, err := Parse(typ, tc.text)
		if got := string(AppendJSON(nil, typ, v)); err != nil || got != tc.want {
			t.Errorf("%s %q gives %s, %v; want %s", tc.typ, tc.text, got, err, tc.want)
		}
	}
}

func TestParseRefusesWhatTheTypeCannotHold(t *testing.T) {
	for _, tc := range [][2]string{
		{"boolean", "1"}, {"int", "2147483648"}, {"int", "1.5"}, {"long", "1,000"}, {"float", "1e39"}, {"double", "0x10"},
		{"decimal(4, 2)", "100"}, {"decimal(4, 2)", "1.005"}, {"decimal(4, 2)", "1/2"},
		{"date", "2023-02-29"}, {"date", "2024-01-31 10:00"}, {"date", "01/02/2024"}, {"time", "24:00"},
		{"timestamp", "2024-01-31T12:00:00+01:00"}, {"timestamp", "2024-01-31T12:00:00.0000001"}, {"timestamp_ns", "2300-01-01"},
		{"uuid", "f79c"}, {"fixed[2]", "ff"}, {"binary", "xyz"},
	} {
		if v, err := Parse(mustType(t, tc[0]), tc[1]); err == nil {
			t.Errorf("%s %q gives %v; want an error", tc[0], tc[1], v)
		}
	}
}

// The hashes are the examples in Appendix B of the table specification.
func TestBucketMatchesTheSpecification(t *testing.T) {
	for _, tc := range []struct {
		typ, text string
		hash      int32
	}{
		{"int", "34", 2017239379}, {"long", "34", 2017239379}, {"decimal(9, 2)", "14.20", -500754589},
		{"date", "2017-11-16", -653330422}, {"time", "22:31:08", -662762989}, {"timestamp", "2017-11-16T22:31:08", -2047944441},
		{"timestamptz_ns", "2017-11-16T14:31:08.000001001-08:00", -1207196810}, {"string", "iceberg", 1210000089},
		{"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", 1488055340}, {"fixed[4]", "00010203", -188683207},
	} {
		typ := mustType(t, tc.typ)
		v, _ := Parse(typ, tc.text)
		got, err := Transform(iceberg.BucketTransform{NumBuckets: 1000}, typ, v)
		if want := (tc.hash & math.MaxInt32) % 1000; got != want {
			t.Errorf("bucket of %s %s = %v, %v; want %d", tc.typ, tc.text, got, err, want)
		}
	}
}

func TestTimeTransformsRoundDownBefore1970(t *testing.T) {
	for _, name := range []string{"timestamp", "timestamptz_ns"} {
		for _, tr := range []iceberg.Transform{iceberg.YearTransform{}, iceberg.MonthTransform{}, iceberg.DayTransform{}, iceberg.HourTransform{}} {
			if got, err := Transform(tr, mustType(t, name), int64(-1)); got != int32(-1) {
				t.Errorf("%s of the last %s of 1969 = %#v, %v; want -1", tr, name, got, err)
			}
		}
	}
}

func TestBoundsAreReadByWidth(t *testing.T) {
	corner := func(coordinates ...float64) []byte {
		encoded, _ := binary.Append(nil, binary.LittleEndian, coordinates)
		return encoded
	}
	for _, tc := range []struct {
		typ   string
		bytes []byte
		want  string
	}{
		{"long", []byte{0xff, 0xff, 0xff, 0xff}, "-1"},
		{"double", []byte{0, 0, 0xc0, 0x3f}, "1.5"},
		{"timestamp", []byte{1, 0, 0, 0}, "1970-01-02T00:00:00.000000"},
		{"decimal(38, 2)", []byte{0xfe, 0x0c}, "-5.00"},
		{"decimal(38, 0)", append(bytes.Repeat([]byte{0xff}, 19), 0xfe), "-2"},
		{"time", binary.LittleEndian.AppendUint64(nil, 86_400e6), "24:00:00.000000"},
		{"geometry", corner(30, 10), "POINT (30 10)"},
		{"geography", corner(30, 10, 5), "POINT Z (30 10 5)"},
		{"geometry", corner(30, 10, math.NaN(), 7), "POINT M (30 10 7)"},
		{"geometry", corner(30, 10, 5, 7), "POINT ZM (30 10 5 7)"},
	} {
		v, err := FromBound(mustType(t, tc.typ), tc.bytes)
		if got := Text(mustType(t, tc.typ), v); got != tc.want {
			t.Errorf("%s bound %x = %s, %v; want %s", tc.typ, tc.bytes, got, err, tc.want)
		}
	}
	if _, ok := DecimalFromBytes(append([]byte{0, 0x80}, make([]byte, 15)...)); ok {
		t.Error("2^127 was taken for a 128-bit decimal")
	}
}

func TestPromote(t *testing.T) {
	for _, tc := range []struct{ from, text, to, want string }{
		{"int", "-5", "long", "-5"},
		{"float", "0.1", "double", "0.10000000149011612"},
		{"decimal(4, 2)", "1.25", "decimal(20, 2)", "1.25"},
		{"date", "1969-12-31", "timestamp_ns", "1969-12-31T00:00:00.000000000"},
		{"binary", "6869", "string", "hi"},
		{"long", "1", "int", ""},
		{"double", "1", "float", ""},
		{"decimal(4, 2)", "1.25", "decimal(9, 3)", ""},
		{"date", "9999-01-01", "timestamp_ns", ""},
		{"binary", "00", "uuid", ""},
	} {
		from, to := mustType(t, tc.from), mustType(t, tc.to)
		v, _ := Parse(from, tc.text)
		v, err := PromoteValue(v, from, to)
		if (err != nil) != (tc.want == "") || err == nil && Text(to, v) != tc.want {
			t.Errorf("%s %s as %s = %v, %v; want %q", tc.from, tc.text, tc.to, v, err, tc.want)
		}
	}
}

func TestCompareOrdersAsSpark(t *testing.T) {
	rising := []any{nil, math.Inf(-1), -1.0, 0.0, math.Inf(1), math.NaN()}
	for i, a := range rising {
		for j, b := range rising {
			if got := Compare(a, b); got != max(-1, min(1, i-j)) {
				t.Errorf("Compare(%v, %v) = %d", a, b, got)
			}
		}
	}
}

func TestQuotedTextReadsBack(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " ", "\"", "\\", "\n", "\r", "\t", "\b", "\f", "\x00", "\x1f", "\x7f", "<", "é", "\u2028", "😀", "\uFFFD", "\xff", "\xe2\x82"}
	for range 2000 {
		var text, got string
		for range rng.IntN(8) {
			text += pieces[rng.IntN(len(pieces))]
		}
		quoted := AppendQuoted(nil, text)
		if err := json.Unmarshal(quoted, &got); err != nil || !utf8.Valid(quoted) || got != string([]rune(text)) {
			t.Fatalf("%q is quoted as %s: %v", text, quoted, err)
		}
	}
}

func TestNestedDefault(t *testing.T) {
	typ := &iceberg.StructType{FieldList: []iceberg.NestedField{
		{ID: 1, Name: "big", Type: iceberg.Int64Type{}},
		{ID: 2, Name: "own", Type: iceberg.StringType{}, InitialDefault: "x", WriteDefault: "y"},
		{ID: 3, Name: "m", Type: &iceberg.MapType{KeyID: 4, KeyType: iceberg.StringType{}, ValueID: 5, ValueType: iceberg.DateType{}}},
	}}
	v, err := Default(typ, map[string]any{
		"1": json.Number("9007199254740993"),
		"3": map[string]any{"keys": []any{"a"}, "values": []any{"2003-10-20"}},
	})
	if got, want := Text(typ, v), `{"big":"9007199254740993","own":"x","m":[["a","2003-10-20"]]}`; got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	v, err = WriteDefault(typ, map[string]any{})
	if got, want := Text(typ, v), `{"big":null,"own":"y","m":null}`; got != want {
		t.Errorf("the write-default is %s, %v; want %s", got, err, want)
	}
}

func TestDefaultsAsIcebergGoWritesThem(t *testing.T) {
	for typ, tc := range map[string]struct {
		literal iceberg.Literal
		want    string
	}{
		"date":           {iceberg.DateLiteral(17486), "2017-11-16"},
		"time":           {iceberg.TimeLiteral(81068e6), "22:31:08.000000"},
		"timestamp":      {iceberg.TimestampLiteral(1510871468e6), "2017-11-16T22:31:08.000000"},
		"timestamptz_ns": {iceberg.TimestampNsLiteral(1510871468e9 + 1), "2017-11-16T22:31:08.000000001+00:00"},
	} {
		written, _ := json.Marshal(tc.literal.Any())
		v, err := Default(mustType(t, typ), json.Number(written))
		if err != nil || Text(mustType(t, typ), v) != tc.want {
			t.Errorf("the %s %s gave %v, %v; want %s", typ, written, v, err, tc.want)
		}
	}
}

func randomType(r *rand.Rand, depth int) iceberg.Type {
	switch n := r.IntN(10); {
	case depth < 3 && n == 0:
		return &iceberg.ListType{ElementID: 1, Element: randomType(r, depth+1)}
	case depth < 3 && n == 1:
		return &iceberg.StructType{FieldList: []iceberg.NestedField{{ID: 2, Name: "a", Type: randomType(r, depth+1)}, {ID: 3, Name: "b", Type: randomType(r, depth+1)}}}
	case depth < 3 && n == 2:
		return &iceberg.MapType{KeyID: 4, KeyType: iceberg.Int32Type{}, ValueID: 5, ValueType: randomType(r, depth+1)}
	}
	all := []iceberg.Type{
		iceberg.BooleanType{}, iceberg.DateType{}, iceberg.TimestampTzType{}, iceberg.Float64Type{},
		iceberg.StringType{}, iceberg.UUIDType{}, iceberg.DecimalTypeOf(30, 4),
	}
	return all[r.IntN(len(all))]
}

// randomValue draws from few values, so that equal ones occur.
func randomValue(r *rand.Rand, t iceberg.Type) any {
	n := r.IntN(4)
	if n == 3 {
		return nil
	}
	switch t := t.(type) {
	case *iceberg.ListType:
		return []any{randomValue(r, t.Element), randomValue(r, t.Element)}[:n]
	case *iceberg.StructType:
		return []any{randomValue(r, t.FieldList[0].Type), randomValue(r, t.FieldList[1].Type)}
	case *iceberg.MapType:
		return []Entry{{int32(0), randomValue(r, t.ValueType)}, {int32(1), randomValue(r, t.ValueType)}}[:n]
	}
	return map[string]any{
		"boolean": n == 0, "date": int32(n - 1), "timestamptz": int64(n - 1), "double": []float64{math.NaN(), 0, 1.5}[n],
		"string": "ab"[:n], "uuid": bytes.Repeat([]byte{byte(n)}, 16), "decimal(30, 4)": decimal128.New(int64(n-1), 7),
	}[t.String()]
}

func TestArraysKeepValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		field := iceberg.NestedField{ID: 9, Name: "c", Type: randomType(r, 0)}
		if back := FieldOf(ArrowField(field)); !back.Equals(field) {
			t.Fatalf("%s came back from Arrow as %s", field, back)
		}
		given := make([]any, 20)
		for i := range given {
			given[i] = randomValue(r, field.Type)
		}
		sliced := array.NewSlice(Array(ArrowType(field.Type), given...), 3, 20)
		rows := make([]int32, r.IntN(30))
		for i := range rows {
			rows[i] = r.Int32N(17)
		}
		taken := Take(sliced, rows)
		if _, nested := field.Type.(iceberg.NestedType); !nested {
			checkAgainstKernel(t, sliced, taken, rows)
		}
		for i, row := range rows {
			want := Text(field.Type, given[row+3])
			if got := Text(field.Type, At(taken, i)); got != want {
				t.Fatalf("%s: row %d is %s; want %s", field.Type, i, got, want)
			}
			key := AppendKey(nil, taken, i)
			if !bytes.Equal(key, AppendValueKey(nil, given[row+3])) ||
				bytes.Equal(key, AppendKey(nil, sliced, 0)) != (want == Text(field.Type, given[3])) {
				t.Fatalf("%s: the key of %s does not identify it", field.Type, want)
			}
		}
	}
}

func checkAgainstKernel(t *testing.T, from, taken arrow.Array, rows []int32) {
	t.Helper()
	indexes := NewBuilder(arrow.PrimitiveTypes.Int32).(*array.Int32Builder)
	indexes.AppendValues(rows, nil)
	want, err := compute.TakeArray(t.Context(), from, indexes.NewArray())
	if err != nil || !array.ApproxEqual(taken, want, array.WithNaNsEqual(true)) {
		t.Fatalf("Take gave %v; Arrow's kernel gives %v, %v", taken, want, err)
	}
}
