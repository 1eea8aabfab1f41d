package stage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	parquetmeta "github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// parquetKind is what sets data files and position delete files apart.
type parquetKind struct {
	content iceberg.ManifestEntryContent
	name    string
	fields  []iceberg.NestedField
	metrics iceberg.Properties
}

// WriteRows writes rows of one partition, in order, as Parquet files that follow the table's write
// properties, and returns their paths. The batches have the columns of [Stage.Fields].
func (s *Stage) WriteRows(ctx context.Context, p Partition, lineage bool, rows values.Stream) ([]string, error) {
	return s.writeParquet(ctx, p, parquetKind{iceberg.EntryContentData, dataName, s.Fields(lineage), s.meta.Properties}, rows)
}

// Fields returns the table's current columns, and then the two of row lineage if asked for.
func (s *Stage) Fields(lineage bool) []iceberg.NestedField {
	fields := s.meta.CurrentSchema().Fields()
	if lineage {
		return slices.Concat(fields, []iceberg.NestedField{iceberg.RowID(), iceberg.LastUpdatedSequenceNumber()})
	}
	return fields
}

func (s *Stage) writeParquet(ctx context.Context, p Partition, kind parquetKind, batches values.Stream) (paths []string, _ error) {
	schema, properties := fileSchema(kind.fields), iceberg.Properties(s.meta.Properties)
	settings, err := writerProperties(properties, schema)
	if err != nil {
		return nil, err
	}
	groupBytes := int64(properties.GetInt(table.ParquetRowGroupSizeBytesKey, table.ParquetRowGroupSizeBytesDefault))
	fileBytes := int64(properties.GetInt(table.WriteTargetFileSizeBytesKey, table.WriteTargetFileSizeBytesDefault))
	if bounded, ok := s.fs.(interface{ LargestFile() int64 }); ok {
		fileBytes = min(fileBytes, bounded.LargestFile())
	}

	next, stop := iter.Pull2(batches)
	defer stop()
	batch, failure, more := next()
	// fill takes batches until the file is full.
	fill := func(writer *pqarrow.FileWriter) error {
		for full := false; more && failure == nil && !full; batch, failure, more = next() {
			if writer.RowGroupTotalBytesWritten() >= max(groupBytes, 1) {
				if err := writer.NewBufferedRowGroupChecked(); err != nil {
					return err
				}
			}
			if err := cmp.Or(ctx.Err(), writer.WriteBuffered(retypeBatch(batch, schema))); err != nil {
				return err
			}
			full = writer.TotalBytesWritten()+writer.RowGroupTotalBytesWritten() >= fileBytes
		}
		return failure
	}
	for more && failure == nil {
		var footer *parquetmeta.FileMetaData
		path := s.newPath(s.partitionFolder(p), kind.name)
		size, err := s.writeFile(path, func(out io.Writer) error {
			writer, err := pqarrow.NewFileWriter(schema, out, settings, pqarrow.DefaultWriterProps())
			if err != nil {
				return err
			}
			if err = errors.Join(fill(writer), writer.Close()); err == nil {
				footer, err = writer.FileMetadata()
			}
			return err
		})
		if err == nil {
			err = s.addParquet(path, size, p, kind, footer)
		}
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, failure
}

func writerProperties(p iceberg.Properties, schema *arrow.Schema) (*parquet.WriterProperties, error) {
	isOn := func(value string) bool { return strings.EqualFold(value, "true") }
	settings := []parquet.WriterProperty{
		parquet.WithStoreDecimalAsInteger(true), // up to 18 digits, as the spec has it
		parquet.WithMaxRowGroupLength(int64(max(p.GetInt(table.ParquetRowGroupLimitKey, table.ParquetRowGroupLimitDefault), 1))),
		parquet.WithDataPageSize(int64(p.GetInt(table.ParquetPageSizeBytesKey, table.ParquetPageSizeBytesDefault))),
		parquet.WithDictionaryPageSizeLimit(int64(p.GetInt(table.ParquetDictSizeBytesKey, table.ParquetDictSizeBytesDefault))),
		parquet.WithDictionaryDefault(isOn(p.Get("parquet.enable.dictionary", "true"))),
		parquet.WithMaxBloomFilterBytes(int64(p.GetInt(table.ParquetBloomFilterMaxBytesKey, table.ParquetBloomFilterMaxBytesDefault))),
		parquet.WithCompression(codecNamed(p[table.ParquetCompressionKey])),
	}
	if level := p.GetInt(table.ParquetCompressionLevelKey, math.MinInt); level != math.MinInt {
		settings = append(settings, parquet.WithCompressionLevel(level))
	}
	for key, value := range p {
		if column, ok := strings.CutPrefix(key, table.ParquetBloomFilterColumnEnabledKeyPrefix+"."); ok {
			settings = append(settings, parquet.WithBloomFilterEnabledFor(column, isOn(value)))
		}
	}
	columns, err := pqarrow.ToParquet(schema, parquet.NewWriterProperties(settings...), pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	for i := range columns.NumColumns() { // a dictionary is kept only where it saves bytes
		settings = append(settings, parquet.WithDictionaryCostFallbackFor(columns.Column(i).Path(), true))
	}
	return parquet.NewWriterProperties(settings...), nil
}

// codecNamed gives Zstandard, Iceberg's default, in place of a codec that arrow-go cannot write.
func codecNamed(name string) compress.Compression {
	switch strings.ToLower(name) {
	case "uncompressed":
		return compress.Codecs.Uncompressed
	case "snappy":
		return compress.Codecs.Snappy
	case "gzip":
		return compress.Codecs.Gzip
	case "brotli":
		return compress.Codecs.Brotli
	case "lz4_raw", "lz4raw":
		return compress.Codecs.Lz4Raw
	}
	return compress.Codecs.Zstd
}

// addParquet lists a file with the metrics of its footer.
func (s *Stage) addParquet(path string, size int64, p Partition, kind parquetKind, footer *parquetmeta.FileMetaData) error {
	file, err := table.DataFileFromMetadata(table.DataFileArgs{
		Schema: iceberg.NewSchema(0, kind.fields...), Spec: *iceberg.UnpartitionedSpec, Format: iceberg.ParquetFile,
		Metadata: footer, FilePath: path, FileSize: size, Content: kind.content, Properties: kind.metrics,
	})
	if err != nil {
		return err
	}
	unbounded, err := unboundedColumns(footer)
	if err != nil {
		return err
	}
	e, isWrong := entryOf(file, p), func(bound manifest.Stat[[]byte]) bool { return unbounded[bound.FieldID] }
	e.LowerBounds, e.UpperBounds = slices.DeleteFunc(e.LowerBounds, isWrong), slices.DeleteFunc(e.UpperBounds, isWrong)
	s.add(e)
	return nil
}

// unboundedColumns finds the columns that have values but no bounds in some row group, as happens
// with very long strings. iceberg-go takes the other groups' bounds for the file's, which would hide rows.
func unboundedColumns(footer *parquetmeta.FileMetaData) (map[int]bool, error) {
	unbounded := map[int]bool{}
	for g := range footer.NumRowGroups() {
		group := footer.RowGroup(g)
		for c := range group.NumColumns() {
			chunk, err := group.ColumnChunk(c)
			if err != nil {
				return nil, err
			}
			stats, err := chunk.Statistics()
			if err != nil || stats == nil || !stats.HasMinMax() && stats.NullCount() < chunk.NumValues() {
				unbounded[int(footer.Schema.Column(c).SchemaNode().FieldID())] = true
			}
		}
	}
	return unbounded, nil
}
