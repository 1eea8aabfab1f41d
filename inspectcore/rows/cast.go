package rows

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Cast converts some columns of a result to other types.
type Cast struct {
	// From and To are all the columns, before and after.
	From, To []iceberg.NestedField
	schema   *arrow.Schema
}

// NewCast takes Iceberg type names by the names of the fields to convert.
func NewCast(fields []iceberg.NestedField, types map[string]string, caseSensitive bool) (*Cast, error) {
	c := &Cast{From: fields, To: slices.Clone(fields)}
	for _, name := range slices.Sorted(maps.Keys(types)) {
		to, err := values.ParseType(types[name])
		if err != nil {
			return nil, err
		}
		column, err := expr.Resolve(fields, name, caseSensitive)
		if err != nil {
			e := api.AsError(err)
			return nil, api.Errorf(e.Code, "cannot cast %q: among those selected, %s", name, e.Cause).Try("%s", e.Next)
		}
		i := slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.Name == column.String() })
		if i < 0 {
			return nil, api.Errorf(api.BadArgument, "cannot cast %q inside its struct", name).Try("Select it as a column of its own.")
		}
		if from := fields[i].Type; !castable(from, to) {
			return nil, api.Errorf(api.BadArgument, "cannot cast the column %q from %s to %s", name, values.TypeName(from), values.TypeName(to)).
				Try("Any column can be cast to string.")
		}
		c.To[i].Type = to
	}
	c.schema = values.ArrowSchema(c.To)
	return c, nil
}

// Apply converts a stream. A value that will not convert ends it with an error that names the value.
func (c *Cast) Apply(stream values.Stream) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		for batch, err := range stream {
			if err == nil {
				batch, err = c.batch(batch)
			}
			if !yield(batch, err) || err != nil {
				return
			}
		}
	}
}

func (c *Cast) batch(batch arrow.RecordBatch) (arrow.RecordBatch, error) {
	columns := slices.Clone(batch.Columns())
	for i, column := range columns {
		from, to := c.From[i].Type, c.To[i].Type
		if from.Equals(to) {
			continue
		}
		b := values.NewBuilder(c.schema.Field(i).Type)
		b.Reserve(column.Len())
		for row := range column.Len() {
			v := values.At(column, row)
			converted, err := castValue(v, from, to)
			if err != nil {
				return nil, api.Errorf(api.BadArgument, "cannot cast the value %.100q of the column %q to %s: %v",
					values.Text(from, v), c.From[i].Name, values.TypeName(to), err).
					Try("Choose a type that holds it, or filter the row out.")
			}
			values.Append(b, converted)
		}
		columns[i] = b.NewArray()
	}
	return array.NewRecordBatch(c.schema, columns, batch.NumRows()), nil
}

type family int

const (
	other family = iota
	boolean
	number
	text
	blob
	date
	timeOfDay
	timestamp
)

func familyOf(t iceberg.Type) family {
	switch t.(type) {
	case iceberg.BooleanType:
		return boolean
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.DecimalType:
		return number
	case iceberg.StringType:
		return text
	case iceberg.BinaryType, iceberg.FixedType, iceberg.UUIDType, iceberg.GeometryType, iceberg.GeographyType:
		return blob
	case iceberg.DateType:
		return date
	case iceberg.TimeType:
		return timeOfDay
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return timestamp
	}
	return other
}

func castable(from, to iceberg.Type) bool {
	f, t := familyOf(from), familyOf(to)
	switch {
	case from.Equals(to) || t == text:
		return true
	case t == other || t == blob && !isBytes(to) && !to.Equals(iceberg.UUIDType{}):
		return false
	}
	return f == t || f == text || isUnknown(from) ||
		f == boolean && t == number || f == number && t == boolean ||
		f == date && t == timestamp || f == timestamp && (t == date || t == timeOfDay) ||
		f >= date && t == number || f == number && t >= date
}

func isBytes(t iceberg.Type) bool {
	_, fixed := t.(iceberg.FixedType)
	return fixed || t.Equals(iceberg.BinaryType{})
}

// castValue converts by way of text, whose parser refuses whatever the new type cannot hold exactly.
func castValue(v any, from, to iceberg.Type) (any, error) {
	if v == nil {
		return nil, nil
	}
	f, t := familyOf(from), familyOf(to)
	var spelled string
	switch {
	case isBytes(from) && t == text:
		if !utf8.Valid(v.([]byte)) {
			return nil, errors.New("it is not UTF-8")
		}
		return string(v.([]byte)), nil
	case f == text && isBytes(to):
		spelled = values.Text(iceberg.BinaryType{}, []byte(v.(string)))
	case f == blob && t == blob:
		spelled = values.Text(iceberg.BinaryType{}, v)
	case f == boolean && t == number:
		if spelled = "0"; v.(bool) {
			spelled = "1"
		}
	case f == number && t == boolean:
		return strings.Trim(values.Text(from, v), "-0.") != "", nil
	case f >= date && t == number: // the number that is stored
		spelled = values.Text(storageOf(from), v)
	case f == number && t >= date:
		stored, err := castValue(v, from, storageOf(to))
		if micros, _ := stored.(int64); err == nil && t == timeOfDay && uint64(micros) >= uint64(24*time.Hour/time.Microsecond) {
			err = errors.New("it is out of range")
		}
		return stored, err
	case f == timestamp && t == date:
		spelled, _, _ = strings.Cut(values.Text(from, v), "T")
	case f == timestamp && t == timeOfDay:
		_, spelled, _ = strings.Cut(strings.TrimSuffix(values.Text(from, v), "+00:00"), "T")
	case from.Equals(iceberg.Float32Type{}) && t == number && !to.Equals(iceberg.Float64Type{}):
		spelled = strconv.FormatFloat(float64(v.(float32)), 'f', -1, 32) // 3.14, not 3.140000104904175
	default:
		spelled = values.Text(from, v)
	}
	converted, err := values.Parse(to, spelled)
	if reason := errors.Unwrap(err); reason != nil {
		err = reason
	}
	return converted, err
}

func storageOf(t iceberg.Type) iceberg.Type {
	if familyOf(t) == date {
		return iceberg.Int32Type{}
	}
	return iceberg.Int64Type{}
}
