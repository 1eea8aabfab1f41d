package stage

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The records of manifest lists and manifests, with the spec's field ids.
type (
	listed  = manifest.File
	summary = manifest.Summary
	entry   = manifest.Entry
)

func listLayout(version int) codec[*listed] {
	long, count, bytes := number[int64]("long"), number[int64]("int"), nullWhen(isNil, sized[[]byte]("bytes"))
	summaries := list(record("r508",
		member(509, "contains_null", boolean(), func(s summary) bool { return s.ContainsNull }),
		member(518, "contains_nan", pointer(boolean()), func(s summary) *bool { return s.ContainsNaN }),
		member(510, "lower_bound", bytes, func(s summary) []byte { return s.Lower }),
		member(511, "upper_bound", bytes, func(s summary) []byte { return s.Upper }),
	), "element-id", 508)
	return record("manifest_file",
		member(500, "manifest_path", sized[string]("string"), func(f *listed) string { return f.Path }),
		member(501, "manifest_length", long, func(f *listed) int64 { return f.Length }),
		member(502, "partition_spec_id", number[int]("int"), func(f *listed) int { return f.SpecID }),
		only(version > 1, member(517, "content", count, func(f *listed) int64 { return map[bool]int64{true: 1}[f.Deletes] })),
		only(version > 1, member(515, "sequence_number", long, func(f *listed) int64 { return f.SequenceNumber })),
		only(version > 1, member(516, "min_sequence_number", long, func(f *listed) int64 { return f.MinSequenceNumber })),
		member(503, "added_snapshot_id", long, func(f *listed) int64 { return *f.AddedSnapshotID }),
		member(504, "added_files_count", count, func(f *listed) int64 { return f.AddedFiles }),
		member(505, "existing_files_count", count, func(f *listed) int64 { return f.ExistingFiles }),
		member(506, "deleted_files_count", count, func(f *listed) int64 { return f.DeletedFiles }),
		member(512, "added_rows_count", long, func(f *listed) int64 { return f.AddedRows }),
		member(513, "existing_rows_count", long, func(f *listed) int64 { return f.ExistingRows }),
		member(514, "deleted_rows_count", long, func(f *listed) int64 { return f.DeletedRows }),
		member(507, "partitions", summaries, func(f *listed) []summary { return f.Partitions }),
		member(519, "key_metadata", bytes, func(f *listed) []byte { return f.KeyMetadata }),
		only(version > 2, member(520, "first_row_id", pointer(long), func(f *listed) *int64 { return f.FirstRowID })),
	)
}

func entryLayout(version int, partition codec[[]any]) codec[*entry] {
	const v1BlockSize = 64 << 20 // v1 requires the field; no reader uses it
	long, text, bytes := number[int64]("long"), sized[string]("string"), sized[[]byte]("bytes")
	inherited := nullWhen(func(n int64) bool { return n == manifest.Unknown }, long)
	snapshotID := inherited
	if version == 1 {
		snapshotID = long
	}
	file := record("r2",
		only(version > 1, member(134, "content", number[manifest.Content]("int"), func(e *entry) manifest.Content { return e.Content })),
		member(100, "file_path", text, func(e *entry) string { return e.Path }),
		member(101, "file_format", text, func(e *entry) string { return e.Format }),
		member(102, "partition", partition, func(e *entry) []any { return e.Partition }),
		member(103, "record_count", long, func(e *entry) int64 { return e.RecordCount }),
		member(104, "file_size_in_bytes", long, func(e *entry) int64 { return e.FileSize }),
		only(version == 1, member(105, "block_size_in_bytes", long, func(*entry) int64 { return v1BlockSize })),
		member(108, "column_sizes", byColumn(117, long), func(e *entry) manifest.Counts { return e.ColumnSizes }),
		member(109, "value_counts", byColumn(119, long), func(e *entry) manifest.Counts { return e.ValueCounts }),
		member(110, "null_value_counts", byColumn(121, long), func(e *entry) manifest.Counts { return e.NullCounts }),
		member(137, "nan_value_counts", byColumn(138, long), func(e *entry) manifest.Counts { return e.NaNCounts }),
		member(125, "lower_bounds", byColumn(126, bytes), func(e *entry) manifest.Bounds { return e.LowerBounds }),
		member(128, "upper_bounds", byColumn(129, bytes), func(e *entry) manifest.Bounds { return e.UpperBounds }),
		member(131, "key_metadata", nullWhen(isNil, bytes), func(e *entry) []byte { return e.KeyMetadata }),
		member(132, "split_offsets", list(long, "element-id", 133), func(e *entry) []int64 { return e.SplitOffsets }),
		only(version > 1, member(135, "equality_ids", list(number[int]("int"), "element-id", 136), func(e *entry) []int { return e.EqualityIDs })),
		member(140, "sort_order_id", pointer(number[int64]("int")), func(e *entry) *int64 { return e.SortOrderID }),
		only(version > 2, member(142, "first_row_id", pointer(long), func(e *entry) *int64 { return e.FirstRowID })),
		only(version > 1, member(143, "referenced_data_file", nullWhen(func(path string) bool { return path == "" }, text),
			func(e *entry) string { return e.ReferencedDataFile })),
		only(version > 2, member(144, "content_offset", pointer(long), func(e *entry) *int64 { return e.ContentOffset })),
		only(version > 2, member(145, "content_size_in_bytes", pointer(long), func(e *entry) *int64 { return e.ContentSize })),
	)
	return record("manifest_entry",
		member(0, "status", number[manifest.Status]("int"), func(e *entry) manifest.Status { return e.Status }),
		member(1, "snapshot_id", snapshotID, func(e *entry) int64 { return e.SnapshotID }),
		only(version > 1, member(3, "sequence_number", inherited, func(e *entry) int64 { return e.SequenceNumber })),
		only(version > 1, member(4, "file_sequence_number", inherited, func(e *entry) int64 { return e.FileSequenceNumber })),
		member(2, "data_file", file, func(e *entry) *entry { return e }),
	)
}

