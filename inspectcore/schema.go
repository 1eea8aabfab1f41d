package inspectcore

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/evolution"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/record"
)

// SchemaDiff compares two schemas by field id.
func (t *Table) SchemaDiff(from, to int) (api.SchemaDiff, error) {
	return t.schemaDiff(api.Request{From: strconv.Itoa(from), To: strconv.Itoa(to)})
}

// Lineage returns the changes of one field, oldest first. The field is given by
// its id, or by a dotted name that it has or had; a name that several fields
// have held gives the changes of each.
func (t *Table) Lineage(field string) ([]api.Change, error) {
	histories, err := t.Evolution().Find(field)
	return evolution.Lineage(histories), err
}

// schemasOf finds the two schemas that a request names. To is the selected one by default, and from is to.
func (t *Table) schemasOf(r api.Request) (from, to *iceberg.Schema, err error) {
	r.Schema = cmp.Or(r.To, r.Schema)
	chosen, err := t.Meta.Select(r.Selector)
	if from = chosen.Schema; err == nil && r.From != "" {
		from, err = t.Meta.FindSchema(r.From)
	}
	return from, chosen.Schema, err
}

func (t *Table) schemaDiff(r api.Request) (api.SchemaDiff, error) {
	from, to, err := t.schemasOf(r)
	if err != nil {
		return api.SchemaDiff{}, err
	}
	return t.Evolution().Diff(from, to), nil
}

func (t *Table) schemaRecords(r api.Request) (array.RecordReader, error) {
	from, to, err := t.schemasOf(r)
	if err != nil {
		return nil, err
	}
	if r.From != "" {
		return changeColumns().Records(evolution.Changes(t.Evolution().Diff(from, to))...), nil
	}
	return fieldColumns().Records(evolution.Fields(to)...), nil
}

func (t *Table) lineageRecords(ctx context.Context, field string) (array.RecordReader, error) {
	histories, err := t.Evolution().Find(field)
	if err != nil {
		return nil, err
	}
	if len(histories) > 1 {
		progress.Note(ctx, "%d different fields have had the name %q. Data written to one never shows in another.", len(histories), field)
	}
	return changeColumns().Records(evolution.Lineage(histories)...), nil
}

func diffLayouts(kind string, layouts []api.Layout, r api.Request) (api.LayoutDiff, error) {
	from, fromErr := findLayout(kind, layouts, r.From)
	to, toErr := findLayout(kind, layouts, r.To)
	return evolution.DiffLayouts(from, to), cmp.Or(fromErr, toErr)
}

func findLayout(kind string, layouts []api.Layout, id string) (api.Layout, error) {
	i := slices.IndexFunc(layouts, func(l api.Layout) bool { return strconv.Itoa(l.ID) == id || id == "" && l.Current })
	if i < 0 {
		return api.Layout{}, api.Errorf(api.BadArgument, "the table has no %s %q", kind, id).Try("Choose one from the list of versions.")
	}
	return layouts[i], nil
}

func fieldColumns() record.Columns[api.Field] {
	type f = api.Field
	return record.Columns[f]{
		{"field_id", record.Int, func(f f) any { return int32(f.ID) }},
		{"name", record.Text, func(f f) any { return f.Name }},
		{"type", record.Text, func(f f) any { return f.Type }},
		{"required", record.Bool, func(f f) any { return f.Required }},
		{"identifier", record.Bool, func(f f) any { return f.Identifier }},
		{"initial_default", record.Text, func(f f) any { return record.Optional(f.InitialDefault) }},
		{"write_default", record.Text, func(f f) any { return record.Optional(f.WriteDefault) }},
		{"doc", record.Text, func(f f) any { return record.NonZero(f.Doc) }},
	}
}

func changeColumns() record.Columns[api.Change] {
	type c = api.Change
	return record.Columns[c]{
		{"field_id", record.Int, func(c c) any { return int32(c.FieldID) }},
		{"name", record.Text, func(c c) any { return c.Name }},
		{"schema_id", record.Int, func(c c) any { return int32(c.SchemaID) }},
		{"snapshot_id", record.Long, func(c c) any { return record.SnapshotID(c.SnapshotID) }},
		{"change", record.Text, func(c c) any { return string(c.Kind) }},
		{"from", record.Text, func(c c) any { return record.Optional(c.From) }},
		{"to", record.Text, func(c c) any { return record.Optional(c.To) }},
	}
}
