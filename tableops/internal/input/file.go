package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func unreadable(name, what string, err error) error {
	if fault := api.AsError(err); fault.Code != api.Internal {
		return fault
	}
	return api.Errorf(api.Corrupt, "not a readable %s: %w", what, err).In(name).Try("Check that the file is whole and that its name ends as its format does.")
}

// Open opens a file, choosing the format by the end of its name.
func Open(ctx context.Context, path string, options Options) (Source, io.Closer, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Source{}, nil, api.Errorf(api.NotFound, "there is no such file").In(path).Try("Give the path of a file on this machine.")
	} else if err != nil {
		return Source{}, nil, api.Errorf(api.AccessDenied, "the file cannot be opened: %w", errors.Unwrap(err)).In(path)
	}
	read := formatOf(ctx, path)
	if read == nil {
		return Source{}, nil, errors.Join(file.Close(), api.Errorf(api.Unsupported, "its name does not say which format it has").In(path).
			Try("Use a file that ends in .parquet, .arrow, .jsonl or .csv; save a workbook as CSV."))
	}
	source := read(file, options)
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		options.keysOnly = true
		source.Keys = read(io.NewSectionReader(file, 0, info.Size()), options).Rows
	}
	return source, file, nil
}

// content is a file, or a second view of it.
type content interface {
	io.ReadSeeker
	io.ReaderAt
}

func formatOf(ctx context.Context, path string) func(content, Options) Source {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv":
		return func(in content, o Options) Source { return CSV(path, in, o) }
	case ".jsonl", ".ndjson", ".json":
		return func(in content, o Options) Source { return JSONLines(path, in, o) }
	case ".parquet", ".parq":
		return func(in content, o Options) Source {
			return binarySource(path, "Parquet file", o, func() (array.RecordReader, error) { return openParquet(ctx, in, o) })
		}
	case ".arrow", ".arrows", ".feather", ".ipc":
		return func(in content, o Options) Source {
			return binarySource(path, "Arrow file", o, func() (array.RecordReader, error) { return openArrow(in) })
		}
	}
	return nil
}

func binarySource(path, what string, options Options, open func() (array.RecordReader, error)) Source {
	return Source{Name: path, Rows: func(yield func(Row, error) bool) {
		records, err := guarded(open)
		if err != nil {
			yield(Row{}, unreadable(path, what, err))
			return
		}
		defer records.Release()
		for row, err := range Arrow(path, records, options).Rows {
			if err != nil {
				err = unreadable(path, what, err)
			}
			if !yield(row, err) {
				return
			}
		}
	}}
}

var errDamaged = errors.New("its data is damaged")

// guarded turns a decoder's panic at a damaged file into an error.
func guarded[T any](decode func() (T, error)) (result T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	return decode()
}

func openParquet(ctx context.Context, file content, options Options) (array.RecordReader, error) {
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = true // or a whole row group is held at once
	footer, err := parquetfile.NewParquetReader(file, parquetfile.WithReadProps(properties))
	if err != nil {
		return nil, err
	}
	reader, err := pqarrow.NewFileReader(footer, pqarrow.ArrowReadProperties{BatchSize: 8192}, memory.DefaultAllocator)
	if err != nil {
		return nil, err
	}
	var leaves []int // nil is all, for a file with no column of the table
	table, schema := options.columns(), footer.MetaData().Schema
	for i := range schema.NumColumns() {
		if column, err := table.known(schema.ColumnRoot(i).Name(), options.IgnoreUnknown); column != nil || err != nil {
			leaves = append(leaves, i)
		}
	}
	return reader.GetRecordReader(ctx, leaves, nil)
}

// openArrow reads both of Arrow's IPC formats: the file, and the stream.
func openArrow(file content) (array.RecordReader, error) {
	in := bufio.NewReader(file)
	if magic, _ := in.Peek(len(ipc.Magic)); !bytes.Equal(magic, ipc.Magic) {
		return ipc.NewReader(in)
	}
	reader, err := ipc.NewFileReader(file)
	if err != nil {
		return nil, err
	}
	return values.Reader(reader.Schema(), func(yield func(arrow.RecordBatch, error) bool) {
		for i := 0; i < reader.NumRecords() && yield(reader.RecordBatchAt(i)); i++ {
		}
	}), nil
}
