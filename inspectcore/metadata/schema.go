package metadata

import (
	"bytes"
	"cmp"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
	json "github.com/goccy/go-json"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// MaxNesting is how deep a schema's types may nest.
const MaxNesting = 100

// Schemas are decoded here because iceberg-go's decoder rounds a long default
// to a float, and takes most of the time to open a table with many schemas.
type typeJSON struct {
	Kind            string          `json:"type"`
	SchemaID        int             `json:"schema-id"`
	Identifiers     []int           `json:"identifier-field-ids"`
	Fields          []fieldJSON     `json:"fields"`
	ElementID       *int            `json:"element-id"`
	Element         json.RawMessage `json:"element"`
	ElementRequired bool            `json:"element-required"`
	KeyID           *int            `json:"key-id"`
	Key             json.RawMessage `json:"key"`
	ValueID         *int            `json:"value-id"`
	Value           json.RawMessage `json:"value"`
	ValueRequired   bool            `json:"value-required"`
}

type fieldJSON struct {
	ID             *int            `json:"id"`
	Name           string          `json:"name"`
	Required       bool            `json:"required"`
	Type           json.RawMessage `json:"type"`
	Doc            string          `json:"doc"`
	InitialDefault json.RawMessage `json:"initial-default"`
	WriteDefault   json.RawMessage `json:"write-default"`
}

type schemaBuilder struct {
	primitives map[string]iceberg.Type
	ids        map[int]bool // of the schema being built
}

func buildSchemas(raws []typeJSON) ([]*iceberg.Schema, error) {
	b := schemaBuilder{primitives: map[string]iceberg.Type{}, ids: map[int]bool{}}
	schemas := make([]*iceberg.Schema, len(raws))
	for i, raw := range raws {
		if raw.Kind != "struct" {
			return nil, fmt.Errorf(`schema %d does not have the "type" struct`, raw.SchemaID)
		}
		clear(b.ids)
		fields, err := b.fields(raw.Fields, 0)
		if err != nil {
			return nil, fmt.Errorf("schema %d: %w", raw.SchemaID, err)
		}
		schemas[i] = iceberg.NewSchemaWithIdentifiers(raw.SchemaID, raw.Identifiers, fields...)
	}
	slices.SortStableFunc(schemas, func(a, b *iceberg.Schema) int { return cmp.Compare(a.ID, b.ID) })
	return schemas, nil
}

func (b schemaBuilder) fields(raws []fieldJSON, depth int) ([]iceberg.NestedField, error) {
	if depth > MaxNesting {
		return nil, api.Errorf(api.TooLarge, "a schema nests more than %d levels deep", MaxNesting).Try("Read the table with another engine.")
	}
	fields := make([]iceberg.NestedField, len(raws))
	for i, raw := range raws {
		if raw.ID == nil {
			return nil, fmt.Errorf("the field %q has no id", raw.Name)
		}
		if b.ids[*raw.ID] {
			return nil, fmt.Errorf("two fields have the id %d", *raw.ID)
		}
		b.ids[*raw.ID] = true
		t, err := b.typ(raw.Type, depth)
		if err != nil {
			return nil, fmt.Errorf("field %q: %w", raw.Name, err)
		}
		fields[i] = iceberg.NestedField{
			ID: *raw.ID, Name: raw.Name, Type: t, Required: raw.Required, Doc: raw.Doc,
			InitialDefault: exactJSON(raw.InitialDefault), WriteDefault: exactJSON(raw.WriteDefault),
		}
	}
	return fields, nil
}

func (b schemaBuilder) typ(text json.RawMessage, depth int) (iceberg.Type, error) {
	if t, ok := b.primitives[string(text)]; ok {
		return t, nil
	}
	if len(text) == 0 {
		return nil, errors.New("it has no type")
	}
	if text[0] == '"' {
		var name string
		if err := decode(text, &name); err != nil {
			return nil, err
		}
		t, err := values.ParseType(name)
		if err != nil {
			return nil, api.Errorf(api.Unsupported, "a column has the type %q, which format versions 1 to %d do not define", name, NewestFormatVersion).
				Try("Use a newer Bergscope.")
		}
		b.primitives[string(text)] = t
		return t, nil
	}
	var raw typeJSON
	if err := decode(text, &raw); err != nil {
		return nil, err
	}
	return b.nested(raw, depth+1)
}

func (b schemaBuilder) nested(raw typeJSON, depth int) (iceberg.Type, error) {
	switch raw.Kind {
	case "struct":
		fields, err := b.fields(raw.Fields, depth)
		return &iceberg.StructType{FieldList: fields}, err
	case "list":
		f, err := b.fields([]fieldJSON{{ID: raw.ElementID, Name: "element", Type: raw.Element}}, depth)
		if err != nil {
			return nil, err
		}
		return &iceberg.ListType{ElementID: f[0].ID, Element: f[0].Type, ElementRequired: raw.ElementRequired}, nil
	case "map":
		f, err := b.fields([]fieldJSON{{ID: raw.KeyID, Name: "key", Type: raw.Key}, {ID: raw.ValueID, Name: "value", Type: raw.Value}}, depth)
		if err != nil {
			return nil, err
		}
		return &iceberg.MapType{KeyID: f[0].ID, KeyType: f[0].Type, ValueID: f[1].ID, ValueType: f[1].Type, ValueRequired: raw.ValueRequired}, nil
	}
	return nil, fmt.Errorf("%q is not a nested type", raw.Kind)
}

// exactJSON decodes a default with its numbers kept as written.
func exactJSON(text json.RawMessage) (v any) {
	if len(text) > 0 {
		decoder := stdjson.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		_ = decoder.Decode(&v) // the text was already accepted as JSON
	}
	return v
}
