// Package filetest checks a data file format's reader against files that other
// libraries wrote. It is for tests only.
package filetest

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Name is what errors call a file made by [InMemory].
const Name = "/memory/file"

// InMemory returns data as a file, and the store that counts its traffic.
func InMemory(data []byte) (*store.File, *store.Store) {
	s := store.New(store.FS(fstest.MapFS{"file": {Data: data}}, "/memory"))
	return s.File(Name, int64(len(data))), s
}

// Generate runs a Python script that writes files into the folder it is given.
func Generate(t testing.TB, python, script string, args ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	command := exec.CommandContext(t.Context(), python, append([]string{"-B", script, dir}, args...)...)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return dir
}

// Bytes returns a file's content.
func Bytes(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Open opens data in a format.
func Open(t testing.TB, format datafile.Format, data []byte) datafile.Reader {
	t.Helper()
	file, _ := InMemory(data)
	reader, err := format(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

// Columns asks for the fields whole, in their own types.
func Columns(fields []datafile.Field) []datafile.Column {
	columns := make([]datafile.Column, len(fields))
	for i, f := range fields {
		columns[i] = datafile.Column{Index: i, Field: iceberg.NestedField{ID: f.ID, Name: f.Name, Type: f.Type}, Children: Columns(f.Children)}
	}
	return columns
}

// Rows reads every split as Go values, and checks the batches' positions.
func Rows(ctx context.Context, reader datafile.Reader, query datafile.Query) ([][]any, error) {
	var rows [][]any
	for _, split := range reader.Splits() {
		for batch, err := range reader.Read(ctx, split, query) {
			if err != nil {
				return nil, err
			}
			if query.MayMatch == nil && batch.FirstRow != int64(len(rows)) {
				return nil, errors.New("a batch does not start where the last one ended")
			}
			rows = AppendRows(rows, batch.Rows, batch.Columns)
		}
	}
	return rows, nil
}

// AppendRows appends n rows of the columns as Go values.
func AppendRows(rows [][]any, n int, columns []arrow.Array) [][]any {
	for i := range n {
		row := make([]any, len(columns))
		for c, column := range columns {
			row[c] = values.At(column, i)
		}
		rows = append(rows, row)
	}
	return rows
}

// Expected reads the rows of an Arrow stream file.
func Expected(t testing.TB, path ...string) (rows [][]any) {
	t.Helper()
	file, err := os.Open(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	reader, err := ipc.NewReader(file)
	for err == nil && reader.Next() {
		batch := reader.RecordBatch()
		batch.Retain()
		rows = AppendRows(rows, int(batch.NumRows()), batch.Columns())
	}
	if err != nil || reader.Err() != nil {
		t.Fatalf("%s is not an Arrow stream: %v", file.Name(), err)
	}
	return rows
}

// Key is equal for equal values, NaN included.
func Key(v any) string { return string(values.AppendValueKey(nil, v)) }

// Equal fails at the first value that differs.
func Equal(t testing.TB, got, want [][]any) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i := range want {
		if len(got[i]) != len(want[i]) {
			t.Fatalf("got %d columns, want %d", len(got[i]), len(want[i]))
		}
		for c := range want[i] {
			if Key(got[i][c]) != Key(want[i][c]) {
				t.Fatalf("row %d, column %d: got %#v, want %#v", i, c, got[i][c], want[i][c])
			}
		}
	}
}

// ReadAnything reads the start of each split of data that may be damaged. It
// returns the failure, if any, having checked that it names the file and a cause.
func ReadAnything(t testing.TB, format datafile.Format, data []byte) error {
	t.Helper()
	err := readStart(t.Context(), format, data)
	if e := api.AsError(err); e != nil && (e.Code == api.Internal || e.File != Name || e.Next == "") {
		t.Fatalf("the error does not name the file, a cause and a next step: %#v", e)
	}
	return err
}

func readStart(ctx context.Context, format datafile.Format, data []byte) error {
	file, _ := InMemory(data)
	reader, err := format(ctx, file)
	if err != nil {
		return err
	}
	query := datafile.Query{Columns: Columns(reader.Fields()), Filtered: []int{datafile.NoID, 1, 2, 3}}
	query.MayMatch = func(values.StatsFunc) bool { return true }
	for _, split := range reader.Splits() {
		for batch, err := range reader.Read(ctx, split, query) {
			if err != nil {
				return err
			}
			if AppendRows(nil, min(batch.Rows, 10), batch.Columns); batch.FirstRow > split.FirstRow {
				break
			}
		}
	}
	return nil
}
