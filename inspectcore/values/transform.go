package values

import (
	"uuid"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Transform returns the partition value of v, a value of the type source, as
// a value of tr.ResultType(source).
func Transform(tr iceberg.Transform, source iceberg.Type, v any) (any, error) {
	if _, void := tr.(iceberg.VoidTransform); void || v == nil {
		return nil, nil
	}
	if _, identity := tr.(iceberg.IdentityTransform); identity {
		return v, nil
	}
	if literal := Literal(source, v); literal != nil {
		if result := tr.Apply(iceberg.Optional[iceberg.Literal]{Val: literal, Valid: true}); result.Valid {
			return fromLiteral(result.Val), nil
		}
	}
	return nil, api.Errorf(api.Unsupported, "the partition transform %s cannot be applied to %s", tr, TypeName(source))
}

// Literal returns a primitive value as iceberg-go's literal, or nil if it has none.
func Literal(t iceberg.Type, v any) iceberg.Literal {
	if v == nil {
		return nil
	}
	switch t := t.(type) {
	case iceberg.BooleanType:
		return iceberg.BoolLiteral(v.(bool))
	case iceberg.Int32Type:
		return iceberg.Int32Literal(v.(int32))
	case iceberg.Int64Type:
		return iceberg.Int64Literal(v.(int64))
	case iceberg.Float32Type:
		return iceberg.Float32Literal(v.(float32))
	case iceberg.Float64Type:
		return iceberg.Float64Literal(v.(float64))
	case iceberg.DecimalType:
		return iceberg.DecimalLiteral{Val: v.(decimal128.Num), Scale: t.Scale()}
	case iceberg.DateType:
		return iceberg.DateLiteral(v.(int32))
	case iceberg.TimeType:
		return iceberg.TimeLiteral(v.(int64))
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return iceberg.TimestampLiteral(v.(int64))
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return iceberg.TimestampNsLiteral(v.(int64))
	case iceberg.StringType:
		return iceberg.StringLiteral(v.(string))
	case iceberg.UUIDType:
		return iceberg.UUIDLiteral(uuid.UUID(v.([]byte)))
	case iceberg.FixedType:
		return iceberg.FixedLiteral(v.([]byte))
	case iceberg.BinaryType:
		return iceberg.BinaryLiteral(v.([]byte))
	}
	return nil
}

// fromLiteral undoes [Literal].
func fromLiteral(literal iceberg.Literal) any {
	switch v := literal.(type) {
	case nil:
		return nil
	case iceberg.DecimalLiteral:
		return v.Val
	case iceberg.DateLiteral:
		return int32(v)
	case iceberg.TimeLiteral:
		return int64(v)
	case iceberg.TimestampLiteral:
		return int64(v)
	case iceberg.TimestampNsLiteral:
		return int64(v)
	case iceberg.UUIDLiteral:
		return v[:]
	}
	return literal.Any()
}
