package output_test

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
)

func sample() ([]iceberg.NestedField, [][]any) {
	return []iceberg.NestedField{
		{ID: 1, Name: "=note", Type: iceberg.StringType{}},
		{ID: 2, Name: "n", Type: iceberg.Int64Type{}},
		{ID: 3, Name: "price", Type: iceberg.DecimalTypeOf(9, 2)},
		{ID: 4, Name: "ratio", Type: iceberg.Float64Type{}},
		{ID: 5, Name: "bytes", Type: iceberg.BinaryType{}},
		{ID: 6, Name: "tags", Type: &iceberg.ListType{ElementID: 7, Element: iceberg.StringType{}}},
	}, [][]any{
		{"=1+1", int64(-5), decimal128.FromI64(-150), math.Inf(-1), []byte{0xab}, []any{"a", nil}},
		{"", nil, nil, -0.5, []byte{}, []any{}},
		{nil, nil, nil, nil, nil, nil},
		{"say \"hi\",\nthen;=go", int64(0), nil, nil, nil, nil},
	}
}

func written(t *testing.T, format string, fields []iceberg.NestedField, rows [][]any) string {
	t.Helper()
	var out bytes.Buffer
	if err := output.Write(&out, format, values.Records(fields, rows)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestTextFormats(t *testing.T) {
	fields, rows := sample()
	for _, tc := range []struct {
		name, format string
		rows         [][]any
		want         string
	}{
		{"csv", output.CSV, rows, `'=note,n,price,ratio,bytes,tags
'=1+1,-5,-1.50,-Infinity,ab,"[""a"",null]"
"",,,-0.5,"",[]
,,,,,
"say ""hi"",
then;=go",0,,,,
`},
		{"csv without rows", output.CSV, nil, "'=note,n,price,ratio,bytes,tags\n"},
		{"jsonl", output.JSONL, rows[:2], `{"=note":"=1+1","n":"-5","price":"-1.50","ratio":"-Infinity","bytes":"ab","tags":["a",null]}
{"=note":"","n":null,"price":null,"ratio":-0.5,"bytes":"","tags":[]}
`},
		{"jsonl without rows", output.JSONL, nil, ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := written(t, tc.format, fields, tc.rows); got != tc.want {
				t.Errorf("got\n%s\nwant\n%s", got, tc.want)
			}
		})
	}
}

func TestArrowReadsBack(t *testing.T) {
	fields, all := sample()
	for _, rows := range [][][]any{all, nil} {
		reader, err := ipc.NewReader(bytes.NewBufferString(written(t, output.Arrow, fields, rows)))
		if err != nil || reader.Schema().NumFields() != len(fields) {
			t.Fatalf("the stream has no such schema: %v", err)
		}
		var got [][]any
		for reader.Next() {
			got = filetest.AppendRows(got, int(reader.RecordBatch().NumRows()), reader.RecordBatch().Columns())
		}
		filetest.Equal(t, got, rows)
	}
}

func TestAFailedReadIsReturned(t *testing.T) {
	fields, rows := sample()
	schema, failure := values.ArrowSchema(fields), errors.New("the store went away")
	for _, format := range []string{output.JSONL, output.CSV, output.Arrow} {
		records := values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
			_ = yield(values.Batch(schema, rows), nil) && yield(nil, failure)
		})
		var out bytes.Buffer
		if err := output.Write(&out, format, records); !errors.Is(err, failure) || !bytes.Contains(out.Bytes(), []byte("then;")) {
			t.Errorf("%s: got %v after %d bytes", format, err, out.Len())
		}
	}
}

func TestFormulaEscape(t *testing.T) {
	for text, want := range map[string]string{
		"=A1": "'=A1", "+1 555": "'+1 555", "-x": "'-x", "@sum": "'@sum", "\t=1": "'\t=1", " =1": "' =1", "＝1": "'＝1",
		"'=A1": "''=A1", "'tis": "'tis", "a=b": "a=b", "": "", "'": "'",
	} {
		if got := output.EscapeFormula(text); got != want {
			t.Errorf("EscapeFormula(%q) = %q, want %q", text, got, want)
		}
	}
	random, letters := rand.New(rand.NewPCG(1, 1)), "'' =-a\t"
	for range 5000 {
		text := make([]byte, random.IntN(5))
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		if back := output.UnescapeFormula(output.EscapeFormula(string(text))); back != string(text) {
			t.Fatalf("%q came back as %q", text, back)
		}
	}
}
