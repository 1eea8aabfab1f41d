package changes

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/timeline"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// OriginRequest names some cells: the Select columns, or else all, of the rows
// that match Where and that lie at File and Pos, if File is set.
type OriginRequest struct {
	api.Selector
	Select     []string
	Where      string
	IgnoreCase bool
	api.OriginArgs
}

// Origins tells where each cell's value came from, row by row. Mistakes in the
// request are reported at once, and files are read as the sequence advances.
func Origins(ctx context.Context, t *source.Table, r OriginRequest) (iter.Seq2[api.Origin, error], error) {
	scan, err := rows.NewScan(t, rows.Request{Selector: r.Selector, Select: r.Select, Where: r.Where, IgnoreCase: r.IgnoreCase})
	if err != nil {
		return nil, err
	}
	filter := scan.Filter
	if r.File != "" {
		at, err := expr.Bind(expr.And(expr.Compare(rows.FileID, expr.OpEq, r.File), expr.Compare(rows.PosID, expr.OpEq, r.Pos)), rows.MetadataColumns(t.Meta), true)
		if err != nil {
			return nil, err
		}
		filter = expr.Both(at, filter)
	}
	place := []expr.Column{rows.MetadataColumn(t.Meta, rows.FileID), rows.MetadataColumn(t.Meta, rows.PosID)}
	reader := rows.NewReader(t, rows.Query{Columns: slices.Concat(place, scan.Columns), Filter: filter})
	return func(yield func(api.Origin, error) bool) {
		planned := map[string]*manifest.Entry{}
		tasks := func(yield func(rows.Task, error) bool) {
			rows.Plan(ctx, t, scan.Selection.Snapshot, rows.PlanOptions{Filter: filter})(func(task rows.Task, err error) bool {
				if err == nil {
					planned[task.File.Path] = task.File
				}
				return yield(task, err)
			})
		}
		for batch, err := range reader.Read(ctx, tasks) {
			var file *manifest.Entry
			var origins map[int]rows.Origin
			if err == nil {
				file = planned[values.At(batch.Column(0), 0).(string)] // a batch comes from one file
				origins, err = reader.Origins(ctx, file)
			}
			if err != nil {
				yield(api.Origin{}, err)
				return
			}
			for row := range int(batch.NumRows()) {
				for i, column := range scan.Columns {
					origin := describe(t, file, column, origins, values.At(batch.Column(len(place)+i), row))
					if origin.Pos = values.At(batch.Column(1), row).(int64); !yield(origin, nil) {
						return
					}
				}
			}
		}
	}, nil
}

func describe(t *source.Table, file *manifest.Entry, column expr.Column, origins map[int]rows.Origin, v any) api.Origin {
	field := column.Field()
	from := origins[field.ID]
	o := api.Origin{
		Column: column.String(), FieldID: field.ID, Type: values.TypeName(field.Type), How: string(from.How), StoredName: from.Name,
		File: file.Path, Relative: t.Relative(file.Path), Format: file.Format,
		Partition: manifest.PartitionPath(t.Meta, file.SpecID, file.Partition), Commit: timeline.FileCommit(t.Meta, file.SnapshotID),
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
