package inspectcore

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/evolution"
	"github.com/bergscope/bergscope/inspectcore/progress"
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

func (t *Table) schemaDiff(r api.Request) (api.SchemaDiff, error) {
	r.Schema = cmp.Or(r.To, r.Schema)
	chosen, err := t.Meta.Select(r.Selector)
	from := chosen.Schema
	if err == nil && r.From != "" {
		from, err = t.Meta.FindSchema(r.From)
	}
	if err != nil {
		return api.SchemaDiff{}, err
	}
	return t.Evolution().Diff(from, chosen.Schema), nil
}

func (t *Table) schemaRecords(r api.Request) (array.RecordReader, error) {
	diff, err := t.schemaDiff(r)
	if err != nil {
		return nil, err
	}
	if r.From != "" {
		return changeColumns().records(evolution.Changes(diff)), nil
	}
	return fieldColumns().records(evolution.Fields(t.Meta.Schema(diff.To))), nil
}

func (t *Table) lineageRecords(ctx context.Context, field string) (array.RecordReader, error) {
	histories, err := t.Evolution().Find(field)
	if err != nil {
		return nil, err
	}
	if len(histories) > 1 {
		progress.Note(ctx, "%d different fields have had the name %q. Data written to one never shows in another.", len(histories), field)
	}
	return changeColumns().records(evolution.Lineage(histories)), nil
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
