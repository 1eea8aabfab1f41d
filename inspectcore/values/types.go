// Package values maps Iceberg's types onto Arrow and Go, and holds what every
// other package does with a single value: compare, parse, promote and print.
//
// A Go value is nil, bool, int32 (int, date), int64 (long, time in
// microseconds, timestamps in their unit), float32, float64, string, []byte
// (binary, fixed, uuid, geometry, geography), decimal128.Num (unscaled), []any
// (a struct's members, a list's elements, or a variant's metadata and value
// bytes) or []Entry (a map).
//
// Arrays live in Go memory, so nothing here needs Release.
package values

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Keys of an Arrow field's metadata.
const (
	// FieldIDKey is the key that Parquet writers and Iceberg libraries share.
	FieldIDKey = "PARQUET:field_id"
	// TypeKey names the Iceberg type where the Arrow type does not tell it.
	TypeKey = "ICEBERG:type"
)

// Entry is one pair of a map.
type Entry struct{ Key, Value any }

var variantType = arrow.StructOf(
	arrow.Field{Name: "metadata", Type: arrow.BinaryTypes.Binary},
	arrow.Field{Name: "value", Type: arrow.BinaryTypes.Binary},
)

// ArrowType returns the Arrow type that holds values of t.
func ArrowType(t iceberg.Type) arrow.DataType {
	switch t := t.(type) {
	case iceberg.BooleanType:
		return arrow.FixedWidthTypes.Boolean
	case iceberg.Int32Type:
		return arrow.PrimitiveTypes.Int32
	case iceberg.Int64Type:
		return arrow.PrimitiveTypes.Int64
	case iceberg.Float32Type:
		return arrow.PrimitiveTypes.Float32
	case iceberg.Float64Type:
		return arrow.PrimitiveTypes.Float64
	case iceberg.DecimalType:
		return &arrow.Decimal128Type{Precision: int32(t.Precision()), Scale: int32(t.Scale())}
	case iceberg.DateType:
		return arrow.FixedWidthTypes.Date32
	case iceberg.TimeType:
		return arrow.FixedWidthTypes.Time64us
	case iceberg.TimestampType:
		return &arrow.TimestampType{Unit: arrow.Microsecond}
	case iceberg.TimestampTzType:
		return &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "UTC"}
	case iceberg.TimestampNsType:
		return &arrow.TimestampType{Unit: arrow.Nanosecond}
	case iceberg.TimestampTzNsType:
		return &arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"}
	case iceberg.StringType:
		return arrow.BinaryTypes.String
	case iceberg.UUIDType:
		return &arrow.FixedSizeBinaryType{ByteWidth: 16}
	case iceberg.FixedType:
		return &arrow.FixedSizeBinaryType{ByteWidth: t.Len()}
	case iceberg.BinaryType, iceberg.GeometryType, iceberg.GeographyType:
		return arrow.BinaryTypes.Binary
	case iceberg.VariantType:
		return variantType
	case *iceberg.StructType:
		return arrow.StructOf(arrowFields(t.FieldList)...)
	case *iceberg.ListType:
		return arrow.ListOfField(ArrowField(t.ElementField()))
	case *iceberg.MapType:
		return arrow.MapOfFields(ArrowField(t.KeyField()), ArrowField(t.ValueField()))
	}
	return arrow.Null
}

// ArrowField returns f in Arrow's terms. [FieldOf] undoes it.
func ArrowField(f iceberg.NestedField) arrow.Field {
	keys, vals := []string{FieldIDKey}, []string{strconv.Itoa(f.ID)}
	switch f.Type.(type) {
	case iceberg.UUIDType, iceberg.VariantType, iceberg.GeometryType, iceberg.GeographyType:
		keys, vals = append(keys, TypeKey), append(vals, f.Type.String())
	}
	return arrow.Field{Name: f.Name, Type: ArrowType(f.Type), Nullable: !f.Required, Metadata: arrow.NewMetadata(keys, vals)}
}

// ArrowSchema returns the schema of batches with these columns.
func ArrowSchema(fields []iceberg.NestedField) *arrow.Schema {
	return arrow.NewSchema(arrowFields(fields), nil)
}

func arrowFields(fields []iceberg.NestedField) []arrow.Field {
	out := make([]arrow.Field, len(fields))
	for i, f := range fields {
		out[i] = ArrowField(f)
	}
	return out
}

// FieldOf returns the Iceberg field that an Arrow field stands for. Its id is
// -1 if the field records none, and its type nil if Iceberg has none like it.
func FieldOf(f arrow.Field) iceberg.NestedField {
	field := iceberg.NestedField{ID: -1, Name: f.Name, Required: !f.Nullable, Type: TypeOf(f.Type)}
	if text, ok := f.Metadata.GetValue(FieldIDKey); ok {
		if id, err := strconv.Atoi(text); err == nil {
			field.ID = id
		}
	}
	if name, ok := f.Metadata.GetValue(TypeKey); ok {
		if t, err := ParseType(name); err == nil {
			field.Type = t
		}
	}
	return field
}

// FieldsOf returns the Iceberg fields that a schema stands for.
func FieldsOf(schema *arrow.Schema) []iceberg.NestedField { return fieldsOf(schema.Fields()) }

