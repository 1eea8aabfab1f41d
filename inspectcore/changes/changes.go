// Package changes finds the rows that differ between snapshots: the net change
// between any two (diff), each change along an ancestry (blame), and where one
// cell's value came from.
//
// Rows are compared by value, as multisets, so a rewrite that changes no row
// shows nothing. Only files that differ, or whose deletes do, are read.
package changes

import (
	"context"
	"iter"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// Options are what a diff and a blame have in common.
type Options struct {
	// Key names the columns that identify a row. Where one row with a key went
	// and one came, the two are an update.
	Key []string
	// Select lists the only columns to compare and show. Nil is all of them.
	Select []string
	// Where is an EXPR that each inserted or deleted row must match.
	Where      string
	IgnoreCase bool
	api.ChangeArgs
	// Memory is about how many bytes of rows to hold at once. A larger change
	// is read in several passes. Zero is 256 MiB, or 16 MiB in a browser.
	Memory int64
}

type kind uint8

const (
	inserted kind = iota
	deleted
	before
	after
)

// chunk is some changed rows. Each before is followed, in the same chunk, by its after.
type chunk struct {
	batch  arrow.RecordBatch
	kinds  []kind
	commit *metadata.Snapshot // in a blame, if it is known
}

type chunks = iter.Seq2[chunk, error]

// comparer compares any two snapshots under one schema.
type comparer struct {
	table   *source.Table
	options Options
	fields  []iceberg.NestedField // of a row
	key     []expr.Column         // among fields
	filter  *expr.Predicate
	reader  *rows.Reader
	finder  *finder
	// dividers are the columns that equal rows, or rows with one key, agree in.
	dividers []expr.Column
}

func newComparer(t *source.Table, schema *iceberg.Schema, options Options) (*comparer, error) {
	caseSensitive := !options.IgnoreCase
	columns, err := rows.Select(t.Meta, schema, options.Select, caseSensitive)
	if err != nil {
		return nil, err
	}
	filter, err := expr.Compile(options.Where, rows.Readable(t.Meta, schema), caseSensitive)
	if err != nil {
		return nil, err
	}
	key, err := resolveKey(t.Meta, schema, options)
	if err != nil {
		return nil, err
	}
	c := &comparer{table: t, options: options, filter: filter, dividers: key}
	for _, column := range key {
		if expr.ByID(rows.OutputFields(columns), column.Field().ID) == nil {
			columns = append(columns, column)
		}
	}
	c.fields = rows.OutputFields(columns)
	for _, column := range key {
		c.key = append(c.key, expr.ByID(c.fields, column.Field().ID))
	}
	if key == nil {
		c.dividers = columns
	}
	if c.options.Memory <= 0 {
		c.options.Memory = defaultMemory()
	}
	c.reader = rows.NewReader(t, rows.Query{Columns: columns, Filter: filter})
	statsFor := slices.Concat(fieldIDs(c.boundedColumns()), schema.IdentifierFieldIDs)
	c.finder = &finder{t, rows.NewPlanner(t, rows.PlanOptions{Filter: filter, StatsFor: statsFor})}
	return c, nil
}

func defaultMemory() int64 {
	if runtime.GOARCH == "wasm" {
		return 16 << 20
	}
	return 256 << 20
}

func resolveKey(meta *metadata.Metadata, schema *iceberg.Schema, options Options) ([]expr.Column, error) {
	if len(options.Key) == 0 && options.AutoKey {
		return identifier(schema), nil
	}
	var key []expr.Column
	for _, name := range options.Key {
		column, err := expr.Resolve(rows.Readable(meta, schema), name, !options.IgnoreCase)
		if err != nil {
			return nil, err
		}
		key = append(key, column)
	}
	return key, nil
}

func identifier(schema *iceberg.Schema) []expr.Column {
	var columns []expr.Column
	for _, id := range schema.IdentifierFieldIDs {
		if column := expr.ByID(schema.Fields(), id); column != nil {
			columns = append(columns, column)
		}
	}
	return columns
}

func fieldIDs(columns []expr.Column) []int {
	var ids []int
	for _, column := range columns {
		ids = append(ids, column.Field().ID)
	}
	return ids
}

func names(columns []expr.Column) []string {
	var names []string
	for _, column := range columns {
		names = append(names, column.String())
	}
	return names
}

// quietly keeps the steps of inner work from drowning those of the whole.
func quietly(ctx context.Context) context.Context {
	observer := progress.From(ctx)
	observer.Step = nil
	return progress.Observe(ctx, observer)
}
