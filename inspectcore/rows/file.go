package rows

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// boundFile is an open data or delete file whose columns are matched to some fields.
type boundFile struct {
	datafile.Reader
	entry    *manifest.Entry
	schema   *arrow.Schema
	bindings []*binding
	decode   []datafile.Column
}

func openFile(ctx context.Context, t *source.Table, entry *manifest.Entry) (datafile.Reader, error) {
	if err := refuseEncrypted(entry); err != nil {
		return nil, err
	}
	reader, err := t.OpenData(ctx, entry.Path, entry.Format, entry.FileSize)
	if err != nil {
		return nil, err
	}
	return datafile.Whole(reader, entry.Path, entry.FileSize, entry.RecordCount), nil
}

func refuseEncrypted(entry *manifest.Entry) error {
	if len(entry.KeyMetadata) == 0 {
		return nil
	}
	return api.Errorf(api.Unsupported, "this file is encrypted").In(entry.Path).
		Try("Read the table with an engine that holds its keys.")
}

func bindFile(names *naming, entry *manifest.Entry, reader datafile.Reader, fields []iceberg.NestedField) (*boundFile, error) {
	bindings, decode, err := newMatcher(names, entry).members(topLevel, fields, reader.Fields())
	if err != nil {
		return nil, api.Damaged(entry.Path, "data file", err)
	}
	arrowFields := make([]arrow.Field, len(bindings))
	for i, b := range bindings {
		b.compute(names, entry)
		arrowFields[i] = arrow.Field{Name: b.field.Name, Type: b.dataType, Nullable: true}
	}
	return &boundFile{reader, entry, arrow.NewSchema(arrowFields, nil), bindings, decode}, nil
}

// assemble turns decoded columns into a batch of the bound fields.
func (f *boundFile) assemble(batch datafile.Batch) (arrow.RecordBatch, error) {
	columns := make([]arrow.Array, len(f.bindings))
	for i, b := range f.bindings {
		column, err := b.build(batch)
		if err != nil {
			return nil, api.Damaged(f.entry.Path, "data file", err)
		}
		columns[i] = inherit(b.field.ID, column, f.entry, batch.FirstRow)
	}
	return array.NewRecordBatch(f.schema, columns, int64(batch.Rows)), nil
}

// each calls use with every row of the file, in batches.
func (f *boundFile) each(ctx context.Context, use func(arrow.RecordBatch) error) error {
	for _, split := range f.Splits() {
		for decoded, err := range f.Read(ctx, split, datafile.Query{Columns: f.decode}) {
			if err != nil {
				return err
			}
			batch, err := f.assemble(decoded)
			if err != nil {
				return err
			}
			if err := use(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

// stats describes the bound fields in some rows, given what the format knows of the stored ones.
func (f *boundFile) stats(stored values.StatsFunc, firstRow, count int64) values.StatsFunc {
	return func(id int) values.Stats {
		b := findBinding(f.bindings, id)
		switch {
		case id == PosID && count > 0:
			return values.Stats{Lower: firstRow, Upper: firstRow + count - 1, Values: count}
		case b == nil || id == PosID || id == RowID || id == LastUpdatedID:
		case b.stored != nil && stored != nil:
			return stored(id)
		case b.stored == nil && slices.Contains(f.bindings, b): // a member is null wherever its struct is
			return constantStats(b.constant)
		}
		return values.Unknown()
	}
}

// Origin tells where a file's values of one field come from.
type Origin struct {
	How How
	// Name and Type are the column's in the file, if the file supplies it.
	Name string
	Type iceberg.Type
}

// Origins opens a data file and tells where the values of each of the
// reader's columns come from, and of the fields inside them, by field id.
func (r *Reader) Origins(ctx context.Context, entry *manifest.Entry) (map[int]Origin, error) {
	reader, err := openFile(ctx, r.table, entry)
	if err != nil {
		return nil, err
	}
	file, err := bindFile(r.names, entry, reader, r.fields)
	if err != nil {
		return nil, err
	}
	origins := map[int]Origin{}
	var record func(b *binding, prefix string)
	record = func(b *binding, prefix string) {
		origin := Origin{How: b.how}
		if b.stored != nil {
			origin.Name, origin.Type = prefix+b.stored.Name, storedType(*b.stored)
		}
		origins[b.field.ID] = origin
		for _, child := range b.children {
			record(child, origin.Name+".")
		}
		if b.stored == nil {
			for _, member := range values.Children(b.field.Type) {
				record(&binding{field: member, how: b.how}, "")
			}
		}
	}
	for _, b := range file.bindings {
		record(b, "")
	}
	return origins, nil
}
