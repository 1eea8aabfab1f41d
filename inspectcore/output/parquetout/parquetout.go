// Package parquetout streams records out as one Parquet file.
//
// It writes zstd-compressed pages, plain or with a dictionary of strings, which every
// reader knows, with Iceberg's field ids and physical types. It takes the Thrift encoder and level
// encoding from parquet-go but not that library's writer, which would add
// megabytes to the browser's download.
package parquetout

import (
	"encoding/binary"
	"io"
	"runtime"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"golang.org/x/sync/errgroup"

	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const (
	magic = "PAR1"

	// A row group is held, compressed, until it reaches either size.
	groupBytes = 16 << 20
	groupRows  = 1 << 20
)

type writer struct {
	out     io.Writer
	offset  int64
	zstd    *zstd.Encoder
	columns []*field
	leaves  []*leaf
	rows    int64 // in the current row group
	footer  format.FileMetaData
}

// Write streams every record to w. If the records end in an error, the file is
// left without its footer, so that no reader takes it for the whole answer.
func Write(w io.Writer, records array.RecordReader) error {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderCRC(false))
	if err != nil {
		return err
	}
	file := &writer{out: w, zstd: encoder, footer: format.FileMetaData{
		Version: 1, CreatedBy: "bergscope", RowGroups: thrift.Slice[format.RowGroup]{},
	}}
	if err := file.describe(values.FieldsOf(records.Schema())); err != nil {
		return err
	}
	for batch, err := range values.Batches(records) {
		if err == nil {
			err = file.add(batch)
		}
		if err != nil {
			return err
		}
	}
	return file.close()
}

func (w *writer) add(batch arrow.RecordBatch) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, column := range w.columns {
		group.Go(func() (err error) {
			defer parallel.Recover(&err)
			return column.addRows(batch.Column(i), w.zstd)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	w.rows += batch.NumRows()
	held := 0
	for _, l := range w.leaves {
		held += len(l.chunk) + l.pageSize() + len(l.dictionary.plain)
	}
	if held < groupBytes && w.rows < groupRows {
		return nil
	}
	return w.endGroup()
}

// write puts the magic before the first bytes, so a request that fails at once
// writes nothing.
func (w *writer) write(data []byte) (offset int64, err error) {
	if w.offset == 0 {
		if _, err := io.WriteString(w.out, magic); err != nil {
			return 0, err
		}
		w.offset = int64(len(magic))
	}
	offset = w.offset
	w.offset += int64(len(data))
	_, err = w.out.Write(data)
	return offset, err
}

func (w *writer) endGroup() error {
	if w.rows == 0 {
		return nil
	}
	group := format.RowGroup{
		NumRows: w.rows, Columns: thrift.Slice[format.ColumnChunk]{}, Ordinal: int16(len(w.footer.RowGroups)),
	}
	for _, l := range w.leaves {
		meta, err := w.writeChunk(l)
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
		l.chunk, l.meta, l.dictionary = l.chunk[:0], format.ColumnMetaData{}, dictionary{}
	}
	w.footer.RowGroups = append(w.footer.RowGroups, group)
	w.footer.NumRows, w.rows = w.footer.NumRows+w.rows, 0
	return nil
}

func (w *writer) writeChunk(l *leaf) (meta format.ColumnMetaData, err error) {
	if err := l.endPage(w.zstd); err != nil {
		return meta, err
	}
	dictionary, err := l.dictionaryPage(w.zstd)
	if err != nil {
		return meta, err
	}
	meta = l.meta
	meta.Type, meta.PathInSchema, meta.Codec = l.physical, l.path, format.Zstd
	meta.Encoding = thrift.Slice[format.Encoding]{format.Plain, format.RLE}
	meta.TotalCompressedSize = int64(len(dictionary) + len(l.chunk))
	if dictionary != nil {
		meta.Encoding = append(meta.Encoding, format.RLEDictionary)
		if meta.DictionaryPageOffset, err = w.write(dictionary); err != nil {
			return meta, err
		}
	}
	meta.DataPageOffset, err = w.write(l.chunk)
	return meta, err
}

func (w *writer) close() error {
	if err := w.endGroup(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	_, err = w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	return err
}
