package input

import (
	"bytes"
	"encoding/json"
	"iter"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/goccy/go-json/jsontext"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// jsonReader converts JSON that encoding/json has found valid. It walks the
// text itself, because decoding into maps would hide a key that occurs twice.
type jsonReader struct {
	spelling      spelling
	ignoreUnknown bool
	structs       map[*iceberg.StructType]*Columns
}

func newJSONReader(options Options) *jsonReader {
	return &jsonReader{
		spelling:      spelling{dateOrder: options.DateOrder, mark: options.DecimalMark},
		ignoreUnknown: options.IgnoreUnknown, structs: map[*iceberg.StructType]*Columns{},
	}
}

// parts yields what lies directly inside an array or object; for an object, keys and values in turn.
func parts(valid []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		start, depth := 1, 0
		for i := 1; i < len(valid); i++ {
			switch c := valid[i]; {
			case c == '"':
				for i++; valid[i] != '"'; i++ {
					if valid[i] == '\\' {
						i++
					}
				}
			case c == '[' || c == '{':
				depth++
			case depth > 0 && (c == ']' || c == '}'):
				depth--
			case depth == 0 && (c == ',' || c == ':' || i == len(valid)-1):
				if part := bytes.TrimSpace(valid[start:i]); len(part) > 0 && !yield(part) {
					return
				}
				start = i + 1
			}
		}
	}
}

func unquote(valid []byte) (string, error) {
	if bytes.IndexByte(valid, '\\') < 0 {
		return string(valid[1 : len(valid)-1]), nil
	}
	text, err := jsontext.AppendUnquote(nil, valid) // encoding/json would put U+FFFD in silence
	if err != nil {
		return "", api.Errorf(api.BadArgument, "%s escapes half of a character", clip(string(valid))).Try("Remove the lone surrogate.")
	}
	return string(text), nil
}

// ThroughText returns what v becomes when it is exported as text and read again.
func ThroughText(t iceberg.Type, v any) (any, error) {
	return newJSONReader(Options{}).parse(t, values.AppendJSON(nil, t, v))
}

// parse converts JSON that has not been checked.
func (r *jsonReader) parse(t iceberg.Type, text []byte) (any, error) {
	if !json.Valid(text) {
		return nil, api.Errorf(api.BadArgument, "%q is not JSON", clip(string(text))).Try("Write a %s as JSON.", values.TypeName(t))
	}
	return r.value(t, text)
}

func (r *jsonReader) value(t iceberg.Type, valid []byte) (any, error) {
	kind := valid[0]
	if kind == 'n' {
		return nil, nil
	}
	switch t := t.(type) {
	case iceberg.VariantType:
		return variantFromJSON(valid)
	case *iceberg.StructType:
		if kind == '{' {
			return r.object(t, valid)
		}
	case *iceberg.ListType:
		if kind == '[' {
			elements := slices.Collect(parts(valid))
			return listOf(len(elements), func(i int) (any, error) { return r.value(t.Element, elements[i]) })
		}
	case *iceberg.MapType:
		if flat, ok := keysAndValues(valid); ok {
			return mapOf(t, len(flat)/2, func(i int) (any, error) { return r.value(t.KeyType, flat[2*i]) },
				func(i int) (any, error) { return r.value(t.ValueType, flat[2*i+1]) })
		}
	default:
		switch number := kind == '-' || kind >= '0' && kind <= '9'; {
		case kind == '"':
			text, err := unquote(valid)
			if err != nil {
				return nil, err
			}
			return r.spelling.parse(t, text)
		case number && isNumeric(t):
			return spelling{mark: "."}.parse(t, string(valid))
		case number && t.Equals(iceberg.StringType{}), kind != '[' && kind != '{' && t.Equals(iceberg.BooleanType{}):
			return r.spelling.parse(t, string(valid))
		case number && (isTimestamp(t) || t.Equals(iceberg.DateType{})):
			return nil, api.Errorf(api.Ambiguous, "%s is ambiguous as a %s: it may count days, seconds or milliseconds", clip(string(valid)), t).
				Try("Write it as ISO 8601 text, such as 2024-01-31 09:30:00.")
		}
	}
	return nil, api.Errorf(api.BadArgument, "expected %s, not %s", values.TypeName(t), clip(string(valid))).Try("Correct the value.")
}

func (r *jsonReader) object(t *iceberg.StructType, valid []byte) ([]any, error) {
	members := r.structs[t]
	if members == nil {
		members = ColumnsOf(t.FieldList)
		r.structs[t] = members
	}
	row := members.newRow()
	var key []byte
	for part := range parts(valid) {
		if key == nil {
			key = part
			continue
		}
		name, err := unquote(key)
		if key = nil; err != nil {
			return nil, err
		}
		column, err := members.known(name, r.ignoreUnknown)
		if err != nil {
			return nil, err
		} else if column == nil {
			continue
		}
		v, err := r.value(column.Field.Type, part)
		if err != nil {
			return nil, InColumn(column.Name, err)
		}
		if err := members.set(row, column, v); err != nil {
			return nil, err
		}
	}
	return row, nil
}

// keysAndValues flattens a map that is an object, or an array of [key, value] pairs.
func keysAndValues(valid []byte) (flat [][]byte, ok bool) {
	if valid[0] != '[' {
		if valid[0] == '{' {
			flat = slices.Collect(parts(valid))
		}
		return flat, valid[0] == '{'
	}
	for pair := range parts(valid) {
		before := len(flat)
		if pair[0] == '[' {
			flat = slices.AppendSeq(flat, parts(pair))
		}
		if len(flat) != before+2 {
			return nil, false
		}
	}
	return flat, true
}

// variantFromJSON takes any JSON, with or without the {"variant": …} that an export puts around it.
func variantFromJSON(valid []byte) (any, error) {
	if !jsontext.Value(valid).IsValid() {
		return nil, api.Errorf(api.Ambiguous, "%s repeats a key, or escapes half of a character", clip(string(valid))).Try("Correct the value.")
	}
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return nil, err
	}
	if object, ok := v.(map[string]any); ok && len(object) == 1 {
		if inner, wrapped := object["variant"]; wrapped {
			v = inner
		}
	}
	return variantOf(v)
}
