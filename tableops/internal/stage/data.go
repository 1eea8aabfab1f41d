package stage

import (
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
)

// FileSchema returns the Arrow schema that WriteRows takes: the table's
// current columns, then the two row lineage columns if asked for.
func (s *Stage) FileSchema(lineage bool) (*arrow.Schema, error) {
	return table.SchemaToArrowSchemaWithOptions(s.columns(lineage),
		table.ArrowSchemaOptions{IncludeFieldIDs: true, TableProperties: s.meta.Properties()})
}

func (s *Stage) columns(lineage bool) *iceberg.Schema {
	schema := s.meta.CurrentSchema()
	if !lineage {
		return schema
	}
	return iceberg.NewSchema(schema.ID, slices.Concat(schema.Fields(),
		[]iceberg.NestedField{iceberg.RowID(), iceberg.LastUpdatedSequenceNumber()})...)
}

// WriteRows writes rows of one partition, in order, as Parquet files that
// follow the table's write properties, and returns their paths.
func (s *Stage) WriteRows(ctx context.Context, p Partition, lineage bool, rows iter.Seq2[arrow.RecordBatch, error]) ([]string, error) {
	at, err := s.place(p)
	if err != nil {
		return nil, err
	}
	schema, err := s.FileSchema(lineage)
	if err != nil {
		return nil, err
	}
	files := &renamingIO{WriteFileIO: s.fs, newPath: func() string { return s.newPath(at.dir, "", ".parquet") }}
	encoder, err := s.encoder(files)
	if err != nil {
		return nil, err
	}
	var options []table.WriteRecordOption
	if lineage {
		options = append(options, table.WithPreserveRowLineage(s.columns(true)))
	}
	retained := func(yield func(arrow.RecordBatch, error) bool) { // WriteRecords releases what it is given
		for batch, err := range rows {
			if err == nil {
				batch.Retain()
			}
			if !yield(batch, err) {
				return
			}
		}
	}
	var paths []string
	for file, err := range table.WriteRecords(ctx, encoder, schema, retained, append(options, table.WithRecordBatchBufferSize(2))...) {
		if err != nil {
			return nil, err
		}
		if file, err = describe(file, files.pathOf(file.FilePath()), at); err != nil {
			return nil, err
		}
		s.add(file)
		paths = append(paths, file.FilePath())
	}
	return paths, nil
}

// encoder is an unpartitioned stand-in for the table, through which
// iceberg-go encodes rows and measures them but chooses no path.
func (s *Stage) encoder(files icebergio.IO) (*table.Table, error) {
	properties := iceberg.Properties{}
	maps.Copy(properties, s.meta.Properties())
	maps.DeleteFunc(properties, func(key, _ string) bool {
		return slices.Contains(table.ReservedProperties[:], key) || key == table.WriteDataPathKey || key == table.WriteMetadataPathKey
	})
	properties[table.WriteFormatDefaultKey] = "parquet"
	builder, err := table.NewMetadataBuilder(s.meta.Version())
	if err != nil {
		return nil, err
	}
	unsorted := table.UnsortedSortOrder
	for _, err := range []error{
		builder.SetLoc("/encoder"), builder.SetProperties(properties),
		builder.AddSchema(s.meta.CurrentSchema()), builder.SetCurrentSchemaID(-1),
		builder.AddPartitionSpec(iceberg.UnpartitionedSpec, true), builder.SetDefaultSpecID(-1),
		builder.AddSortOrder(&unsorted), builder.SetDefaultSortOrderID(-1),
	} {
		if err != nil {
			return nil, err
		}
	}
	meta, err := builder.Build()
	if err != nil {
		return nil, err
	}
	return table.New(nil, meta, "", func(context.Context) (icebergio.IO, error) { return files, nil }, nil), nil
}

// describe returns file's measurements under its real path and partition.
func describe(file iceberg.DataFile, path string, at placed) (iceberg.DataFile, error) {
	builder, err := iceberg.NewDataFileBuilder(at.spec, file.ContentType(), path, file.FileFormat(),
		at.values, nil, nil, file.Count(), file.FileSizeBytes())
	if err != nil {
		return nil, err
	}
	const v1BlockSize = 64 << 20 // v1 requires the field; no reader uses it
	return builder.BlockSizeInBytes(v1BlockSize).SplitOffsets(file.SplitOffsets()).ColumnSizes(file.ColumnSizes()).
		ValueCounts(file.ValueCounts()).NullValueCounts(file.NullValueCounts()).NaNValueCounts(file.NaNValueCounts()).
		LowerBoundValues(file.LowerBoundValues()).UpperBoundValues(file.UpperBoundValues()).Build(), nil
}

// renamingIO puts each file that iceberg-go names at a path of our choosing.
type renamingIO struct {
	icebergio.WriteFileIO
	newPath func() string
	mu      sync.Mutex
	paths   map[string]string
}

func (r *renamingIO) pathOf(name string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.paths == nil {
		r.paths = map[string]string{}
	}
	if r.paths[name] == "" {
		r.paths[name] = r.newPath()
	}
	return r.paths[name]
}

func (r *renamingIO) Create(name string) (icebergio.FileWriter, error) {
	return r.WriteFileIO.Create(r.pathOf(name))
}

func (r *renamingIO) Remove(name string) error { return r.WriteFileIO.Remove(r.pathOf(name)) }
