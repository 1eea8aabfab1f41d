// Package copyas writes a request for rows as Spark, Trino, DuckDB and
// PyIceberg would ask for it, for work that outgrows Bergscope.
//
// Code is written from the bound request, never from the text that was typed,
// so every name and value is quoted by the tool's own rules. A tool that cannot
// give the same rows gets no code, and a note that says why.
package copyas

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Snippets returns the request for each tool. identifier is the table's name
// in its catalog, in parts, or nil if that is not known.
func Snippets(t *source.Table, request rows.Request, identifier []string) ([]api.Snippet, error) {
	scan, err := rows.NewScan(t, request)
	if err != nil {
		return nil, err
	}
	var snippets []api.Snippet
	for _, tool := range []struct {
		name  string
		write func(*draft) string
	}{{"Spark", spark().query}, {"Trino", trino().query}, {"DuckDB", duckDB().query}, {"PyIceberg", pyIceberg}} {
		d := &draft{Scan: scan, table: t, identifier: identifier, tool: tool.name}
		if request.Shard.Count > 1 {
			d.cannot("read one shard")
		}
		d.chooseSnapshot()
		snippet := api.Snippet{Tool: tool.name, Code: tool.write(d), Note: strings.Join(d.notes, " ")}
		if d.refusal != "" {
			snippet.Code, snippet.Note = "", d.refusal
		}
		snippets = append(snippets, snippet)
	}
	return snippets, nil
}

// draft is one tool's snippet as it is being written.
type draft struct {
	*rows.Scan
	table      *source.Table
	identifier []string
	tool       string

	snapshotID string // or "" for whichever is current
	star       bool   // the columns are all that the tool will see, in its order
	notes      []string
	refusal    string
}

func (d *draft) note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// cannot withdraws the snippet. It returns nothing to write in its place.
func (d *draft) cannot(format string, args ...any) string {
	if d.refusal == "" {
		d.refusal = d.tool + " cannot " + fmt.Sprintf(format, args...) + "."
	}
	return ""
}

// chooseSnapshot pins the snapshot where it can. Every tool reads a pinned
// snapshot under that snapshot's own schema, and the current one under the current schema.
func (d *draft) chooseSnapshot() {
	meta, snapshot := d.table.Meta, d.Selection.Snapshot
	seen := meta.CurrentSchema()
	if snapshot != nil {
		if own, err := meta.SchemaOf(snapshot); err == nil && d.readsAlikeUnder(own) {
			d.snapshotID, seen = api.ID(snapshot.ID), own
		} else if snapshot != meta.Current() || !d.readsAlikeUnder(seen) {
			d.cannot("read snapshot %d under schema %d, which is not the one that it was written with", snapshot.ID, d.Selection.Schema.ID)
		} else {
			d.note("The schema has changed since the last commit, so this reads whichever snapshot is current.")
		}
	}
	d.star = slices.EqualFunc(d.Columns, seen.Fields(), func(c expr.Column, f iceberg.NestedField) bool { return c.Field().ID == f.ID })
}

func (d *draft) readsAlikeUnder(schema *iceberg.Schema) bool {
	readable := rows.Readable(d.table.Meta, schema)
	return !slices.ContainsFunc(slices.Concat(d.Columns, d.Filter.Columns()), func(c expr.Column) bool {
		there := expr.ByID(readable, c.Field().ID)
		return there == nil || !slices.Equal(there.Names(), c.Names()) || !sameFields(there.Field(), c.Field())
	})
}

func sameFields(a, b iceberg.NestedField) bool {
	return a.ID == b.ID && values.TypeName(a.Type) == values.TypeName(b.Type) &&
		slices.EqualFunc(values.Children(a.Type), values.Children(b.Type), sameFields)
}

// catalogName is the table's identifier or, failing that, a guess from its folders.
func (d *draft) catalogName() []string {
	if len(d.identifier) > 0 {
		return d.identifier
	}
	d.note("Change the table's name to the one that it has in your catalog.")
	parent, name := store.Split(strings.TrimRight(d.table.Meta.Location, "/"))
	if _, namespace := store.Split(parent); namespace != "" {
		return []string{strings.TrimSuffix(namespace, ".db"), name}
	}
	return []string{name}
}

// isMetadata reports whether a column is one of the metadata columns, or inside one.
func (d *draft) isMetadata(column expr.Column) bool {
	return rows.MetadataColumn(d.table.Meta, column[0].ID) != nil
}

func mapped[T any](items []T, text func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return texts
}
