package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/server/repair"
	"github.com/bergscope/bergscope/server/sources"
	"github.com/bergscope/bergscope/tableops"
)

func newRollbackCommand(e *env) *cobra.Command {
	var where sources.Options
	var options tableops.RollbackOptions
	cmd := &cobra.Command{
		Use:   "rollback TABLE SNAPSHOT_ID",
		Short: "Make any snapshot current; later ones stay",
		Long: `Make any snapshot of the table current, an ancestor or not. Later snapshots stay, so
the rollback can itself be undone, by the command that it prints.

TABLE is in a REST catalog, or is a Hadoop table on local disk.`,
		Example: `  bergscope rollback ./warehouse/orders 1873078420982247986 --dry-run
  bergscope rollback shop.orders 1873078420982247986 --catalog prod`,
		Args: arguments("TABLE", "SNAPSHOT_ID"),
	}
	addSourceFlags(cmd, &where)
	f := addFormatFlag(cmd)
	cmd.Flags().BoolVar(&options.DryRun, "dry-run", false, "show what would change, and change nothing")
	cmd.Flags().Func("expect-current", "fail unless the current snapshot still has this `id`", func(text string) error {
		id, err := repair.SnapshotID(text)
		options.ExpectCurrent = &id
		return err
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		id, err := repair.SnapshotID(args[1])
		if err != nil {
			return err
		}
		if err := e.refuseBinary(f); err != nil {
			return err
		}
		table, place, err := repair.Find(cmd.Context(), args[0], where)
		if err != nil {
			return err
		}
		result, err := table.Rollback(cmd.Context(), id, options)
		if err != nil {
			return err
		}
		report := rollbackReport{env: e, place: place, where: where, id: id, RollbackResult: result}
		return report.print(cmd.Context(), options.DryRun, f)
	}
	return cmd
}

// rollbackCommand spells the command that goes from one snapshot to another.
func rollbackCommand(place *sources.Place, where sources.Options, from *int64, to int64) string {
	command := api.RollbackCommand{Snapshot: api.ID(to)}.For(place.Resolved)
	command.Allow = where.Allow
	if from != nil {
		command.ExpectCurrent = api.ID(*from)
	}
	return command.String()
}

func orNull[T any](p *T) any {
	if p == nil {
		return nil
	}
	return *p
}

type rollbackReport struct {
	*env
	tableops.RollbackResult
	place *sources.Place
	where sources.Options
	id    int64
}

// print gives people sentences, and programs one record.
func (r rollbackReport) print(ctx context.Context, dryRun bool, f *format) error {
	types := iceberg.PrimitiveTypes
	fields := []iceberg.NestedField{
		{Name: "snapshot_id", Type: types.Int64}, {Name: "previous_snapshot_id", Type: types.Int64},
		{Name: "changed", Type: types.Bool}, {Name: "dry_run", Type: types.Bool}, {Name: "undo", Type: types.String},
	}
	record := []any{r.id, orNull(r.Previous), r.Changed, dryRun, nil}
	say := r.stdout.Line
	if *f != tableFormat {
		say = r.status.Line
	}
	switch {
	case !r.Changed:
		say(fmt.Sprintf("Snapshot %d is current already. Nothing was changed.", r.id))
	case dryRun:
		r.preview(ctx, say)
		say("This was a dry run. To roll back:")
		say("  " + rollbackCommand(r.place, r.where, r.Previous, r.id))
	case r.Previous == nil:
		say(fmt.Sprintf("Snapshot %d is now current. The table had no current snapshot.", r.id))
	default:
		undo := rollbackCommand(r.place, r.where, &r.id, *r.Previous)
		record[4] = undo
		say(fmt.Sprintf("Snapshot %d is now current, in place of %d. To undo this:", r.id, *r.Previous))
		say("  " + undo)
	}
	if *f == tableFormat {
		return nil
	}
	return r.env.print(values.Records(fields, [][]any{record}), f)
}

// preview tells which commits a rollback would undo or bring back, and its net effect on the rows.
func (r rollbackReport) preview(ctx context.Context, say func(string)) {
	if r.Previous == nil {
		say(fmt.Sprintf("Snapshot %d would become current. The table has no current snapshot.", r.id))
		return
	}
	say(fmt.Sprintf("Snapshot %d would become current, in place of %d.", r.id, *r.Previous))
	table, err := r.place.Open(ctx)
	if err == nil {
		listCommits(say, "It would undo", tableops.CommitsOnlyIn(table.Meta, *r.Previous, r.id))
		listCommits(say, "It would bring back", tableops.CommitsOnlyIn(table.Meta, r.id, *r.Previous))
		err = r.previewRows(ctx, table, say)
	}
	if err != nil { // the current snapshot may be the very one that cannot be read
		r.status.Note("The rows could not be compared: " + err.Error())
	}
}

func listCommits(say func(string), heading string, commits []*metadata.Snapshot) {
	const most = 20
	if len(commits) > 0 {
		say(fmt.Sprintf("%s %s:", heading, api.Plural(len(commits), "commit")))
	}
	for i, s := range commits {
		if i == most {
			say(fmt.Sprintf("  and %s more", api.Count(len(commits)-most)))
			break
		}
		say(strings.TrimRight(fmt.Sprintf("  %19d  %s  %-9s  %s", s.ID, api.Time(s.TimestampMs), s.Operation(), cmp.Or(s.JobName(), s.Engine())), " "))
	}
}

func (r rollbackReport) previewRows(ctx context.Context, table *sources.Table, say func(string)) error {
	answer, err := table.Run(ctx, api.Request{
		Op: api.OpDiffTotals, From: api.ID(*r.Previous), To: api.ID(r.id), Schema: strconv.Itoa(table.Meta.CurrentSchemaID),
	}.WithArgs(api.ChangeArgs{AutoKey: true}))
	if err != nil {
		return err
	}
	totals := answer.Document.(api.DiffTotals)
	say(api.RollbackEffect(totals) + " bergscope diff lists the rows.")
	return nil
}