// byColumn is a map from field id, whose value's id follows its key's.
func byColumn[V any](keyID int, value codec[V]) codec[[]manifest.Stat[V]] {
	return list(record(fmt.Sprintf("k%d_v%d", keyID, keyID+1),
		member(keyID, "key", number[int]("int"), func(s manifest.Stat[V]) int { return s.FieldID }),
		member(keyID+1, "value", value, func(s manifest.Stat[V]) V { return s.Value }),
	), "logicalType", "map")
}

func partitionLayout(fields []iceberg.NestedField) codec[[]any] {
	members := make([]codec[[]any], len(fields))
	for i, field := range fields {
		value := codec[any]{avroType(field), func(buf []byte, v any) []byte { return appendScalar(buf, field.Type, v) }}
		members[i] = member(field.ID, avroName(field.Name), nullWhen(func(v any) bool { return v == nil }, value), func(tuple []any) any { return tuple[i] })
	}
	return record("r102", members...)
}

var notInAvroName = regexp.MustCompile(`^\d|\W`)

// avroName escapes a name as Iceberg's Java library does.
func avroName(name string) string {
	return notInAvroName.ReplaceAllStringFunc(name, func(odd string) string {
		if strings.Contains("0123456789", odd) {
			return "_" + odd
		}
		return fmt.Sprintf("_x%X", []rune(odd)[0])
	})
}

func avroType(field iceberg.NestedField) any {
	name := fmt.Sprint("fixed_", field.ID) // Avro lets a name be defined once
	switch t := field.Type.(type) {
	case iceberg.DateType:
		return object{"type": "int", "logicalType": "date"}
	case iceberg.TimeType:
		return object{"type": "long", "logicalType": "time-micros"}
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return object{"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": t.Equals(iceberg.TimestampTzType{})}
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return object{"type": "long", "logicalType": "timestamp-nanos", "adjust-to-utc": t.Equals(iceberg.TimestampTzNsType{})}
	case iceberg.UUIDType:
		return object{"type": "fixed", "name": name, "size": 16, "logicalType": "uuid"}
	case iceberg.FixedType:
		return object{"type": "fixed", "name": name, "size": t.Len()}
	case iceberg.DecimalType:
		return object{"type": "fixed", "name": name, "size": decimalBytes(t), "logicalType": "decimal", "precision": t.Precision(), "scale": t.Scale()}
	case iceberg.BinaryType:
		return "bytes"
	case iceberg.UnknownType:
		return "int" // and always null
	}
	return values.TypeName(field.Type) // boolean, int, long, float, double and string are Avro's names too
}

// decimalBytes is the fewest bytes that hold any value of t, and its sign.
func decimalBytes(t iceberg.DecimalType) int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Precision())), nil).BitLen()/8 + 1
}

// Avro has one NaN of each width, and readers compare partitions by their bits. Go's is another.
const (
	floatNaN  = 0x7FC00000
	doubleNaN = 0x7FF8000000000000
)

func appendScalar(buf []byte, t iceberg.Type, v any) []byte {
	switch v := v.(type) {
	case bool:
		return boolean().put(buf, v)
	case int32:
		return binary.AppendVarint(buf, int64(v))
	case int64:
		return binary.AppendVarint(buf, v)
	case float32:
		if math.IsNaN(float64(v)) {
			return binary.LittleEndian.AppendUint32(buf, floatNaN)
		}
		return binary.LittleEndian.AppendUint32(buf, math.Float32bits(v))
	case float64:
		if math.IsNaN(v) {
			return binary.LittleEndian.AppendUint64(buf, doubleNaN)
		}
		return binary.LittleEndian.AppendUint64(buf, math.Float64bits(v))
	case string:
		return sized[string]("string").put(buf, v)
	case decimal128.Num:
		whole := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.HighBits())), v.LowBits())
		return append(buf, whole[len(whole)-decimalBytes(t.(iceberg.DecimalType)):]...)
	}
	if t.Equals(iceberg.BinaryType{}) {
		return sized[[]byte]("bytes").put(buf, v.([]byte))
	}
	return append(buf, v.([]byte)...)
}
