package values

import (
	"fmt"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Default reads a field's initial-default or write-default, given as decoded
// JSON in Iceberg's single-value form. Members that a struct's default leaves
// out take their own initial-default.
func Default(t iceberg.Type, raw any) (any, error) {
	if raw == nil {
		return nil, nil
	}
	switch t := t.(type) {
	case *iceberg.StructType:
		if object, ok := raw.(map[string]any); ok {
			return defaultStruct(t, object)
		}
	case *iceberg.ListType:
		if elements, ok := raw.([]any); ok {
			return defaultList(t.Element, elements)
		}
	case *iceberg.MapType:
		if object, ok := raw.(map[string]any); ok {
			return defaultMap(t, object)
		}
	case iceberg.Float64Type, iceberg.Float32Type, iceberg.Int32Type, iceberg.Int64Type, iceberg.BooleanType:
		if f, ok := raw.(float64); ok {
			return Parse(t, strconv.FormatFloat(f, 'f', -1, 64))
		}
		return Parse(t, fmt.Sprint(raw))
	default:
		if text, ok := raw.(string); ok {
			return Parse(t, text)
		}
		if _, ok := t.(iceberg.DecimalType); ok {
			return Parse(t, fmt.Sprint(raw))
		}
	}
	return nil, api.Errorf(api.Corrupt, "the default %v is not a value of type %s", raw, TypeName(t))
}

func defaultStruct(t *iceberg.StructType, object map[string]any) (members []any, err error) {
	members = make([]any, len(t.FieldList))
	for i, f := range t.FieldList {
		raw, given := object[strconv.Itoa(f.ID)]
		if !given {
			raw = f.InitialDefault
		}
		if members[i], err = Default(f.Type, raw); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func defaultList(element iceberg.Type, raws []any) (list []any, err error) {
	list = make([]any, len(raws))
	for i, raw := range raws {
		if list[i], err = Default(element, raw); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func defaultMap(t *iceberg.MapType, object map[string]any) ([]Entry, error) {
	rawKeys, _ := object["keys"].([]any)
	rawValues, _ := object["values"].([]any)
	if len(rawKeys) != len(rawValues) {
		return nil, api.Errorf(api.Corrupt, "a map's default has %d keys and %d values", len(rawKeys), len(rawValues))
	}
	keys, err := defaultList(t.KeyType, rawKeys)
	if err != nil {
		return nil, err
	}
	items, err := defaultList(t.ValueType, rawValues)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, len(keys))
	for i := range entries {
		entries[i] = Entry{keys[i], items[i]}
	}
	return entries, nil
}
