package values

import (
	"fmt"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Default reads a field's initial-default, given as decoded JSON in Iceberg's
// single-value form. Members that a struct's default leaves out take their own.
func Default(t iceberg.Type, raw any) (any, error) {
	return defaults(func(f iceberg.NestedField) any { return f.InitialDefault }).read(t, raw)
}

// WriteDefault is [Default] for a write-default.
func WriteDefault(t iceberg.Type, raw any) (any, error) {
	return defaults(func(f iceberg.NestedField) any { return f.WriteDefault }).read(t, raw)
}

// defaults picks one of a field's two defaults.
type defaults func(iceberg.NestedField) any

func (d defaults) read(t iceberg.Type, raw any) (any, error) {
	if raw == nil {
		return nil, nil
	}
	switch t := t.(type) {
	case *iceberg.StructType:
		if object, ok := raw.(map[string]any); ok {
			return d.readStruct(t, object)
		}
	case *iceberg.ListType:
		if elements, ok := raw.([]any); ok {
			return d.readList(t.Element, elements)
		}
	case *iceberg.MapType:
		if object, ok := raw.(map[string]any); ok {
			return d.readMap(t, object)
		}
	case iceberg.Float64Type, iceberg.Float32Type, iceberg.Int32Type, iceberg.Int64Type, iceberg.DecimalType, iceberg.BooleanType:
		return Parse(t, scalarText(raw))
	default:
		if text, ok := raw.(string); ok {
			return Parse(t, text)
		}
		// iceberg-go writes a date or a time as the number that is stored.
		switch t.(type) {
		case iceberg.DateType:
			return Parse(iceberg.Int32Type{}, scalarText(raw))
		case iceberg.TimeType, iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
			return Parse(iceberg.Int64Type{}, scalarText(raw))
		}
	}
	return nil, api.Errorf(api.Corrupt, "the default %v is not a value of type %s", raw, TypeName(t))
}

func scalarText(raw any) string {
	if f, ok := raw.(float64); ok {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return fmt.Sprint(raw)
}

func (d defaults) readStruct(t *iceberg.StructType, object map[string]any) (members []any, err error) {
	members = make([]any, len(t.FieldList))
	for i, f := range t.FieldList {
		raw, given := object[strconv.Itoa(f.ID)]
		if !given {
			raw = d(f)
		}
		if members[i], err = d.read(f.Type, raw); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func (d defaults) readList(element iceberg.Type, raws []any) (list []any, err error) {
	list = make([]any, len(raws))
	for i, raw := range raws {
		if list[i], err = d.read(element, raw); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (d defaults) readMap(t *iceberg.MapType, object map[string]any) ([]Entry, error) {
	rawKeys, _ := object["keys"].([]any)
	rawValues, _ := object["values"].([]any)
	if len(rawKeys) != len(rawValues) {
		return nil, api.Errorf(api.Corrupt, "a map's default has %d keys and %d values", len(rawKeys), len(rawValues))
	}
	keys, err := d.readList(t.KeyType, rawKeys)
	if err != nil {
		return nil, err
	}
	items, err := d.readList(t.ValueType, rawValues)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(keys))
	for i := range entries {
		entries[i] = Entry{keys[i], items[i]}
	}
	return entries, nil
}
