package inspectcore

import (
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/record"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Describe returns [Table.Overview] as one record.
func (t *Table) Describe(selector api.Selector) (array.RecordReader, error) {
	overview, err := t.Overview(selector)
	if err != nil {
		return nil, err
	}
	type o = api.Overview
	fields, specs, orders, refs := fieldColumns(), partitionColumns(), sortColumns(), refColumns()
	return record.Columns[o]{
		{"location", record.Text, func(o o) any { return o.Location }},
		{"recorded_location", record.Text, func(o o) any { return o.RecordedLocation }},
		{"metadata_file", record.Text, func(o o) any { return o.MetadataFile }},
		{"format_version", record.Int, func(o o) any { return int32(o.FormatVersion) }},
		{"table_uuid", record.Text, func(o o) any { return record.NonZero(o.UUID) }},
		{"last_updated", record.Time, func(o o) any { return o.LastUpdatedMs * 1000 }},
		{"snapshots", record.Int, func(o o) any { return int32(o.Snapshots) }},
		{"current_snapshot_id", record.Long, func(o o) any { return record.SnapshotID(o.CurrentSnapshotID) }},
		{"snapshot_id", record.Long, func(o o) any {
			if o.Commit == nil {
				return nil
			}
			return record.SnapshotID(o.Commit.ID)
		}},
		{"schema_id", record.Int, func(o o) any { return int32(o.SchemaID) }},
		{"schema", fields.ListType(100), func(o o) any { return fields.List(o.Fields) }},
		{"partition_spec", specs.ListType(200), func(o o) any { return specs.List(o.Spec.Terms) }},
		{"sort_order", orders.ListType(300), func(o o) any { return orders.List(o.SortOrder.Terms) }},
		{"refs", refs.ListType(400), func(o o) any { return refs.List(o.Refs) }},
		{"properties", &iceberg.MapType{KeyID: 500, KeyType: record.Text, ValueID: 501, ValueType: record.Text}, func(o o) any {
			entries := make([]values.Entry, len(o.Properties))
			for i, p := range o.Properties {
				entries[i] = values.Entry{Key: p.Key, Value: p.Value}
			}
			return entries
		}},
		{"total_records", record.Long, func(o o) any { return record.Optional(o.Totals.Records) }},
		{"total_data_files", record.Long, func(o o) any { return record.Optional(o.Totals.DataFiles) }},
		{"total_delete_files", record.Long, func(o o) any { return record.Optional(o.Totals.DeleteFiles) }},
		{"total_position_deletes", record.Long, func(o o) any { return record.Optional(o.Totals.PositionDeletes) }},
		{"total_equality_deletes", record.Long, func(o o) any { return record.Optional(o.Totals.EqualityDeletes) }},
		{"total_files_size", record.Long, func(o o) any { return record.Optional(o.Totals.Bytes) }},
	}.Records(overview), nil
}

func termColumns() record.Columns[api.Term] {
	return record.Columns[api.Term]{
		{"source_id", record.Int, func(t api.Term) any { return int32(t.SourceID) }},
		{"source", record.Text, func(t api.Term) any { return t.Source }},
		{"transform", record.Text, func(t api.Term) any { return t.Transform }},
	}
}

func partitionColumns() record.Columns[api.Term] {
	return append(record.Columns[api.Term]{
		{"field_id", record.Int, func(t api.Term) any { return int32(t.FieldID) }},
		{"name", record.Text, func(t api.Term) any { return t.Name }},
	}, termColumns()...)
}

func sortColumns() record.Columns[api.Term] {
	return append(termColumns(), record.Columns[api.Term]{
		{"direction", record.Text, func(t api.Term) any { return t.Direction }},
		{"null_order", record.Text, func(t api.Term) any { return t.NullOrder }},
	}...)
}

func refColumns() record.Columns[api.Ref] {
	return record.Columns[api.Ref]{
		{"name", record.Text, func(r api.Ref) any { return r.Name }},
		{"type", record.Text, func(r api.Ref) any { return r.Type }},
		{"snapshot_id", record.Long, func(r api.Ref) any { return record.SnapshotID(r.SnapshotID) }},
	}
}
