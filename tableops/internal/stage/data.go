package stage

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	icebergio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/parallel"
)

// FileSchema returns the Arrow schema of a data file: the table's current
// columns, then the two row lineage columns if asked for.
func (s *Stage) FileSchema(lineage bool) (*arrow.Schema, error) {
	return table.SchemaToArrowSchemaWithOptions(s.columns(lineage),
		table.ArrowSchemaOptions{IncludeFieldIDs: true, TableProperties: s.meta.Properties})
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
	schema, err := s.FileSchema(lineage)
	if err != nil {
		return nil, err
	}
	files := &renamingIO{WriteFileIO: s.fs, newPath: func() string { return s.newPath(s.partitionFolder(p), dataName) }}
	encoder, err := s.encoder(files)
	if err != nil {
		return nil, err
	}
	var options []table.WriteRecordOption
	if lineage {
		options = append(options, table.WithPreserveRowLineage(s.columns(true)))
	}
	var failure error // iceberg-go pulls the rows on a goroutine of its own, and may wrap or drop their error
	batches := func(yield func(arrow.RecordBatch, error) bool) {
		defer parallel.Recover(&failure)
		for batch, err := range rows {
			if failure = err; err != nil || !yield(retypeBatch(batch, schema), nil) {
				return
			}
		}
	}
	var paths []string
	for file, err := range table.WriteRecords(ctx, encoder, schema, batches, append(options, table.WithRecordBatchBufferSize(2))...) {
		if err != nil {
			return nil, err
		}
		path := files.pathOf(file.FilePath())
		s.add(file, path, p)
		paths = append(paths, path)
	}
	return paths, cmp.Or(failure, ctx.Err())
}

// retypeBatch gives a batch of package values' types the extension types and
// field names that iceberg-go expects. The buffers are the same.
func retypeBatch(batch arrow.RecordBatch, schema *arrow.Schema) arrow.RecordBatch {
	columns := make([]arrow.Array, batch.NumCols())
	for i, column := range batch.Columns() {
		columns[i] = array.MakeFromData(retype(column.Data(), schema.Field(i).Type))
	}
	return array.NewRecordBatch(schema, columns, batch.NumRows())
}

func retype(data arrow.ArrayData, to arrow.DataType) arrow.ArrayData {
	storage := to
	if extension, ok := to.(arrow.ExtensionType); ok {
		storage = extension.StorageType()
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		children[i] = retype(child, storage.(arrow.NestedType).Fields()[i].Type)
	}
	return array.NewData(to, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// encoder is an unpartitioned stand-in for the table, through which
// iceberg-go encodes rows and measures them but chooses no path.
func (s *Stage) encoder(files icebergio.IO) (*table.Table, error) {
	properties := iceberg.Properties{}
	maps.Copy(properties, s.meta.Properties)
	maps.DeleteFunc(properties, func(key, _ string) bool {
		return slices.Contains(table.ReservedProperties[:], key) || key == table.WriteDataPathKey || key == table.WriteMetadataPathKey
	})
	properties[table.WriteFormatDefaultKey] = "parquet"
	if bounded, ok := s.fs.(interface{ LargestFile() int64 }); ok {
		target := properties.GetInt(table.WriteTargetFileSizeBytesKey, table.WriteTargetFileSizeBytesDefault)
		properties[table.WriteTargetFileSizeBytesKey] = strconv.FormatInt(min(int64(target), bounded.LargestFile()), 10)
	}
	builder, err := table.NewMetadataBuilder(3) // which takes any schema, even a v2 table's that has defaults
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
