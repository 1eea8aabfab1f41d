package input

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/extensions"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Arrow reads a record stream.
func Arrow(name string, records array.RecordReader, options Options) Source {
	source := Source{Name: name}
	source.Rows = func(yield func(Row, error) bool) {
		if err := readRecords(source, records, options, yield); err != nil {
			yield(Row{}, err)
		}
	}
	return source
}

func readRecords(source Source, records array.RecordReader, options Options, yield func(Row, error) bool) error {
	table := options.columns()
	columns, err := table.bind(namesOf(records.Schema().Fields()), options.IgnoreUnknown)
	if err != nil {
		return api.AsError(err).In(source.Name)
	}
	var at int64
	for records.Next() {
		batch := records.RecordBatch()
		readers := make([]valueAt, len(columns))
		for i, column := range columns {
			if column != nil {
				if readers[i], err = readerOf(batch.Column(i), column.Field.Type, options); err != nil {
					return source.Fault(at+1, InColumn(column.Name, err))
				}
			}
		}
		for i := range int(batch.NumRows()) {
			at++
			row, err := guarded(func() ([]any, error) { return table.fill(columns, readers, i) })
			if errors.Is(err, errDamaged) {
				return err
			} else if err != nil {
				return source.Fault(at, err)
			}
			if !yield(Row{at, row}, nil) {
				return nil
			}
		}
	}
	return records.Err()
}

