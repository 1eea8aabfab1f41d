package parquet

import (
	"time"

	"github.com/apache/iceberg-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

const (
	maxPrecision    = 38
	uint64Precision = 20
	uuidBytes       = 16
	int96Bytes      = 12
)

// logicalType returns the element's annotation, stating an older converted
// type in today's terms. It is nil if there is none.
func (e *schemaElement) logicalType() format.LogicalTypeValue {
	if e.Logical.Value != nil || !e.Converted.Valid {
		return e.Logical.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := e.Converted.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Map, deprecated.MapKeyValue:
		return &format.MapType{}
	case deprecated.List:
		return &format.ListType{}
	case deprecated.Decimal:
		return &format.DecimalType{Precision: e.Precision, Scale: e.Scale}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	}
	return nil
}

func (n *node) physical() format.Type { return n.element.Type.V }

// width is the bytes that a decoded value takes, or 0 if they vary.
func (n *node) width() int {
	switch n.physical() {
	case format.Boolean:
		return 1
	case format.Int32, format.Float:
		return 4
	case format.Int64, format.Double:
		return 8
	case format.Int96:
		return int96Bytes
	case format.FixedLenByteArray:
		return int(n.element.TypeLength)
	}
	return 0
}

func (n *node) isInteger() bool { return n.physical() == format.Int32 || n.physical() == format.Int64 }

func (n *node) isBytes() bool {
	return n.physical() == format.ByteArray || n.physical() == format.FixedLenByteArray
}

func (n *node) isUnsigned() bool {
	t, ok := n.logical.(*format.IntType)
	return ok && !t.IsSigned
}

// unit is what a time or timestamp counts, or 0 for any other column.
func (n *node) unit() time.Duration {
	var unit format.TimeUnit
	switch t := n.logical.(type) {
	case *format.TimeType:
		unit = t.Unit
	case *format.TimestampType:
		unit = t.Unit
	}
	if unit.Value == nil {
		return 0
	}
	return unit.Value.Duration()
}

// nearestType is the Iceberg type that holds every value of a leaf, or nil.
func (n *node) nearestType() iceberg.Type {
	if t, annotated := n.annotatedType(); annotated {
		return t
	}
	switch n.physical() {
	case format.Boolean:
		return iceberg.BooleanType{}
	case format.Int32:
		return iceberg.Int32Type{}
	case format.Int64:
		return iceberg.Int64Type{}
	case format.Int96:
		return iceberg.TimestampTzType{}
	case format.Float:
		return iceberg.Float32Type{}
	case format.Double:
		return iceberg.Float64Type{}
	case format.ByteArray:
		return iceberg.BinaryType{}
	case format.FixedLenByteArray:
		if n.width() > 0 {
			return iceberg.FixedTypeOf(n.width())
		}
	}
	return nil
}

// annotatedType gives no type where the annotation does not suit the storage.
func (n *node) annotatedType() (t iceberg.Type, annotated bool) {
	only := func(fits bool, t iceberg.Type) (iceberg.Type, bool) {
		if !fits {
			return nil, true
		}
		return t, true
	}
	switch logical := n.logical.(type) {
	case *format.NullType:
		return iceberg.UnknownType{}, true
	case *format.StringType, *format.EnumType, *format.JsonType:
		return only(n.isBytes(), iceberg.StringType{})
	case *format.UUIDType:
		return only(n.width() == uuidBytes, iceberg.UUIDType{})
	case *format.Float16Type:
		return only(n.width() == 2, iceberg.Float32Type{})
	case *format.DateType:
		return only(n.physical() == format.Int32, iceberg.DateType{})
	case *format.TimeType:
		return only(n.isInteger() && n.unit() != 0, iceberg.TimeType{})
	case *format.TimestampType:
		return only(n.physical() == format.Int64 && n.unit() != 0, timestampType(n.unit(), logical.IsAdjustedToUTC))
	case *format.GeometryType:
		return only(n.isBytes(), iceberg.GeometryType{})
	case *format.GeographyType:
		return only(n.isBytes(), iceberg.GeographyType{})
	case *format.DecimalType:
		precision, scale := int(logical.Precision), int(logical.Scale)
		if precision < 1 || precision > maxPrecision || scale < 0 || scale > precision {
			return nil, true
		}
		return only(n.isInteger() || n.isBytes(), iceberg.DecimalTypeOf(precision, scale))
	case *format.IntType:
		switch {
		case logical.IsSigned:
		case n.physical() == format.Int64:
			return iceberg.DecimalTypeOf(uint64Precision, 0), true
		case logical.BitWidth == 32:
			return only(n.isInteger(), iceberg.Int64Type{})
		}
	}
	return nil, false
}

func timestampType(unit time.Duration, utc bool) iceberg.Type {
	switch {
	case unit == time.Nanosecond && utc:
		return iceberg.TimestampTzNsType{}
	case unit == time.Nanosecond:
		return iceberg.TimestampNsType{}
	case utc:
		return iceberg.TimestampTzType{}
	}
	return iceberg.TimestampType{}
}

// readType is the type that a leaf is decoded as for a table column of type
// want: want itself where the file leaves room for it, else the nearest type.
func (n *node) readType(want iceberg.Type) iceberg.Type {
	nearest := n.nearestType()
	if nearest == nil {
		return nil
	}
	_, isInt := n.logical.(*format.IntType)
	_, isDecimal := n.logical.(*format.DecimalType)
	_, isTimestamp := n.logical.(*format.TimestampType)
	_, isHalf := n.logical.(*format.Float16Type)
	plainInteger := n.isInteger() && (n.logical == nil || isInt)

	var fits bool
	switch want.(type) {
	case iceberg.Int32Type, iceberg.Int64Type:
		fits = plainInteger
	case iceberg.DateType:
		fits = plainInteger && n.physical() == format.Int32
	case iceberg.TimeType:
		fits = plainInteger && n.physical() == format.Int64
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		fits = isTimestamp || n.physical() == format.Int96 || plainInteger && n.physical() == format.Int64
	case iceberg.StringType, iceberg.BinaryType, iceberg.GeometryType, iceberg.GeographyType,
		iceberg.FixedType, iceberg.UUIDType:
		// Text in a UUID column is spelled out, which promotion reads.
		fits = n.isBytes() && !isDecimal && !isHalf && (!want.Equals(iceberg.UUIDType{}) || !nearest.Equals(iceberg.StringType{}))
	}
	if fits {
		return want
	}
	return nearest
}

// storedType is a leaf's type in Parquet's words: "INT32 (DATE)".
func (n *node) storedType() string {
	if n.logical == nil {
		return n.physical().String()
	}
	return n.physical().String() + " (" + n.logical.String() + ")"
}
