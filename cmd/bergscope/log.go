package main

import (
	"context"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func newLogCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpLog, &cobra.Command{
		Use:   "log TABLE",
		Short: "List the snapshots, oldest first",
		Example: `  bergscope log ./orders
  bergscope log ./orders --rows`,
		Args: arguments("TABLE"),
	})
	withRows := q.cmd.Flags().Bool("rows", false, "print each snapshot's rows under it, in its own schema")
	q.body = func(ctx context.Context, table *inspectcore.Table) error {
		if *withRows {
			return q.logWithRows(ctx, table)
		}
		return q.answer(ctx, table)
	}
	return q.cmd
}

// logWithRows goes on past a snapshot that cannot be read, and fails at the end.
func (q *query) logWithRows(ctx context.Context, table *inspectcore.Table) (failed error) {
	if q.format.binary() {
		return api.Errorf(api.Invalid, "%s holds one schema, and --rows prints each snapshot under its own", *q.format).
			Try("Use --format jsonl, or rows --snapshot ID for one snapshot.")
	}
	for batch, err := range values.Batches(table.Log()) {
		if err != nil {
			return err
		}
		for i := range batch.NumRows() {
			record := batch.NewSlice(i, i+1)
			id := values.At(record.Column(0), 0).(int64)
			if err := q.printSnapshot(table, id, record); err != nil {
				return err
			}
			q.request = api.Request{Op: api.OpRows, Snapshot: api.ID(id)}
			if err := q.answer(ctx, table); ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				q.status.Fail(err)
				failed = errReported
			}
			if *q.format != output.JSONL {
				q.stdout.Line("")
			}
		}
	}
	return failed
}

func (q *query) printSnapshot(table *inspectcore.Table, id int64, record arrow.RecordBatch) error {
	if *q.format != tableFormat {
		return q.print(values.Reader(record.Schema(), func(yield func(arrow.RecordBatch, error) bool) { yield(record, nil) }), q.format)
	}
	s := table.Meta.Snapshot(id)
	title := fmt.Sprintf("snapshot %d  %s  %s", id, api.Time(s.TimestampMs), s.Operation())
	if s.SchemaID != nil {
		title += fmt.Sprintf("  schema %d", *s.SchemaID)
	}
	q.stdout.Heading(title)
	return nil
}
