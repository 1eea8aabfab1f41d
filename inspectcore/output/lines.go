package output

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// flushBytes is how much text gathers before it is written.
const flushBytes = 64 << 10

// writeLines writes header, then a line for each record. Each batch is flushed
// whole, so that slow answers show as they come.
func writeLines(w io.Writer, records array.RecordReader, header []byte,
	appendLine func(buf []byte, columns []arrow.Array, row int) []byte,
) error {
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
		columns, rows := batch.Columns(), int(batch.NumRows())
		for row := range rows {
			buf = append(appendLine(buf, columns, row), '\n')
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
	keys := make([][]byte, len(fields))
	for i, field := range fields {
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i] = append(values.AppendJSON(keys[i], iceberg.PrimitiveTypes.String, field.Name), ':')
	}
	return writeLines(w, records, nil, func(buf []byte, columns []arrow.Array, row int) []byte {
		buf = append(buf, '{')
		for i, column := range columns {
			buf = values.AppendJSON(append(buf, keys[i]...), fields[i].Type, values.At(column, row))
		}
		return append(buf, '}')
	})
}
