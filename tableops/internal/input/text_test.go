package input_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/iceberg-go"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

const (
	cleanCSV = `id,name,total,paid,day,ordered_at
1,Zoë,1234.50,true,2024-03-14,2024-03-14 09:26:00
2,Ann Lee,-8.25,false,2023-12-31,2023-12-31 18:00:00
`
	cleanJSON = `{"id": 1, "name": "Zoë", "total": 1234.50, "paid": true, "day": "2024-03-14", "ordered_at": "2024-03-14 09:26:00"}
{"id": 2, "name": "Ann Lee", "total": -8.25, "paid": false, "day": "2023-12-31", "ordered_at": "2023-12-31 18:00:00"}
`
	cleanRows = `"1" "Zoë" "1234.50" true "2024-03-14" "2024-03-14T09:26:00.000000"
"2" "Ann Lee" "-8.25" false "2023-12-31" "2023-12-31T18:00:00.000000"
`
)

func orders(options input.Options) input.Options {
	text := iceberg.StringType{}
	for i, column := range []struct {
		name string
		kind iceberg.Type
	}{
		{"id", iceberg.Int64Type{}}, {"name", text}, {"total", iceberg.DecimalTypeOf(9, 2)}, {"paid", iceberg.BooleanType{}},
		{"day", iceberg.DateType{}}, {"ordered_at", iceberg.TimestampType{}}, {"ratio", iceberg.Float64Type{}}, {"clock", iceberg.TimeType{}},
		{"tags", &iceberg.ListType{ElementID: 20, Element: text}}, {"sizes", &iceberg.MapType{KeyID: 21, KeyType: text, ValueID: 22, ValueType: iceberg.Int32Type{}}},
		{"to", &iceberg.StructType{FieldList: []iceberg.NestedField{{ID: 23, Name: "city", Type: text}}}},
		{"extra", iceberg.VariantType{}}, {"blob", iceberg.BinaryType{}}, {"shape", iceberg.GeometryType{}}, {"at", iceberg.TimestampTzType{}},
	} {
		options.Fields = append(options.Fields, iceberg.NestedField{ID: i + 1, Name: column.name, Type: column.kind})
	}
	options.Key = []input.Column{*input.ColumnsOf(options.Fields).ByID(1)}
	return options
}

// spell returns the values that rows give, as JSON, and any error.
func spell(source input.Source) (string, error) {
	var text strings.Builder
	fields := orders(input.Options{}).Fields
	for row, err := range source.Rows {
		if err != nil {
			return text.String(), err
		}
		var cells []string
		for i, v := range row.Values {
			if _, isStruct := fields[i].Type.(*iceberg.StructType); isStruct && v != (input.Omitted{}) {
				cells = append(cells, fmt.Sprint(v))
			} else if v != (input.Omitted{}) {
				cells = append(cells, string(values.AppendJSON(nil, fields[i].Type, v)))
			}
		}
		text.WriteString(strings.Join(cells, " ") + "\n")
	}
	return text.String(), nil
}

func readCSV(text string, options input.Options) (string, error) {
	return spell(input.CSV("in.csv", strings.NewReader(text), orders(options)))
}

func readJSON(text string, options input.Options) (string, error) {
	return spell(input.JSONLines("in.jsonl", strings.NewReader(text), orders(options)))
}

func replaced(text string, pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(text)
}

type variant struct {
	name, text string
	options    input.Options
}

