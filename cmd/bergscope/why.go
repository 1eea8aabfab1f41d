package main

import (
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
)

func newWhyCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpWhy, &cobra.Command{
		Use:   "why TABLE --where EXPR",
		Short: "Print where each value of the matching rows came from",
		Long: `Print one record for each cell of the matching rows: its file and position, the
commit that added the file, and whether the value was stored, promoted, taken
from the partition, found by name mapping, filled from a default, or is absent.`,
		Example: `  bergscope why ./orders --where "order_id = 11840" --select total`,
		Args:    arguments("TABLE"),
	}, nil)
	addSelectorFlags(q.cmd, &q.request.Selector)
	addListFlag(q.cmd, &q.request.Select, "select", "explain only these `columns`")
	addLimitFlags(q.cmd, &q.request)
	q.cmd.Flags().StringVar(&q.request.Where, "where", "", "the rows to explain: a `condition` written as in SQL's WHERE")
	_ = q.cmd.MarkFlagRequired("where") // fails only for a flag that does not exist
	return q.cmd
}
