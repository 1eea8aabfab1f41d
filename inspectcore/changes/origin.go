package changes

import (
	"context"
	"fmt"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// OriginRequest names a cell: a column of the first row that lies at File and
// Pos, if File is set, and that matches Where.
type OriginRequest struct {
	api.Selector
	Column string
	Where  string
	api.OriginArgs
}

// Origin tells where a cell's value came from.
func Origin(ctx context.Context, t *source.Table, r OriginRequest) (api.Origin, error) {
	selected, err := t.Meta.Select(r.Selector)
	if err != nil {
		return api.Origin{}, err
	}
	readable := rows.Readable(t.Meta, selected.Schema)
	column, err := expr.Resolve(readable, r.Column, true)
	if err != nil {
		return api.Origin{}, err
	}
	filter, err := expr.Compile(r.Where, readable, true)
	if err != nil {
		return api.Origin{}, err
	}
	if r.File != "" {
		at, err := expr.Bind(expr.And(expr.Compare(rows.FileID, expr.OpEq, r.File), expr.Compare(rows.PosID, expr.OpEq, r.Pos)), rows.MetadataColumns(t.Meta), true)
		if err != nil {
			return api.Origin{}, err
		}
		filter = expr.Both(at, filter)
	}
	columns := []expr.Column{column, rows.MetadataColumn(t.Meta, rows.FileID), rows.MetadataColumn(t.Meta, rows.PosID)}
	reader := rows.NewReader(t, rows.Query{Columns: columns, Filter: filter, Limit: 1})
	planned := map[string]*manifest.Entry{}
	tasks := func(yield func(rows.Task, error) bool) {
		for task, err := range rows.Plan(ctx, t, selected.Snapshot, rows.PlanOptions{Filter: filter}) {
			if err == nil {
				planned[task.File.Path] = task.File
			}
			if !yield(task, err) {
				return
			}
		}
	}
	for batch, err := range reader.Read(ctx, tasks) {
		if err != nil {
			return api.Origin{}, err
		}
		file := planned[values.At(batch.Column(1), 0).(string)]
		origins, err := reader.Origins(ctx, file)
		if err != nil {
			return api.Origin{}, err
		}
		origin := describe(t, file, column, origins, values.At(batch.Column(0), 0))
		origin.Pos = values.At(batch.Column(2), 0).(int64)
		return origin, nil
	}
	return api.Origin{}, api.Errorf(api.BadArgument, "this snapshot has no such row").In(r.File).
		Try("Choose a snapshot that has the row, or follow it with blame.")
}

func describe(t *source.Table, file *manifest.Entry, column expr.Column, origins map[int]rows.Origin, v any) api.Origin {
	field := column.Field()
	from := origins[field.ID]
	o := api.Origin{
		Column: column.String(), FieldID: field.ID, Type: values.TypeName(field.Type), How: string(from.How), StoredName: from.Name,
		File: file.Path, Relative: t.Relative(file.Path), Format: file.Format,
		Partition: manifest.PartitionPath(t.Meta, file.SpecID, file.Partition), Commit: fileCommit(t.Meta, file.SnapshotID),
	}
	if v != nil {
		o.Value = new(values.Text(field.Type, v))
	}
	if from.Type != nil {
		o.StoredType = values.TypeName(from.Type)
	}
	promoted := anyPromoted(field, origins)
	if promoted && from.How == rows.ByFieldID {
		o.How = api.ValuePromoted
	}
	o.Why = explain(o, from.How, predates(t.Meta, file, field.ID))
	if promoted {
		o.Why += fmt.Sprintf(" It is read as %s, to which the column was promoted later.", o.Type)
	}
	return o
}

func anyPromoted(field iceberg.NestedField, origins map[int]rows.Origin) bool {
	for _, child := range values.Children(field.Type) {
		if anyPromoted(child, origins) {
			return true
		}
	}
	return promotes(origins[field.ID].Type, field.Type)
}

// predates reports whether the commit that added a file is known to have had no such field.
func predates(meta *metadata.Metadata, file *manifest.Entry, fieldID int) bool {
	added := meta.Snapshot(file.SnapshotID)
	if added == nil || added.SchemaID == nil || meta.Schema(*added.SchemaID) == nil {
		return false
	}
	_, had := meta.Schema(*added.SchemaID).FindFieldByID(fieldID)
	return !had
}

func explain(o api.Origin, how rows.How, predates bool) string {
	lacks := fmt.Sprintf("The file has no column with field id %d", o.FieldID)
	if predates {
		lacks = "The file was written before this column existed"
	}
	switch how {
	case rows.ByFieldID:
		if o.StoredName != o.Column {
			return fmt.Sprintf("The value is stored in the file, where field %d has the name %q and the type %s.", o.FieldID, o.StoredName, o.StoredType)
		}
		return fmt.Sprintf("The value is stored in the file, as %s.", o.StoredType)
	case rows.FromPartition:
		return lacks + ", so the value is taken from the file's partition."
	case rows.ByNameMapping:
		return fmt.Sprintf("The file's column %q (%s) has no field id, and the table's name mapping takes it for this column.", o.StoredName, o.StoredType)
	case rows.ByPosition:
		return fmt.Sprintf("The file has no field ids and the table no name mapping, so its column %q (%s) is matched by position.", o.StoredName, o.StoredType)
	case rows.InitialDefault:
		return lacks + ", so the value is the column's initial-default."
	case rows.Computed:
		return "This is a metadata column: it describes the row, and is no part of the table's schema."
	}
	return lacks + ", and the column has no initial-default, so the value is null."
}

func fileCommit(meta *metadata.Metadata, id int64) api.FileCommit {
	s := meta.Snapshot(id)
	if s == nil {
		return api.FileCommit{ID: api.ID(id), Expired: true}
	}
	return api.FileCommit{ID: api.ID(id), TimestampMs: s.TimestampMs, Operation: s.Operation(), Engine: s.Engine(), Job: jobOf(s)}
}
