package parquetout

import (
	"encoding/binary"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// pageBytes keeps most pages within one zstd block, which compresses faster than several.
const pageBytes = 60 << 10

// field takes values apart into the levels and values of its leaves.
type field struct {
	def      uint8 // the level at which it is not null
	rep      uint8 // the level at which a list or map repeats
	optional bool
	children []*field
	leaves   []*leaf
}

// leaf gathers one column chunk.
type leaf struct {
	place
	physical format.Type
	width    int // of fixed-length values

	// The current page.
	reps, defs, plain []byte
	present           int

	dictionary dictionary

	page, compressed []byte // kept for their memory

	chunk []byte // finished pages
	meta  format.ColumnMetaData
}

// addRows adds a top-level column, ending pages only between rows.
func (f *field) addRows(a arrow.Array, encoder *zstd.Encoder) error {
	for row := 0; row < a.Len(); {
		if run := f.addRun(a, row); run > 0 {
			row += run
		} else if err := f.add(a, row, 0); err != nil {
			return err
		} else {
			row++
		}
		for _, l := range f.leaves {
			if l.pageSize() < pageBytes && !l.dictionary.spent() {
				continue
			}
			if err := l.endPage(encoder); err != nil {
				return err
			}
		}
	}
	return nil
}

// addRun adds some rows of a flat column without nulls at once, and returns how many.
func (f *field) addRun(a arrow.Array, first int) (rows int) {
	const runRows = 256
	if f.children != nil || a.NullN() > 0 {
		return 0
	}
	l := f.leaves[0]
	switch rows = min(a.Len()-first, runRows); a := a.(type) {
	case *array.Int32, *array.Int64, *array.Float32, *array.Float64, *array.Date32, *array.Time64, *array.Timestamp:
		l.addFixed(a.Data(), first, rows)
	case *array.String:
		for i := range rows {
			if l.addString(a.Value(first + i)); len(l.plain) >= pageBytes || l.dictionary.spent() {
				rows = i + 1
				break
			}
		}
	default:
		return 0
	}
	for range rows {
		l.defs = append(l.defs, f.def)
	}
	l.present += rows
	return rows
}

// addFixed adds values that Arrow and Parquet lay out alike.
func (l *leaf) addFixed(data arrow.ArrayData, first, count int) {
	width := data.DataType().(arrow.FixedWidthDataType).Bytes()
	l.plain = append(l.plain, data.Buffers()[1].Bytes()[(data.Offset()+first)*width:][:count*width]...)
}

func (f *field) addLevels(rep, def uint8) {
	for _, l := range f.leaves {
		l.reps, l.defs = append(l.reps, rep), append(l.defs, def)
	}
}

func (f *field) add(a arrow.Array, i int, rep uint8) error {
	_, isGroup := a.(*array.Struct)
	_, isUnknown := a.(*array.Null)
	if isUnknown || a.IsNull(i) || isGroup && len(f.children) == 0 {
		if !f.optional {
			return api.Errorf(api.Unsupported, "column %s has a null map key or half a variant, which Parquet cannot hold",
				f.leaves[0].path[0]).Try("Leave the column out, or choose another format.")
		}
		f.addLevels(rep, f.def-1)
		return nil
	}
	switch a := a.(type) {
	case *array.Struct:
		return f.addMembers(a, i, rep)
	case *array.Map:
		return f.addEntries(a, i, rep, func(at int, rep uint8) error { return f.addMembers(a.ListValues().(*array.Struct), at, rep) })
	case *array.List:
		return f.addEntries(a, i, rep, func(at int, rep uint8) error { return f.children[0].add(a.ListValues(), at, rep) })
	}
	f.addLevels(rep, f.def)
	f.leaves[0].addValue(a, i)
	return nil
}

func (f *field) addMembers(a *array.Struct, i int, rep uint8) error {
	for m, member := range f.children {
		if err := member.add(a.Field(m), i, rep); err != nil {
			return err
		}
	}
	return nil
}

func (f *field) addEntries(a array.ListLike, i int, rep uint8, add func(at int, rep uint8) error) error {
	start, end := a.ValueOffsets(i)
	if start == end {
		f.addLevels(rep, f.def)
	}
	for at := start; at < end; at, rep = at+1, f.rep {
		if err := add(int(at), rep); err != nil {
			return err
		}
	}
	return nil
}

func (l *leaf) addValue(a arrow.Array, i int) {
	switch a := a.(type) {
	case *array.Boolean:
		if l.present%8 == 0 {
			l.plain = append(l.plain, 0)
		}
		if a.Value(i) {
			l.plain[l.present/8] |= 1 << (l.present % 8)
		}
	case *array.String:
		l.addString(a.Value(i))
	case *array.Binary:
		l.plain = appendPlain(l.plain, a.ValueString(i))
	case *array.Decimal128:
		switch n := a.Value(i); l.physical {
		case format.Int32:
			l.plain = binary.LittleEndian.AppendUint32(l.plain, uint32(n.LowBits()))
		case format.Int64:
			l.plain = binary.LittleEndian.AppendUint64(l.plain, n.LowBits())
		default:
			var digits [16]byte
			binary.BigEndian.PutUint64(digits[:], uint64(n.HighBits()))
			binary.BigEndian.PutUint64(digits[8:], n.LowBits())
			l.plain = append(l.plain, digits[len(digits)-l.width:]...)
		}
	default:
		l.addFixed(a.Data(), i, 1)
	}
	l.present++
}

func (l *leaf) addString(text string) {
	if l.dictionary.closed {
		l.plain = appendPlain(l.plain, text)
	} else {
		l.dictionary.add(text)
	}
}

func (l *leaf) pageSize() int { return len(l.plain) + len(l.defs) + 4*len(l.dictionary.indices) }

func (l *leaf) endPage(encoder *zstd.Encoder) error {
	if len(l.defs) == 0 {
		return nil
	}
	page, err := appendLevels(l.page[:0], l.reps, l.rep)
	if err == nil {
		page, err = appendLevels(page, l.defs, l.def)
	}
	encoding := format.Plain
	if err == nil && len(l.dictionary.indices) > 0 {
		encoding = format.RLEDictionary
		page, err = l.dictionary.endPage(page)
	}
	if err != nil {
		return err
	}
	l.page = append(page, l.plain...)
	nulls := int64(len(l.defs) - l.present)
	l.chunk, err = l.appendPage(l.chunk, l.page, encoder, format.PageHeader{
		Type: format.DataPage,
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(len(l.defs)), Encoding: encoding, Statistics: format.Statistics{NullCount: nulls},
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	l.meta.NumValues += int64(len(l.defs))
	l.meta.Statistics.NullCount += nulls
	l.reps, l.defs, l.plain, l.present = l.reps[:0], l.defs[:0], l.plain[:0], 0
	return err
}

// dictionaryPage returns the page that must begin the chunk, if there is one.
func (l *leaf) dictionaryPage(encoder *zstd.Encoder) ([]byte, error) {
	if l.dictionary.len() == 0 {
		return nil, nil
	}
	return l.appendPage(nil, l.dictionary.plain, encoder, format.PageHeader{
		Type:                 format.DictionaryPage,
		DictionaryPageHeader: thrift.New(format.DictionaryPageHeader{NumValues: int32(l.dictionary.len()), Encoding: format.Plain}),
	})
}

func (l *leaf) appendPage(chunk, page []byte, encoder *zstd.Encoder, header format.PageHeader) ([]byte, error) {
	l.compressed = encoder.EncodeAll(page, l.compressed[:0])
	header.UncompressedPageSize, header.CompressedPageSize = int32(len(page)), int32(len(l.compressed))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	l.meta.TotalUncompressedSize += int64(len(encoded) + len(page))
	return append(append(chunk, encoded...), l.compressed...), err
}

func appendLevels(page, levels []byte, highest uint8) ([]byte, error) {
	if highest == 0 {
		return page, nil
	}
	runs, err := (&rle.Encoding{BitWidth: bits.Len8(highest)}).EncodeLevels(nil, levels)
	return append(binary.LittleEndian.AppendUint32(page, uint32(len(runs))), runs...), err
}
