package main

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func newCheckCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpCheck, &cobra.Command{
		Use:   "check TABLE",
		Short: "Find missing or damaged files, and what makes a table slow",
		Long:  "Find missing or damaged files, and what makes a table slow. The exit status is 1 if any finding is an error.",
		Example: `  bergscope check s3://lake/warehouse/orders
  bergscope check ./orders --all-snapshots --format jsonl`,
		Args: arguments("TABLE"),
	}, nil)
	addSelectorFlags(q.cmd, &q.request.Selector)
	q.cmd.Flags().BoolVar(&q.request.AllSnapshots, "all-snapshots", false, "check every snapshot")
	q.cmd.RunE = func(cmd *cobra.Command, args []string) error {
		table, err := q.open(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		answer, err := table.Run(cmd.Context(), q.request)
		if err != nil {
			return err
		}
		var verdict error
		schema := answer.Records.Schema()
		err = q.print(values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
			for batch, err := range values.Batches(answer.Records) {
				for i := 0; err == nil && i < int(batch.NumRows()); i++ {
					if values.At(batch.Column(schema.FieldIndices("severity")[0]), i) == "error" {
						verdict = errReported
					}
				}
				if !yield(batch, err) {
					return
				}
			}
		}), q.format)
		if err != nil {
			return err
		}
		return verdict
	}
	return q.cmd
}
