// Package metatable serves a table's 16 metadata tables, with the columns that
// Spark shows, as projected scans that stream Arrow batches.
//
// It owns their schemas, the scan builder, and the decision of what must be
// read: columns that were not asked for are skipped while manifests are
// decoded, and a manifest is opened only if its list cannot answer for it.
package metatable

import (
	"context"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Table is one metadata table. It is safe for concurrent use.
type Table struct {
	name    string
	travels bool
	only    manifestKinds
	source  *source.Table
	// columns is the schema of the data, which readable_metrics and row follow.
	columns *iceberg.Schema
	fields  []iceberg.NestedField
	read    func(context.Context, *query) values.Stream
}

// definitions gives the function that sets each table's fields and read. An
// "all_" table is its namesake without time travel.
func definitions() map[string]func(*Table) {
	return map[string]func(*Table){
		"snapshots":            defineSnapshots,
		"history":              defineHistory,
		"refs":                 defineRefs,
		"metadata_log_entries": defineMetadataLog,
		"manifests":            defineManifests,
		"entries":              entryTable{entries: true}.define,
		"files":                entryTable{}.define,
		"data_files":           entryTable{only: dataManifests}.define,
		"delete_files":         entryTable{only: deleteManifests}.define,
		"partitions":           definePartitions,
		"position_deletes":     definePositionDeletes,
	}
}

// Names lists the metadata tables.
func Names() []string {
	var names []string
	for _, known := range api.MetadataTables() {
		names = append(names, known.Name)
	}
	return names
}

// Open returns a metadata table by its name, in any case. As in Spark, the
// columns that mirror the data follow the table's current schema.
func Open(t *source.Table, name string) (*Table, error) {
	return OpenUnder(t, name, t.Meta.CurrentSchema())
}

// OpenUnder is [Open] under another of the table's schemas.
func OpenUnder(t *source.Table, name string, schema *iceberg.Schema) (*Table, error) {
	for _, known := range api.MetadataTables() {
		if strings.EqualFold(known.Name, name) {
			table := &Table{name: known.Name, travels: known.Travels, source: t, columns: schema}
			definitions()[strings.TrimPrefix(known.Name, "all_")](table)
			return table, nil
		}
	}
	return nil, api.Errorf(api.Invalid, "there is no metadata table %.100q", name).
		Try("Choose one of: %s.", strings.Join(Names(), ", "))
}

// Name is the table's name, in lower case.
func (t *Table) Name() string { return t.name }

// Schema returns every column of the table.
func (t *Table) Schema() *iceberg.Schema { return iceberg.NewSchema(0, t.fields...) }

// SupportsTimeTravel reports whether a scan may choose a snapshot. The tables
// that do not are about all snapshots at once.
func (t *Table) SupportsTimeTravel() bool { return t.travels }

func required(id int, name string, t iceberg.Type) iceberg.NestedField {
	return iceberg.NestedField{ID: id, Name: name, Type: t, Required: true}
}

func optional(id int, name string, t iceberg.Type) iceberg.NestedField {
	return iceberg.NestedField{ID: id, Name: name, Type: t}
}

func structOf(fields ...iceberg.NestedField) *iceberg.StructType {
	return &iceberg.StructType{FieldList: fields}
}

func listOf(elementID int, element iceberg.Type) *iceberg.ListType {
	return &iceberg.ListType{ElementID: elementID, Element: element, ElementRequired: true}
}

func mapOf(keyID int, key, value iceberg.Type) *iceberg.MapType {
	return &iceberg.MapType{KeyID: keyID, KeyType: key, ValueID: keyID + 1, ValueType: value, ValueRequired: true}
}

// Short names for the column types.
type (
	boolean   = iceberg.BooleanType
	integer   = iceberg.Int32Type
	long      = iceberg.Int64Type
	text      = iceberg.StringType
	blob      = iceberg.BinaryType
	timestamp = iceberg.TimestampTzType
)
