package metadata

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// maxNesting is how deep a schema's types may nest.
const maxNesting = 100

// maxFixedLength bounds fixed[N], whose nulls take N bytes each.
const maxFixedLength = 64 << 10

// typeReader reads schemas. iceberg-go's decoder rounds a long default to a
// float, and takes most of the time to open a table with many schemas.
type typeReader struct {
	primitives map[string]iceberg.Type // by name
	ids        []int                   // of the schema being read
	columns    int                     // of the one before
}

// nestedType has the members of a schema, a struct, a list or a map.
type nestedType struct {
	kind                string
	schemaID            int
	identifiers         []int
	fields              []iceberg.NestedField
	element, key, value iceberg.NestedField
}

const noID = -1

func (r *typeReader) schema(s *scanner) *iceberg.Schema {
	if r.primitives == nil {
		r.primitives = map[string]iceberg.Type{}
		types := iceberg.PrimitiveTypes // these are known without starting a JSON decoder
		for _, t := range []iceberg.Type{
			types.Bool, types.Int32, types.Int64, types.Float32, types.Float64, types.Date, types.Timestamp, types.TimestampTz, types.String,
		} {
			r.primitives[t.Type()] = t
		}
	}
	r.ids = r.ids[:0]
	t := r.nested(s, 0)
	if r.columns = len(t.fields); t.kind != "struct" {
		s.fail(fmt.Errorf(`schema %d does not have the "type" struct`, t.schemaID))
	}
	slices.Sort(r.ids)
	for i := 1; i < len(r.ids) && s.err == nil; i++ {
		if r.ids[i] == r.ids[i-1] {
			s.fail(fmt.Errorf("in one schema two fields have the id %d", r.ids[i]))
		}
	}
	if s.err != nil {
		return nil
	}
	return iceberg.NewSchemaWithIdentifiers(t.schemaID, t.identifiers, t.fields...)
}

func (r *typeReader) nested(s *scanner, depth int) (t nestedType) {
	if depth > maxNesting {
		s.fail(api.Errorf(api.TooLarge, "a schema nests more than %d levels deep", maxNesting).Try("Read the table with another engine."))
	}
	t.element, t.key, t.value = iceberg.NestedField{ID: noID, Name: "element"}, iceberg.NestedField{ID: noID, Name: "key"}, iceberg.NestedField{ID: noID, Name: "value"}
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "type":
			t.kind = s.string()
		case "schema-id":
			t.schemaID = s.int()
		case "identifier-field-ids":
			t.identifiers = list(s, (*scanner).int)
		case "fields":
			if t.fields = []iceberg.NestedField{}; depth == 0 { // a schema is mostly the one before it, with a column more
				t.fields, r.columns = make([]iceberg.NestedField, 0, r.columns+1), 0
			}
			t.fields = appendList(t.fields, s, func(s *scanner) iceberg.NestedField { return r.field(s, depth) })
		case "element-id":
			t.element.ID = s.int()
		case "element":
			t.element.Type = r.typ(s, depth)
		case "element-required":
			t.element.Required = s.bool()
		case "key-id":
			t.key.ID = s.int()
		case "key":
			t.key.Type = r.typ(s, depth)
		case "value-id":
			t.value.ID = s.int()
		case "value":
			t.value.Type = r.typ(s, depth)
		case "value-required":
			t.value.Required = s.bool()
		default:
			s.raw()
		}
	}
	return t
}

func (r *typeReader) field(s *scanner, depth int) iceberg.NestedField {
	f := iceberg.NestedField{ID: noID}
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "id":
			f.ID = s.int()
		case "name":
			f.Name = s.string()
		case "required":
			f.Required = s.bool()
		case "type":
			f.Type = r.typ(s, depth)
		case "doc":
			f.Doc = s.string()
		case "initial-default":
			f.InitialDefault = exactJSON(s.raw())
		case "write-default":
			f.WriteDefault = exactJSON(s.raw())
		default:
			s.raw()
		}
	}
	r.check(s, &f)
	return f
}

func (r *typeReader) check(s *scanner, f *iceberg.NestedField) {
	switch {
	case f.ID == noID:
		s.fail(fmt.Errorf("the field %q has no id", f.Name))
	case f.Type == nil:
		s.fail(fmt.Errorf("the field %q has no type", f.Name))
	}
	r.ids = append(r.ids, f.ID)
}

func (r *typeReader) typ(s *scanner, depth int) iceberg.Type {
	if s.peek() == '"' {
		return r.primitive(s)
	}
	switch t := r.nested(s, depth+1); t.kind {
	case "struct":
		return &iceberg.StructType{FieldList: t.fields}
	case "list":
		r.check(s, &t.element)
		return &iceberg.ListType{ElementID: t.element.ID, Element: t.element.Type, ElementRequired: t.element.Required}
	case "map":
		r.check(s, &t.key)
		r.check(s, &t.value)
		return &iceberg.MapType{KeyID: t.key.ID, KeyType: t.key.Type, ValueID: t.value.ID, ValueType: t.value.Type, ValueRequired: t.value.Required}
	default:
		s.fail(fmt.Errorf("%q is not a nested type", t.kind))
		return nil
	}
}

func (r *typeReader) primitive(s *scanner) iceberg.Type {
	name := s.string()
	t, known := r.primitives[name]
	if !known {
		var err error
		if t, err = values.ParseType(name); err != nil {
			s.fail(api.Errorf(api.Unsupported, "a column has the type %q, which format versions 1 to %d do not define", name, newestFormatVersion).
				Try("Use a newer Bergscope."))
		}
		if fixed, ok := t.(iceberg.FixedType); ok && fixed.Len() > maxFixedLength {
			s.fail(api.Errorf(api.TooLarge, "a column has the type %s, and the longest that is read is %d", name, maxFixedLength).
				Try("Read the table with another engine."))
		}
		r.primitives[name] = t
	}
	return t
}

// exactJSON decodes a default with its numbers kept as written.
func exactJSON(text string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&v) // the scanner has checked it
	return v
}
