package metatable_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/metatable"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/testenv"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func readableCorpus(t *testing.T) []testenv.Expected {
	return slices.DeleteFunc(testenv.CorpusTables(t), testenv.Expected.Refusable)
}

func open(t *testing.T, corpusTable, name string) *metatable.Table {
	t.Helper()
	return must(metatable.Open(testenv.OpenTable(t, testenv.CorpusTable(t, corpusTable).Dir), name))
}

// result is a whole scan as Go values.
type result struct {
	fields []iceberg.NestedField
	rows   [][]any
}

func collect(t *testing.T, scan *metatable.ScanBuilder) (result, error) {
	t.Helper()
	reader, err := scan.Build(t.Context())
	if err != nil {
		return result{}, err
	}
	r := result{fields: values.FieldsOf(reader.Schema())}
	for batch, err := range values.Batches(reader) {
		if err != nil {
			return r, err
		}
		if !batch.Schema().Equal(reader.Schema()) || batch.NumRows() > metatable.BatchRows {
			t.Fatalf("a batch has %d rows of %s", batch.NumRows(), batch.Schema())
		}
		for i := range int(batch.NumRows()) {
			row := make([]any, batch.NumCols())
			for c := range row {
				row[c] = values.At(batch.Column(c), i)
			}
			r.rows = append(r.rows, row)
		}
	}
	return r, nil
}

func run(t *testing.T, scan *metatable.ScanBuilder) result {
	t.Helper()
	r, err := collect(t, scan)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// shape spells out the columns and their types.
func (r result) shape() string {
	name := values.TypeName(&iceberg.StructType{FieldList: r.fields})
	return strings.TrimSuffix(strings.TrimPrefix(name, "struct<"), ">")
}

// lines gives each row as JSON.
func (r result) lines() []string {
	lines := make([]string, len(r.rows))
	for i, row := range r.rows {
		lines[i] = string(values.AppendJSON(nil, &iceberg.StructType{FieldList: r.fields}, row))
	}
	return lines
}
