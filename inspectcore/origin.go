package inspectcore

import (
	"context"
	"iter"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/changes"
	"github.com/bergscope/bergscope/inspectcore/record"
)

// OriginQuery names some cells, by their columns and their rows.
type OriginQuery = changes.OriginRequest

// Origins tells where each cell's value came from: its file and position, the
// commit that added the file, and whether the file holds the value at all.
func (t *Table) Origins(ctx context.Context, query OriginQuery) (iter.Seq2[api.Origin, error], error) {
	return changes.Origins(ctx, t.Table, query)
}

func (t *Table) origin(ctx context.Context, r api.Request) (api.Origin, error) {
	query := OriginQuery{Selector: r.Selector, Select: []string{r.Field}, Where: r.Where}
	if err := r.DecodeArgs(&query.OriginArgs); err != nil {
		return api.Origin{}, err
	}
	origins, err := t.Origins(ctx, query)
	if err != nil {
		return api.Origin{}, err
	}
	for origin, err := range origins {
		return origin, err
	}
	return api.Origin{}, api.Errorf(api.BadArgument, "this snapshot has no such row").In(query.File).
		Try("Choose a snapshot that has the row, or follow it with blame.")
}

func (t *Table) whyRecords(ctx context.Context, r api.Request) (array.RecordReader, error) {
	if strings.TrimSpace(r.Where) == "" {
		return nil, api.Errorf(api.Invalid, "why needs a filter that says which rows to explain").Try("Give one such as id = 42.")
	}
	origins, err := t.Origins(ctx, OriginQuery{Selector: r.Selector, Select: r.Select, Where: r.Where, IgnoreCase: r.IgnoreCase})
	if err != nil {
		return nil, err
	}
	const batchRows = 256
	columns := originColumns()
	return limitOrCount(r, columns.Schema(), columns.Stream(origins, batchRows))
}

func originColumns() record.Columns[api.Origin] {
	return record.Columns[api.Origin]{
		{"column", record.Text, func(o api.Origin) any { return o.Column }},
		{"value", record.Text, func(o api.Origin) any { return record.Optional(o.Value) }},
		{"how", record.Text, func(o api.Origin) any { return o.How }},
		{"stored_name", record.Text, func(o api.Origin) any { return record.NonZero(o.StoredName) }},
		{"stored_type", record.Text, func(o api.Origin) any { return record.NonZero(o.StoredType) }},
		{"file", record.Text, func(o api.Origin) any { return o.File }},
		{"pos", record.Long, func(o api.Origin) any { return o.Pos }},
		{"snapshot_id", record.Long, func(o api.Origin) any { return record.SnapshotID(o.Commit.ID) }},
		{"timestamp", record.Time, func(o api.Origin) any {
			if o.Commit.Expired {
				return nil
			}
			return o.Commit.TimestampMs * 1000
		}},
		{"operation", record.Text, func(o api.Origin) any { return record.NonZero(o.Commit.Operation) }},
		{"engine", record.Text, func(o api.Origin) any { return record.NonZero(o.Commit.Engine) }},
		{"job", record.Text, func(o api.Origin) any { return record.NonZero(o.Commit.Job) }},
		{"explanation", record.Text, func(o api.Origin) any { return o.Why }},
	}
}
