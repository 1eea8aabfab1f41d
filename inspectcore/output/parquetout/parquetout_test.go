package parquetout_test

import (
	"bytes"
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/datafile/parquet"
	"github.com/bergscope/bergscope/inspectcore/output/parquetout"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

func everyType(t *testing.T) []iceberg.NestedField {
	t.Helper()
	var fields []iceberg.NestedField
	add := func(name string, of iceberg.Type) {
		fields = append(fields, iceberg.NestedField{ID: len(fields) + 1, Name: name, Type: of})
	}
	for name := range strings.FieldsSeq(`boolean int long float double decimal(9,2) decimal(18,0) decimal(19,3) decimal(38,10) date time
		timestamp timestamptz timestamp_ns timestamptz_ns string binary uuid fixed[3] unknown variant geometry geography`) {
		parsed, err := values.ParseType(name)
		if err != nil {
			t.Fatal(err)
		}
		add(name, parsed)
	}
	point := &iceberg.StructType{FieldList: []iceberg.NestedField{
		{ID: 100, Name: "x", Type: iceberg.Int32Type{}},
		{ID: 101, Name: "tags", Type: &iceberg.ListType{ElementID: 102, Element: iceberg.BooleanType{}}},
	}}
	add("nested", &iceberg.MapType{KeyID: 103, KeyType: iceberg.StringType{}, ValueID: 104, ValueType: &iceberg.ListType{ElementID: 105, Element: point}})
	return fields
}

func draw(random *rand.Rand, t iceberg.Type) any {
	if random.IntN(5) == 0 {
		return nil
	}
	text := strings.Repeat("é"+string(rune('a'+random.IntN(26))), random.IntN(40))
	switch t := t.(type) {
	case iceberg.UnknownType:
		return nil
	case iceberg.BooleanType:
		return random.IntN(2) == 0
	case iceberg.Int32Type, iceberg.DateType:
		return int32(random.Uint32())
	case iceberg.Float32Type:
		return random.Float32()
	case iceberg.Float64Type:
		return random.NormFloat64()
	case iceberg.DecimalType:
		return decimal128.FromI64(random.Int64N(1999) - 999).IncreaseScaleBy(int32(t.Precision() - 3))
	case iceberg.StringType:
		return text
	case iceberg.BinaryType, iceberg.GeometryType, iceberg.GeographyType:
		return []byte(text)
	case iceberg.UUIDType, iceberg.FixedType:
		return []byte(text + "0123456789abcdef")[:values.ArrowType(t).(*arrow.FixedSizeBinaryType).ByteWidth]
	case iceberg.VariantType:
		return []any{[]byte{1, 0, 0}, []byte{3 << 2, byte(random.IntN(256))}}
	case *iceberg.StructType:
		return drawRow(random, t.FieldList)
	case *iceberg.ListType:
		elements := []any{}
		for range random.IntN(3) {
			elements = append(elements, draw(random, t.Element))
		}
		return elements
	case *iceberg.MapType:
		entries := []values.Entry{}
		for i := range random.IntN(3) {
			entries = append(entries, values.Entry{Key: strings.Repeat("k", i), Value: draw(random, t.ValueType)})
		}
		return entries
	}
	return random.Int64N(86_400_000_000)
}

func drawRow(random *rand.Rand, fields []iceberg.NestedField) []any {
	row := make([]any, len(fields))
	for i, field := range fields {
		row[i] = draw(random, field.Type)
	}
	return row
}

func TestPyArrowReadsEveryType(t *testing.T) {
	fields, random := everyType(t), rand.New(rand.NewPCG(5, 6))
	rows := make([][]any, 9000) // enough for several pages of strings
	for i := range rows {
		rows[i] = drawRow(random, fields)
	}
	schema := values.ArrowSchema(fields)
	whole := values.Batch(schema, rows)
	for _, count := range []int64{0, int64(len(rows))} {
		var file bytes.Buffer
		err := parquetout.Write(&file, values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
			_ = yield(whole.NewSlice(0, count/7), nil) && yield(whole.NewSlice(count/7, count), nil)
		}))
		path := filepath.Join(t.TempDir(), "out.parquet")
		if err != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
			t.Fatal(err)
		}
		dir := filetest.Generate(t, testenv.Python(t), "testdata/read_back.py", path)
		filetest.Equal(t, filetest.Expected(t, dir, "rows.arrow"), rows[:count])

		for i, field := range filetest.Open(t, parquet.Open, file.Bytes()).Fields() {
			if field.ID != fields[i].ID || field.Kind == datafile.Primitive && field.Type.String() != fields[i].Type.String() {
				t.Errorf("%s came back as field %d of type %v", fields[i].Name, field.ID, field.Type)
			}
		}
	}
}

func TestStringsOutgrowTheirDictionary(t *testing.T) {
	text := iceberg.StringType{}
	fields := []iceberg.NestedField{{ID: 1, Name: "few", Type: text}, {ID: 2, Name: "distinct", Type: text}, {ID: 3, Name: "long", Type: text}, {ID: 4, Name: "late", Type: text}}
	rows := make([][]any, 70_000)
	for i := range rows {
		rows[i] = []any{strconv.Itoa(i % 7 / 6), strconv.Itoa(i), strings.Repeat("x", 50) + strconv.Itoa(i/3), nil}
		if i > 65_000 {
			rows[i][3] = ""
		}
	}
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "out.parquet")
	if err := cmp.Or(parquetout.Write(&file, values.Records(fields, rows)), os.WriteFile(path, file.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	filetest.Equal(t, filetest.Expected(t, filetest.Generate(t, testenv.Python(t), "testdata/read_back.py", path), "rows.arrow"), rows)
}

func TestLongAnswersAreWrittenInRowGroups(t *testing.T) {
	schema := values.ArrowSchema([]iceberg.NestedField{{ID: 1, Name: "flag", Type: iceberg.BooleanType{}}})
	rows := make([][]any, 100_000)
	for i := range rows {
		rows[i] = []any{i%3 == 0}
	}
	batch := values.Batch(schema, rows)
	var file bytes.Buffer
	err := parquetout.Write(&file, values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
		for i := 0; i < 12 && yield(batch, nil); i++ {
			if i == 11 && file.Len() == 0 {
				t.Error("nothing was written before the records ended")
			}
		}
	}))
	if err != nil {
		t.Fatal(err)
	}
	reader := filetest.Open(t, parquet.Open, file.Bytes())
	if splits := reader.Splits(); len(splits) != 2 || splits[1].FirstRow != 1_100_000 {
		t.Fatalf("the row groups are %+v", splits)
	}
	var last [][]any
	for batch, err := range reader.Read(t.Context(), reader.Splits()[1], datafile.Query{Columns: filetest.Columns(reader.Fields())}) {
		if err != nil {
			t.Fatal(err)
		}
		last = filetest.AppendRows(last, batch.Rows, batch.Columns)
	}
	filetest.Equal(t, last, rows)
}
