package manifest

import (
	"fmt"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/avro"
)

// The field ids that the table spec gives the fields of a manifest entry.
const (
	FieldStatus             = 0
	FieldSnapshotID         = 1
	FieldDataFile           = 2
	FieldSequenceNumber     = 3
	FieldFileSequenceNumber = 4
	FieldPath               = 100
	FieldFormat             = 101
	FieldPartition          = 102
	FieldRecordCount        = 103
	FieldFileSize           = 104
	FieldColumnSizes        = 108
	FieldValueCounts        = 109
	FieldNullCounts         = 110
	FieldLowerBounds        = 125
	FieldUpperBounds        = 128
	FieldKeyMetadata        = 131
	FieldSplitOffsets       = 132
	FieldContent            = 134
	FieldEqualityIDs        = 135
	FieldNaNCounts          = 137
	FieldSortOrderID        = 140
	FieldFirstRowID         = 142
	FieldReferencedDataFile = 143
	FieldContentOffset      = 144
	FieldContentSize        = 145
)

// The field ids of a manifest list.
const (
	listPath              = 500
	listLength            = 501
	listSpecID            = 502
	listAddedSnapshotID   = 503
	listAddedFiles        = 504
	listExistingFiles     = 505
	listDeletedFiles      = 506
	listPartitions        = 507
	summaryContainsNull   = 509
	summaryLower          = 510
	summaryUpper          = 511
	listAddedRows         = 512
	listExistingRows      = 513
	listDeletedRows       = 514
	listSequenceNumber    = 515
	listMinSequenceNumber = 516
	listContent           = 517
	summaryContainsNaN    = 518
	listKeyMetadata       = 519
	listFirstRowID        = 520
)

// known is a field that the spec defines.
type known struct {
	id       int
	name     string    // identifies it in a file that gives no ids
	kind     avro.Kind // Long stands for Int too, and Bytes for String
	required bool
	items    avro.Kind // of an array
	members  []known   // of a record, or of an array's records
}

func listLayout() []known {
	return []known{
		{id: listPath, name: "manifest_path", kind: avro.Bytes, required: true},
		{id: listLength, name: "manifest_length", kind: avro.Long},
		{id: listSpecID, name: "partition_spec_id", kind: avro.Long},
		{id: listContent, name: "content", kind: avro.Long},
		{id: listSequenceNumber, name: "sequence_number", kind: avro.Long},
		{id: listMinSequenceNumber, name: "min_sequence_number", kind: avro.Long},
		{id: listAddedSnapshotID, name: "added_snapshot_id", kind: avro.Long},
		{id: listAddedFiles, name: "added_files_count", kind: avro.Long},
		{id: listExistingFiles, name: "existing_files_count", kind: avro.Long},
		{id: listDeletedFiles, name: "deleted_files_count", kind: avro.Long},
		{id: listAddedRows, name: "added_rows_count", kind: avro.Long},
		{id: listExistingRows, name: "existing_rows_count", kind: avro.Long},
		{id: listDeletedRows, name: "deleted_rows_count", kind: avro.Long},
		{id: listKeyMetadata, name: "key_metadata", kind: avro.Bytes},
		{id: listFirstRowID, name: "first_row_id", kind: avro.Long},
		{id: listPartitions, name: "partitions", kind: avro.Array, items: avro.Record, members: []known{
			{id: summaryContainsNull, name: "contains_null", kind: avro.Boolean},
			{id: summaryContainsNaN, name: "contains_nan", kind: avro.Boolean},
			{id: summaryLower, name: "lower_bound", kind: avro.Bytes},
			{id: summaryUpper, name: "upper_bound", kind: avro.Bytes},
		}},
	}
}

