package stage

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// fileSchema is the Arrow schema from which arrow-go derives the Parquet types and ids that the spec asks for.
func fileSchema(fields []iceberg.NestedField) *arrow.Schema {
	return arrow.NewSchema(fileFields(fields), nil)
}

// fileFields leaves out those of type unknown, unless there are no others: Parquet has no empty group.
func fileFields(fields []iceberg.NestedField) (stored []arrow.Field) {
	isKnown := func(f iceberg.NestedField) bool { return !f.Type.Equals(iceberg.UnknownType{}) }
	for _, field := range fields {
		if isKnown(field) || !slices.ContainsFunc(fields, isKnown) {
			stored = append(stored, fileField(field))
		}
	}
	return stored
}

func fileField(f iceberg.NestedField) arrow.Field {
	id := arrow.MetadataFrom(map[string]string{"PARQUET:field_id": strconv.Itoa(f.ID)})
	return arrow.Field{Name: f.Name, Type: fileType(f.Type), Nullable: !f.Required, Metadata: id}
}

func fileType(t iceberg.Type) arrow.DataType {
	switch t := t.(type) {
	case *iceberg.StructType:
		return arrow.StructOf(fileFields(t.FieldList)...)
	case *iceberg.ListType:
		return arrow.ListOfField(fileField(t.ElementField()))
	case *iceberg.MapType:
		return arrow.MapOfFields(fileField(t.KeyField()), fileField(t.ValueField()))
	case iceberg.UUIDType:
		return extensions.NewUUIDType()
	case iceberg.VariantType:
		return extensions.NewDefaultVariantType()
	case iceberg.GeometryType:
		return newShapeType(schema.GeometryLogicalType{Crs: t.CRS()})
	case iceberg.GeographyType:
		return newShapeType(schema.GeographyLogicalType{Crs: t.CRS(), Algorithm: schema.GeographyEdgeInterpolationAlgorithm(t.Algorithm())})
	}
	return values.ArrowType(t)
}

// shapeType is bytes that Parquet marks as a geometry or a geography.
type shapeType struct {
	*extensions.OpaqueType
	logical schema.LogicalType
}

func newShapeType(logical schema.LogicalType) *shapeType {
	return &shapeType{extensions.NewOpaqueType(arrow.BinaryTypes.Binary, "wkb", "iceberg"), logical}
}

func (t *shapeType) ParquetLogicalType() schema.LogicalType { return t.logical }

func (t *shapeType) ExtensionEquals(other arrow.ExtensionType) bool {
	shape, ok := other.(*shapeType)
	return ok && t.logical.Equals(shape.logical)
}

// retypeBatch gives a batch of package values' types those of a file. The buffers are the same.
func retypeBatch(batch arrow.RecordBatch, to *arrow.Schema) arrow.RecordBatch {
	rows := array.MakeFromData(retype(array.RecordToStructArray(batch).Data(), arrow.StructOf(to.Fields()...)))
	return array.RecordFromStructArray(rows.(*array.Struct), to)
}

func retype(data arrow.ArrayData, to arrow.DataType) arrow.ArrayData {
	storage := to
	if extension, ok := to.(arrow.ExtensionType); ok {
		storage = extension.StorageType()
	}
	var children []arrow.ArrayData
	if nested, ok := storage.(arrow.NestedType); ok {
		children = slices.Clone(data.Children())
		if len(children) > nested.NumFields() {
			children = slices.DeleteFunc(children, func(child arrow.ArrayData) bool { return child.DataType().ID() == arrow.NULL })
		}
		for i, field := range nested.Fields() {
			children[i] = retype(children[i], field.Type)
		}
	}
	return array.NewData(to, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}
