package avrodata_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/datafile/avrodata"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

const pointColumn = 17

func outline(fields []datafile.Field) string {
	parts := make([]string, len(fields))
	for i, f := range fields {
		if parts[i] = fmt.Sprintf("%d:%s", f.ID, values.TypeName(f.Type)); f.Kind != datafile.Primitive {
			parts[i] = fmt.Sprintf("%d:%s<%s>", f.ID, []string{"", "struct", "list", "map"}[f.Kind], outline(f.Children))
		}
	}
	return strings.Join(parts, " ")
}

func TestFilesFromFastavro(t *testing.T) {
	dir := filetest.Generate(t, testenv.Python(t), "testdata/write.py")
	want := filetest.Expected(t, dir, "expected.arrows")
	open := func(name string) (datafile.Reader, []datafile.Column) {
		reader := filetest.Open(t, avrodata.Open, filetest.Bytes(t, dir, name+".avro"))
		return reader, filetest.Columns(reader.Fields())
	}
	expect := func(t *testing.T, reader datafile.Reader, columns []datafile.Column, want [][]any) {
		t.Helper()
		got, err := filetest.Rows(t.Context(), reader, datafile.Query{Columns: columns, Limit: 3})
		if err != nil {
			t.Fatal(err)
		}
		filetest.Equal(t, got, want)
	}
	for name, want := range map[string][][]any{"null": want, "deflate": want, "one-block": want, "empty": nil} {
		t.Run(name, func(t *testing.T) {
			reader, columns := open(name)
			expect(t, reader, columns, want)
			expect(t, reader, nil, make([][]any, len(want)))
		})
	}
	t.Run("types and ids", func(t *testing.T) {
		const point = "struct<101:double 102:string>"
		const want = "1:boolean 2:int 3:long 4:float 5:string 6:binary 7:fixed[3] 8:uuid 9:string 10:decimal(9, 2) 11:decimal(38, 10) " +
			"12:date 13:time 14:time 15:timestamptz 16:timestamp_ns 17:timestamp 18:" + point + " 19:list<103:" + point +
			"> 20:map<104:string 105:" + point + "> 21:map<106:long 107:" + point + "> 22:variant"
		if reader, _ := open("empty"); outline(reader.Fields()) != want {
			t.Errorf("got  %s\nwant %s", outline(reader.Fields()), want)
		}
	})
	t.Run("reordered, repeated and partial columns", func(t *testing.T) {
		reader, columns := open("null")
		label := columns[pointColumn]
		label.Children = label.Children[1:]
		cut := make([][]any, len(want))
		for i, row := range want {
			if cut[i] = []any{nil, row[1], row[pointColumn]}; row[pointColumn] != nil {
				cut[i][0] = row[pointColumn].([]any)[1:]
			}
		}
		expect(t, reader, []datafile.Column{label, columns[1], columns[pointColumn]}, cut)
	})
	t.Run("nulls of a vast fixed type take no room", func(t *testing.T) {
		reader, columns := open("vast-nulls")
		expect(t, reader, columns, slices.Repeat([][]any{{nil}}, 1000))
	})
	t.Run("union", func(t *testing.T) {
		reader, columns := open("union")
		expect(t, reader, columns[:1], [][]any{{int32(1)}})
		if _, err := filetest.Rows(t.Context(), reader, datafile.Query{Columns: columns}); api.CodeOf(err) != api.Unsupported {
			t.Errorf("got %v, want a refusal", err)
		}
	})
	t.Run("stopping early", func(t *testing.T) {
		data := filetest.Bytes(t, dir, "null.avro")
		file, store := filetest.InMemory(data)
		reader, err := avrodata.Open(t.Context(), file)
		if err != nil {
			t.Fatal(err)
		}
		for batch, err := range reader.Read(t.Context(), reader.Splits()[0], datafile.Query{Limit: 100}) {
			if fetched := store.Traffic().Bytes; err != nil || batch.Rows != 100 || fetched > int64(len(data))/10 {
				t.Errorf("%d rows took %d of %d bytes: %v", batch.Rows, fetched, len(data), err)
			}
			break
		}
	})
	t.Run("damage", func(t *testing.T) {
		data := filetest.Bytes(t, dir, "small.avro")
		sync := data[len(data)-16:]
		for at := 0; at < len(data); at += 3 {
			// A file that is cut between two blocks is a whole file.
			if filetest.ReadAnything(t, avrodata.Open, data[:at]) == nil && !bytes.HasSuffix(data[:at], sync) {
				t.Fatalf("the file cut at %d was read", at)
			}
			damaged := bytes.Clone(data)
			damaged[at] ^= byte(1 << (at % 8))
			_ = filetest.ReadAnything(t, avrodata.Open, damaged)
		}
	})
}

func FuzzRead(f *testing.F) {
	dir := filetest.Generate(f, testenv.Python(f), "testdata/write.py", "small")
	f.Add(filetest.Bytes(f, dir, "small.avro"))
	f.Add(filetest.Bytes(f, dir, "union.avro"))
	f.Fuzz(func(t *testing.T, data []byte) { _ = filetest.ReadAnything(t, avrodata.Open, data) })
}