// savedAs returns the variants that any text file has.
func savedAs(clean string) []variant {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	windows, _ := charmap.Windows1252.NewEncoder().String(clean)
	dates := func(name, first, second string) variant {
		return variant{name: name, text: replaced(clean, "2024-03-14", first, "2023-12-31", second)}
	}
	return []variant{
		{name: "clean", text: clean}, {name: "byte-order mark", text: "\uFEFF" + clean}, {name: "UTF-16", text: utf16},
		{"Windows-1252", windows, input.Options{Encoding: "windows-1252"}},
		{name: "CRLF", text: replaced(clean, "\n", "\r\n")}, {name: "CR", text: replaced(clean, "\n", "\r")},
		{name: "no last line end", text: strings.TrimSpace(clean)}, {name: "blank lines", text: "\n" + replaced(clean, "\n", "\n\n  \n")},
		{name: "names as words", text: replaced(clean, "ordered_at", "Ordered At ", "id", "ID")},
		{name: "exponents", text: replaced(clean, "1234.50", "1.2345E+03")},
		{name: "twelve hours", text: replaced(clean, "09:26:00", "9:26 AM", "18:00:00", "6:00 pm")},
		dates("day first", "14/03/2024", "31/12/2023"), dates("month first", "3/14/2024", "12/31/2023"), dates("dots", "14.03.2024", "31.12.2023"),
		dates("year first", "2024/03/14", "2023/12/31"), dates("month names", "14 Mar 2024", "31-DEC-2023"), dates("compact", "20240314", "20231231"),
	}
}

func csvVariants() []variant {
	semicolons := replaced(cleanCSV, ",", ";")
	return append(savedAs(cleanCSV), []variant{
		{name: "semicolons", text: semicolons}, {name: "tabs", text: replaced(cleanCSV, ",", "\t")},
		{name: "decimal commas", text: replaced(semicolons, "1234.50", "1.234,50", "-8.25", "−8,25")},
		{name: "thousands", text: replaced(cleanCSV, "1234.50", `"1,234.50"`)},
		{name: "all quoted", text: regexp.MustCompile(`[^,\n]+`).ReplaceAllString(cleanCSV, `"$0"`)},
		{name: "spaces after commas", text: replaced(cleanCSV, ",", ", ")},
		{"spaces around values", replaced(cleanCSV, "Zoë", " Zoë ", "true", " true "), input.Options{Spaces: "trim"}},
		{name: "a title", text: "Orders by id, \"final\n\nExported:,2024-04-01\n" + cleanCSV}, {name: "Excel's sep line", text: "sep=;\n" + semicolons},
		{name: "empty last column", text: replaced(cleanCSV, "\n", ",\n")}, {name: "rows of separators", text: cleanCSV + ",,,,,\n,,,,,\n"},
		{name: "booleans", text: replaced(cleanCSV, "true", "TRUE", "false", "no")},
		{"an unknown column", replaced(cleanCSV, "\n", ",x\n"), input.Options{IgnoreUnknown: true}},
	}...)
}

func jsonVariants() []variant {
	return append(savedAs(cleanJSON), []variant{
		{name: "an array", text: "[\n" + strings.Replace(cleanJSON, "\n", ",\n", 1) + "]"},
		{name: "indented", text: replaced(cleanJSON, ", ", ",\n  ")}, {name: "escapes", text: replaced(cleanJSON, "ë", `\u00eb`)},
		{name: "numbers as text", text: replaced(cleanJSON, "1234.50", `"1234.5"`, ": 2,", `: "2",`, ": 1,", ": 1.0,")},
	}...)
}

type reader = func(string, input.Options) (string, error)

func TestVariantsGiveTheRowsOfTheCleanFile(t *testing.T) {
	try := func(format string, read reader, variants []variant) {
		for _, v := range variants {
			if got, err := read(v.text, v.options); err != nil || got != cleanRows {
				t.Errorf("%s, %s: %v\n%s", format, v.name, err, got)
			}
		}
	}
	try("CSV", readCSV, csvVariants())
	try("JSON Lines", readJSON, jsonVariants())
}

