package output

import (
	"context"
	"io"
	"runtime"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// pieceRows is how many lines one goroutine makes at a time.
const pieceRows = 1024

// writeLines writes header, then a line for each record, by a function made for
// its batch. Each batch is written whole, so that slow answers show as they come.
func writeLines(w io.Writer, records array.RecordReader, header []byte, linesOf func([]arrow.Array) values.RowAppender) error {
	write := func(text []byte) (err error) {
		if len(text) > 0 {
			_, err = w.Write(text)
		}
		return err
	}
	buffers := sync.Pool{New: func() any { return new([]byte) }}
	for batch, err := range values.Batches(records) {
		if err == nil {
			err, header = write(header), nil // not before, so that a read that fails at once writes nothing
		}
		if err != nil {
			return err
		}
		appendLine, rows := linesOf(batch.Columns()), int(batch.NumRows())
		var starts []int
		for start := 0; start < rows; start += pieceRows {
			starts = append(starts, start)
		}
		for text, err := range parallel.Ordered(context.Background(), starts, 2*runtime.GOMAXPROCS(0), func(_ context.Context, start int) (*[]byte, error) {
			text := buffers.Get().(*[]byte)
			buf := (*text)[:0]
			for row := start; row < min(start+pieceRows, rows); row++ {
				buf = append(appendLine(buf, row), '\n')
			}
			*text = buf
			return text, nil
		}) {
			if err == nil {
				err = write(*text)
			}
			if err != nil {
				return err
			}
			buffers.Put(text)
		}
	}
	return write(header)
}

func writeJSONL(w io.Writer, records array.RecordReader) error {
	fields := values.FieldsOf(records.Schema())
	return writeLines(w, records, nil, func(columns []arrow.Array) values.RowAppender { return values.JSONObjects(fields, columns) })
}
