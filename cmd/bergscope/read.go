package main

import (
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metatable"
)

const orderByUsage = "sort by these `columns`: \"a desc, b\""

func newRowsCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpRows, &cobra.Command{
		Use:   "rows TABLE",
		Short: "Print rows, at any snapshot",
		Long: `Print a table's rows, after deletes, at any snapshot.

--select also takes the metadata columns _file, _pos, _partition, _spec_id,
_row_id and _last_updated_sequence_number.`,
		Example: `  bergscope rows ./orders --limit 20
  bergscope rows ./orders --as-of "2026-03-09 12:00" --select order_id,total --where "total > 300"
  bergscope rows ./orders --ref audit --count
  bergscope rows ./orders --shard 0/4 --format parquet > part-0.parquet`,
		Args: arguments("TABLE"),
	})
	addSelectorFlags(q.cmd, &q.request.Selector)
	q.addRowFlags("these `columns`, in this order: a,b.c", "the rows to keep")
	addCastFlag(q.cmd, &q.request)
	q.cmd.Flags().StringVar(&q.request.OrderBy, "order-by", "", orderByUsage)
	addFilledFlag(q.cmd, &q.request.Shard, "shard", "read share `I/N` of the table, I from 0, so that N copies read each row once")
	return q.cmd
}

func newScanCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpScan, &cobra.Command{
		Use:   "scan TABLE NAME",
		Short: "Query a metadata table, such as files or snapshots",
		Long: `Query a metadata table, with the names and columns that Spark shows:

  snapshots  history  refs  metadata_log_entries  manifests  entries  files
  data_files  delete_files  partitions  position_deletes  all_manifests
  all_entries  all_files  all_data_files  all_delete_files

The first four and all_* have no time travel.`,
		Example: `  bergscope scan ./orders partitions --select partition,record_count
  bergscope scan ./orders files --select file_path,file_size_in_bytes --order-by "file_size_in_bytes desc" --limit 10
  bergscope scan ./orders data_files --where "record_count < 100" --count`,
		Args: arguments("TABLE", "NAME"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 1 {
				return metatable.Names(), cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveDefault
		},
	})
	q.operands = []*string{&q.request.Name}
	addSelectorFlags(q.cmd, &q.request.Selector)
	q.addRowFlags("these `columns`, in schema order; unknown ones are ignored", "the records to keep")
	q.cmd.Flags().StringVar(&q.request.OrderBy, "order-by", "", orderByUsage)
	return q.cmd
}

func newSchemaCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpSchema, &cobra.Command{
		Use:   "schema TABLE",
		Short: "Print the schema, or what changed between two",
		Example: `  bergscope schema ./orders --ref week-10-close
  bergscope schema ./orders --from 0 --to 5`,
		Args: arguments("TABLE"),
	})
	addSelectorFlags(q.cmd, &q.request.Selector)
	addFilledFlag(q.cmd, &q.request.From, "from", "print the net changes since the schema with this `id`")
	addFilledFlag(q.cmd, &q.request.To, "to", "up to the schema with this `id` (default: the selected one)")
	return q.cmd
}

func newLineageCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpLineage, &cobra.Command{
		Use:   "lineage TABLE FIELD",
		Short: "Print every change of one field",
		Long:  "Print every change of one field, oldest first. FIELD is a field id, or a dotted name\nthat it has or had.",
		Example: `  bergscope lineage ./orders total
  bergscope lineage ./orders shipping.carrier`,
		Args: arguments("TABLE", "FIELD"),
	})
	q.operands = []*string{&q.request.Field}
	return q.cmd
}
