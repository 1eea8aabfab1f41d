package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/sharing"
	"github.com/bergscope/bergscope/server/sources"
)

func newShareCommand(e *env) *cobra.Command {
	var (
		source  sources.Options
		options sharing.Options
		file    string
	)
	cmd := &cobra.Command{
		Use:   "share TABLE",
		Short: "Print an expiring link that opens a table with no server and no credentials",
		Long: `Print an expiring link that opens a table with no server and no credentials.

The link holds presigned URLs of the table's metadata, and opens on the static site
that bergscope export writes. Where the URLs are too many for a link, they go in a
share file, which you place beside the site or have uploaded with --upload.`,
		Example: `  bergscope share s3://lake/warehouse/orders --page https://example.com/bergscope/
  bergscope share s3://lake/warehouse/orders --page https://example.com/bergscope/ \
      --ref week-10-close --view rows --with-rows --expires 2h --upload s3://lake/shares`,
		Args: arguments("TABLE"),
	}
	addSourceFlags(cmd, &source)
	addSelectorFlags(cmd, &options.View.Selector)
	flags := cmd.Flags()
	flags.StringVar(&options.Page, "page", "", "the `URL` where the static site is hosted")
	flags.StringVar(&options.Expires, "expires", sharing.DefaultExpires, "how long the link lasts: a `time` such as 30m, 24h or 7d")
	flags.BoolVar(&options.WithRows, "with-rows", false, "also grant the snapshot's data and delete files")
	flags.BoolVar(&options.AllSnapshots, "all-snapshots", false, "grant the files of every snapshot, not only the selected one")
	flags.StringVar((*string)(&options.View.View), "view", "timeline", "the `view` to open: timeline, overview, schema, rows, scan, files…")
	addWhereFlag(cmd, &options.View.Where, "the view's filter")
	flags.StringVar(&options.View.Select, "select", "", "the view's `columns`")
	flags.StringVar(&options.View.Name, "name", "", "the metadata `table` of the scan view")
	flags.StringVar(&options.View.Field, "field", "", "the `field` of the field view")
	flags.StringVar(&file, "file", "", "write a share file to this `path`, however few the URLs")
	flags.StringVar(&options.FileURL, "file-url", "", "the `URL` where you will place the share file, or of its folder if it ends in / (default: beside the page)")
	flags.StringVar(&options.Upload, "upload", "", "upload the share file, if one is needed, to this `folder` of a store")
	exclude(cmd, "upload", "file", "file-url")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := api.ParseLink(options.View.Fragment()); err != nil {
			return api.Errorf(api.Invalid, "there is no view %q", options.View.View).Try("%s", api.AsError(err).Next)
		}
		if err := options.Check(); err != nil {
			return err
		}
		if file != "" {
			options.FileName = filepath.Base(file)
		}
		table, err := e.openTable(cmd.Context(), args[0], source)
		if err != nil {
			return err
		}
		shared, err := sharing.Make(cmd.Context(), table, options)
		if err != nil {
			return err
		}
		return e.printShare(shared, cmp.Or(file, shared.FileName))
	}
	return cmd
}

func (e *env) printShare(shared api.Shared, filePath string) error {
	if shared.File != nil {
		if err := writeSecret(filePath, shared.File); err != nil {
			return api.Errorf(api.BadArgument, "the share file could not be written: %w", err).Try("Choose a new path with --file.")
		}
		shared.Notes = append(shared.Notes, fmt.Sprintf("The URLs are in %s. The link works once you place that file at %s; anyone who finds it there has the same access.",
			filePath, api.TableLabel(shared.FileURL)))
	}
	e.stdout.Line(shared.Link)
	for line := range strings.SplitSeq(strings.Join(shared.Notes, "\n"), "\n") {
		e.status.Line(line)
	}
	return nil
}

// writeSecret writes a new file that only its owner can read.
func writeSecret(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
