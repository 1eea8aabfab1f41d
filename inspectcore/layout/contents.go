package layout

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/puffin"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/timeline"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Footer describes a data, delete or partition statistics file as it describes itself.
func (n *Node) Footer(ctx context.Context) (api.Footer, error) {
	format := strings.TrimPrefix(path.Ext(n.path), ".")
	switch {
	case n.entry != nil && !n.entry.IsDeletionVector():
		format = n.entry.Format
	case n.kind != api.NodePartitionStatistics:
		return api.Footer{}, n.lacks("footer")
	}
	reader, err := n.files.table.OpenData(ctx, n.path, format, n.size)
	if err != nil {
		return api.Footer{}, err
	}
	if described, ok := reader.(interface{ Footer() api.Footer }); ok {
		return described.Footer(), nil
	}
	footer := api.Footer{Columns: leafColumns(reader.Fields(), ""), RowGroupCount: len(reader.Splits())}
	for _, split := range reader.Splits() {
		footer.RowGroups = append(footer.RowGroups, api.RowGroup{Offset: split.Offset, Bytes: split.Length, FirstRow: split.FirstRow, Rows: split.Rows})
		footer.Rows += split.Rows
	}
	if format, ok := reader.(describer); ok {
		err = format.Describe(ctx, &footer)
	}
	return footer, err
}

// describer is a reader that can add to what its columns and splits tell.
type describer interface {
	Describe(context.Context, *api.Footer) error
}

func leafColumns(fields []datafile.Field, prefix string) (leaves []api.FooterColumn) {
	for _, field := range fields {
		if field.Kind == datafile.Primitive {
			leaves = append(leaves, api.FooterColumn{Name: prefix + field.Name, FieldID: field.ID, Type: values.TypeName(field.Type)})
		}
		leaves = append(leaves, leafColumns(field.Children, prefix+field.Name+".")...)
	}
	return leaves
}

// Blobs lists the blobs of a statistics file, or of the Puffin file that holds a deletion vector.
func (n *Node) Blobs(ctx context.Context) (api.Blobs, error) {
	if n.kind != api.NodeStatistics && n.kind != api.NodeDeletionVector {
		return api.Blobs{}, n.lacks("blobs")
	}
	file, err := n.files.table.File(n.path, n.size)
	if err != nil {
		return api.Blobs{}, err
	}
	footer, err := puffin.ReadFooter(ctx, file)
	if err != nil {
		return api.Blobs{}, err
	}
	blobs, names := api.Blobs{Properties: timeline.Properties(footer.Properties)}, n.files.fieldNames()
	for _, blob := range footer.Blobs {
		described := api.Blob{Type: string(blob.Type), Offset: blob.Offset, Bytes: blob.Length, Properties: timeline.Properties(blob.Properties)}
		for _, id := range blob.Fields {
			described.Columns = append(described.Columns, names.of([]int{int(id)})...)
		}
		if described.Snapshot = numbered(&blob.SnapshotID); blob.CompressionCodec != nil {
			described.Codec = *blob.CompressionCodec
		}
		blobs.Blobs = append(blobs.Blobs, described)
	}
	return blobs, nil
}

// Rows gives a data file's rows after deletes, each with its _pos, or the
// positions or keys that a delete file holds.
func (n *Node) Rows(ctx context.Context) (array.RecordReader, error) {
	switch n.kind {
	case api.NodeData:
		deletes, err := n.deletes(ctx)
		if err != nil {
			return nil, err
		}
		return n.read(ctx, n.rowColumns(), rows.Task{File: n.entry, Deletes: deletes}), nil
	case api.NodeEqualityDeletes:
		columns, err := n.keyColumns()
		if err != nil {
			return nil, err
		}
		return n.read(ctx, columns, rows.Task{File: n.entry}), nil
	case api.NodePositionDeletes, api.NodeDeletionVector:
		positions, err := rows.NewReader(n.files.table, rows.Query{}).PositionDeletes(ctx, n.entry, rows.PositionDeleteFields())
		if err != nil {
			return nil, err
		}
		return values.Reader(values.ArrowSchema(rows.PositionDeleteFields()), positions), nil
	}
	return nil, n.lacks("rows")
}

// DeletedRows gives the rows of a data file that the snapshot's deletes remove.
func (n *Node) DeletedRows(ctx context.Context) (array.RecordReader, error) {
	if n.kind != api.NodeData {
		return nil, n.lacks("deleted rows")
	}
	deletes, err := n.deletes(ctx)
	if err != nil {
		return nil, err
	}
	if len(deletes) == 0 {
		return values.Records(rows.OutputFields(n.rowColumns()), nil), nil
	}
	return n.read(ctx, n.rowColumns(), rows.Task{File: n.entry, DeletedBy: deletes}), nil
}

func (n *Node) read(ctx context.Context, columns []expr.Column, task rows.Task) array.RecordReader {
	reader := rows.NewReader(n.files.table, rows.Query{Columns: columns})
	return values.Reader(reader.Schema(), reader.Read(ctx, rows.TasksOf(task)))
}

func (n *Node) rowColumns() []expr.Column {
	columns, position := rows.Columns(n.files.Schema.Fields()), rows.MetadataColumn(n.files.table.Meta, rows.PosID)
	if _, taken := n.files.Schema.FindFieldByName(position.Field().Name); taken {
		return columns
	}
	return append([]expr.Column{position}, columns...)
}

// keyColumns finds an equality delete file's columns, which may since have been dropped.
func (n *Node) keyColumns() (columns []expr.Column, err error) {
	for _, id := range n.entry.EqualityIDs {
		column := rows.NewestColumn(n.files.table.Meta, id)
		if column == nil {
			return nil, api.Errorf(api.Corrupt, "no schema of the table has its equality field %d", id).In(n.path).
				Try("Look at its footer for the columns that it holds.")
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// deletes returns the delete files that apply to a data file. None applies to one that is no longer live.
func (n *Node) deletes(ctx context.Context) ([]*manifest.Entry, error) {
	if !n.entry.Live() {
		return nil, nil
	}
	index, err := rows.NewPlanner(n.files.table, rows.PlanOptions{}).Deletes(ctx, n.manifests)
	if err != nil {
		return nil, err
	}
	return index.For(n.entry)
}

// related yields the delete files that apply to a data file, or the data files that a delete file applies to.
func (n *Node) related(ctx context.Context) entries {
	if n.entry == nil {
		return failing(n.lacks("deletes"))
	}
	return func(yield func(*manifest.Entry, error) bool) {
		if n.kind == api.NodeData {
			deletes, err := n.deletes(ctx)
			if err != nil {
				yield(nil, err)
			}
			for _, d := range deletes {
				if !yield(d, nil) {
					break
				}
			}
			return
		}
		isNode := func(d *manifest.Entry) bool {
			return d.Path == n.path && numbered(d.ContentOffset) == numbered(n.entry.ContentOffset)
		}
		for task, err := range rows.PlanManifests(ctx, n.files.table, n.manifests, rows.PlanOptions{}) {
			if (err != nil || slices.ContainsFunc(task.Deletes, isNode)) && !yield(task.File, err) {
				return
			}
		}
	}
}
