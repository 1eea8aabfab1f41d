package avrodata

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// column appends one field's values to a builder of its type.
type column struct {
	dataType arrow.DataType
	read     func(*avro.Decoder, array.Builder)
}

// rowBuilder decodes records into the wanted columns and skips the rest.
type rowBuilder struct {
	columns []array.Builder
	read    func(*avro.Decoder)
}

func newRowBuilder(schema *avro.Schema, wanted []datafile.Column) (*rowBuilder, error) {
	members, err := newMembers(schema.NonNull().Fields, wanted)
	if err != nil {
		return nil, err
	}
	rows := &rowBuilder{}
	for _, c := range members.columns {
		rows.columns = append(rows.columns, values.NewBuilder(c.dataType))
	}
	builderOf := func(i int) array.Builder { return rows.columns[i] }
	rows.read = func(d *avro.Decoder) {
		if d.Branch(schema) == nil {
			d.Fail(errors.New("a row is null"))
		}
		members.read(d, builderOf)
	}
	return rows, nil
}

// members reads fields that follow each other: a record's, or a key and a value.
type members struct {
	columns []column // in the order wanted
	fields  []member // in the file's order
	again   avro.Decoder
}

type member struct {
	schema  *avro.Schema
	readers []int // the columns that want it
}

func newMembers(fields []avro.Field, wanted []datafile.Column) (*members, error) {
	m := &members{fields: make([]member, len(fields))}
	for i, f := range fields {
		m.fields[i].schema = f.Type
	}
	for i, want := range wanted {
		c, err := newColumn(fields[want.Index], want)
		if err != nil {
			return nil, err
		}
		m.columns = append(m.columns, c)
		m.fields[want.Index].readers = append(m.fields[want.Index].readers, i)
	}
	m.fields = slices.DeleteFunc(m.fields, func(f member) bool { return f.readers == nil && f.schema.Empty() })
	return m, nil
}

func (m *members) read(d *avro.Decoder, builderOf func(int) array.Builder) {
	for _, f := range m.fields {
		if f.readers == nil {
			d.Skip(f.schema)
			continue
		}
		start := d.Offset()
		m.columns[f.readers[0]].read(d, builderOf(f.readers[0]))
		for _, i := range f.readers[1:] {
			m.again.Reset(d.Since(start))
			if m.columns[i].read(&m.again, builderOf(i)); m.again.Err() != nil {
				d.Fail(m.again.Err())
			}
		}
	}
}

func newColumn(field avro.Field, want datafile.Column) (c column, err error) {
	s := field.Type.NonNull()
	kind, children := shapeOf(s)
	_, variant := want.Field.Type.(iceberg.VariantType)
	switch {
	case s.Kind == avro.Union:
		err = api.Errorf(api.Unsupported, "its column %q is an Avro union of several types, which Iceberg lacks", field.Name).
			Try("Select other columns.")
	case s.Kind == avro.Record && (variant || kind == datafile.Primitive):
		c, err = variantColumn(field.Name, s)
	case kind == datafile.Primitive:
		t := icebergType(s)
		if _, fixed := t.(iceberg.FixedType); fixed { // or each null would take as many bytes as the file claims
			t = iceberg.BinaryType{}
		}
		c = column{values.ArrowType(t), primitive(s)}
	case len(want.Children) == 0 || kind != datafile.Struct && len(want.Children) != len(children):
		err = fmt.Errorf("its column %q is nested in a way that the table's is not", field.Name)
	default:
		c, err = nestedColumn(kind, children, want.Children)
	}
	if field.Type.Kind != avro.Union {
		return c, err
	}
	readValue := c.read
	return column{c.dataType, func(d *avro.Decoder, b array.Builder) {
		if d.Branch(field.Type) == nil {
			b.AppendNull()
		} else {
			readValue(d, b)
		}
	}}, err
}

func variantColumn(name string, s *avro.Schema) (column, error) {
	var parts []datafile.Column
	for _, part := range []string{"metadata", "value"} {
		index := slices.IndexFunc(s.Fields, func(f avro.Field) bool {
			return f.Name == part && f.Type.Kind == avro.Bytes && f.Type.Logical == ""
		})
		if index < 0 || len(s.Fields) != 2 {
			return column{}, fmt.Errorf("its variant column %q is not a pair of binary metadata and value", name)
		}
		parts = append(parts, datafile.Column{Index: index})
	}
	c, err := nestedColumn(datafile.Struct, s.Fields, parts)
	c.dataType = values.ArrowType(iceberg.VariantType{})
	return c, err
}

