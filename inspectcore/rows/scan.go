package rows

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Request asks for rows by name and in text. The zero value is every row of
// the current snapshot.
type Request struct {
	api.Selector
	// Select lists columns, members of structs (b.c) and metadata columns, in
	// the order wanted. Nil is every column of the schema.
	Select []string
	// Cast gives selected columns another type, by its Iceberg name.
	Cast map[string]string
	// Where is an EXPR. It sees values before any cast, and may name columns that are not selected.
	Where string
	// OrderBy sorts by selected columns ("a desc, b"), which takes every matching row to be read.
	OrderBy    string
	IgnoreCase bool
	Limit      *int64
	Shard      Shard
}

// Scan is a request that was checked against a table.
type Scan struct {
	Selection metadata.Selection
	Columns   []expr.Column
	Filter    *expr.Predicate
	Cast      *Cast
	Order     order.Keys
	Limit     int64 // -1 for none

	table *source.Table
	shard Shard
}

// NewScan resolves a request. It reads no file.
func NewScan(t *source.Table, r Request) (s *Scan, err error) {
	s = &Scan{table: t, shard: r.Shard, Limit: -1}
	if r.Limit != nil {
		if s.Limit = *r.Limit; s.Limit < 0 {
			return nil, api.Errorf(api.Invalid, "the limit %d is negative", s.Limit).Try("Give a limit of 0 or more, or none.")
		}
	}
	if r.Shard != (Shard{}) && (r.Shard.Index < 0 || r.Shard.Index >= r.Shard.Count) {
		return nil, api.Errorf(api.Invalid, "there is no shard %d of %d", r.Shard.Index, r.Shard.Count).Try("Count shards from 0.")
	}
	if s.Selection, err = t.Meta.Select(r.Selector); err != nil {
		return nil, err
	}
	if s.Columns, err = Select(t.Meta, s.Selection.Schema, r.Select, !r.IgnoreCase); err != nil {
		return nil, err
	}
	if s.Filter, err = expr.Compile(r.Where, Readable(t.Meta, s.Selection.Schema), !r.IgnoreCase); err != nil {
		return nil, err
	}
	if s.Cast, err = NewCast(OutputFields(s.Columns), r.Cast, !r.IgnoreCase); err != nil {
		return nil, err
	}
	if s.Order, err = order.Parse(r.OrderBy, s.Cast.To, !r.IgnoreCase); err != nil {
		if _, unselected := order.Parse(r.OrderBy, Readable(t.Meta, s.Selection.Schema), !r.IgnoreCase); unselected == nil {
			return nil, api.Errorf(api.BadArgument, "the order %.100q names a column that is not selected", r.OrderBy).Try("Select that column too.")
		}
		return nil, err
	}
	return s, nil
}

// Schema is that of the batches.
func (s *Scan) Schema() *arrow.Schema { return s.Cast.schema }

// Read yields the rows. Each call reads anew.
func (s *Scan) Read(ctx context.Context) values.Stream {
	query := Query{Columns: s.Columns, Filter: s.Filter, Shard: s.shard, Eager: s.Order != nil}
	switch {
	case s.Limit == 0:
		return func(func(arrow.RecordBatch, error) bool) {}
	case s.Order != nil:
		return s.Order.Stream(ctx, s.Cast.Apply(NewReader(s.table, query).Read(ctx, s.plan(ctx))), s.Limit)
	}
	query.Limit = max(s.Limit, 0)
	return s.Cast.Apply(NewReader(s.table, query).Read(ctx, s.plan(ctx)))
}

// Count returns how many rows [Scan.Read] yields.
func (s *Scan) Count(ctx context.Context) (int64, error) {
	if s.Limit == 0 {
		return 0, nil
	}
	query := Query{Filter: s.Filter, Shard: s.shard, Limit: max(s.Limit, 0), Eager: s.Limit < 0}
	return NewReader(s.table, query).Count(ctx, s.plan(ctx))
}

func (s *Scan) plan(ctx context.Context) Tasks {
	return Plan(ctx, s.table, s.Selection.Snapshot, PlanOptions{Filter: s.Filter})
}
