package values

import (
	"encoding/hex"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
)

// RowAppender appends the text of one row of the arrays that it was made for.
type RowAppender func(buf []byte, row int) []byte

// JSONObjects gives each row of some columns as an object, as [AppendJSON]
// would. It settles their types once, and boxes none of the common ones.
func JSONObjects(fields []iceberg.NestedField, columns []arrow.Array) RowAppender {
	type member struct {
		key   []byte // with the punctuation around it
		value RowAppender
	}
	members := make([]member, len(fields))
	for i, f := range fields {
		if i > 0 {
			members[i].key = []byte{','}
		}
		members[i] = member{append(AppendQuoted(members[i].key, f.Name), ':'), jsonColumn(f.Type, columns[i])}
	}
	return func(buf []byte, row int) []byte {
		buf = append(buf, '{')
		for i := range members {
			buf = members[i].value(append(buf, members[i].key...), row)
		}
		return append(buf, '}')
	}
}

func jsonColumn(t iceberg.Type, a arrow.Array) RowAppender {
	value := jsonValues(t, a)
	if a.NullN() == 0 {
		return value
	}
	return func(buf []byte, row int) []byte {
		if a.IsNull(row) {
			return append(buf, "null"...)
		}
		return value(buf, row)
	}
}

func jsonValues(t iceberg.Type, column arrow.Array) RowAppender {
	switch a := column.(type) {
	case *array.Int32:
		return func(buf []byte, row int) []byte { return strconv.AppendInt(buf, int64(a.Value(row)), 10) }
	case *array.Int64:
		return func(buf []byte, row int) []byte {
			return append(strconv.AppendInt(append(buf, '"'), a.Value(row), 10), '"')
		}
	case *array.Float64:
		return func(buf []byte, row int) []byte { return appendJSONFloat(buf, a.Value(row)) }
	case *array.Timestamp:
		return func(buf []byte, row int) []byte {
			return append(appendTimestamp(append(buf, '"'), t, int64(a.Value(row))), '"')
		}
	case *array.String:
		return func(buf []byte, row int) []byte { return AppendQuoted(buf, a.Value(row)) }
	case *array.Binary:
		if _, plain := t.(iceberg.BinaryType); plain {
			return func(buf []byte, row int) []byte { return append(hex.AppendEncode(append(buf, '"'), a.Value(row)), '"') }
		}
	case *array.Struct:
		if t, plain := t.(*iceberg.StructType); plain {
			members := make([]arrow.Array, a.NumField())
			for i := range members {
				members[i] = a.Field(i)
			}
			return JSONObjects(t.FieldList, members)
		}
	case *array.Map:
		keys, items := jsonColumn(t.(*iceberg.MapType).KeyType, a.Keys()), jsonColumn(t.(*iceberg.MapType).ValueType, a.Items())
		return jsonLists(a, func(buf []byte, i int) []byte {
			return append(items(append(keys(append(buf, '['), i), ','), i), ']')
		})
	case *array.List:
		return jsonLists(a, jsonColumn(t.(*iceberg.ListType).Element, a.ListValues()))
	}
	return func(buf []byte, row int) []byte { return AppendJSON(buf, t, At(column, row)) }
}

func jsonLists(a array.ListLike, element RowAppender) RowAppender {
	return func(buf []byte, row int) []byte {
		start, end := a.ValueOffsets(row)
		buf = append(buf, '[')
		for i := start; i < end; i++ {
			if i > start {
				buf = append(buf, ',')
			}
			buf = element(buf, int(i))
		}
		return append(buf, ']')
	}
}
