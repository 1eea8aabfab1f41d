package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/site"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/server/storage"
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
		Args: func(_ *cobra.Command, args []string) error { return x.checkUsage(args) },
		RunE: func(cmd *cobra.Command, args []string) error { return x.run(cmd.Context(), args[0], args[1:]) },
	}
	addSourceFlags(cmd, &x.source)
	addSelectorFlags(cmd, &x.copy.Selector)
	cmd.Flags().BoolVar(&x.copy.WithRows, "with-rows", false, "also copy the selected snapshot's data and delete files")
	cmd.Flags().BoolVar(&x.copy.AllSnapshots, "all-snapshots", false, "with --with-rows, copy those of every snapshot")
	cmd.Flags().BoolVar(&x.demo, "demo", false, "add the demo table, with all of its rows")
	return cmd
}

func (x *export) checkUsage(args []string) error {
	switch {
	case len(args) == 0 || args[0] == "":
		return errors.New("export needs DIR")
	case storage.IsURL(args[0]):
		return errors.New("DIR comes first, and is a folder on this machine, not a URL")
	case isTableOrFile(args[0]):
		return fmt.Errorf("%s is a table or a file; DIR comes first, and is the folder to write the site to", args[0])
	case x.copy.AllSnapshots && !x.copy.WithRows:
		return errors.New("--all-snapshots goes with --with-rows; the metadata of every snapshot is always copied")
	case len(args) > 1:
	case x.source.Catalog != "":
		return errors.New("export needs the names of the catalog's tables after DIR")
	case x.copy.WithRows && !x.demo || x.copy.Selector != api.Selector{}:
		return errors.New("export needs a TABLE after DIR to copy rows or choose a snapshot")
	}
	return nil
}

// isTableOrFile spots a TABLE in the place of DIR.
func isTableOrFile(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return err == nil
	}
	found, _ := fs.Glob(os.DirFS(path), "metadata/*.metadata.json*") // the pattern is sound
	return len(found) > 0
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
		location, remove, err := writeDemo(ctx)
		if err != nil {
			return err
		}
		defer remove()
		table, err := sources.Open(ctx, location, sources.Options{})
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
