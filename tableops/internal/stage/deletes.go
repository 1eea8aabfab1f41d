package stage

import (
	"context"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// WritePositionDeletes deletes rows, by data file path and position, from
// files of one partition of a v2 table.
func (s *Stage) WritePositionDeletes(ctx context.Context, p Partition, positions map[string][]int64) error {
	// Whole paths as bounds let readers tell which data files this applies to.
	kind := parquetKind{iceberg.EntryContentPosDeletes, positionsName, iceberg.PositionalDeleteSchema.Fields(), iceberg.Properties{table.DefaultWriteMetricsModeKey: "full"}}
	_, err := s.writeParquet(ctx, p, kind, func(yield func(arrow.RecordBatch, error) bool) {
		rows := array.NewRecordBuilder(memory.DefaultAllocator, values.ArrowSchema(kind.fields))
		for _, target := range slices.Sorted(maps.Keys(positions)) { // the spec orders deletes by path, then position
			for run := range slices.Chunk(slices.Sorted(slices.Values(positions[target])), 4096) {
				for range run {
					rows.Field(0).(*array.StringBuilder).Append(target)
				}
				rows.Field(1).(*array.Int64Builder).AppendValues(run, nil)
				if !yield(rows.NewRecordBatch(), nil) {
					return
				}
			}
		}
	})
	return err
}

// Vector is every deleted position of one data file of a v3 table, old and new.
type Vector struct {
	DataFile  string
	Partition Partition
	Deleted   *dv.RoaringPositionBitmap
}

// WriteVectors writes deletion vectors into one Puffin file. The caller
// removes those they replace.
func (s *Stage) WriteVectors(ctx context.Context, vectors []Vector) error {
	if len(vectors) == 0 {
		return nil
	}
	writer := dv.NewDVWriter(s.fs, func(int32) *iceberg.PartitionSpec { return iceberg.UnpartitionedSpec })
	partitions := map[string]Partition{}
	for _, vector := range vectors {
		writer.Load(vector.DataFile, vector.Deleted, 0, nil)
		partitions[vector.DataFile] = vector.Partition
	}
	files, err := writer.Flush(ctx, s.newPath(DataFolder(s.meta), vectorsName))
	for _, file := range files {
		s.add(entryOf(file, partitions[*file.ReferencedDataFile()]))
	}
	return err
}
