package rows

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// PositionDeleteFields returns the two columns that every position delete has.
func PositionDeleteFields() []iceberg.NestedField {
	return []iceberg.NestedField{
		{ID: DeletePathID, Name: "file_path", Type: iceberg.StringType{}, Required: true},
		{ID: DeletePosID, Name: "pos", Type: iceberg.Int64Type{}, Required: true},
	}
}

// PositionDeletes opens a position delete file or a deletion vector, to read its
// own records. fields are any of file_path, pos and row, by their reserved ids.
func (r *Reader) PositionDeletes(ctx context.Context, d *manifest.Entry, fields []iceberg.NestedField) (values.Stream, error) {
	if d.IsDeletionVector() {
		return r.vectorRecords(ctx, d, fields)
	}
	positions, err := r.openPositions(ctx, d)
	if err != nil {
		return nil, err
	}
	fields = slices.Clone(fields)
	names := &naming{meta: r.table.Meta, mapped: map[int]map[string]int{topLevel: {}}}
	for i, f := range fields {
		if at := slices.Index([]int{DeletePathID, DeletePosID}, f.ID); at >= 0 {
			fields[i].ID = positions.bindings[at].field.ID
		}
		names.mapped[topLevel][f.Name] = fields[i].ID
	}
	// With no partition to fill it in, a row that the file leaves out is null.
	file, err := bindFile(names, &manifest.Entry{Path: d.Path, SpecID: d.SpecID}, positions.Reader, fields)
	if err != nil {
		return nil, err
	}
	return func(yield func(arrow.RecordBatch, error) bool) {
		stopped := errors.New("stopped")
		err := file.each(ctx, func(batch arrow.RecordBatch) error {
			if !yield(batch, nil) {
				return stopped
			}
			return nil
		})
		if err != nil && !errors.Is(err, stopped) {
			yield(nil, err)
		}
	}, nil
}

func (r *Reader) vectorRecords(ctx context.Context, d *manifest.Entry, fields []iceberg.NestedField) (values.Stream, error) {
	positions, err := r.readVector(ctx, d)
	if err != nil {
		return nil, err
	}
	const batchRows = 8192
	schema := values.ArrowSchema(fields)
	return func(yield func(arrow.RecordBatch, error) bool) {
		iterator, chunk := positions.ManyIterator(), make([]uint32, batchRows)
		for n := iterator.NextMany(chunk); n > 0; n = iterator.NextMany(chunk) {
			columns := make([]arrow.Array, len(fields))
			for i, f := range fields {
				columns[i] = vectorColumn(f.ID, schema.Field(i).Type, d.ReferencedDataFile, chunk[:n])
			}
			if !yield(array.NewRecordBatch(schema, columns, int64(n)), nil) {
				return
			}
		}
	}, nil
}

func vectorColumn(fieldID int, dt arrow.DataType, dataFile string, positions []uint32) arrow.Array {
	switch fieldID {
	case DeletePathID:
		return values.Repeat(dt, dataFile, len(positions))
	case DeletePosID:
		b := values.NewBuilder(dt).(*array.Int64Builder)
		for _, position := range positions {
			b.Append(int64(position))
		}
		return b.NewArray()
	}
	return values.Repeat(dt, nil, len(positions))
}