func fieldsOf(fields []arrow.Field) []iceberg.NestedField {
	out := make([]iceberg.NestedField, len(fields))
	for i, f := range fields {
		out[i] = FieldOf(f)
	}
	return out
}

// TypeOf returns the Iceberg type whose [ArrowType] is dt, or nil.
func TypeOf(dt arrow.DataType) iceberg.Type {
	switch dt := dt.(type) {
	case *arrow.NullType:
		return iceberg.UnknownType{}
	case *arrow.BooleanType:
		return iceberg.BooleanType{}
	case *arrow.Int32Type:
		return iceberg.Int32Type{}
	case *arrow.Int64Type:
		return iceberg.Int64Type{}
	case *arrow.Float32Type:
		return iceberg.Float32Type{}
	case *arrow.Float64Type:
		return iceberg.Float64Type{}
	case *arrow.Decimal128Type:
		if dt.Precision >= 1 && dt.Precision <= 38 && dt.Scale >= 0 && dt.Scale <= dt.Precision {
			return iceberg.DecimalTypeOf(int(dt.Precision), int(dt.Scale))
		}
	case *arrow.Date32Type:
		return iceberg.DateType{}
	case *arrow.Time64Type:
		if dt.Unit == arrow.Microsecond {
			return iceberg.TimeType{}
		}
	case *arrow.TimestampType:
		return timestampTypeOf(dt)
	case *arrow.StringType:
		return iceberg.StringType{}
	case *arrow.BinaryType:
		return iceberg.BinaryType{}
	case *arrow.FixedSizeBinaryType:
		if dt.ByteWidth > 0 {
			return iceberg.FixedTypeOf(dt.ByteWidth)
		}
	case *arrow.StructType:
		if isVariant(dt) {
			return iceberg.VariantType{}
		}
		return &iceberg.StructType{FieldList: fieldsOf(dt.Fields())}
	case *arrow.MapType:
		key, value := FieldOf(dt.KeyField()), FieldOf(dt.ItemField())
		return &iceberg.MapType{KeyID: key.ID, KeyType: key.Type, ValueID: value.ID, ValueType: value.Type, ValueRequired: value.Required}
	case *arrow.ListType:
		element := FieldOf(dt.ElemField())
		return &iceberg.ListType{ElementID: element.ID, Element: element.Type, ElementRequired: element.Required}
	}
	return nil
}

func timestampTypeOf(dt *arrow.TimestampType) iceberg.Type {
	zoned := dt.TimeZone != ""
	switch {
	case dt.Unit == arrow.Microsecond && zoned:
		return iceberg.TimestampTzType{}
	case dt.Unit == arrow.Microsecond:
		return iceberg.TimestampType{}
	case dt.Unit == arrow.Nanosecond && zoned:
		return iceberg.TimestampTzNsType{}
	case dt.Unit == arrow.Nanosecond:
		return iceberg.TimestampNsType{}
	}
	return nil
}

// isVariant tells a variant from a struct of the same shape, whose members
// would have field ids.
func isVariant(dt *arrow.StructType) bool {
	return dt == variantType || dt.NumFields() == 2 && arrow.TypeEqual(dt, variantType, arrow.CheckMetadata())
}

// ParseType reads the name of a type that is not nested: "long", "decimal(9, 2)".
func ParseType(name string) (iceberg.Type, error) {
	name = strings.TrimSpace(name)
	if kind, _, _ := strings.Cut(strings.ToLower(name), "("); kind != "geometry" && kind != "geography" {
		name = strings.ToLower(name)
	}
	// iceberg-go exports its type parser only as part of a field's.
	text, _ := json.Marshal(map[string]any{"id": 1, "name": "_", "required": false, "type": name})
	var field iceberg.NestedField
	if err := field.UnmarshalJSON(text); err != nil {
		return nil, api.Errorf(api.Invalid, "%q is not an Iceberg type", name).
			Try("Use a name such as string, int, long, double, decimal(9, 2), date or timestamp.")
	}
	return field.Type, nil
}

// TypeName returns t as people write it, without field ids: "list<struct<sku: string>>".
func TypeName(t iceberg.Type) string {
	switch t := t.(type) {
	case nil:
		return "unsupported type"
	case *iceberg.StructType:
		members := make([]string, len(t.FieldList))
		for i, f := range t.FieldList {
			members[i] = f.Name + ": " + TypeName(f.Type)
		}
		return "struct<" + strings.Join(members, ", ") + ">"
	case *iceberg.ListType:
		return "list<" + TypeName(t.Element) + ">"
	case *iceberg.MapType:
		return "map<" + TypeName(t.KeyType) + ", " + TypeName(t.ValueType) + ">"
	}
	return t.String()
}

// IsFloat reports whether t is float or double, the types that have a NaN.
func IsFloat(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.Float32Type, iceberg.Float64Type:
		return true
	}
	return false
}

// Children returns a struct's members, a list's element or a map's key and
// value, and nil for any other type.
func Children(t iceberg.Type) []iceberg.NestedField {
	if nested, ok := t.(iceberg.NestedType); ok {
		return nested.Fields()
	}
	return nil
}
