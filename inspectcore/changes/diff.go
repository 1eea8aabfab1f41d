package changes

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// DiffRequest asks for the net change between two snapshots.
type DiffRequest struct {
	// From and To are snapshot ids or refs. An empty To is the current snapshot,
	// and an empty From is To's parent, which gives one commit's own changes.
	From, To string
	// Schema is the id of the schema to read both under, if not To's.
	Schema string
	Options
}

// Diff is a request that was checked against a table.
type Diff struct {
	*comparer
	from, to    *metadata.Snapshot
	schema      *iceberg.Schema
	notCompared []string
	layout      *layout
}

// NewDiff resolves a request. It reads no file.
func NewDiff(t *source.Table, r DiffRequest) (*Diff, error) {
	var selector api.Selector
	if r.To != "" {
		selector = t.Meta.SelectorFor(r.To)
	}
	selector.Schema = r.Schema
	to, err := t.Meta.Select(selector)
	if err != nil {
		return nil, err
	}
	from, err := selectFrom(t.Meta, r.From, to)
	if err != nil && from.Snapshot != nil && r.Schema != "" { // the chosen schema stands in for a lost one
		from.Schema, err = to.Schema, nil
	}
	if err != nil {
		return nil, err
	}
	d := &Diff{from: from.Snapshot, to: to.Snapshot}
	fields := widened(to.Schema.Fields(), from.Schema.Fields(), "", &d.notCompared)
	d.schema = iceberg.NewSchemaWithIdentifiers(to.Schema.ID, to.Schema.IdentifierFieldIDs, fields...)
	if d.comparer, err = newComparer(t, d.schema, r.Options); err != nil {
		return nil, err
	}
	d.layout = newLayout(d.fields, r.ChangeArgs, false)
	return d, nil
}

func selectFrom(meta *metadata.Metadata, from string, to metadata.Selection) (metadata.Selection, error) {
	switch {
	case from != "":
		return meta.Select(meta.SelectorFor(from))
	case to.Snapshot == nil || to.Snapshot.ParentID == nil:
		return metadata.Selection{Schema: to.Schema}, nil
	case meta.Parent(to.Snapshot) == nil:
		return metadata.Selection{}, api.Errorf(api.NotFound, "what snapshot %d changed is no longer known: its parent %d has expired", to.Snapshot.ID, *to.Snapshot.ParentID).
			Try("Compare it with another snapshot, or look at its rows.")
	}
	return meta.Select(api.Selector{Snapshot: api.ID(*to.Snapshot.ParentID)})
}

// widened returns the fields, each in the wider of its two types and required
// only if both sides require it. It adds to lost the names that only other has.
func widened(fields, other []iceberg.NestedField, prefix string, lost *[]string) []iceberg.NestedField {
	fields = slices.Clone(fields)
	for i := range fields {
		f := &fields[i]
		at := slices.IndexFunc(other, func(o iceberg.NestedField) bool { return o.ID == f.ID })
		if f.Required = f.Required && at >= 0 && other[at].Required; at < 0 {
			continue
		}
		if promotes(f.Type, other[at].Type) {
			f.Type = other[at].Type
			continue
		}
		children := widened(values.Children(f.Type), values.Children(other[at].Type), prefix+other[at].Name+".", lost)
		switch f.Type.(type) {
		case *iceberg.StructType:
			f.Type = &iceberg.StructType{FieldList: children}
		case *iceberg.ListType:
			f.Type = &iceberg.ListType{ElementID: children[0].ID, Element: children[0].Type, ElementRequired: children[0].Required}
		case *iceberg.MapType:
			f.Type = &iceberg.MapType{KeyID: children[0].ID, KeyType: children[0].Type,
				ValueID: children[1].ID, ValueType: children[1].Type, ValueRequired: children[1].Required}
		}
	}
	for _, o := range other {
		if !slices.ContainsFunc(fields, func(f iceberg.NestedField) bool { return f.ID == o.ID }) {
			*lost = append(*lost, prefix+o.Name)
		}
	}
	return fields
}

