package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
)

func newDescribeCommand(e *env) *cobra.Command {
	q := newQuery(e, api.OpDescribe, &cobra.Command{
		Use:   "describe TABLE",
		Short: "Print a table's location, schema, partitioning, refs, properties and totals",
		Example: `  bergscope describe s3://lake/warehouse/orders
  bergscope describe sales.orders --catalog https://catalog.example.com --format jsonl`,
		Args: arguments("TABLE"),
	})
	addSelectorFlags(q.cmd, &q.request.Selector)
	q.body = func(ctx context.Context, table *inspectcore.Table) error {
		if *q.format != tableFormat {
			return q.answer(ctx, table)
		}
		overview, err := table.Overview(q.request.Selector)
		if err == nil {
			q.printOverview(overview)
		}
		return err
	}
	return q.cmd
}

func (e *env) printOverview(o api.Overview) {
	facts := [][]string{{"Location", o.Location}}
	if o.Moved {
		facts = append(facts, []string{"Recorded location", o.RecordedLocation})
	}
	facts = append(facts, [][]string{
		{"Metadata file", o.MetadataFile},
		{"Format version", strconv.Itoa(o.FormatVersion)},
		{"Table UUID", cmp.Or(o.UUID, api.NotRecorded)},
		{"Last updated", api.Time(o.LastUpdatedMs)},
		{"Snapshots", api.Count(o.Snapshots)},
		{"Partition spec", o.Spec.Text},
		{"Sort order", o.SortOrder.Text},
	}...)
	e.stdout.Columns(facts)

	section := func(title string, lines [][]string) {
		if len(lines) > 0 {
			e.stdout.Line("")
			e.stdout.Heading(title)
			e.stdout.Columns(lines)
		}
	}
	if o.Commit != nil {
		section("Snapshot "+o.Commit.ID, totalLines(*o.Commit, o.Totals))
	}
	section(fmt.Sprintf("Schema %d", o.SchemaID), fieldLines(o.Fields))
	var refs, properties [][]string
	for _, ref := range o.Refs {
		refs = append(refs, []string{ref.Name, ref.Type, ref.SnapshotID})
	}
	for _, p := range o.Properties {
		properties = append(properties, []string{p.Key, p.Value})
	}
	section("Refs", refs)
	section("Properties", properties)
}

func totalLines(commit api.Commit, totals api.Totals) [][]string {
	show := func(n *int64, format func(int64) string) string {
		if n == nil {
			return api.NotRecorded
		}
		return format(*n)
	}
	return [][]string{
		{"Committed", strings.TrimSpace(api.Time(commit.TimestampMs) + "  " + commit.Operation)},
		{"Records before deletes", show(totals.Records, api.Count)},
		{"Data files", show(totals.DataFiles, api.Count)},
		{"Delete files", show(totals.DeleteFiles, api.Count)},
		{"Size", show(totals.Bytes, api.Size)},
	}
}

func fieldLines(fields []api.Field) (lines [][]string) {
	for _, f := range fields {
		var traits []string
		if f.Required {
			traits = append(traits, "required")
		}
		if f.Identifier {
			traits = append(traits, "identifier")
		}
		if f.WriteDefault != nil {
			traits = append(traits, "default "+*f.WriteDefault)
		}
		lines = append(lines, []string{strconv.Itoa(f.ID), strings.Repeat("  ", f.Depth) + f.Bare, f.Type, strings.Join(traits, ", "), f.Doc})
	}
	return lines
}
