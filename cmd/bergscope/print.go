package main

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// print writes records to standard output, and releases them.
func (e *env) print(records array.RecordReader, f *format) error {
	if *f == tableFormat {
		return e.stdout.Table(records)
	}
	if err := e.refuseBinary(f); err != nil {
		records.Release()
		return err
	}
	out := bufio.NewWriterSize(e.stdout, 64<<10)
	return cmp.Or(output.Write(out, string(*f), records), out.Flush())
}

// refuseBinary keeps a binary format off a terminal. A command that writes asks before it does.
func (e *env) refuseBinary(f *format) error {
	if f.binary() && e.stdout.IsTerminal() {
		return api.Errorf(api.Invalid, "%s is a binary format, and the output is a terminal", *f).Try("Send it to a file: > rows.%s", *f)
	}
	return nil
}

// printCount writes the answer to --count: just the number, in every format.
func (e *env) printCount(records array.RecordReader) error {
	for batch, err := range values.Batches(records) {
		if err == nil && batch.NumRows() > 0 {
			_, err = fmt.Fprintln(e.stdout, values.At(batch.Column(0), 0))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
