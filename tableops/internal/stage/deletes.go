package stage

import (
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/table/dv"
)

// WritePositionDeletes deletes rows, by data file path and position, from
// files of one partition of a v2 table.
func (s *Stage) WritePositionDeletes(p Partition, positions map[string][]int64) error {
	schema, err := table.SchemaToArrowSchema(iceberg.PositionalDeleteSchema, nil, true, false)
	if err != nil {
		return err
	}
	path := s.newPath(s.partitionFolder(p), positionsName)
	var writer *pqarrow.FileWriter
	size, err := s.writeFile(path, func(out io.Writer) error {
		writer, err = pqarrow.NewFileWriter(schema, out, parquet.NewWriterProperties(
			parquet.WithCompression(compress.Codecs.Zstd), parquet.WithDictionaryFor("pos", false)), pqarrow.DefaultWriterProps())
		if err != nil {
			return err
		}
		rows := array.NewRecordBuilder(memory.DefaultAllocator, schema)
		for _, target := range slices.Sorted(maps.Keys(positions)) { // the spec orders deletes by path, then position
			for run := range slices.Chunk(slices.Sorted(slices.Values(positions[target])), 4096) {
				for range run {
					rows.Field(0).(*array.StringBuilder).Append(target)
				}
				rows.Field(1).(*array.Int64Builder).AppendValues(run, nil)
				if err := writer.WriteBuffered(rows.NewRecordBatch()); err != nil {
					return errors.Join(err, writer.Close())
				}
			}
		}
		return writer.Close()
	})
	if err != nil {
		return err
	}
	footer, err := writer.FileMetadata()
	if err != nil {
		return err
	}
	file, err := table.DataFileFromMetadata(table.DataFileArgs{
		Schema: iceberg.PositionalDeleteSchema, Spec: *iceberg.UnpartitionedSpec, Format: iceberg.ParquetFile,
		Metadata: footer, FilePath: path, FileSize: size, Content: iceberg.EntryContentPosDeletes,
		// Whole paths as bounds let readers tell which data files this applies to.
		Properties: iceberg.Properties{table.DefaultWriteMetricsModeKey: "full"},
	})
	if err != nil {
		return err
	}
	s.add(file, path, p)
	return nil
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
		s.add(file, file.FilePath(), partitions[*file.ReferencedDataFile()])
	}
	return err
}