func TestValues(t *testing.T) {
	for _, tc := range []struct {
		read       reader
		text, want string
		options    input.Options
	}{
		{read: readCSV, text: "id,name\n1,\n2,\"\"\n3,NULL\n4,007\n5,\" a\r\nb \"", want: `"1" null|"2" ""|"3" "NULL"|"4" "007"|"5" " a\r\nb "`},
		{read: readCSV, text: "id, name\n1, \n2, \" a\"", want: `"1" null|"2" " a"`},
		{readCSV, "id,name\n1, a ", `"1" " a "`, input.Options{Spaces: "keep"}},
		{read: readCSV, text: "id,name\n1,5\" nail\n2,'=1", want: `"1" "5\" nail"|"2" "=1"`},
		{read: readCSV, text: "id;ratio\n1;1,250\n2;0,5", want: `"1" 1.25|"2" 0.5`},
		{readCSV, "id;ratio\n1;1.250", `"1" 1250`, input.Options{DecimalMark: ","}},
		{readCSV, "id,day\n1,01/02/2024", `"1" "2024-02-01"`, input.Options{DateOrder: "dmy"}},
		{readCSV, "id,day\n1,01/02/2024", `"1" "2024-01-02"`, input.Options{DateOrder: "mdy"}},
		{read: readCSV, text: "id,at\n1,\"March 1st, 2024 12:30 AM +01:00\"", want: `"1" "2024-02-29T23:30:00.000000+00:00"`},
		{read: readCSV, text: "id,clock,to.city\n1,12:05 PM,Oslo", want: `"1" "12:05:00.000000" [Oslo]`},
		{read: readJSON, text: `{"id": 9007199254740993, "name": 1.10}`, want: `"9007199254740993" "1.10"`},
		{read: readJSON, text: `{"id": 1, "sizes": {"a": 1}, "tags": ["]", "\\", ","]}`, want: `"1" ["]","\\",","] [["a",1]]`},
		{read: readJSON, text: `{"extra": [12345678901234567890123, 0.1]}`, want: `{"variant":["12345678901234567890123",0.1]}`},
	} {
		if got, err := tc.read(tc.text, tc.options); err != nil || replaced(strings.TrimSpace(got), "\n", "|") != tc.want {
			t.Errorf("%q gave %v\n%s", tc.text, err, got)
		}
	}
}

