package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/check"
	"github.com/bergscope/bergscope/server/sources"
)

func newCheckCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpCheck, &cobra.Command{
		Use:   "check TABLE",
		Short: "Find missing or damaged files, and what makes a table slow",
		Long: `Find missing or damaged files, references to nothing, and what makes a table slow.

Each finding has a stable code, its evidence, a fix and a link for the page. Only
manifests and footers are read. The exit status is 1 if any finding is an error.`,
		Example: `  bergscope check s3://lake/warehouse/orders
  bergscope check ./orders --all-snapshots --format jsonl`,
		Args: arguments("TABLE"),
	})
	addSelectorFlags(q.cmd, &q.request.Selector)
	q.cmd.Flags().BoolVar(&q.request.AllSnapshots, "all-snapshots", false, "check the files of every snapshot")
	q.cmd.RunE = func(cmd *cobra.Command, args []string) error {
		batches, err := q.startCheck(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		var verdict error
		judged := func(yield func([]api.Finding, error) bool) {
			batches(func(findings []api.Finding, err error) bool {
				for _, f := range findings {
					if f.Severity == api.SeverityError {
						verdict = errReported
					}
				}
				return yield(findings, err)
			})
		}
		if *q.format == tableFormat && q.stdout.IsTerminal() {
			err = q.stdout.Findings(judged)
		} else {
			err = q.print(check.Records(judged), q.format)
		}
		if err != nil {
			return err
		}
		return verdict
	}
	return q.cmd
}

// startCheck takes a metadata file that does not parse for the one finding.
func (q *query) startCheck(ctx context.Context, name string) (check.Batches, error) {
	if err := q.request.Validate(); err != nil {
		return nil, err
	}
	place, err := sources.Find(ctx, name, q.source)
	if err != nil {
		return nil, err
	}
	table, err := place.Open(ctx)
	if err != nil {
		finding, found := check.Unopened(ctx, place.Driver(), err)
		if !found {
			return nil, err
		}
		return func(yield func([]api.Finding, error) bool) { yield([]api.Finding{finding}, nil) }, nil
	}
	for _, note := range table.Notes {
		q.status.Note(note)
	}
	query := check.Query{AllSnapshots: q.request.AllSnapshots, Selector: q.request.Selector, Identifier: place.Identifier}
	if !query.AllSnapshots {
		query.Selector = place.Pin(q.request).Selector
	}
	return check.Start(ctx, table.Source(), query)
}
