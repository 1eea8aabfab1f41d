package main

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/server/repair"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/tableops"
)

func newUpsertCommand(e *env) *cobra.Command {
	var where sources.Options
	var options tableops.UpsertOptions
	cmd := &cobra.Command{
		Use:   "upsert TABLE FILE",
		Short: "Insert or update rows by key, from a Parquet, Arrow, JSON Lines or CSV file",
		Long: `Insert or update rows by key. FILE is a .parquet, .arrow, .jsonl or .csv file, or - for
JSON Lines on standard input. Columns match by name, and one that the file omits keeps
its value. Each batch of rows is one commit, or none if it changes nothing, so running
an interrupted upsert again finishes it.

TABLE is in a REST catalog, or is a Hadoop table on local disk.`,
		Example: `  bergscope upsert ./warehouse/orders corrected.csv --key order_id --dry-run
  echo '{"order_id": 11840, "total": 59.75}' | bergscope upsert shop.orders - --key order_id --catalog prod`,
		Args: arguments("TABLE", "FILE"),
	}
	addSourceFlags(cmd, &where)
	f, flags := addFormatFlag(cmd), cmd.Flags()
	addListFlag(cmd, &options.Key, "key", "the `columns` that identify a row (default: the table's identifier fields)")
	flags.Func("batch-rows", "commit every `N` incoming rows (default "+strconv.Itoa(tableops.DefaultBatchRows)+")", func(text string) (err error) {
		if options.BatchRows, err = strconv.Atoi(text); err != nil || options.BatchRows < 1 {
			return errors.New("it must be a positive whole number")
		}
		return nil
	})
	flags.BoolVar(&options.IgnoreUnknown, "ignore-unknown", false, "leave out columns that the table lacks")
	flags.BoolVar(&options.DryRun, "dry-run", false, "check the file and count what would change, and change nothing")
	flags.StringVar(&options.DateOrder, "date-order", "", "read a date such as 01/02/2024 in this `order`: dmy or mdy")
	flags.StringVar(&options.DecimalMark, "decimal-mark", "", "read a number such as 1,250 with this decimal `mark`: . or ,")
	flags.StringVar(&options.Spaces, "spaces", "", "the `way` to treat spaces around an unquoted string in CSV: keep or trim")
	flags.StringVar(&options.Encoding, "encoding", "", "the `name` of a text file's encoding, such as windows-1252 (default UTF-8)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("key") && len(options.Key) == 0 {
			return api.Errorf(api.Invalid, "--key is empty").Try("Name its columns, or leave it out to use the table's identifier fields.")
		}
		if err := e.refuseBinary(f); err != nil {
			return err
		}
		table, place, err := repair.Find(cmd.Context(), args[0], where)
		if err != nil {
			return err
		}
		var result tableops.UpsertResult
		if args[1] == "-" {
			stdin := interruptible(cmd.Context(), e.stdin)
			defer stdin.Close()
			result, err = table.UpsertJSONLines(cmd.Context(), "standard input", stdin, options)
		} else {
			result, err = table.UpsertFile(cmd.Context(), args[1], options)
		}
		if api.CodeOf(err) == api.Canceled {
			e.status.Line("Interrupted. " + api.AsError(err).Next + " Run the command again to finish.")
		} else if err == nil {
			err = e.printUpsert(result, f)
		}
		if options.DryRun && err == nil {
			e.status.Line("This was a dry run: nothing was written.")
		} else if result.Previous != nil {
			e.status.Line("To undo what was committed: " + rollbackCommand(place, where, &result.Snapshots[len(result.Snapshots)-1], *result.Previous))
		}
		return err
	}
	return cmd
}

// interruptible returns input as a reader that fails when ctx ends. A read of
// a terminal or an idle pipe would otherwise outlast Ctrl-C.
func interruptible(ctx context.Context, input io.Reader) io.ReadCloser {
	reader, writer := io.Pipe()
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(writer, input)
		writer.CloseWithError(err)
	}()
	return reader
}

func (e *env) printUpsert(result tableops.UpsertResult, f *format) error {
	var fields []iceberg.NestedField
	for _, name := range []string{"rows", "inserted", "updated", "unchanged", "commits", "snapshot_id"} {
		fields = append(fields, iceberg.NestedField{Name: name, Type: iceberg.PrimitiveTypes.Int64})
	}
	var last any
	if n := len(result.Snapshots); n > 0 {
		last = result.Snapshots[n-1]
	}
	return e.print(values.Records(fields, [][]any{{result.Rows, result.Inserted, result.Updated, result.Unchanged, int64(len(result.Snapshots)), last}}), f)
}