func nestedColumn(kind datafile.Kind, fields []avro.Field, wanted []datafile.Column) (column, error) {
	m, err := newMembers(fields, wanted)
	if err != nil {
		return column{}, err
	}
	switch kind {
	case datafile.List:
		element := m.columns[0]
		return column{arrow.ListOf(element.dataType), func(d *avro.Decoder, b array.Builder) {
			list := b.(*array.ListBuilder)
			list.Append(true)
			eachItem(d, func() { element.read(d, list.ValueBuilder()) })
		}}, nil
	case datafile.Map:
		return column{arrow.MapOf(m.columns[0].dataType, m.columns[1].dataType), func(d *avro.Decoder, b array.Builder) {
			pairs := b.(*array.MapBuilder)
			pairs.Append(true)
			builders := [...]array.Builder{pairs.KeyBuilder(), pairs.ItemBuilder()}
			eachItem(d, func() { m.read(d, func(i int) array.Builder { return builders[i] }) })
			if builders[0].NullN() > 0 {
				d.Fail(errors.New("a map has a null key"))
			}
		}}, nil
	}
	arrowFields := make([]arrow.Field, len(wanted))
	for i, want := range wanted {
		arrowFields[i] = arrow.Field{Name: want.Field.Name, Type: m.columns[i].dataType, Nullable: true}
	}
	return column{arrow.StructOf(arrowFields...), func(d *avro.Decoder, b array.Builder) {
		record := b.(*array.StructBuilder)
		record.Append(true)
		m.read(d, record.FieldBuilder)
	}}, nil
}

func eachItem(d *avro.Decoder, read func()) {
	for n := d.Items(); n > 0; n = d.Items() {
		for ; n > 0 && d.Err() == nil; n-- {
			read()
		}
	}
}

// primitive reads into the Arrow form of icebergType(s). The common types
// avoid the allocation that a Go value would cost.
func primitive(s *avro.Schema) func(*avro.Decoder, array.Builder) {
	switch t := icebergType(s).(type) {
	case iceberg.Int32Type:
		return func(d *avro.Decoder, b array.Builder) { b.(*array.Int32Builder).Append(d.Int()) }
	case iceberg.Int64Type:
		return func(d *avro.Decoder, b array.Builder) { b.(*array.Int64Builder).Append(d.Long()) }
	case iceberg.Float64Type:
		return func(d *avro.Decoder, b array.Builder) { b.(*array.Float64Builder).Append(d.Double()) }
	case iceberg.TimeType:
		ticks := tickReader(s)
		return func(d *avro.Decoder, b array.Builder) { b.(*array.Time64Builder).Append(arrow.Time64(ticks(d))) }
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		ticks := tickReader(s)
		return func(d *avro.Decoder, b array.Builder) { b.(*array.TimestampBuilder).Append(arrow.Timestamp(ticks(d))) }
	case iceberg.DecimalType:
		return func(d *avro.Decoder, b array.Builder) {
			stored, _ := d.Scalar(s).([]byte)
			if v, err := values.FromBound(t, stored); err != nil {
				d.Fail(fmt.Errorf("a value of %d bytes is no %s", len(stored), t))
			} else {
				values.Append(b, v)
			}
		}
	}
	if s.Kind == avro.String {
		return func(d *avro.Decoder, b array.Builder) { b.(*array.StringBuilder).BinaryBuilder.Append(d.Bytes()) }
	}
	return func(d *avro.Decoder, b array.Builder) {
		if v := d.Scalar(s); d.Err() == nil {
			values.Append(b, v)
		}
	}
}

// tickReader reads a time or timestamp, turning milliseconds into microseconds.
func tickReader(s *avro.Schema) func(*avro.Decoder) int64 {
	if !strings.HasSuffix(s.Logical, "-millis") {
		return (*avro.Decoder).Long
	}
	return func(d *avro.Decoder) int64 {
		millis := d.Long()
		if millis > math.MaxInt64/1000 || millis < math.MinInt64/1000 {
			d.Fail(fmt.Errorf("a timestamp of %d ms is out of range", millis))
		}
		return millis * 1000
	}
}
