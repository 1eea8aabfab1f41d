package inspectcore

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/changes"
	"github.com/bergscope/bergscope/inspectcore/record"
	"github.com/bergscope/bergscope/inspectcore/values"
)

type (
	// DiffQuery names two snapshots to compare.
	DiffQuery = changes.DiffRequest
	// BlameQuery names the rows to follow through history.
	BlameQuery = changes.BlameRequest
	// ChangeOptions are the key, filter and columns of a diff or a blame.
	ChangeOptions = changes.Options
)

// Diff returns the net row changes between two snapshots: each row's columns, then _change_type.
func (t *Table) Diff(ctx context.Context, query DiffQuery) (array.RecordReader, error) {
	diff, err := changes.NewDiff(t.Table, query)
	if err != nil {
		return nil, err
	}
	return values.Reader(diff.Schema(), diff.Read(ctx)), nil
}

// DiffTotals counts what [Table.Diff] gives, and which columns the updates changed.
func (t *Table) DiffTotals(ctx context.Context, query DiffQuery) (api.DiffTotals, error) {
	diff, err := changes.NewDiff(t.Table, query)
	if err != nil {
		return api.DiffTotals{}, err
	}
	return diff.Totals(ctx)
}

// Blame returns each change to the matching rows, oldest first: as
// [Table.Diff] does, then _commit_snapshot_id.
func (t *Table) Blame(ctx context.Context, query BlameQuery) (array.RecordReader, error) {
	blame, err := changes.NewBlame(t.Table, query)
	if err != nil {
		return nil, err
	}
	return values.Reader(blame.Schema(), blame.Read(ctx)), nil
}

func changeOptions(r api.Request) (ChangeOptions, error) {
	options := ChangeOptions{Key: r.Key, Select: r.Select, Where: r.Where, IgnoreCase: r.IgnoreCase}
	err := r.DecodeArgs(&options.ChangeArgs)
	return options, err
}

func (t *Table) answerDiff(ctx context.Context, r api.Request) (Answer, error) {
	options, err := changeOptions(r)
	if err != nil {
		return Answer{}, err
	}
	query := DiffQuery{From: r.From, To: r.To, Schema: r.Schema, Options: options}
	if query.To == "" && r.Travels() { // the selector stands for the newer side
		to, err := t.SelectSnapshot(r.Selector)
		if err != nil {
			return Answer{}, err
		}
		if query.To = r.Ref; r.Ref == "" {
			query.To = api.ID(to.ID)
		}
	}
	diff, err := changes.NewDiff(t.Table, query)
	switch {
	case err != nil:
		return Answer{}, err
	case r.Op == api.OpDiffTotals:
		return document(diff.Totals(ctx))
	case query.Totals:
		return records(totalsRecords(diff.Totals(ctx)))
	}
	return records(limitOrCount(r, diff.Schema(), diff.Read(ctx)))
}

func totalsRecords(totals api.DiffTotals, err error) (array.RecordReader, error) {
	if err != nil {
		return nil, err
	}
	rows := [][]any{{api.ChangeInsert, nil, totals.Inserted}, {api.ChangeDelete, nil, totals.Deleted}, {api.ChangeUpdate, nil, totals.Updated}}
	for _, column := range totals.Columns {
		rows = append(rows, []any{api.ChangeUpdate, column.Name, column.Rows})
	}
	return values.Records([]iceberg.NestedField{
		{ID: 1, Name: "change", Type: record.Text}, {ID: 2, Name: "column", Type: record.Text}, {ID: 3, Name: "rows", Type: record.Long},
	}, rows), nil
}

func (t *Table) blameRecords(ctx context.Context, r api.Request) (array.RecordReader, error) {
	options, err := changeOptions(r)
	if err != nil {
		return nil, err
	}
	blame, err := changes.NewBlame(t.Table, BlameQuery{Selector: r.Selector, Options: options})
	if err != nil {
		return nil, err
	}
	return limitOrCount(r, blame.Schema(), blame.Read(ctx))
}
