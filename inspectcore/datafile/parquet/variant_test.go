package parquet_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/arrow-go/v18/parquet/variant"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/bergscope/bergscope/inspectcore/datafile/parquet"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
)

type object = map[string]any

// variants are some Go values, each beside the JSON that it must read as.
func variants() [][2]any {
	return [][2]any{
		{nil, `null`},
		{true, `true`},
		{false, `false`},
		{int32(-70_000), `-70000`},
		{"text", `"text"`},
		{1.5, `1.5`},
		{[]byte{0xca, 0xfe}, `"cafe"`},
		{arrow.Date32(-1), `"1969-12-31"`},
		{uuid.MustParse("f79c3e09-677c-4bbd-a479-3f349cb785e7"), `"f79c3e09-677c-4bbd-a479-3f349cb785e7"`},
		{[]any{"a", nil, 2.5, []any{"b"}}, `["a",null,2.5,["b"]]`},
		{object{}, `{}`},
		{object{"id": int32(100_000)}, `{"id":100000}`},
		{object{"id": nil, "zone": "z"}, `{"id":null,"zone":"z"}`},
		{object{"id": "seven", "a": 0.5, "tags": []any{"x", true}}, `{"a":0.5,"id":"seven","tags":["x",true]}`},
		{object{"point": object{"x": 1.25, "label": "p"}, "tags": "none"}, `{"point":{"label":"p","x":1.25},"tags":"none"}`},
	}
}

// shreddings are the typed columns to write variants with; nil is none.
func shreddings() []arrow.DataType {
	text, double := arrow.BinaryTypes.String, arrow.PrimitiveTypes.Float64
	return []arrow.DataType{
		nil, arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int32, text, double, arrow.BinaryTypes.Binary,
		arrow.FixedWidthTypes.Date32, extensions.NewUUIDType(), arrow.ListOf(text),
		arrow.StructOf(
			arrow.Field{Name: "tags", Type: arrow.ListOf(text)},
			arrow.Field{Name: "id", Type: arrow.PrimitiveTypes.Int32},
			arrow.Field{Name: "point", Type: arrow.StructOf(arrow.Field{Name: "x", Type: double})}),
	}
}

// writeVariants has arrow-go encode, shred and write the variants, after one null.
func writeVariants(t testing.TB, shredding arrow.DataType) []byte {
	kind := extensions.NewShreddedVariantType(shredding)
	column := extensions.NewVariantBuilder(memory.DefaultAllocator, kind)
	column.AppendNull()
	for _, v := range variants() {
		var b variant.Builder
		if err := b.Append(v[0]); err != nil {
			t.Fatal(err)
		}
		built, err := b.Build()
		if err != nil {
			t.Fatal(err)
		}
		column.Append(built)
	}
	schema, rows := arrow.NewSchema([]arrow.Field{{Name: "v", Type: kind, Nullable: true}}, nil), int64(column.Len())
	table := array.NewTableFromRecords(schema, []arrow.RecordBatch{array.NewRecordBatch(schema, []arrow.Array{column.NewArray()}, rows)})
	var file bytes.Buffer
	if err := pqarrow.WriteTable(table, &file, rows, nil, pqarrow.DefaultWriterProps()); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestVariantsReadAlikeHoweverTheyAreShredded(t *testing.T) {
	want := []string{"null"}
	for _, v := range variants() {
		want = append(want, `{"variant":`+v[1].(string)+`}`)
	}
	for _, shredding := range shreddings() {
		r := filetest.Open(t, parquet.Open, writeVariants(t, shredding))
		rows, err := filetest.Rows(t.Context(), r, everything(r))
		var got []string
		for _, row := range rows {
			got = append(got, string(values.AppendJSON(nil, iceberg.VariantType{}, row[0])))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("shredded as %v they are\n%s, %v; want\n%s", shredding, got, err, want)
		}
	}
}