// promotes reports whether to is a type that Iceberg lets a column of type from become.
func promotes(from, to iceberg.Type) bool {
	switch from := from.(type) {
	case iceberg.UnknownType:
		return !from.Equals(to)
	case iceberg.Int32Type:
		return to.Equals(iceberg.Int64Type{})
	case iceberg.Float32Type:
		return to.Equals(iceberg.Float64Type{})
	case iceberg.DateType:
		return to.Equals(iceberg.TimestampType{}) || to.Equals(iceberg.TimestampNsType{})
	case iceberg.DecimalType:
		wider, ok := to.(iceberg.DecimalType)
		return ok && wider.Precision() > from.Precision()
	}
	return false
}

// Schema is that of the records.
func (d *Diff) Schema() *arrow.Schema { return d.layout.schema }

// Read yields the records. It notes, through package progress, the columns that are not compared.
func (d *Diff) Read(ctx context.Context) values.Stream {
	if d.notCompared != nil && d.options.Select == nil {
		progress.Note(ctx, "Not compared, since only the snapshot compared from has them: %s.", strings.Join(d.notCompared, ", "))
	}
	return d.layout.records(func(yield func(chunk, error) bool) {
		change, err := d.files(ctx)
		if err != nil {
			yield(chunk{}, err)
			return
		}
		d.net(ctx, change)(yield)
	})
}

func (d *Diff) files(ctx context.Context) (fileChange, error) {
	if d.from == d.to {
		return fileChange{}, nil
	}
	var lists [][]manifest.File
	for listing, err := range manifest.Lists(quietly(ctx), d.table, []*metadata.Snapshot{d.from, d.to}) {
		if err != nil {
			return fileChange{}, err
		}
		lists = append(lists, listing.Files)
	}
	return d.finder.between(ctx, lists[0], lists[1])
}

// Totals counts the changes, and the updates by column.
func (d *Diff) Totals(ctx context.Context) (api.DiffTotals, error) {
	totals := api.DiffTotals{
		From: idOf(d.from), To: idOf(d.to), SchemaID: d.schema.ID,
		Key: names(d.key), Identifier: names(identifier(d.schema)), NotCompared: d.notCompared,
	}
	change, err := d.files(ctx)
	if err != nil {
		return totals, err
	}
	paths := map[string]bool{}
	for _, task := range slices.Concat(change.removed, change.added) {
		paths[task.File.Path] = true
	}
	totals.Files = len(paths)
	if len(change.removed) > 0 && len(change.added) > 0 {
		return totals, d.tally(d.net(ctx, change), &totals)
	}
	// Nothing can cancel, so no column need be read.
	counter := rows.NewReader(d.table, rows.Query{Filter: d.filter, Eager: true})
	if totals.Inserted, err = counter.Count(ctx, rows.TasksOf(change.added...)); err == nil {
		totals.Deleted, err = counter.Count(ctx, rows.TasksOf(change.removed...))
	}
	return totals, err
}

func (d *Diff) tally(changes chunks, totals *api.DiffTotals) error {
	byColumn := make([]int64, len(d.fields))
	for part, err := range changes {
		if err != nil {
			return err
		}
		cells := cellComparer{batch: part.batch}
		for row, k := range part.kinds {
			switch k {
			case inserted:
				totals.Inserted++
			case deleted:
				totals.Deleted++
			case before:
				totals.Updated++
				for _, column := range cells.changed(row) {
					byColumn[column]++
				}
			}
		}
	}
	for i, n := range byColumn {
		if n > 0 {
			totals.Columns = append(totals.Columns, api.ColumnChanges{Name: d.fields[i].Name, FieldID: d.fields[i].ID, Rows: n})
		}
	}
	slices.SortStableFunc(totals.Columns, func(a, b api.ColumnChanges) int { return cmp.Compare(b.Rows, a.Rows) })
	return nil
}

func idOf(s *metadata.Snapshot) string {
	if s == nil {
		return ""
	}
	return api.ID(s.ID)
}
