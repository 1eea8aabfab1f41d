package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/site"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/tableops/demo"
	"github.com/bergscope/bergscope/web"
)

// export is the export command's flags.
type export struct {
	*env
	source sources.Options
	copy   site.Table // how much of each table
	demo   bool
}

func newExportCommand(e *env) *cobra.Command {
	x := &export{env: e}
	cmd := &cobra.Command{
		Use:   "export DIR [TABLE…]",
		Short: "Write the static site, with a copy of each table's metadata",
		Long: `Write the static site, with a copy of each table's metadata.

The site works under any path of any file host. Without tables it is the page that
share links open on, and bergscope.js for embedding. Export replaces no file that
it did not write.`,
		Example: `  bergscope export public
  bergscope export incident-42 s3://lake/warehouse/orders --with-rows --as-of "2026-03-16 09:30"
  bergscope export public --demo`,
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0:
				return errors.New("export needs DIR")
			case x.copy.AllSnapshots && !x.copy.WithRows:
				return errors.New("--all-snapshots goes with --with-rows; the metadata of every snapshot is always copied")
			case len(args) == 1 && !x.demo && (x.copy.WithRows || x.copy.Selector != api.Selector{}):
				return errors.New("export needs a TABLE after DIR to copy rows or choose a snapshot")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return x.run(cmd.Context(), args[0], args[1:]) },
	}
	addSourceFlags(cmd, &x.source)
	addSelectorFlags(cmd, &x.copy.Selector)
	cmd.Flags().BoolVar(&x.copy.WithRows, "with-rows", false, "also copy the selected snapshot's data and delete files")
	cmd.Flags().BoolVar(&x.copy.AllSnapshots, "all-snapshots", false, "with --with-rows, copy those of every snapshot")
	cmd.Flags().BoolVar(&x.demo, "demo", false, "add the demo table, with all of its rows")
	return cmd
}

func (x *export) run(ctx context.Context, dir string, names []string) error {
	page, err := web.Site()
	if err != nil {
		return err
	}
	var tables []site.Table
	for _, name := range names {
		table := x.copy
		if table.Table, err = x.openTable(ctx, name, x.source); err != nil {
			return err
		}
		tables = append(tables, table)
	}
	if x.demo {
		scratch, err := os.MkdirTemp("", "bergscope-demo-")
		if err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		table, err := openDemo(ctx, scratch)
		if err != nil {
			return err
		}
		tables = append(tables, site.Table{Table: table, WithRows: true, AllSnapshots: true})
	}

	report, err := site.Export(ctx, dir, page, tables)
	if err != nil {
		return err
	}
	if len(report.Links) == 0 {
		report.Links = []string{"index.html"}
	}
	for _, link := range report.Links {
		x.stdout.Line(filepath.Clean(dir) + string(filepath.Separator) + link)
	}
	for _, note := range report.Notes {
		x.status.Line(note)
	}
	x.status.Line("Put the folder on any static host. Browsers do not run it from a file: URL.")
	return nil
}

func openDemo(ctx context.Context, dir string) (*sources.Table, error) {
	location, err := demo.Write(ctx, dir)
	if err != nil {
		return nil, err
	}
	return sources.Open(ctx, location, sources.Options{})
}
