package metatable

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// ScanBuilder describes a scan. Each method changes the builder and returns it,
// and keeps any mistake for [ScanBuilder.Build] to report.
type ScanBuilder struct {
	table      *Table
	ignoreCase bool
	selected   map[int]bool // nil until Select
	ignored    []string     // the names that Select did not know
	projected  []iceberg.NestedField
	filters    []expr.Expr
	orderBy    string
	limit      int64
	selector   api.Selector
	err        error
}

// NewScan starts a scan of every row and column, at the current snapshot.
func (t *Table) NewScan() *ScanBuilder { return &ScanBuilder{table: t, limit: -1} }

func (b *ScanBuilder) keep(err error) *ScanBuilder {
	b.err = cmp.Or(b.err, err)
	return b
}

// CaseSensitive sets how names are matched: by later calls of Select, and by
// the filter and the order when the scan is built. The default is true.
func (b *ScanBuilder) CaseSensitive(sensitive bool) *ScanBuilder {
	b.ignoreCase = !sensitive
	return b
}

// Select chooses columns by their dotted names, in place of any earlier choice.
// They come in the table's order. "*" is every column, unknown names are
// ignored, and no names at all gives rows without columns, enough to count.
// Naming members of a struct builds only those. A map's value selects the whole
// map; its key alone is an error.
func (b *ScanBuilder) Select(names ...string) *ScanBuilder {
	var err error
	b.selected, b.ignored, err = selectIDs(b.table.fields, names, b.ignoreCase)
	return b.keep(err)
}

// Project sets the output's schema, whose fields are those of [Table.Schema],
// with their ids, in any order. Structs may lose members and required fields
// may become optional; any other difference is an error.
func (b *ScanBuilder) Project(schema *iceberg.Schema) *ScanBuilder {
	if schema == nil {
		return b.keep(api.Errorf(api.Invalid, "Project was given no schema").Try("Pass part of the table's Schema."))
	}
	b.projected = append([]iceberg.NestedField{}, schema.Fields()...)
	return b.keep(checkProjection(b.table.fields, b.projected, ""))
}

// Filter keeps the rows that match an expression in SQL's WHERE syntax, such as
// "partition.day >= 5 AND record_count < 1000". It may name columns that are
// not selected. A row must match every filter given.
func (b *ScanBuilder) Filter(where string) *ScanBuilder {
	e, err := expr.Parse(where)
	b.filters = append(b.filters, e)
	return b.keep(err)
}

// OrderBy sorts the rows, as in "file_size_in_bytes desc, file_path". It may
// name columns that are not selected.
func (b *ScanBuilder) OrderBy(keys string) *ScanBuilder {
	b.orderBy = keys
	return b
}

// Limit ends the scan after n rows.
func (b *ScanBuilder) Limit(n int64) *ScanBuilder {
	if b.limit = n; n < 0 {
		return b.keep(api.Errorf(api.Invalid, "the limit %d is negative", n).Try("Give 0 or more."))
	}
	return b
}

// UseSnapshot scans the table as of a snapshot.
func (b *ScanBuilder) UseSnapshot(id int64) *ScanBuilder {
	return b.Use(api.Selector{Snapshot: api.ID(id)})
}

// UseRef scans the table as of a tag or the head of a branch.
func (b *ScanBuilder) UseRef(name string) *ScanBuilder {
	if name == "" {
		return b.keep(api.Errorf(api.Invalid, "UseRef was given no name").Try("Name a branch or a tag."))
	}
	return b.Use(api.Selector{Ref: name})
}

// AsOfTime scans the table as of the snapshot that was current at a time.
func (b *ScanBuilder) AsOfTime(t time.Time) *ScanBuilder {
	return b.Use(api.Selector{AsOf: strconv.FormatInt(t.UnixMilli(), 10)})
}

// Use chooses the snapshot as a user typed it. Its Schema is [OpenUnder]'s to apply.
func (b *ScanBuilder) Use(selector api.Selector) *ScanBuilder {
	switch selector.Schema = ""; {
	case !selector.Travels():
		return b
	case !b.table.travels:
		return b.keep(api.Errorf(api.Invalid, "the %s table has no time travel: it covers all snapshots", b.table.name).
			Try("Leave out the snapshot, ref or time."))
	case b.selector.Travels() && b.selector != selector:
		return b.keep(api.Errorf(api.Invalid, "the scan has two conflicting choices of snapshot").
			Try("Give one of a snapshot id, a ref and a time."))
	}
	b.selector = selector
	return b
}

// Build validates the scan and returns its records, as a new stream on each
// call. Nothing is read until Next; the reader's Err reports what fails then.
// Release it to stop early.
func (b *ScanBuilder) Build(ctx context.Context) (array.RecordReader, error) {
	q, err := b.query()
	if err != nil {
		return nil, err
	}
	for _, name := range b.ignored {
		progress.Note(ctx, "The %s table has no column %.100q, so it was ignored.", b.table.name, name)
	}
	keys, err := order.Parse(b.orderBy, b.table.fields, !b.ignoreCase)
	if err != nil {
		return nil, err
	}
	schema := values.ArrowSchema(q.fields)
	if len(keys) > 0 && len(q.fields) > 0 && b.limit != 0 {
		return values.Reader(schema, b.table.sorted(ctx, q, keys, b.limit)), nil
	}
	return values.Reader(schema, b.stream(ctx, q)), nil
}

// Count validates the scan and counts its rows, building no column that the
// filter does not need.
func (b *ScanBuilder) Count(ctx context.Context) (int64, error) {
	q, err := b.query()
	if err == nil {
		_, err = order.Parse(b.orderBy, b.table.fields, !b.ignoreCase)
	}
	if err != nil {
		return 0, err
	}
	q.fields = nil
	total := int64(0)
	for batch, err := range b.stream(ctx, q) {
		if err != nil {
			return 0, err
		}
		total += batch.NumRows()
	}
	return total, nil
}

func (b *ScanBuilder) stream(ctx context.Context, q *query) values.Stream {
	stream := b.table.read(ctx, q)
	if b.limit >= 0 {
		return values.Limit(stream, b.limit)
	}
	return stream
}

func (b *ScanBuilder) query() (*query, error) {
	if b.err != nil {
		return nil, b.err
	}
	t, q := b.table, &query{fields: b.table.fields}
	switch {
	case b.selected != nil && b.projected != nil:
		return nil, api.Errorf(api.Invalid, "the scan has both Select and Project").Try("Use one of them.")
	case b.selected != nil:
		q.fields = prune(t.fields, b.selected)
	case b.projected != nil:
		q.fields = slices.Clone(b.projected)
	}
	var err error
	if q.filter, err = expr.Bind(expr.And(b.filters...), t.fields, !b.ignoreCase); err != nil {
		return nil, err
	}
	q.tested = prune(t.fields, setOf(q.filter.FieldIDs()...))
	if t.travels {
		if q.snapshot, err = t.source.SelectSnapshot(b.selector); err != nil {
			return nil, err
		}
	}
	return q, nil
}
