package metatable

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/columnar"
	"github.com/bergscope/bergscope/inspectcore/manifest"
)

func entryColumns(file columns[entry]) columns[entry] {
	return columns[entry]{
		numberColumn(required(manifest.FieldStatus, "status", integer{}),
			func(e entry) (int32, bool) { return int32(e.Status), true }),
		numberColumn(optional(manifest.FieldSnapshotID, "snapshot_id", long{}),
			func(e entry) (int64, bool) { return e.SnapshotID, e.SnapshotID != 0 }),
		numberColumn(optional(manifest.FieldSequenceNumber, "sequence_number", long{}),
			func(e entry) (int64, bool) { return e.SequenceNumber, e.SequenceNumber != manifest.Unknown }),
		numberColumn(optional(manifest.FieldFileSequenceNumber, "file_sequence_number", long{}),
			func(e entry) (int64, bool) { return e.FileSequenceNumber, e.FileSequenceNumber != manifest.Unknown }),
		structColumn(required(manifest.FieldDataFile, "data_file", nil), file),
	}
}

func fileColumns(p *partitioning) columns[entry] {
	counts := func(id int, name string, keyID int, get func(entry) manifest.Counts) column[entry] {
		return listColumn(optional(id, name, mapOf(keyID, integer{}, long{})), get, countPairs)
	}
	bounds := func(id int, name string, keyID int, get func(entry) manifest.Bounds) column[entry] {
		return listColumn(optional(id, name, mapOf(keyID, integer{}, blob{})), get, boundPairs)
	}
	return slices.Concat(columns[entry]{
		numberColumn(optional(manifest.FieldContent, "content", integer{}),
			func(e entry) (int32, bool) { return int32(e.Content), true }),
		bytesColumn(required(manifest.FieldPath, "file_path", text{}), func(e entry) (string, bool) { return e.Path, true }),
		bytesColumn(required(manifest.FieldFormat, "file_format", text{}), func(e entry) (string, bool) { return e.Format, true }),
		numberColumn(optional(fieldSpecID, "spec_id", integer{}), func(e entry) (int32, bool) { return int32(e.SpecID), true }),
	}, partitionColumn(p, manifest.FieldPartition, entryPartition), columns[entry]{
		numberColumn(required(manifest.FieldRecordCount, "record_count", long{}),
			func(e entry) (int64, bool) { return e.RecordCount, true }),
		numberColumn(required(manifest.FieldFileSize, "file_size_in_bytes", long{}),
			func(e entry) (int64, bool) { return e.FileSize, true }),
		counts(manifest.FieldColumnSizes, "column_sizes", 117, columnSizes),
		counts(manifest.FieldValueCounts, "value_counts", 119, valueCounts),
		counts(manifest.FieldNullCounts, "null_value_counts", 121, nullCounts),
		counts(manifest.FieldNaNCounts, "nan_value_counts", 138, nanCounts),
		bounds(manifest.FieldLowerBounds, "lower_bounds", 126, lowerBounds),
		bounds(manifest.FieldUpperBounds, "upper_bounds", 129, upperBounds),
		bytesColumn(optional(manifest.FieldKeyMetadata, "key_metadata", blob{}),
			func(e entry) ([]byte, bool) { return e.KeyMetadata, e.KeyMetadata != nil }),
		listColumn(optional(manifest.FieldSplitOffsets, "split_offsets", listOf(133, long{})),
			func(e entry) []int64 { return e.SplitOffsets }, converted[int64, int64]),
		listColumn(optional(manifest.FieldEqualityIDs, "equality_ids", listOf(136, integer{})),
			func(e entry) []int { return e.EqualityIDs }, converted[int, int32]),
		numberColumn(optional(manifest.FieldSortOrderID, "sort_order_id", integer{}),
			func(e entry) (int32, bool) { return columnar.Optional32(e.SortOrderID) }),
		numberColumn(optional(manifest.FieldFirstRowID, "first_row_id", long{}),
			func(e entry) (int64, bool) { return columnar.Optional(e.FirstRowID) }),
		bytesColumn(optional(manifest.FieldReferencedDataFile, "referenced_data_file", text{}),
			func(e entry) (string, bool) { return e.ReferencedDataFile, e.ReferencedDataFile != "" }),
		numberColumn(optional(manifest.FieldContentOffset, "content_offset", long{}),
			func(e entry) (int64, bool) { return columnar.Optional(e.ContentOffset) }),
		numberColumn(optional(manifest.FieldContentSize, "content_size_in_bytes", long{}),
			func(e entry) (int64, bool) { return columnar.Optional(e.ContentSize) }),
	})
}

func entryPartition(e entry) (int, []any) { return e.SpecID, e.Partition }

func columnSizes(e entry) manifest.Counts { return e.ColumnSizes }
func valueCounts(e entry) manifest.Counts { return e.ValueCounts }
func nullCounts(e entry) manifest.Counts  { return e.NullCounts }
func nanCounts(e entry) manifest.Counts   { return e.NaNCounts }
func lowerBounds(e entry) manifest.Bounds { return e.LowerBounds }
func upperBounds(e entry) manifest.Bounds { return e.UpperBounds }

func isStatistic(fieldID int) bool {
	switch fieldID {
	case manifest.FieldColumnSizes, manifest.FieldValueCounts, manifest.FieldNullCounts,
		manifest.FieldNaNCounts, manifest.FieldLowerBounds, manifest.FieldUpperBounds:
		return true
	}
	return false
}

func converted[From int | int64, To int32 | int64](dt arrow.DataType, items []From) arrow.Array {
	return columnar.Numbers(dt, items, func(v From) (To, bool) { return To(v), true })
}

// The statistics are most of a wide scan, so these two loop without a call per item.

func countPairs(dt arrow.DataType, stats manifest.Counts) arrow.Array {
	keys, counts := make([]int32, len(stats)), make([]int64, len(stats))
	for i := range stats {
		keys[i], counts[i] = int32(stats[i].FieldID), stats[i].Value
	}
	return columnar.Structs(dt, len(stats),
		columnar.Dense(arrow.PrimitiveTypes.Int32, len(stats), arrow.GetBytes(keys)),
		columnar.Dense(arrow.PrimitiveTypes.Int64, len(stats), arrow.GetBytes(counts)))
}

func boundPairs(dt arrow.DataType, stats manifest.Bounds) arrow.Array {
	keys, offsets := make([]int32, len(stats)), make([]int32, len(stats)+1)
	for i := range stats {
		keys[i], offsets[i+1] = int32(stats[i].FieldID), offsets[i]+int32(len(stats[i].Value))
	}
	bounds := make([]byte, offsets[len(stats)])
	for i := range stats {
		if bound, into := stats[i].Value, bounds[offsets[i]:]; len(bound) == 8 { // WebAssembly's copy is slow to start
			binary.LittleEndian.PutUint64(into, binary.LittleEndian.Uint64(bound))
		} else {
			copy(into, bound)
		}
	}
	return columnar.Structs(dt, len(stats),
		columnar.Dense(arrow.PrimitiveTypes.Int32, len(stats), arrow.GetBytes(keys)),
		columnar.Dense(arrow.BinaryTypes.Binary, len(stats), arrow.GetBytes(offsets), bounds))
}
