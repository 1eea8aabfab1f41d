package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	compareUsage = "compare and print only these `columns`"
	keyUsage     = "pair rows by these `columns`, so that a changed row is an update"
)

func newDiffCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpDiff, &cobra.Command{
		Use:   "diff TABLE FROM TO",
		Short: "Print the rows that differ between two snapshots",
		Long:  "Print the net row changes between two snapshots, each an id or a ref. Both are read\nunder TO's schema.",
		Example: `  bergscope diff ./orders week-10-close main
  bergscope diff ./orders 1873078420982247986 5034607846098575808 --key order_id`,
		Args: arguments("TABLE", "FROM", "TO"),
	})
	q.operands = []*string{&q.request.From, &q.request.To}
	q.addRowFlags(compareUsage, "the rows to compare")
	addListFlag(q.cmd, &q.request.Key, "key", keyUsage)
	addFilledFlag(q.cmd, &q.request.Schema, "schema", "read both under the schema with this `id`")
	onlyTotals := q.cmd.Flags().Bool("totals", false, "print only how many rows were inserted, deleted and updated, and how often each column changed")
	exclude(q.cmd, "totals", "count", "limit")
	q.body = func(ctx context.Context, table *inspectcore.Table) error {
		q.request = q.request.WithArgs(api.ChangeArgs{Totals: *onlyTotals})
		if *q.format == tableFormat && !*onlyTotals && !q.request.Count && q.request.Limit == nil {
			if err := q.printTotals(ctx, table); err != nil {
				return err
			}
		}
		return q.answer(ctx, table)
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

func newBlameCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpBlame, &cobra.Command{
		Use:     "blame TABLE --where EXPR",
		Short:   "Print each commit that changed the matching rows",
		Long:    "Print each change to the matching rows along the ancestry of the current or the\nselected snapshot, oldest first.",
		Example: `  bergscope blame ./orders --where "order_id = 11840" --key order_id`,
		Args:    arguments("TABLE"),
	})
	addSelectorFlags(q.cmd, &q.request.Selector)
	q.addRowFlags(compareUsage, "the rows to follow")
	addListFlag(q.cmd, &q.request.Key, "key", keyUsage)
	q.requireWhere()
	details := q.cmd.Flags().Bool("details", false, "add each commit's time, operation, engine and job, as the table format always does")
	q.cmd.PreRun = func(*cobra.Command, []string) {
		q.request = q.request.WithArgs(api.ChangeArgs{Details: *details || *q.format == tableFormat})
	}
	return q.cmd
}

func newWhyCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpWhy, &cobra.Command{
		Use:   "why TABLE --where EXPR",
		Short: "Print where each value of the matching rows came from",
		Long: `Print one record for each cell of the matching rows: its file and position, the
commit that added the file, and whether the value was stored, promoted, taken
from the partition, found by name mapping, filled from a default, or is absent.`,
		Example: `  bergscope why ./orders --where "order_id = 11840" --select total`,
		Args:    arguments("TABLE"),
	})
	addSelectorFlags(q.cmd, &q.request.Selector)
	q.addRowFlags("explain only these `columns`", "the rows to explain")
	q.requireWhere()
	return q.cmd
}

func (q *query) requireWhere() {
	q.cmd.Args = cobra.MatchAll(q.cmd.Args, func(cmd *cobra.Command, _ []string) error {
		if q.request.Where == "" {
			return errors.New(cmd.Name() + ` needs --where to say which rows, as in --where "id = 42"`)
		}
		return nil
	})
}
