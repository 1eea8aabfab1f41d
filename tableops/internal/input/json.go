package input

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"io"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// jsonReader converts JSON to values of given types, token by token.
type jsonReader struct {
	in            *jsontext.Decoder
	spelling      spelling
	ignoreUnknown bool
	structs       map[*iceberg.StructType]*Columns
}

func newJSONReader(options Options) *jsonReader {
	return &jsonReader{
		in: &jsontext.Decoder{}, spelling: spelling{dateOrder: options.DateOrder, mark: options.DecimalMark},
		ignoreUnknown: options.IgnoreUnknown, structs: map[*iceberg.StructType]*Columns{},
	}
}

// reset lets names repeat, since the columns and maps that they fill can say more of it.
func (r *jsonReader) reset(text io.Reader) { r.in.Reset(text, jsontext.AllowDuplicateNames(true)) }

// ThroughText returns what v becomes when it is exported as text and read again.
func ThroughText(t iceberg.Type, v any) (any, error) {
	return newJSONReader(Options{}).parse(t, values.AppendJSON(nil, t, v))
}

// parse converts text that should be one JSON value.
func (r *jsonReader) parse(t iceberg.Type, text []byte) (any, error) {
	if !jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
		return nil, api.Errorf(api.BadArgument, "%q is not JSON", clip(string(text))).Try("Write a %s as JSON.", values.TypeName(t))
	}
	r.reset(bytes.NewBuffer(text))
	return r.value(t)
}

// value reads the next value.
func (r *jsonReader) value(t iceberg.Type) (any, error) {
	kind := r.in.PeekKind()
	switch t := t.(type) {
	case *iceberg.StructType:
		if kind == '{' {
			return r.object(t)
		}
	case *iceberg.ListType:
		if kind == '[' {
			return r.list(t)
		}
	case *iceberg.MapType:
		if kind == '{' || kind == '[' {
			return r.entries(t)
		}
	}
	raw, err := r.in.ReadValue()
	if err != nil || kind == 'n' {
		return nil, err
	}
	_, nested := t.(iceberg.NestedType)
	switch number := kind == '0'; {
	case t.Equals(iceberg.VariantType{}):
		return variantFromJSON(raw)
	case kind == '"' && !nested:
		text, err := jsontext.AppendUnquote(nil, raw)
		if err != nil {
			return nil, err
		}
		return r.spelling.parse(t, string(text))
	case number && isNumeric(t):
		return spelling{mark: "."}.parse(t, string(raw))
	case number && t.Equals(iceberg.StringType{}), kind != '[' && kind != '{' && t.Equals(iceberg.BooleanType{}):
		return r.spelling.parse(t, string(raw))
	case number && (isTimestamp(t) || t.Equals(iceberg.DateType{})):
		return nil, api.Errorf(api.Ambiguous, "%s is ambiguous as a %s: it may count days, seconds or milliseconds", clip(string(raw)), t).
			Try("Write it as ISO 8601 text, such as 2024-01-31 09:30:00.")
	}
	return nil, api.Errorf(api.BadArgument, "expected %s, not %s", values.TypeName(t), clip(string(raw))).Try("Correct the value.")
}

// within enters an array or object, and calls read until its end.
func (r *jsonReader) within(read func() error) error {
	_, err := r.in.ReadToken()
	for err == nil {
		if kind := r.in.PeekKind(); kind == ']' || kind == '}' {
			_, err = r.in.ReadToken()
			break
		}
		err = read()
	}
	return err
}

func (r *jsonReader) object(t *iceberg.StructType) ([]any, error) {
	members := r.structs[t]
	if members == nil {
		members = ColumnsOf(t.FieldList)
		r.structs[t] = members
	}
	row := members.newRow()
	return row, r.within(func() error {
		name, err := r.in.ReadToken()
		if err != nil {
			return err
		}
		column, err := members.known(name.String(), r.ignoreUnknown)
		if err != nil {
			return err
		} else if column == nil {
			return r.in.SkipValue()
		}
		v, err := r.value(column.Field.Type)
		if err != nil {
			return InColumn(column.Name, err)
		}
		return members.set(row, column, v)
	})
}

func (r *jsonReader) list(t *iceberg.ListType) (any, error) {
	list := []any{}
	err := r.within(func() error {
		element, err := r.value(t.Element)
		if list = append(list, element); err != nil {
			return InColumn("element", err)
		}
		return nil
	})
	return list, err
}

// entries reads a map that is an object, or an array of [key, value] pairs.
func (r *jsonReader) entries(t *iceberg.MapType) (any, error) {
	var flat []any
	part := func() error {
		field := t.Fields()[len(flat)%2]
		v, err := r.value(field.Type)
		if flat = append(flat, v); err != nil {
			return InColumn(field.Name, err)
		}
		return nil
	}
	pair := func() (err error) {
		before := len(flat)
		if r.in.PeekKind() == '[' {
			err = r.within(part)
		} else {
			err = r.in.SkipValue()
		}
		if err == nil && len(flat) != before+2 {
			err = api.Errorf(api.BadArgument, "expected %s, not an array of other things than [key, value] pairs", values.TypeName(t)).Try("Correct the value.")
		}
		return err
	}
	read := pair
	if r.in.PeekKind() == '{' {
		read = part
	}
	if err := r.within(read); err != nil {
		return nil, err
	}
	return mapOf(t, len(flat)/2, func(i int) (any, error) { return flat[2*i], nil }, func(i int) (any, error) { return flat[2*i+1], nil })
}

// variantFromJSON takes any JSON, with or without the {"variant": …} that an export puts around it.
func variantFromJSON(valid []byte) (any, error) {
	if !jsontext.Value(valid).IsValid() {
		return nil, api.Errorf(api.Ambiguous, "%s repeats a key", clip(string(valid))).Try("Correct the value.")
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
