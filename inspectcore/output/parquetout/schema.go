package parquetout

import (
	"math"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// place is where a field lies in the schema, and the levels of its parent.
type place struct {
	path     []string
	rep, def uint8
}

func (p place) enter(element format.SchemaElement) place {
	p.path = append(slices.Clone(p.path), element.Name)
	if element.RepetitionType.V != format.Required {
		p.def++
	}
	if element.RepetitionType.V == format.Repeated {
		p.rep++
	}
	return p
}

func (w *writer) describe(columns []iceberg.NestedField) error {
	w.footer.Schema = append(w.footer.Schema, format.SchemaElement{Name: "table", NumChildren: thrift.New(int32(len(columns)))})
	for _, column := range columns {
		f, err := w.describeField(column, format.Optional, place{})
		if err != nil {
			return err
		}
		w.columns = append(w.columns, f)
	}
	return nil
}

// describeField adds a field to the schema. All that may be optional is, since
// a required column can hold nulls in a table whose files lack it.
func (w *writer) describeField(column iceberg.NestedField, repetition format.FieldRepetitionType, at place) (*field, error) {
	element := format.SchemaElement{Name: column.Name, RepetitionType: thrift.New(repetition), FieldID: int32(max(column.ID, 0))}
	at = at.enter(element)
	if column.Type == nil || at.def > math.MaxUint8-2 {
		return nil, api.Errorf(api.Unsupported, "column %s has a type that Parquet cannot hold", at.path[0]).
			Try("Leave the column out, or choose another format.")
	}
	f, firstLeaf := &field{def: at.def, optional: repetition == format.Optional}, len(w.leaves)
	children, entries := values.Children(column.Type), ""
	required := 0 // leading children that cannot be null
	switch column.Type.(type) {
	case *iceberg.ListType:
		annotate(&element, &format.ListType{}, deprecated.List)
		entries = "list"
	case *iceberg.MapType:
		annotate(&element, &format.MapType{}, deprecated.Map)
		entries, required = "key_value", 1
	case iceberg.VariantType:
		element.LogicalType.Value = &format.VariantType{SpecificationVersion: 1}
		children = []iceberg.NestedField{{Name: "metadata", Type: iceberg.BinaryType{}}, {Name: "value", Type: iceberg.BinaryType{}}}
		required = 2
	}
	if len(children) == 0 {
		describePrimitive(&element, column.Type)
		w.footer.Schema = append(w.footer.Schema, element)
		f.leaves = []*leaf{{place: at, physical: element.Type.V, width: int(element.TypeLength.V)}}
		w.leaves = append(w.leaves, f.leaves[0])
		return f, nil
	}
	if entries != "" {
		element.NumChildren.Set(1)
		w.footer.Schema = append(w.footer.Schema, element)
		element = format.SchemaElement{Name: entries, RepetitionType: thrift.New(format.Repeated)}
		at = at.enter(element)
		f.rep = at.rep
	}
	element.NumChildren.Set(int32(len(children)))
	w.footer.Schema = append(w.footer.Schema, element)
	for i, child := range children {
		if repetition = format.Optional; i < required {
			repetition = format.Required
		}
		member, err := w.describeField(child, repetition, at)
		if err != nil {
			return nil, err
		}
		f.children = append(f.children, member)
	}
	f.leaves = w.leaves[firstLeaf:]
	return f, nil
}

func annotate(e *format.SchemaElement, logical format.LogicalTypeValue, converted deprecated.ConvertedType) {
	e.LogicalType.Value = logical
	e.ConvertedType.Set(converted)
}

func describePrimitive(e *format.SchemaElement, t iceberg.Type) {
	micros, nanos := format.TimeUnit{Value: &format.MicroSeconds{}}, format.TimeUnit{Value: &format.NanoSeconds{}}
	stored := func(physical format.Type, logical format.LogicalTypeValue) {
		e.Type.Set(physical)
		e.LogicalType.Value = logical
	}
	switch t := t.(type) {
	case iceberg.BooleanType:
		stored(format.Boolean, nil)
	case iceberg.Int32Type:
		stored(format.Int32, nil)
	case iceberg.Int64Type:
		stored(format.Int64, nil)
	case iceberg.Float32Type:
		stored(format.Float, nil)
	case iceberg.Float64Type:
		stored(format.Double, nil)
	case iceberg.DecimalType:
		describeDecimal(e, int32(t.Precision()), int32(t.Scale()))
	case iceberg.DateType:
		e.Type.Set(format.Int32)
		annotate(e, &format.DateType{}, deprecated.Date)
	case iceberg.TimeType:
		stored(format.Int64, &format.TimeType{Unit: micros})
	case iceberg.TimestampType:
		stored(format.Int64, &format.TimestampType{Unit: micros})
	case iceberg.TimestampTzType:
		e.Type.Set(format.Int64)
		annotate(e, &format.TimestampType{Unit: micros, IsAdjustedToUTC: true}, deprecated.TimestampMicros)
	case iceberg.TimestampNsType:
		stored(format.Int64, &format.TimestampType{Unit: nanos})
	case iceberg.TimestampTzNsType:
		stored(format.Int64, &format.TimestampType{Unit: nanos, IsAdjustedToUTC: true})
	case iceberg.StringType:
		e.Type.Set(format.ByteArray)
		annotate(e, &format.StringType{}, deprecated.UTF8)
	case iceberg.BinaryType:
		stored(format.ByteArray, nil)
	case iceberg.UUIDType:
		stored(format.FixedLenByteArray, &format.UUIDType{})
		e.TypeLength.Set(16)
	case iceberg.FixedType:
		stored(format.FixedLenByteArray, nil)
		e.TypeLength.Set(int32(t.Len()))
	case iceberg.GeometryType:
		stored(format.ByteArray, &format.GeometryType{CRS: t.CRS()})
	case iceberg.GeographyType:
		geography := &format.GeographyType{CRS: t.CRS()}
		_ = geography.Algorithm.FromString(t.Algorithm()) // Iceberg allows the same names
		stored(format.ByteArray, geography)
	default: // unknown, or a struct without members, which Parquet has no form for
		stored(format.Int32, &format.NullType{})
	}
}

func describeDecimal(e *format.SchemaElement, precision, scale int32) {
	annotate(e, &format.DecimalType{Precision: precision, Scale: scale}, deprecated.Decimal)
	e.Precision.Set(precision)
	e.Scale.Set(scale)
	switch {
	case precision <= 9:
		e.Type.Set(format.Int32)
	case precision <= 18:
		e.Type.Set(format.Int64)
	default:
		e.Type.Set(format.FixedLenByteArray)
		e.TypeLength.Set(int32(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8)))
	}
}
