package inspectcore

import (
	"cmp"
	"context"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/copyas"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// RowQuery asks for rows. The zero value is every row of the current snapshot.
type RowQuery = rows.Request

// Rows returns a snapshot's rows after deletes. Mistakes in the query are
// reported at once; files are read, under ctx, as the records are taken.
func (t *Table) Rows(ctx context.Context, query RowQuery) (array.RecordReader, error) {
	scan, err := rows.NewScan(t.Table, query)
	if err != nil {
		return nil, err
	}
	return values.Reader(scan.Schema(), scan.Read(ctx)), nil
}

// CountRows returns how many rows [Table.Rows] gives. The count is exact: it
// comes from the data and delete files, never from what a manifest says of them.
func (t *Table) CountRows(ctx context.Context, query RowQuery) (int64, error) {
	scan, err := rows.NewScan(t.Table, query)
	if err != nil {
		return 0, err
	}
	return scan.Count(ctx)
}

// copyAs returns a request for rows as other engines would ask it.
func (t *Table) copyAs(r api.Request) ([]api.Snippet, error) {
	var args api.CopyAsArgs
	query, err := rowQuery(r)
	if err = cmp.Or(err, r.DecodeArgs(&args)); err != nil {
		return nil, err
	}
	return copyas.Snippets(t.Table, query, args.Identifier)
}

func rowQuery(r api.Request) (RowQuery, error) {
	shard, err := rows.ParseShard(r.Shard)
	return RowQuery{
		Selector: r.Selector, Select: r.Select, Cast: r.Cast, Where: r.Where, OrderBy: r.OrderBy,
		IgnoreCase: r.IgnoreCase, Limit: r.Limit, Shard: shard,
	}, err
}

func (t *Table) rowRecords(ctx context.Context, r api.Request) (array.RecordReader, error) {
	query, err := rowQuery(r)
	if err != nil {
		return nil, err
	}
	if r.Count {
		return countRecords(t.CountRows(ctx, query))
	}
	return t.Rows(ctx, query)
}
