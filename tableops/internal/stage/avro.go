package stage

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"slices"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// codec pairs an Avro type with its encoding, so that the two cannot drift apart.
type codec[T any] struct {
	schema any
	put    func([]byte, T) []byte
}

type object = map[string]any

// number is Avro's "int" or "long", which are encoded alike.
func number[T ~int | ~int32 | ~int64](kind string) codec[T] {
	return codec[T]{kind, func(buf []byte, n T) []byte { return binary.AppendVarint(buf, int64(n)) }}
}

// sized is Avro's "string" or "bytes".
func sized[T string | []byte](kind string) codec[T] {
	return codec[T]{kind, func(buf []byte, v T) []byte { return append(binary.AppendVarint(buf, int64(len(v))), v...) }}
}

func boolean() codec[bool] {
	return codec[bool]{"boolean", func(buf []byte, v bool) []byte {
		if v {
			return append(buf, 1)
		}
		return append(buf, 0)
	}}
}

// nullWhen makes a type optional.
func nullWhen[T any](absent func(T) bool, c codec[T]) codec[T] {
	return codec[T]{[]any{"null", c.schema}, func(buf []byte, v T) []byte {
		if absent(v) {
			return binary.AppendVarint(buf, 0)
		}
		return c.put(binary.AppendVarint(buf, 1), v)
	}}
}

func pointer[T any](c codec[T]) codec[*T] {
	return nullWhen(func(p *T) bool { return p == nil }, codec[*T]{c.schema, func(buf []byte, p *T) []byte { return c.put(buf, *p) }})
}

func isNil[T any](items []T) bool { return items == nil }

// list is an optional array, whose schema has one more property.
func list[T any](item codec[T], property string, value any) codec[[]T] {
	return nullWhen(isNil, codec[[]T]{object{"type": "array", "items": item.schema, property: value}, func(buf []byte, items []T) []byte {
		if len(items) > 0 {
			buf = binary.AppendVarint(buf, int64(len(items)))
		}
		for _, v := range items {
			buf = item.put(buf, v)
		}
		return append(buf, 0)
	}})
}

// member is a field of a record that is made from a T.
func member[T, V any](id int, name string, c codec[V], get func(T) V) codec[T] {
	field := object{"name": name, "type": c.schema, "field-id": id}
	if _, optional := c.schema.([]any); optional {
		field["default"] = nil
	}
	return codec[T]{field, func(buf []byte, v T) []byte { return c.put(buf, get(v)) }}
}

// only leaves a member out of its record unless the condition holds.
func only[T any](condition bool, member codec[T]) codec[T] {
	if !condition {
		return codec[T]{}
	}
	return member
}

func record[T any](name string, members ...codec[T]) codec[T] {
	members = slices.DeleteFunc(members, func(m codec[T]) bool { return m.put == nil })
	fields := make([]any, len(members))
	for i, m := range members {
		fields[i] = m.schema
	}
	return codec[T]{object{"type": "record", "name": name, "fields": fields}, func(buf []byte, v T) []byte {
		for _, m := range members {
			buf = m.put(buf, v)
		}
		return buf
	}}
}

// writeAvro writes a container file. A header value that is no string is written as JSON.
func writeAvro[T any](out io.Writer, header object, c codec[*T], records []T) error {
	text, err := json.Marshal(c.schema)
	if err != nil {
		return err
	}
	schema, err := avro.Parse(string(text))
	if err != nil {
		return err
	}
	meta := map[string][]byte{}
	for key, value := range header {
		if plain, ok := value.(string); ok {
			meta[key] = []byte(plain)
		} else if meta[key], err = json.Marshal(value); err != nil {
			return err
		}
	}
	const fastest = 1
	writer, err := ocf.NewWriter(out, schema, ocf.WithSchema(string(text)), ocf.WithMetadata(meta), ocf.WithCodec(ocf.DeflateCodec(fastest)))
	if err != nil {
		return err
	}
	var buf []byte
	for i := range records {
		buf = c.put(buf[:0], &records[i])
		if _, err := writer.Write(buf); err != nil {
			return err
		}
	}
	return writer.Close()
}
