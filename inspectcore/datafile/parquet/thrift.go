package parquet

import (
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// These are the parts of the Thrift structures that reading needs. The ones in
// package format cannot tell an absent field id or null count from zero, and
// keep much that would only fill memory.

type fileMetadata struct {
	Schema       []schemaElement           `thrift:"2,required"`
	RowGroups    []rowGroup                `thrift:"4,required"`
	CreatedBy    string                    `thrift:"6,optional"`
	ColumnOrders []columnOrder             `thrift:"7,optional"`
	Encryption   thrift.Null[unreadStruct] `thrift:"8,optional"`
}

// columnOrder has neither field for an order that is not known here.
type columnOrder struct {
	ByType     thrift.Null[unreadStruct] `thrift:"1,optional"`
	TotalFloat thrift.Null[unreadStruct] `thrift:"2,optional"` // differs only in NaN and the zeros
}

type unreadStruct struct {
	Never bool `thrift:"100,optional"`
}

type schemaElement struct {
	Type       thrift.Null[format.Type]              `thrift:"1,optional"`
	TypeLength int32                                 `thrift:"2,optional"`
	Repetition format.FieldRepetitionType            `thrift:"3,optional"`
	Name       string                                `thrift:"4,required"`
	Children   int32                                 `thrift:"5,optional"`
	Converted  thrift.Null[deprecated.ConvertedType] `thrift:"6,optional"`
	Scale      int32                                 `thrift:"7,optional"`
	Precision  int32                                 `thrift:"8,optional"`
	FieldID    thrift.Null[int32]                    `thrift:"9,optional"`
	Logical    format.LogicalType                    `thrift:"10,optional"`
}

type rowGroup struct {
	Columns []columnChunk `thrift:"1,required"`
	Rows    int64         `thrift:"3,required"`
}

type columnChunk struct {
	FilePath          string        `thrift:"1,optional"`
	Meta              chunkMetadata `thrift:"3,optional"`
	OffsetIndexOffset int64         `thrift:"4,optional"`
	OffsetIndexLength int32         `thrift:"5,optional"`
	ColumnIndexOffset int64         `thrift:"6,optional"`
	ColumnIndexLength int32         `thrift:"7,optional"`
}

type chunkMetadata struct {
	Encodings        []format.Encoding       `thrift:"2,optional"`
	Codec            format.CompressionCodec `thrift:"4,required"`
	Values           int64                   `thrift:"5,required"`
	UncompressedSize int64                   `thrift:"6,required"`
	CompressedSize   int64                   `thrift:"7,required"`
	DataOffset       int64                   `thrift:"9,required"`
	DictionaryOffset int64                   `thrift:"11,optional"`
	Statistics       statistics              `thrift:"12,optional"`
}

type statistics struct {
	SignedMax []byte             `thrift:"1,optional"`
	SignedMin []byte             `thrift:"2,optional"`
	Nulls     thrift.Null[int64] `thrift:"3,optional"`
	Max       []byte             `thrift:"5,optional"`
	Min       []byte             `thrift:"6,optional"`
}

// start is the offset of the chunk's first page. Writers leave zero in either
// offset to mean that there is no such page.
func (m *chunkMetadata) start() int64 {
	if m.DictionaryOffset > 0 && (m.DictionaryOffset < m.DataOffset || m.DataOffset == 0) {
		return m.DictionaryOffset
	}
	return m.DataOffset
}

// unmarshal decodes one structure from the front of data and returns its
// length. Strings and byte slices in it point into data.
func unmarshal(data []byte, into any) (int, error) {
	r := &boundedReader{BytesReader: new(thrift.CompactProtocol).NewReaderFromBytes(data), size: len(data)}
	err := thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

const (
	maxThriftDepth = 32
	// maxThriftList bounds what is allocated for a list, where one byte can stand for a large struct.
	maxThriftList = 1 << 20
)

var errThriftShape = errors.New("its Thrift structures are nested as Parquet's never are")

// boundedReader keeps the Thrift decoder from allocating or recursing on the
// word of a damaged length.
type boundedReader struct {
	thrift.BytesReader
	size int
	open []int32 // at each depth, how many structs have yet to end
}

func (r *boundedReader) enter(structs int32) error {
	if r.open = append(r.open, structs); len(r.open) > maxThriftDepth {
		return errThriftShape
	}
	return nil
}

func (r *boundedReader) ReadField() (thrift.Field, error) {
	field, err := r.BytesReader.ReadField()
	switch last := len(r.open) - 1; {
	case err != nil:
	case field.Type == thrift.STRUCT:
		err = r.enter(1)
	case field.Type == thrift.MAP || field.Type == thrift.SET:
		err = errThriftShape
	case field.Type == thrift.STOP && last >= 0:
		if r.open[last]--; r.open[last] == 0 {
			r.open = r.open[:last]
		}
	}
	return field, err
}

func (r *boundedReader) ReadList() (thrift.List, error) {
	list, err := r.BytesReader.ReadList()
	switch {
	case err != nil:
	case int(list.Size) > r.size-r.BytesRead():
		err = io.ErrUnexpectedEOF
	case list.Size > maxThriftList:
		err = fmt.Errorf("it lists %d columns, row groups or pages, and the limit is %d", list.Size, maxThriftList)
	case list.Type == thrift.LIST || list.Type == thrift.MAP || list.Type == thrift.SET:
		err = errThriftShape
	case list.Type == thrift.STRUCT && list.Size > 0:
		err = r.enter(list.Size)
	}
	return list, err
}

// Discard is how the decoder skips a string it has no field for.
func (r *boundedReader) Discard(n int) (int, error) {
	return r.BytesReader.(interface{ Discard(int) (int, error) }).Discard(n)
}
