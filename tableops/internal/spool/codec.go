package spool

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// Each value is one of these tags and then its content. Only the process that wrote it reads it.
const (
	tagNull byte = iota
	tagFalse
	tagTrue
	tagInt32
	tagInt64
	tagFloat32
	tagFloat64
	tagDecimal
	tagString
	tagBytes
	tagList
	tagMap
)

func appendList(buf []byte, list []any) []byte {
	buf = binary.AppendVarint(buf, int64(len(list)))
	for _, v := range list {
		buf = appendValue(buf, v)
	}
	return buf
}

func appendValue(buf []byte, v any) []byte {
	tagged := func(tag byte, n int64) []byte { return binary.AppendVarint(append(buf, tag), n) }
	switch v := v.(type) {
	case nil:
		return append(buf, tagNull)
	case bool:
		if v {
			return append(buf, tagTrue)
		}
		return append(buf, tagFalse)
	case int32:
		return tagged(tagInt32, int64(v))
	case int64:
		return tagged(tagInt64, v)
	case float32:
		return tagged(tagFloat32, int64(math.Float32bits(v)))
	case float64:
		return tagged(tagFloat64, int64(math.Float64bits(v)))
	case decimal128.Num:
		return binary.AppendVarint(tagged(tagDecimal, v.HighBits()), int64(v.LowBits()))
	case string:
		return append(tagged(tagString, int64(len(v))), v...)
	case []byte:
		return append(tagged(tagBytes, int64(len(v))), v...)
	case []any:
		return appendList(append(buf, tagList), v)
	case []values.Entry:
		buf = tagged(tagMap, int64(len(v)))
		for _, entry := range v {
			buf = appendValue(appendValue(buf, entry.Key), entry.Value)
		}
		return buf
	}
	panic(fmt.Sprintf("spool: a %T is not a value", v))
}

// decoder is what is left of a block.
type decoder []byte

func (d *decoder) take(n int64) []byte {
	taken := (*d)[:n]
	*d = (*d)[n:]
	return taken
}

func (d *decoder) number() int64 {
	n, size := binary.Varint(*d)
	d.take(int64(size))
	return n
}

func (d *decoder) list() []any {
	list := make([]any, d.number())
	for i := range list {
		list[i] = d.value()
	}
	return list
}

func (d *decoder) value() any {
	switch tag := d.take(1)[0]; tag {
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagInt32:
		return int32(d.number())
	case tagInt64:
		return d.number()
	case tagFloat32:
		return math.Float32frombits(uint32(d.number()))
	case tagFloat64:
		return math.Float64frombits(uint64(d.number()))
	case tagDecimal:
		return decimal128.New(d.number(), uint64(d.number()))
	case tagString:
		return string(d.take(d.number()))
	case tagBytes:
		return bytes.Clone(d.take(d.number()))
	case tagList:
		return d.list()
	case tagMap:
		entries := make([]values.Entry, d.number())
		for i := range entries {
			entries[i] = values.Entry{Key: d.value(), Value: d.value()}
		}
		return entries
	}
	return nil
}