func entryLayout() []known {
	// Each statistic is a map, written as an array of keys and values.
	statistic := func(id int, name string, keyID int, value avro.Kind) known {
		return known{id: id, name: name, kind: avro.Array, items: avro.Record, members: []known{
			{id: keyID, name: "key", kind: avro.Long, required: true},
			{id: keyID + 1, name: "value", kind: value, required: true},
		}}
	}
	return []known{
		{id: FieldStatus, name: "status", kind: avro.Long, required: true},
		{id: FieldSnapshotID, name: "snapshot_id", kind: avro.Long},
		{id: FieldSequenceNumber, name: "sequence_number", kind: avro.Long},
		{id: FieldFileSequenceNumber, name: "file_sequence_number", kind: avro.Long},
		{id: FieldDataFile, name: "data_file", kind: avro.Record, required: true, members: []known{
			{id: FieldContent, name: "content", kind: avro.Long},
			{id: FieldPath, name: "file_path", kind: avro.Bytes, required: true},
			{id: FieldFormat, name: "file_format", kind: avro.Bytes, required: true},
			{id: FieldPartition, name: "partition", kind: avro.Record},
			{id: FieldRecordCount, name: "record_count", kind: avro.Long, required: true},
			{id: FieldFileSize, name: "file_size_in_bytes", kind: avro.Long},
			statistic(FieldColumnSizes, "column_sizes", 117, avro.Long),
			statistic(FieldValueCounts, "value_counts", 119, avro.Long),
			statistic(FieldNullCounts, "null_value_counts", 121, avro.Long),
			statistic(FieldNaNCounts, "nan_value_counts", 138, avro.Long),
			statistic(FieldLowerBounds, "lower_bounds", 126, avro.Bytes),
			statistic(FieldUpperBounds, "upper_bounds", 129, avro.Bytes),
			{id: FieldKeyMetadata, name: "key_metadata", kind: avro.Bytes},
			{id: FieldSplitOffsets, name: "split_offsets", kind: avro.Array, items: avro.Long},
			{id: FieldEqualityIDs, name: "equality_ids", kind: avro.Array, items: avro.Long},
			{id: FieldSortOrderID, name: "sort_order_id", kind: avro.Long},
			{id: FieldFirstRowID, name: "first_row_id", kind: avro.Long},
			{id: FieldReferencedDataFile, name: "referenced_data_file", kind: avro.Bytes},
			{id: FieldContentOffset, name: "content_offset", kind: avro.Long},
			{id: FieldContentSize, name: "content_size_in_bytes", kind: avro.Long},
		}},
	}
}

// field is one field of a file's schema, and what to do with it.
type field struct {
	id      int
	key     bool         // it is the key of a statistic
	skip    bool         // unknown, or not asked for
	schema  *avro.Schema // as written, perhaps a union with null
	value   *avro.Schema // when it is not null
	members []field
}

// present skips the field unless it is wanted, and reports whether its value is next.
func (f *field) present(d *avro.Decoder) bool {
	if f.skip {
		d.Skip(f.schema)
		return false
	}
	return f.schema == f.value || d.Branch(f.schema) != nil
}

// resolve matches a record's fields with the spec's and checks their types
// once, so that decoding need not.
func resolve(record *avro.Schema, layout []known) ([]field, error) {
	fields, found := make([]field, len(record.Fields)), make([]bool, len(layout))
	for i, written := range record.Fields {
		f := &fields[i]
		*f = field{id: avro.NoID, skip: true, schema: written.Type, value: written.Type.NonNull()}
		at := slices.IndexFunc(layout, func(k known) bool { return k.id == written.ID })
		if at < 0 {
			at = slices.IndexFunc(layout, func(k known) bool { return k.name == written.Name })
		}
		if at < 0 || found[at] || f.value.Kind == avro.Null {
			continue
		}
		found[at] = true
		if err := f.bind(layout[at]); err != nil {
			return nil, err
		}
	}
	for i, k := range layout {
		if k.required && !found[i] {
			return nil, fmt.Errorf("its records have no %s", k.name)
		}
	}
	return slices.DeleteFunc(fields, func(f field) bool { return f.skip && f.schema.Empty() }), nil
}

func (f *field) bind(k known) (err error) {
	f.id, f.skip, f.key = k.id, false, k.name == "key"
	inner := f.value
	if inner.Kind == avro.Array {
		inner = inner.Items.NonNull()
	}
	if !encodedAs(f.value, k.kind) || k.kind == avro.Array && !encodedAs(inner, k.items) {
		return fmt.Errorf("its field %s has the wrong type, %s", k.name, f.value.Kind)
	}
	if k.members != nil {
		f.members, err = resolve(inner, k.members)
	}
	return err
}

func encodedAs(s *avro.Schema, kind avro.Kind) bool {
	return s.Kind == kind || s.Kind == avro.Int && kind == avro.Long || s.Kind == avro.String && kind == avro.Bytes
}
