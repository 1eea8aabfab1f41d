package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
)

func newDiffCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpDiff, &cobra.Command{
		Use:   "diff TABLE FROM TO",
		Short: "Print the rows that differ between two snapshots",
		Long:  "Print the net row changes between two snapshots, each an id or a ref. Both are read under TO's schema.",
		Example: `  bergscope diff ./orders week-10-close main
  bergscope diff ./orders 1873078420982247986 5034607846098575808 --key order_id`,
		Args: arguments("TABLE", "FROM", "TO"),
	}, nil)
	addListFlag(q.cmd, &q.request.Select, "select", "compare and print only these `columns`")
	addListFlag(q.cmd, &q.request.Key, "key", "pair rows by these `columns`, so that a changed row is an update")
	addLimitFlags(q.cmd, &q.request)
	q.cmd.Flags().StringVar(&q.request.Where, "where", "", whereUsage)
	onlyTotals := q.cmd.Flags().Bool("totals", false, "print only how many rows were inserted, deleted and updated, and how often each column changed")
	q.cmd.MarkFlagsMutuallyExclusive("totals", "count")
	q.cmd.MarkFlagsMutuallyExclusive("totals", "limit")
	q.cmd.RunE = func(cmd *cobra.Command, args []string) error {
		q.request.From, q.request.To = args[1], args[2]
		q.request = q.request.WithArgs(api.ChangeArgs{Totals: *onlyTotals})
		return q.withTable(func(ctx context.Context, table *inspectcore.Table) error {
			if *q.format == tableFormat && !*onlyTotals && !q.request.Count && q.request.Limit == nil {
				if err := q.printTotals(ctx, table); err != nil {
					return err
				}
			}
			return q.answer(ctx, table)
		})(cmd, args)
	}
	return q.cmd
}

// printTotals heads a diff that a person will read.
func (q *query) printTotals(ctx context.Context, table *inspectcore.Table) error {
	request := q.request
	request.Op = api.OpDiffTotals
	answer, err := table.Run(ctx, request)
	if err != nil {
		return err
	}
	totals := answer.Document.(api.DiffTotals)
	line := fmt.Sprintf("%s inserted, %s deleted", api.Count(totals.Inserted), api.Count(totals.Deleted))
	if totals.Key != nil {
		line += ", " + api.Count(totals.Updated) + " updated"
	}
	var columns []string
	for _, column := range totals.Columns {
		columns = append(columns, column.Name+" in "+api.Count(column.Rows))
	}
	if columns != nil {
		line += " (" + strings.Join(columns, ", ") + ")"
	}
	q.stdout.Heading(line)
	return nil
}
