package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/server/sources"
)

func newTablesCommand(e *env) *cobra.Command {
	var options sources.Options
	cmd := &cobra.Command{
		Use:   "tables SOURCE",
		Short: "List the tables of a warehouse folder, a bucket or a catalog",
		Long: `List the tables of a warehouse folder, a bucket or --catalog, at any depth.
Each name opens its table with --catalog SOURCE.`,
		Example: `  bergscope tables s3://lake/warehouse
  bergscope tables --catalog 'https://catalog.example.com?warehouse=sales'`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 && options.Catalog == "" {
				return errors.New("tables needs SOURCE or --catalog")
			}
			return nil
		},
	}
	addSourceFlags(cmd, &options)
	format := addFormatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		set, err := sources.New(cmd.Context(), args, options)
		if err != nil {
			return err
		}
		return e.printTables(cmd.Context(), set, format)
	}
	return cmd
}

// printTables prints what it can, then fails if a place could not be listed.
func (e *env) printTables(ctx context.Context, set *sources.Set, f *format) error {
	var tables []sources.Listed
	var problems []error
	set.Walk(ctx, func(found []sources.Listed, problem error) {
		if tables = append(tables, found...); problem != nil {
			problems = append(problems, problem)
		}
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	slices.SortFunc(tables, func(a, b sources.Listed) int { return strings.Compare(a.Name, b.Name) })
	var fields []iceberg.NestedField
	for i, name := range []string{"name", "namespace", "table", "location"} {
		fields = append(fields, iceberg.NestedField{ID: i + 1, Name: name, Type: iceberg.PrimitiveTypes.String})
	}
	rows := make([][]any, len(tables))
	for i, table := range tables {
		if rows[i] = []any{table.Name, table.Namespace, table.Table, table.Location}; table.Location == "" {
			rows[i][3] = nil
		}
	}
	if err := e.print(values.Records(fields, rows), f); err != nil {
		return err
	}
	for _, problem := range problems {
		e.status.Fail(problem)
	}
	if len(problems) > 0 {
		return errReported
	}
	if len(tables) == 0 {
		e.status.Note("No Iceberg table was found. A table is a folder that has metadata/*.metadata.json.")
	}
	return nil
}