func TestDoubtIsAnErrorThatNamesItsPlaceAndCause(t *testing.T) {
	for _, tc := range []struct {
		read reader
		text string
		says []string
	}{
		{readCSV, "title\n\nid,name,day\n1,\"a\nb\",\n2,,01/02/2024", []string{`line 6, column "day"`, "1 February or 2 January", "--date-order"}},
		{readCSV, "id,day\n1,13/02/24", []string{`line 2, column "day"`, "two digits"}},
		{readCSV, "id,day\n1,45365", []string{`line 2, column "day"`, "45365"}},
		{readCSV, "id,day\n1,2024-02-30", []string{`line 2, column "day"`}},
		{readCSV, "id,ordered_at\n1,2024-02-01 10:00+01:00", []string{`column "ordered_at"`, "no time zone"}},
		{readCSV, "id;ratio\n1;1.250", []string{`line 2, column "ratio"`, "--decimal-mark"}},
		{readCSV, "id,ratio\n1,\"1,250\"", []string{`line 2, column "ratio"`, "--decimal-mark"}},
		{readCSV, "id,total\n1,0.125", []string{`column "total"`, "more digits"}},
		{readCSV, "id,total\n1,n/a", []string{`column "total"`, `"n/a"`}},
		{readCSV, "id\n1.23457E+15", []string{`column "id"`, "lost its last digits"}},
		{readCSV, "id,name\n1, Ann", []string{`line 2, column "name"`, "--spaces"}},
		{readCSV, "id,name\n1,Lee, Ann", []string{"line 2", "3 fields"}},
		{readCSV, "id,name,total\n1,Ann", []string{"line 2", "2 fields"}},
		{readCSV, "id,name\n1,\"Ann\n2,Bob", []string{"line 2", "never closed"}},
		{readCSV, "id,name\n1,Zo\xeb", []string{"line 2", "--encoding"}},
		{readCSV, "id,name,Name\n", []string{"line 1", "given twice"}},
		{readCSV, "id,name\n1,Ann\nTotal,1", []string{"line 3", `"Total"`}},
		{readCSV, "1,Ann\n2,Bob", []string{"no header line names the key id"}},
		{readCSV, "", []string{"empty"}},
		{readJSON, "{\"id\": 1}\r\n\r\n{\"id\": 2,}", []string{"line 3", "not JSON"}},
		{readJSON, "{\"id\": 1}\n{\"id\": 2", []string{"line 2", "cut short"}},
		{readJSON, `{"id": 1, "ratio": NaN}`, []string{`column "ratio"`, "JSON has no NaN"}},
		{readJSON, `{"id": 1, "ratio": -Infinity}`, []string{`column "ratio"`, "Infinity", "in quotes"}},
		{readJSON, "{\"id\": 1}\n{\"name\": \"Zo\xeb\"}", []string{"line 2", "--encoding"}},
		{readJSON, "[{\"id\": 1},\n{\"id\": 2}", []string{"line 2", "cut short"}},
		{readJSON, `{"id": 1, "sizes": [["a", 1, 2]]}`, []string{`column "sizes`}},
		{readJSON, `[}`, []string{"line 1", "not JSON"}},
		{readJSON, `{"id": 1, "id": 2}`, []string{"line 1", "given twice"}},
		{readJSON, `{"id": 1, "day": 1710374400}`, []string{`column "day"`, "ambiguous"}},
		{readJSON, `{"id": 1, "to": {"city": []}}`, []string{`column "to.city"`}},
		{readJSON, `{"id": 1, "name": "\ud83d"}`, []string{`column "name"`, "surrogate"}},
		{readJSON, "{\"id\": 1}\n7", []string{"line 2", "expected an object"}},
	} {
		_, err := tc.read(tc.text, input.Options{})
		if err == nil || slices.ContainsFunc(append(tc.says, "in."), func(text string) bool { return !strings.Contains(err.Error(), text) }) {
			t.Errorf("%q gave the error %v; want %q", tc.text, err, tc.says)
		}
	}
}

// fuzz holds that any text gives rows of the right types or a described error, however it arrives.
func fuzz(f *testing.F, seeds []variant, whole reader, format func(string, *strings.Reader) input.Source) {
	for _, seed := range seeds {
		f.Add(seed.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := whole(text, input.Options{})
		if err != nil && (api.CodeOf(err) == api.Internal || api.AsError(err).File == "") {
			t.Fatalf("the error is not described: %v", err)
		}
		if again, againErr := spell(format("in", strings.NewReader(text))); again != rows || api.CodeOf(againErr) != api.CodeOf(err) {
			t.Fatalf("whole, it gave %q, %v; a byte at a time, %q, %v", rows, err, again, againErr)
		}
	})
}

func FuzzCSV(f *testing.F) {
	nested := variant{text: "id,tags,sizes,to,extra,blob,shape,clock,ratio\n" + `1,"[""a""]","{""a"":1}","{""city"":null}",[1.5],00ff,POINT (1 2),9:30,NaN`}
	fuzz(f, append(csvVariants(), nested), readCSV, func(name string, text *strings.Reader) input.Source {
		return input.CSV(name, iotest.OneByteReader(text), orders(input.Options{}))
	})
}

func FuzzJSONLines(f *testing.F) {
	nested := variant{text: `{"id":1,"tags":["a"],"sizes":[["a",1]],"to.city":"x","extra":{"variant":{"a":[1.5]}},"blob":"00","shape":"POINT (1 2)"}`}
	fuzz(f, append(jsonVariants(), nested), readJSON, func(name string, text *strings.Reader) input.Source {
		return input.JSONLines(name, iotest.OneByteReader(text), orders(input.Options{}))
	})
}
