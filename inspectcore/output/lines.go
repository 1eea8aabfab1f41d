package output

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// flushBytes is how much text gathers before it is written.
const flushBytes = 64 << 10

// writeLines writes header, then a line for each record, by a function made for
// its batch. Each batch is flushed whole, so that slow answers show as they come.
func writeLines(w io.Writer, records array.RecordReader, header []byte, linesOf func([]arrow.Array) values.RowAppender) error {
	buf := header
	flush := func() error {
		if len(buf) == 0 {
			return nil
		}
		_, err := w.Write(buf)
		buf = buf[:0]
		return err
	}
	for batch, err := range values.Batches(records) {
		if err != nil {
			return err
		}
		appendLine, rows := linesOf(batch.Columns()), int(batch.NumRows())
		for row := range rows {
			buf = append(appendLine(buf, row), '\n')
			if len(buf) >= flushBytes || row == rows-1 {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

func writeJSONL(w io.Writer, records array.RecordReader) error {
	fields := values.FieldsOf(records.Schema())
	return writeLines(w, records, nil, func(columns []arrow.Array) values.RowAppender { return values.JSONObjects(fields, columns) })
}
