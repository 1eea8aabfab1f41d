package rows

import (
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The field ids that the specification reserves for metadata columns.
const (
	FileID        = math.MaxInt32 - 1
	PosID         = math.MaxInt32 - 2
	SpecID        = math.MaxInt32 - 4
	PartitionID   = math.MaxInt32 - 5
	RowID         = math.MaxInt32 - 107
	LastUpdatedID = math.MaxInt32 - 108

	// The columns of a position delete file.
	DeletePathID = math.MaxInt32 - 101
	DeletePosID  = math.MaxInt32 - 102

	// The members of _partition are numbered from here, since partition field
	// ids start at 1000, which a wide table's columns reach.
	firstMetadataID = math.MaxInt32 - 1<<20
)

// MetadataColumns returns the columns that every table has on request.
func MetadataColumns(meta *metadata.Metadata) []iceberg.NestedField {
	var partition iceberg.Type = iceberg.UnknownType{}
	if members := manifest.Unify(meta, firstMetadataID).Fields; len(members) > 0 {
		partition = &iceberg.StructType{FieldList: members}
	}
	return []iceberg.NestedField{
		{ID: FileID, Name: "_file", Type: iceberg.StringType{}, Required: true},
		{ID: PosID, Name: "_pos", Type: iceberg.Int64Type{}, Required: true},
		{ID: PartitionID, Name: "_partition", Type: partition},
		{ID: SpecID, Name: "_spec_id", Type: iceberg.Int32Type{}, Required: true},
		{ID: RowID, Name: "_row_id", Type: iceberg.Int64Type{}},
		{ID: LastUpdatedID, Name: "_last_updated_sequence_number", Type: iceberg.Int64Type{}},
	}
}

// MetadataColumn returns the metadata column with one of the reserved ids.
func MetadataColumn(meta *metadata.Metadata, id int) expr.Column {
	return expr.ByID(MetadataColumns(meta), id)
}

// Readable returns what a select list or a filter may name: the schema's
// columns, then the metadata columns whose names they leave free.
func Readable(meta *metadata.Metadata, schema *iceberg.Schema) []iceberg.NestedField {
	fields := schema.Fields()
	for _, f := range MetadataColumns(meta) {
		if !slices.ContainsFunc(fields, func(own iceberg.NestedField) bool { return own.Name == f.Name }) {
			fields = append(fields, f)
		}
	}
	return fields
}

// Columns returns each of the fields as a column.
func Columns(fields []iceberg.NestedField) []expr.Column {
	columns := make([]expr.Column, len(fields))
	for i, f := range fields {
		columns[i] = expr.Column{f}
	}
	return columns
}

// Select resolves dotted names, in their order and each once. A nil list, like
// the name "*", stands for all the schema's columns.
func Select(meta *metadata.Metadata, schema *iceberg.Schema, names []string, caseSensitive bool) ([]expr.Column, error) {
	if names == nil {
		return Columns(schema.Fields()), nil
	}
	readable, seen := Readable(meta, schema), map[int]bool{}
	var selected []expr.Column
	for _, name := range names {
		matches := Columns(readable[:schema.NumFields()])
		if strings.TrimSpace(name) != "*" {
			column, err := expr.Resolve(readable, name, caseSensitive)
			if err != nil {
				return nil, err
			}
			matches = []expr.Column{column}
		}
		for _, column := range matches {
			if id := column.Field().ID; !seen[id] {
				seen[id], selected = true, append(selected, column)
			}
		}
	}
	return selected, nil
}

// OutputFields returns the columns as they stand in a result, each alone under its dotted name.
func OutputFields(columns []expr.Column) []iceberg.NestedField {
	fields := make([]iceberg.NestedField, len(columns))
	for i, column := range columns {
		fields[i] = column.Field()
		fields[i].Name = column.String()
		fields[i].Required = !slices.ContainsFunc(column, func(f iceberg.NestedField) bool { return !f.Required })
	}
	return fields
}

// compute rebinds a metadata column to what the file's entry says. The two
// columns of row lineage stay bound to the file, which may hold some of their values.
func (b *binding) compute(names *naming, file *manifest.Entry) {
	switch b.field.ID {
	case FileID:
		b.constant = file.Path
	case SpecID:
		b.constant = int32(file.SpecID)
	case PartitionID:
		b.constant = partitionStruct(names.partitioning(), b.field, file)
	case PosID:
	case RowID, LastUpdatedID:
		b.how = Computed
		return
	default:
		return
	}
	b.how, b.stored, b.children = Computed, nil, nil
}

func partitionStruct(unified *manifest.Partitioning, field iceberg.NestedField, file *manifest.Entry) any {
	members := values.Children(field.Type)
	if members == nil {
		return nil
	}
	partition := make([]any, len(members))
	for m, member := range members {
		i := slices.IndexFunc(unified.Fields, func(f iceberg.NestedField) bool { return f.ID == member.ID })
		partition[m] = unified.Value(i, file.SpecID, file.Partition)
	}
	return partition
}

// inherit fills the nulls of a metadata column that counts rows, or that a row inherits from its file.
func inherit(id int, stored arrow.Array, file *manifest.Entry, firstRow int64) arrow.Array {
	var start, step int64
	switch {
	case id == PosID:
		start, step = firstRow, 1
	case id == RowID && file.FirstRowID != nil:
		start, step = *file.FirstRowID+firstRow, 1
	case id == LastUpdatedID && file.FirstRowID != nil && file.SequenceNumber != manifest.Unknown:
		start = file.SequenceNumber
	default:
		return stored
	}
	own, filled := stored.(*array.Int64), make([]int64, stored.Len())
	for i := range filled {
		if filled[i] = start + step*int64(i); own.IsValid(i) {
			filled[i] = own.Value(i)
		}
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(filled))}
	return array.NewInt64Data(array.NewData(own.DataType(), len(filled), buffers, nil, 0, 0))
}
