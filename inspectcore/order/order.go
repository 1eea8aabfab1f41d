// Package order sorts Arrow batches as SQL's ORDER BY does in Spark: nulls
// count as least and NaN as greatest. Rows that tie keep their order.
package order

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Key is one column to sort by.
type Key struct {
	Column     expr.Column
	Descending bool
	NullsLast  bool
}

// Keys is a sort order, most significant first. With none, rows stay as they are.
type Keys []Key

// Parse reads an order such as `size desc, "a b".c nulls last`. A blank one has no keys.
func Parse(text string, fields []iceberg.NestedField, caseSensitive bool) (Keys, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	term := regexp.MustCompile(`(?is)^\s*(.*?)(?:\s+(asc|desc))?(?:\s+nulls\s+(first|last))?\s*$`)
	var keys Keys
	for _, part := range splitTerms(text) {
		match := term.FindStringSubmatch(part)
		if match[1] == "" {
			return nil, api.Errorf(api.Invalid, "the order %.100q lacks a column's name", text).
				Try("Write it as in: record_count desc, file_path.")
		}
		column, err := expr.Resolve(fields, match[1], caseSensitive)
		if err != nil {
			return nil, err
		}
		key := Key{Column: column, Descending: strings.EqualFold(match[2], "desc")}
		key.NullsLast = strings.EqualFold(match[3], "last") || match[3] == "" && key.Descending
		keys = append(keys, key)
	}
	return keys, nil
}

// splitTerms splits at the commas that are not inside a quoted name.
func splitTerms(text string) []string {
	var terms []string
	start, quoted := 0, false
	for i, c := range text {
		if c == '"' {
			quoted = !quoted
		} else if c == ',' && !quoted {
			terms, start = append(terms, text[start:i]), i+1
		}
	}
	return append(terms, text[start:])
}

// Place is a row of one of several batches.
type Place struct{ Batch, Row int32 }

// Places lists every row of the batches.
func Places(batches []arrow.RecordBatch) []Place {
	var places []Place
	for b, batch := range batches {
		places = slices.Grow(places, int(batch.NumRows()))
		for row := range int32(batch.NumRows()) {
			places = append(places, Place{int32(b), row})
		}
	}
	return places
}

// Sort returns the places, which may be any of the batches' rows, in order. It
// copies no column, and fails only when ctx ends.
func (keys Keys) Sort(ctx context.Context, batches []arrow.RecordBatch, places []Place) ([]Place, error) {
	comparers := make([]func(i, j int32) int, len(keys))
	for k, key := range keys {
		comparers[k] = key.comparer(batches, places)
	}
	const checkEvery = 1 << 16
	var err error
	ranks, steps := expr.AllRows(len(places)), 0
	slices.SortFunc(ranks, func(i, j int32) int {
		if steps++; steps%checkEvery == 0 && err == nil {
			err = progress.Check(ctx)
		}
		if err != nil {
			return 0
		}
		for _, compare := range comparers {
			if order := compare(i, j); order != 0 {
				return order
			}
		}
		return cmp.Compare(i, j)
	})
	if err != nil {
		return nil, err
	}
	sorted := make([]Place, len(places))
	for i, rank := range ranks {
		sorted[i] = places[rank]
	}
	return sorted, nil
}

func (k Key) comparer(batches []arrow.RecordBatch, places []Place) func(i, j int32) int {
	arrays := make([]arrow.Array, len(batches))
	for b, batch := range batches {
		arrays[b] = k.Column.In(batch)
	}
	if !k.Descending && !slices.ContainsFunc(arrays, func(a arrow.Array) bool { return a.DataType().ID() != arrow.INT64 || a.NullN() > 0 }) {
		// The usual key of a diff, which sorts several times faster unboxed.
		cells := make([]int64, len(places))
		for i, p := range places {
			cells[i] = arrays[p.Batch].(*array.Int64).Value(int(p.Row))
		}
		return func(i, j int32) int { return cmp.Compare(cells[i], cells[j]) }
	}
	cells := make([]any, len(places))
	for i, p := range places {
		cells[i] = values.At(arrays[p.Batch], int(p.Row))
	}
	return func(i, j int32) int {
		a, b := cells[i], cells[j]
		reversed := k.Descending
		if a == nil || b == nil {
			reversed = k.NullsLast
		}
		if reversed {
			return values.Compare(b, a)
		}
		return values.Compare(a, b)
	}
}
