package avrodata

import (
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/datafile"
)

const maxPrecision = 38

func describeAll(fields []avro.Field) []datafile.Field {
	described := make([]datafile.Field, len(fields))
	for i, f := range fields {
		s := f.Type.NonNull()
		kind, children := shapeOf(s)
		described[i] = datafile.Field{ID: f.ID, Name: f.Name, Kind: kind}
		if kind == datafile.Primitive {
			described[i].Type = icebergType(s)
		} else {
			described[i].Children = describeAll(children)
		}
	}
	return described
}

// shapeOf returns a schema's shape and its members, element, or key and value.
func shapeOf(s *avro.Schema) (datafile.Kind, []avro.Field) {
	switch {
	case s.Kind == avro.Record && s.Logical != "variant":
		return datafile.Struct, s.Fields
	case s.Kind == avro.Map:
		return datafile.Map, []avro.Field{
			{Name: "key", ID: s.KeyID, Type: &avro.Schema{Kind: avro.String}},
			{Name: "value", ID: s.ValueID, Type: s.Items},
		}
	case s.Kind == avro.Array && s.Logical == "map" && len(s.Items.Fields) == 2: // keys that are not strings
		return datafile.Map, s.Items.Fields
	case s.Kind == avro.Array:
		return datafile.List, []avro.Field{{Name: "element", ID: s.ElementID, Type: s.Items}}
	}
	return datafile.Primitive, nil
}

// icebergType returns the nearest primitive type, or nil. As Avro requires, a
// logical type that is unknown or invalid is ignored.
func icebergType(s *avro.Schema) iceberg.Type {
	switch s.Kind {
	case avro.Null:
		return iceberg.UnknownType{}
	case avro.Boolean:
		return iceberg.BooleanType{}
	case avro.Int:
		switch s.Logical {
		case "date":
			return iceberg.DateType{}
		case "time-millis":
			return iceberg.TimeType{}
		}
		return iceberg.Int32Type{}
	case avro.Long:
		return longType(s)
	case avro.Float:
		return iceberg.Float32Type{}
	case avro.Double:
		return iceberg.Float64Type{}
	case avro.String, avro.Enum:
		return iceberg.StringType{}
	case avro.Bytes, avro.Fixed:
		return bytesType(s)
	case avro.Record:
		return iceberg.VariantType{}
	}
	return nil
}

func longType(s *avro.Schema) iceberg.Type {
	logical, local := strings.CutPrefix(s.Logical, "local-")
	zoned := !local && s.AdjustToUTC != nil && *s.AdjustToUTC
	switch logical {
	case "time-micros":
		return iceberg.TimeType{}
	case "timestamp-millis", "timestamp-micros":
		if zoned {
			return iceberg.TimestampTzType{}
		}
		return iceberg.TimestampType{}
	case "timestamp-nanos":
		if zoned {
			return iceberg.TimestampTzNsType{}
		}
		return iceberg.TimestampNsType{}
	}
	return iceberg.Int64Type{}
}

func bytesType(s *avro.Schema) iceberg.Type {
	switch {
	case s.Logical == "decimal" && s.Precision >= 1 && s.Precision <= maxPrecision && s.Scale <= s.Precision:
		return iceberg.DecimalTypeOf(s.Precision, s.Scale)
	case s.Logical == "uuid" && s.Size == 16:
		return iceberg.UUIDType{}
	case s.Size > 0:
		return iceberg.FixedTypeOf(s.Size)
	}
	return iceberg.BinaryType{}
}
