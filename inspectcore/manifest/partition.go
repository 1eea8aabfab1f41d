package manifest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// partitionReader turns a manifest's partition records into tuples of its spec.
type partitionReader struct {
	record *avro.Schema
	fields []iceberg.NestedField
	places []int // in fields, of each of the record's members, or -1

	// Neighbouring entries are mostly in one partition, and share its tuple.
	lastBytes []byte
	last      []any
}

func newPartitionReader(record *avro.Schema, fields []iceberg.NestedField) (*partitionReader, error) {
	p := &partitionReader{record: record, fields: fields, places: make([]int, len(record.Fields))}
	for i, member := range record.Fields {
		p.places[i] = slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.ID == member.ID })
	}
	// v1 did not track partition field ids, so they may be absent or disagree.
	if slices.Contains(p.places, -1) && len(record.Fields) == len(fields) {
		for i := range p.places {
			p.places[i] = i
		}
	}
	for i, f := range fields {
		if !slices.Contains(p.places, i) {
			return nil, fmt.Errorf("its partitions lack the field %s of its partition spec", f.Name)
		}
	}
	return p, nil
}

func (p *partitionReader) read(d *avro.Decoder) []any {
	start := d.Offset()
	d.Skip(p.record)
	encoded := d.Since(start)
	if d.Err() != nil || p.last != nil && bytes.Equal(encoded, p.lastBytes) {
		return p.last
	}
	p.last, p.lastBytes = make([]any, len(p.fields)), append(p.lastBytes[:0], encoded...)
	members := avro.NewDecoder(encoded)
	for i, member := range p.record.Fields {
		at := p.places[i]
		if at < 0 {
			members.Skip(member.Type)
			continue
		}
		v, err := partitionValue(members.Scalar(member.Type), member.Type.NonNull(), p.fields[at].Type)
		if err != nil {
			d.Fail(fmt.Errorf("a value of the partition field %s is not valid: %s", p.fields[at].Name, api.AsError(err).Cause))
		}
		p.last[at] = v
	}
	if members.Err() != nil {
		d.Fail(members.Err())
	}
	return p.last
}

// partitionValue converts an Avro scalar to type t, which may have been
// promoted since the manifest was written.
func partitionValue(v any, written *avro.Schema, t iceberg.Type) (any, error) {
	if _, unknown := t.(iceberg.UnknownType); unknown || v == nil {
		return v, nil // the source column is gone; the value still tells partitions apart
	}
	if _, isText := t.(iceberg.StringType); isText && written.Kind < avro.Bytes {
		return fmt.Sprint(v), nil // the result of a transform that is not known
	}
	// A bound is decoded by its width, which settles promotions too.
	var encoded []byte
	suits := true
	switch x := v.(type) {
	case bool:
		if encoded, suits = []byte{0}, t.Equals(iceberg.BooleanType{}); x {
			encoded[0] = 1
		}
	case int32:
		encoded, suits = binary.LittleEndian.AppendUint32(nil, uint32(x)), isInteger(t)
	case int64:
		encoded, suits = binary.LittleEndian.AppendUint64(nil, uint64(x*unitRatio(written, t))), isInteger(t)
	case float32:
		encoded, suits = binary.LittleEndian.AppendUint32(nil, math.Float32bits(x)), values.IsFloat(t)
	case float64:
		encoded, suits = binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)), values.IsFloat(t)
	case string:
		return values.Parse(t, x)
	case []byte:
		fixed, isFixed := t.(iceberg.FixedType)
		encoded, suits = x, !isFixed || len(x) == fixed.Len()
	}
	if !suits {
		return nil, fmt.Errorf("the %s %v is no %s", written.Kind, v, values.TypeName(t))
	}
	return values.FromBound(t, encoded)
}

func isInteger(t iceberg.Type) bool {
	switch t.(type) {
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.DateType, iceberg.TimeType,
		iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return true
	}
	return false
}

// unitRatio scales the milliseconds that some writers outside the spec use.
func unitRatio(written *avro.Schema, t iceberg.Type) int64 {
	if written.Logical != "timestamp-millis" && written.Logical != "local-timestamp-millis" {
		return 1
	}
	switch t.(type) {
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return 1e3
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return 1e6
	}
	return 1
}

// PartitionText prints a partition value of type t for people: a month as
// 2024-03, an hour as 2024-03-14-09.
func PartitionText(transform iceberg.Transform, t iceberg.Type, v any) string {
	if v == nil {
		return "null"
	}
	switch transform.(type) {
	case iceberg.YearTransform, iceberg.MonthTransform, iceberg.DayTransform, iceberg.HourTransform:
		return transform.ToHumanStrType(t, v)
	}
	if _, unknown := t.(iceberg.UnknownType); unknown {
		return fmt.Sprint(v)
	}
	return values.Text(t, v)
}

// PartitionPath prints a partition as "day=2024-03-14/region=eu". It is empty
// where the spec has no fields.
func PartitionPath(meta *metadata.Metadata, specID int, tuple []any) string {
	spec, _ := meta.Spec(specID)
	var parts []string
	for i, f := range meta.PartitionType(spec) {
		if transform := spec.Fields[i].Transform; i < len(tuple) && !transform.Equals(iceberg.VoidTransform{}) {
			parts = append(parts, f.Name+"="+PartitionText(transform, f.Type, tuple[i]))
		}
	}
	return strings.Join(parts, "/")
}