func namesOf(fields []arrow.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// fill makes a row, or a struct, of element i of each reader.
func (c *Columns) fill(columns []*Column, readers []valueAt, i int) ([]any, error) {
	row := c.newRow()
	for n, column := range columns {
		if column == nil {
			continue
		}
		v, err := readers[n](i)
		if err == nil {
			err = c.set(row, column, v)
		}
		if err != nil {
			return nil, InColumn(column.Name, err)
		}
	}
	return row, nil
}

// readerOf returns a function that gives an array's elements as values of t.
// They share no memory with the array, which its reader may reuse.
func readerOf(a arrow.Array, t iceberg.Type, options Options) (valueAt, error) {
	read, err := presentReaderOf(a, t, options)
	if variants, ok := a.(*extensions.VariantArray); ok {
		a = variants.Storage() // its own IsNull takes a variant that holds null for none
	}
	return func(i int) (any, error) {
		if values.IsNull(a, i) {
			return nil, nil
		}
		return read(i)
	}, err
}

func presentReaderOf(a arrow.Array, t iceberg.Type, options Options) (valueAt, error) {
	switch a := a.(type) {
	case *array.Dictionary:
		read, err := readerOf(a.Dictionary(), t, options)
		return func(i int) (any, error) { return read(a.GetValueIndex(i)) }, err
	case *array.RunEndEncoded:
		read, err := readerOf(a.Values(), t, options)
		return func(i int) (any, error) { return read(a.GetPhysicalIndex(i)) }, err
	case *extensions.VariantArray:
		return func(i int) (any, error) {
			v, err := a.Value(i)
			if err != nil {
				return nil, err
			}
			return FromGo(t, v.Clone())
		}, nil
	case *extensions.Bool8Array:
		return func(i int) (any, error) { return FromGo(t, a.Value(i)) }, nil
	case array.ExtensionArray:
		return readerOf(a.Storage(), t, options)
	case *array.Struct:
		return structReaderOf(a, t, options)
	case *array.Map:
		if t, ok := t.(*iceberg.MapType); ok {
			return mapReaderOf(a, t, options)
		}
	case array.ListLike:
		if t, ok := t.(*iceberg.ListType); ok {
			element, err := readerOf(a.ListValues(), t.Element, options)
			return func(i int) (any, error) {
				start, end := a.ValueOffsets(i)
				return listOf(int(end-start), func(n int) (any, error) { return element(int(start) + n) })
			}, err
		}
	default:
		if read := sameTypeReaderOf(a, t); read != nil {
			return read, nil
		}
		if natural := naturalOf(a, t); natural != nil {
			return func(i int) (any, error) { return FromGo(t, natural(i)) }, nil
		}
	}
	return wrongArray(a, t), nil
}

// wrongArray fails only at a value, so a column of nulls may have any type.
func wrongArray(a arrow.Array, t iceberg.Type) valueAt {
	return func(int) (any, error) {
		return nil, api.Errorf(api.BadArgument, "expected %s, but the input holds Arrow's %s", values.TypeName(t), a.DataType()).
			Try("Cast the column before loading it.")
	}
}

// sameTypeReaderOf spares the commonest columns the cost of a conversion.
func sameTypeReaderOf(a arrow.Array, t iceberg.Type) valueAt {
	if !arrow.TypeEqual(a.DataType(), values.ArrowType(t)) {
		return nil
	}
	switch a := a.(type) {
	case *array.String:
		return func(i int) (any, error) { return fromString(t, strings.Clone(a.Value(i))) }
	case *array.Binary, *array.FixedSizeBinary, *array.Decimal128, *array.Time64:
		return nil // to be copied, or checked for range
	}
	return func(i int) (any, error) { return values.At(a, i), nil }
}

func each[T any](value func(int) T) func(int) any { return func(i int) any { return value(i) } }

// naturalOf gives a primitive array's elements as the Go values that FromGo takes.
func naturalOf(a arrow.Array, t iceberg.Type) func(int) any {
	switch a := a.(type) {
	case *array.Boolean:
		return each(a.Value)
	case *array.Int8:
		return each(a.Value)
	case *array.Int16:
		return each(a.Value)
	case *array.Int32:
		return each(a.Value)
	case *array.Int64:
		return each(a.Value)
	case *array.Uint8:
		return each(a.Value)
	case *array.Uint16:
		return each(a.Value)
	case *array.Uint32:
		return each(a.Value)
	case *array.Uint64:
		return each(a.Value)
	case *array.Float16:
		return func(i int) any { return a.Value(i).Float32() }
	case *array.Float32:
		return each(a.Value)
	case *array.Float64:
		return each(a.Value)
	case *array.Decimal128:
		scale := a.DataType().(arrow.DecimalType).GetScale()
		if t, ok := t.(iceberg.DecimalType); ok && t.Scale() == int(scale) {
			return each(a.Value)
		}
		return func(i int) any { return scaled(a.Value(i).BigInt(), scale) }
	case *array.Decimal32:
		return func(i int) any { return scaled(a.Value(i), a.DataType().(arrow.DecimalType).GetScale()) }
	case *array.Decimal64:
		return func(i int) any { return scaled(a.Value(i), a.DataType().(arrow.DecimalType).GetScale()) }
	case *array.Decimal256:
		return func(i int) any { return scaled(a.Value(i).BigInt(), a.DataType().(arrow.DecimalType).GetScale()) }
	case interface{ Value(int) string }:
		return func(i int) any { return strings.Clone(a.Value(i)) }
	case interface{ Value(int) []byte }:
		return func(i int) any { return append([]byte{}, a.Value(i)...) }
	}
	return naturalTimeOf(a, t)
}

func scaled(unscaled any, scale int32) exactNumber {
	return exactNumber(fmt.Sprintf("%de%d", unscaled, -scale))
}

func naturalTimeOf(a arrow.Array, t iceberg.Type) func(int) any {
	switch a := a.(type) {
	case *array.Date32:
		return func(i int) any { return a.Value(i).ToTime() }
	case *array.Date64:
		return func(i int) any { return a.Value(i).ToTime() }
	case *array.Time32:
		return func(i int) any { return time.Duration(a.Value(i)) * a.DataType().(*arrow.Time32Type).Unit.Multiplier() }
	case *array.Time64:
		return func(i int) any { return time.Duration(a.Value(i)) * a.DataType().(*arrow.Time64Type).Unit.Multiplier() }
	case *array.Timestamp:
		from := a.DataType().(*arrow.TimestampType)
		to, _ := values.ArrowType(t).(*arrow.TimestampType)
		if zone, err := from.GetZone(); (to == nil || to.TimeZone == "") && (err != nil || zone != time.UTC && from.TimeZone != "+00:00") {
			return nil // the clock's reading in that zone, or in UTC?
		}
		return func(i int) any { return a.Value(i).ToTime(from.Unit) }
	}
	return nil
}

func structReaderOf(a *array.Struct, t iceberg.Type, options Options) (valueAt, error) {
	names := namesOf(a.DataType().(*arrow.StructType).Fields())
	if _, ok := t.(iceberg.VariantType); ok {
		variantType, err := extensions.NewVariantType(a.DataType())
		if err != nil {
			return wrongArray(a, t), nil
		}
		return readerOf(array.NewExtensionArrayWithStorage(variantType, a), t, options)
	}
	nested, ok := t.(*iceberg.StructType)
	if !ok {
		return wrongArray(a, t), nil
	}
	members := ColumnsOf(nested.FieldList)
	columns, err := members.bind(names, options.IgnoreUnknown)
	if err != nil {
		return nil, err
	}
	readers := make([]valueAt, len(columns))
	for i, column := range columns {
		if column != nil {
			if readers[i], err = readerOf(a.Field(i), column.Field.Type, options); err != nil {
				return nil, InColumn(column.Name, err)
			}
		}
	}
	return func(i int) (any, error) { return members.fill(columns, readers, i) }, nil
}

func mapReaderOf(a *array.Map, t *iceberg.MapType, options Options) (valueAt, error) {
	key, err := readerOf(a.Keys(), t.KeyType, options)
	if err != nil {
		return nil, err
	}
	value, err := readerOf(a.Items(), t.ValueType, options)
	return func(i int) (any, error) {
		start, end := a.ValueOffsets(i)
		return mapOf(t, int(end-start), func(n int) (any, error) { return key(int(start) + n) },
			func(n int) (any, error) { return value(int(start) + n) })
	}, err
}
