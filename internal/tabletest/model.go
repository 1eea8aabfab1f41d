package tabletest

import (
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
)

// Row holds scalars of package values by field id. A struct is true where it
// is not null, and its members lie beside it under their own ids.
type Row map[int]any

// record is a row of the model. Equal rows differ in serial.
type record struct {
	serial int
	row    Row
}

// Rows returns the model's rows in a snapshot, with a value for each field of
// the schema as package values has them. A nil snapshot has none.
func (b *Table) Rows(s *Snapshot, schema *iceberg.Schema) [][]any {
	var rows [][]any
	for _, row := range b.RowMaps(s, schema) {
		rows = append(rows, row.values(schema.Fields()))
	}
	return rows
}

// RowMaps is [Table.Rows] by field id.
func (b *Table) RowMaps(s *Snapshot, schema *iceberg.Schema) []Row {
	if s == nil {
		return nil
	}
	rows, fields := make([]Row, len(s.live)), schema.Fields()
	for i, r := range s.live {
		rows[i] = b.under(r.row, fields, true)
	}
	return rows
}

// under returns a row as the fields see it. With defaults, a field that the row predates takes its initial-default.
func (b *Table) under(row Row, fields []iceberg.NestedField, defaults bool) Row {
	seen := Row{}
	var visit func(fields []iceberg.NestedField, present bool)
	visit = func(fields []iceberg.NestedField, present bool) {
		for _, f := range fields {
			v, had := row[f.ID]
			if !had && defaults {
				var err error
				v, err = values.Default(f.Type, f.InitialDefault)
				b.must(err)
			}
			if seen[f.ID] = nil; present {
				seen[f.ID] = promoted(v, f.Type)
			}
			if s, ok := f.Type.(*iceberg.StructType); ok {
				visit(s.FieldList, seen[f.ID] != nil)
			}
		}
	}
	visit(fields, true)
	return seen
}

func promoted(v any, t iceberg.Type) any {
	switch v := v.(type) {
	case int32:
		if t.Equals(iceberg.Int64Type{}) {
			return int64(v)
		}
		if t.Equals(iceberg.TimestampType{}) {
			return int64(v) * 86_400_000_000
		}
	case float32:
		if t.Equals(iceberg.Float64Type{}) {
			return float64(v)
		}
	case []any:
		if list, ok := t.(*iceberg.ListType); ok {
			elements := slices.Clone(v)
			for i := range elements {
				elements[i] = promoted(elements[i], list.Element)
			}
			return elements
		}
	case []values.Entry:
		entries := slices.Clone(v)
		for i := range entries {
			entries[i].Value = promoted(entries[i].Value, t.(*iceberg.MapType).ValueType)
		}
		return entries
	}
	return v
}

func (r Row) values(fields []iceberg.NestedField) []any {
	out := make([]any, len(fields))
	for i, f := range fields {
		out[i] = r[f.ID]
		if s, ok := f.Type.(*iceberg.StructType); ok && out[i] != nil {
			out[i] = r.values(s.FieldList)
		}
	}
	return out
}

// Text returns each row as JSON, sorted, so that two multisets can be compared.
func Text(fields []iceberg.NestedField, rows [][]any) []string {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = string(values.AppendJSON(nil, &iceberg.StructType{FieldList: fields}, row))
	}
	slices.Sort(texts)
	return texts
}

// JSON returns each row as a JSON array, in the order given.
func JSON(schema *arrow.Schema, rows [][]any) []string {
	fields, texts := values.FieldsOf(schema), make([]string, len(rows))
	for i, row := range rows {
		cells := make([]string, len(row))
		for c, v := range row {
			cells[c] = string(values.AppendJSON(nil, fields[c].Type, v))
		}
		texts[i] = "[" + strings.Join(cells, ",") + "]"
	}
	return texts
}

// Collect reads a stream to its end, as Go values.
func Collect(stream values.Stream) ([][]any, error) {
	var rows [][]any
	for batch, err := range stream {
		if err != nil {
			return nil, err
		}
		rows = filetest.AppendRows(rows, int(batch.NumRows()), batch.Columns())
	}
	return rows, nil
}
