package inspectcore

import (
	"context"
	"iter"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/changes"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// OriginQuery names some cells, by their columns and their rows.
type OriginQuery = changes.OriginRequest

// Origins tells where each cell's value came from: its file and position, the
// commit that added the file, and whether the file holds the value at all.
func (t *Table) Origins(ctx context.Context, query OriginQuery) (iter.Seq2[api.Origin, error], error) {
	return changes.Origins(ctx, t.Table, query)
}

func (t *Table) answerOrigin(ctx context.Context, r api.Request) (Answer, error) {
	query := OriginQuery{Selector: r.Selector, Select: []string{r.Field}, Where: r.Where}
	if err := r.DecodeArgs(&query.OriginArgs); err != nil {
		return Answer{}, err
	}
	origins, err := t.Origins(ctx, query)
	if err != nil {
		return Answer{}, err
	}
	for origin, err := range origins {
		return document(origin, err)
	}
	return Answer{}, api.Errorf(api.BadArgument, "this snapshot has no such row").In(query.File).
		Try("Choose a snapshot that has the row, or follow it with blame.")
}

func (t *Table) answerWhy(ctx context.Context, r api.Request) (Answer, error) {
	if strings.TrimSpace(r.Where) == "" {
		return Answer{}, api.Errorf(api.Invalid, "why needs a filter that says which rows to explain").Try("Give one such as id = 42.")
	}
	origins, err := t.Origins(ctx, OriginQuery{Selector: r.Selector, Select: r.Select, Where: r.Where, IgnoreCase: r.IgnoreCase})
	if err != nil {
		return Answer{}, err
	}
	const batchRows = 256
	columns := originColumns()
	schema := values.ArrowSchema(columns.fields(1))
	return records(limitOrCount(r, schema, func(yield func(arrow.RecordBatch, error) bool) {
		var rows [][]any
		for origin, err := range origins {
			if err != nil {
				yield(nil, err)
				return
			}
			if rows = append(rows, columns.row(origin)); len(rows) == batchRows {
				if !yield(values.Batch(schema, rows), nil) {
					return
				}
				rows = rows[:0]
			}
		}
		if len(rows) > 0 {
			yield(values.Batch(schema, rows), nil)
		}
	}))
}

func originColumns() columns[api.Origin] {
	text, long := iceberg.StringType{}, iceberg.Int64Type{}
	return columns[api.Origin]{
		{"column", text, func(o api.Origin) any { return o.Column }},
		{"value", text, func(o api.Origin) any { return optional(o.Value) }},
		{"how", text, func(o api.Origin) any { return o.How }},
		{"stored_name", text, func(o api.Origin) any { return nonEmpty(o.StoredName) }},
		{"stored_type", text, func(o api.Origin) any { return nonEmpty(o.StoredType) }},
		{"file", text, func(o api.Origin) any { return o.File }},
		{"pos", long, func(o api.Origin) any { return o.Pos }},
		{"snapshot_id", long, func(o api.Origin) any {
			if id, err := strconv.ParseInt(o.Commit.ID, 10, 64); err == nil {
				return id
			}
			return nil
		}},
		{"timestamp", iceberg.TimestampTzType{}, func(o api.Origin) any {
			if o.Commit.Expired {
				return nil
			}
			return o.Commit.TimestampMs * 1000
		}},
		{"operation", text, func(o api.Origin) any { return nonEmpty(o.Commit.Operation) }},
		{"engine", text, func(o api.Origin) any { return nonEmpty(o.Commit.Engine) }},
		{"job", text, func(o api.Origin) any { return nonEmpty(o.Commit.Job) }},
		{"explanation", text, func(o api.Origin) any { return o.Why }},
	}
}
