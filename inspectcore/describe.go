package inspectcore

import (
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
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
	return columns[o]{
		{"location", textType, func(o o) any { return o.Location }},
		{"recorded_location", textType, func(o o) any { return o.RecordedLocation }},
		{"metadata_file", textType, func(o o) any { return o.MetadataFile }},
		{"format_version", intType, func(o o) any { return int32(o.FormatVersion) }},
		{"table_uuid", textType, func(o o) any { return nonEmpty(o.UUID) }},
		{"last_updated", timeType, func(o o) any { return o.LastUpdatedMs * 1000 }},
		{"snapshots", intType, func(o o) any { return int32(o.Snapshots) }},
		{"current_snapshot_id", longType, func(o o) any { return snapshotID(o.CurrentSnapshotID) }},
		{"snapshot_id", longType, func(o o) any {
			if o.Commit == nil {
				return nil
			}
			return snapshotID(o.Commit.ID)
		}},
		{"schema_id", intType, func(o o) any { return int32(o.SchemaID) }},
		{"schema", fields.listType(100), func(o o) any { return fields.list(o.Fields) }},
		{"partition_spec", specs.listType(200), func(o o) any { return specs.list(o.Spec.Terms) }},
		{"sort_order", orders.listType(300), func(o o) any { return orders.list(o.SortOrder.Terms) }},
		{"refs", refs.listType(400), func(o o) any { return refs.list(o.Refs) }},
		{"properties", &iceberg.MapType{KeyID: 500, KeyType: textType, ValueID: 501, ValueType: textType}, func(o o) any {
			entries := make([]values.Entry, len(o.Properties))
			for i, p := range o.Properties {
				entries[i] = values.Entry{Key: p.Key, Value: p.Value}
			}
			return entries
		}},
		{"total_records", longType, func(o o) any { return optional(o.Totals.Records) }},
		{"total_data_files", longType, func(o o) any { return optional(o.Totals.DataFiles) }},
		{"total_delete_files", longType, func(o o) any { return optional(o.Totals.DeleteFiles) }},
		{"total_position_deletes", longType, func(o o) any { return optional(o.Totals.PositionDeletes) }},
		{"total_equality_deletes", longType, func(o o) any { return optional(o.Totals.EqualityDeletes) }},
		{"total_files_size", longType, func(o o) any { return optional(o.Totals.Bytes) }},
	}.records([]o{overview}), nil
}

func fieldColumns() columns[api.Field] {
	type f = api.Field
	return columns[f]{
		{"field_id", intType, func(f f) any { return int32(f.ID) }},
		{"name", textType, func(f f) any { return f.Name }},
		{"type", textType, func(f f) any { return f.Type }},
		{"required", boolType, func(f f) any { return f.Required }},
		{"identifier", boolType, func(f f) any { return f.Identifier }},
		{"initial_default", textType, func(f f) any { return optional(f.InitialDefault) }},
		{"write_default", textType, func(f f) any { return optional(f.WriteDefault) }},
		{"doc", textType, func(f f) any { return nonEmpty(f.Doc) }},
	}
}

func changeColumns() columns[api.Change] {
	type c = api.Change
	return columns[c]{
		{"field_id", intType, func(c c) any { return int32(c.FieldID) }},
		{"name", textType, func(c c) any { return c.Name }},
		{"schema_id", intType, func(c c) any { return int32(c.SchemaID) }},
		{"snapshot_id", longType, func(c c) any { return snapshotID(c.SnapshotID) }},
		{"change", textType, func(c c) any { return string(c.Kind) }},
		{"from", textType, func(c c) any { return optional(c.From) }},
		{"to", textType, func(c c) any { return optional(c.To) }},
	}
}

func termColumns() columns[api.Term] {
	return columns[api.Term]{
		{"source_id", intType, func(t api.Term) any { return int32(t.SourceID) }},
		{"source", textType, func(t api.Term) any { return t.Source }},
		{"transform", textType, func(t api.Term) any { return t.Transform }},
	}
}

func partitionColumns() columns[api.Term] {
	return append(columns[api.Term]{
		{"field_id", intType, func(t api.Term) any { return int32(t.FieldID) }},
		{"name", textType, func(t api.Term) any { return t.Name }},
	}, termColumns()...)
}

func sortColumns() columns[api.Term] {
	return append(termColumns(), columns[api.Term]{
		{"direction", textType, func(t api.Term) any { return t.Direction }},
		{"null_order", textType, func(t api.Term) any { return t.NullOrder }},
	}...)
}

func refColumns() columns[api.Ref] {
	return columns[api.Ref]{
		{"name", textType, func(r api.Ref) any { return r.Name }},
		{"type", textType, func(r api.Ref) any { return r.Type }},
		{"snapshot_id", longType, func(r api.Ref) any { return snapshotID(r.SnapshotID) }},
	}
}
