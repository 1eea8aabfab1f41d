package values

import (
	"encoding/binary"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/variant"
)

// appendVariant appends what a variant holds, as JSON. File readers refuse a
// malformed variant; one from elsewhere is described, not guessed at.
func appendVariant(buf []byte, v any) []byte {
	names, encoded, err := openVariant(v)
	if err != nil {
		return AppendQuoted(buf, "unreadable: "+err.Error())
	}
	return appendCheckedVariant(buf, names, encoded)
}

func openVariant(v any) (names variant.Names, encoded []byte, err error) {
	pair := v.([]any)
	metadata, _ := pair[0].([]byte)
	encoded, _ = pair[1].([]byte)
	names, _ = variant.ParseNames(metadata) // Check reports its error
	return names, encoded, variant.Check(metadata, encoded)
}

// appendVariantKey identifies a variant up to what shredding may change: the
// order of an object's fields, and the width and scale of an exact number.
func appendVariantKey(buf []byte, v any) []byte {
	names, encoded, err := openVariant(v)
	if err != nil {
		return AppendValueKey(append(buf, math.MaxUint8), v)
	}
	return appendCheckedVariantKey(buf, names, encoded)
}

func appendCheckedVariantKey(buf []byte, names variant.Names, encoded []byte) []byte {
	value, _ := variant.Parse(encoded)
	switch value.Kind {
	case variant.Object:
		return appendUnordered(append(buf, byte(value.Kind)), len(value.Members), func(i int) []byte {
			name, _ := names.Name(value.Members[i].ID)
			return appendCheckedVariantKey(appendBytesKey(nil, name), names, value.Members[i].Encoded)
		})
	case variant.Array:
		buf = binary.AppendUvarint(append(buf, byte(value.Kind)), uint64(len(value.Members)))
		for _, member := range value.Members {
			buf = appendCheckedVariantKey(buf, names, member.Encoded)
		}
		return buf
	case variant.Int8, variant.Int16, variant.Int32, variant.Int64, variant.Decimal4, variant.Decimal8, variant.Decimal16:
		digits := Text(variantLeaf(value))
		if strings.Contains(digits, ".") {
			digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
		}
		return appendBytesKey(append(buf, byte(variant.Decimal16)), digits)
	}
	_, leaf := variantLeaf(value)
	return AppendValueKey(append(buf, byte(value.Kind)), leaf)
}

func appendCheckedVariant(buf []byte, names variant.Names, encoded []byte) []byte {
	value, _ := variant.Parse(encoded)
	switch value.Kind {
	case variant.Object:
		return appendJoined(buf, '{', '}', len(value.Members), func(buf []byte, i int) []byte {
			name, _ := names.Name(value.Members[i].ID)
			return appendCheckedVariant(append(AppendQuoted(buf, string(name)), ':'), names, value.Members[i].Encoded)
		})
	case variant.Array:
		return appendJoined(buf, '[', ']', len(value.Members), func(buf []byte, i int) []byte {
			return appendCheckedVariant(buf, names, value.Members[i].Encoded)
		})
	}
	t, v := variantLeaf(value)
	return AppendJSON(buf, t, v)
}

// variantLeaf returns a primitive as a value of the Iceberg type like it.
func variantLeaf(leaf variant.Value) (iceberg.Type, any) {
	switch data := leaf.Data; leaf.Kind {
	case variant.True, variant.False:
		return iceberg.BooleanType{}, leaf.Kind == variant.True
	case variant.Int8, variant.Int16, variant.Int32:
		return iceberg.Int32Type{}, int32(signExtend(data))
	case variant.Int64:
		return iceberg.Int64Type{}, signExtend(data)
	case variant.Float:
		return iceberg.Float32Type{}, math.Float32frombits(binary.LittleEndian.Uint32(data))
	case variant.Double:
		return iceberg.Float64Type{}, math.Float64frombits(binary.LittleEndian.Uint64(data))
	case variant.Decimal4, variant.Decimal8:
		return iceberg.DecimalTypeOf(38, int(data[0])), decimal128.FromI64(signExtend(data[1:]))
	case variant.Decimal16:
		return iceberg.DecimalTypeOf(38, int(data[0])), decimal128.New(signExtend(data[9:]), binary.LittleEndian.Uint64(data[1:]))
	case variant.Date:
		return iceberg.DateType{}, int32(signExtend(data))
	case variant.Time:
		return iceberg.TimeType{}, signExtend(data)
	case variant.Timestamp:
		return iceberg.TimestampType{}, signExtend(data)
	case variant.TimestampTz:
		return iceberg.TimestampTzType{}, signExtend(data)
	case variant.TimestampNs:
		return iceberg.TimestampNsType{}, signExtend(data)
	case variant.TimestampTzNs:
		return iceberg.TimestampTzNsType{}, signExtend(data)
	case variant.String:
		return iceberg.StringType{}, string(data)
	case variant.Binary:
		return iceberg.BinaryType{}, data
	case variant.UUID:
		return iceberg.UUIDType{}, data
	}
	return iceberg.UnknownType{}, nil
}

// signExtend reads a little-endian integer of up to 8 bytes.
func signExtend(data []byte) int64 {
	var word [8]byte
	copy(word[8-len(data):], data)
	return int64(binary.LittleEndian.Uint64(word[:])) >> (64 - 8*len(data))
}
