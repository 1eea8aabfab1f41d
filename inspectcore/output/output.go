// Package output streams records out as JSON Lines, CSV, Arrow IPC or Parquet.
//
// It owns how a record looks in each of these formats; the encoding of single
// values is package values'.
package output

import (
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output/parquetout"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The format names, as --format spells them.
const (
	JSONL   = "jsonl"
	CSV     = "csv"
	Arrow   = "arrow"
	Parquet = "parquet"
)

// Write streams every record to w in the named format. If the records end in
// an error, those before it have been written and the error is returned.
func Write(w io.Writer, format string, records array.RecordReader) error {
	switch format {
	case JSONL:
		return writeJSONL(w, records)
	case CSV:
		return writeCSV(w, records)
	case Arrow:
		return writeArrow(w, records)
	case Parquet:
		return parquetout.Write(w, records)
	}
	return api.Errorf(api.Invalid, "there is no writer for the format %q", format).
		Try("Choose %s, %s, %s or %s.", JSONL, CSV, Arrow, Parquet)
}

// writeArrow writes the IPC stream format, which a pipe's reader can consume.
func writeArrow(w io.Writer, records array.RecordReader) error {
	stream := ipc.NewWriter(w, ipc.WithSchema(records.Schema()))
	for batch, err := range values.Batches(records) {
		if err != nil {
			return err
		}
		if err := stream.Write(batch); err != nil {
			return fmt.Errorf("writing Arrow: %w", err)
		}
	}
	return stream.Close()
}
