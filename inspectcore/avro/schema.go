// Package avro reads Avro container files without building what is not wanted.
//
// It owns the container (header, blocks, codecs), the schema tree with
// Iceberg's field ids, and a low-level decoder that can skip any value. It
// knows nothing of manifests or rows. Its errors are plain; callers name the
// file with api.Damaged.
package avro

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Kind is an Avro type.
type Kind uint8

// The Avro types.
const (
	Null Kind = iota
	Boolean
	Int
	Long
	Float
	Double
	Bytes
	String
	Record
	Enum
	Array
	Map
	Union
	Fixed
)

func kindNames() []string {
	return []string{
		"null", "boolean", "int", "long", "float", "double", "bytes", "string",
		"record", "enum", "array", "map", "union", "fixed",
	}
}

func (k Kind) String() string { return kindNames()[k] }

// NoID stands for a field id that the schema does not give.
const NoID = -1

// Limits on a schema, with named types written out in full.
const (
	// maxSchemaDepth allows for a table's 100 levels: a nullable map takes three.
	maxSchemaDepth = 400
	maxSchemaNodes = 1_000_000
)

// Schema is a node of a file's schema. It does not change once parsed.
type Schema struct {
	Kind    Kind
	Name    string // of a record, enum or fixed
	Logical string // the logicalType, if any

	Fields   []Field   // of a record
	Items    *Schema   // an array's items or a map's values
	Branches []*Schema // of a union
	Symbols  []string  // of an enum
	Size     int       // of a fixed

	Precision, Scale          int   // of a decimal
	AdjustToUTC               *bool // of a timestamp, if the schema says
	ElementID, KeyID, ValueID int   // of an array or a map, or NoID

	nodes   int       // in this subtree
	varints int       // the value is exactly this many varints, or 0 if it is anything else
	empty   bool      // the value takes no bytes
	stored  []*Schema // the types of a record's fields that are not empty
}

// Empty reports whether the value takes no bytes. Whoever walks a record for
// each row must leave such fields out, or time would not follow the file's size.
func (s *Schema) Empty() bool { return s.empty }

// Field is a member of a record.
type Field struct {
	Name string
	ID   int // Iceberg's field-id, or NoID
	Type *Schema
}

// NonNull returns the one branch of a union that is not null, and any other
// schema itself.
func (s *Schema) NonNull() *Schema {
	switch b := s.Branches; {
	case len(b) == 1, len(b) == 2 && b[1].Kind == Null:
		return b[0]
	case len(b) == 2 && b[0].Kind == Null:
		return b[1]
	}
	return s
}

// ParseSchema parses a schema's JSON. Recursive types, which Iceberg cannot
// hold, are refused.
func ParseSchema(text []byte) (*Schema, error) {
	var tree any
	if err := json.Unmarshal(text, &tree); err != nil {
		return nil, fmt.Errorf("its Avro schema is not JSON: %w", err)
	}
	s, err := namedTypes{}.parse(tree, "", 0)
	if api.CodeOf(err) == api.Internal {
		return nil, fmt.Errorf("its Avro schema %w", err)
	}
	return s, err
}

func schemaTooLarge(format string, args ...any) error {
	return api.Errorf(api.TooLarge, "its Avro schema "+format, args...).Try("Read this file with a query engine.")
}

// namedTypes holds the finished records, enums and fixeds by full name.
type namedTypes map[string]*Schema

func newSchema(kind Kind) *Schema {
	return &Schema{Kind: kind, ElementID: NoID, KeyID: NoID, ValueID: NoID}
}

func (n namedTypes) parse(tree any, namespace string, depth int) (s *Schema, err error) {
	if depth > maxSchemaDepth {
		return nil, schemaTooLarge("is nested more than %d deep", maxSchemaDepth)
	}
	switch node := tree.(type) {
	case string:
		s, err = n.lookUp(node, namespace)
	case []any:
		s, err = n.parseUnion(node, namespace, depth)
	case map[string]any:
		s, err = n.parseObject(node, namespace, depth)
	default:
		err = errors.New("lacks a type")
	}
	if err != nil {
		return nil, err
	}
	if s.nodes == 0 { // a named type is measured only where it is defined
		s.measure()
	}
	if s.nodes > maxSchemaNodes {
		return nil, schemaTooLarge("has more than %s fields", api.Count(maxSchemaNodes))
	}
	return s, nil
}

func (n namedTypes) lookUp(name, namespace string) (*Schema, error) {
	if kind := slices.Index(kindNames(), name); kind >= 0 && Kind(kind) <= String {
		return newSchema(Kind(kind)), nil
	}
	for _, full := range []string{namespace + "." + name, name, "." + name} {
		if s := n[full]; s != nil {
			return s, nil
		}
	}
	return nil, fmt.Errorf("uses the unknown or recursive type %q", name)
}

func (n namedTypes) parseUnion(branches []any, namespace string, depth int) (*Schema, error) {
	s := newSchema(Union)
	for _, tree := range branches {
		branch, err := n.parse(tree, namespace, depth+1)
		if err != nil {
			return nil, err
		}
		if branch.Kind == Union {
			return nil, errors.New("has a union directly inside a union")
		}
		s.Branches = append(s.Branches, branch)
	}
	return s, nil
}

func (n namedTypes) parseObject(node map[string]any, namespace string, depth int) (s *Schema, err error) {
	name, _ := node["name"].(string)
	if own, ok := node["namespace"].(string); ok {
		namespace = own
	}
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		namespace, name = name[:dot], name[dot+1:]
	}
	kind, _ := node["type"].(string)
	switch kind {
	case "record", "error":
		s = newSchema(Record)
		s.Fields, err = n.parseFields(node["fields"], namespace, depth)
	case "array":
		s = newSchema(Array)
		s.ElementID = number(node, "element-id", NoID)
		s.Items, err = n.parse(node["items"], namespace, depth+1)
	case "map":
		s = newSchema(Map)
		s.KeyID, s.ValueID = number(node, "key-id", NoID), number(node, "value-id", NoID)
		s.Items, err = n.parse(node["values"], namespace, depth+1)
	case "enum":
		s = newSchema(Enum)
		symbols, _ := node["symbols"].([]any)
		for _, symbol := range symbols {
			s.Symbols = append(s.Symbols, fmt.Sprint(symbol))
		}
	case "fixed":
		s = newSchema(Fixed)
		if s.Size = number(node, "size", -1); s.Size < 0 {
			err = errors.New("has a fixed type with no size")
		}
	default:
		if s, err = n.parse(node["type"], namespace, depth+1); err != nil || s.Kind > String {
			return s, err
		}
	}
	s.Logical, _ = node["logicalType"].(string)
	s.Precision, s.Scale = number(node, "precision", 0), number(node, "scale", 0)
	if adjust, ok := node["adjust-to-utc"].(bool); ok {
		s.AdjustToUTC = &adjust
	}
	if s.Kind == Record || s.Kind == Enum || s.Kind == Fixed {
		s.Name, n[namespace+"."+name] = name, s
	}
	return s, err
}

func (n namedTypes) parseFields(tree any, namespace string, depth int) ([]Field, error) {
	list, ok := tree.([]any)
	if !ok {
		return nil, errors.New("has a record with no list of fields")
	}
	fields := make([]Field, len(list))
	for i, item := range list {
		node, _ := item.(map[string]any)
		fieldType, err := n.parse(node["type"], namespace, depth+1)
		if err != nil {
			return nil, err
		}
		name, _ := node["name"].(string)
		fields[i] = Field{Name: name, ID: number(node, "field-id", NoID), Type: fieldType}
	}
	return fields, nil
}

func number(node map[string]any, key string, absent int) int {
	if v, ok := node[key].(float64); ok && v >= 0 && v < 1<<31 {
		return int(v)
	}
	return absent
}

// measure works out the unexported fields from the children's.
func (s *Schema) measure() {
	s.nodes = 1
	s.empty = s.Kind == Null || s.Kind == Record || s.Kind == Fixed && s.Size == 0
	switch s.Kind {
	case Int, Long, Enum:
		s.varints = 1
	case Array, Map:
		s.nodes += s.Items.nodes
	case Union:
		for _, branch := range s.Branches {
			s.nodes += branch.nodes
		}
	case Record:
		for _, f := range s.Fields {
			s.nodes += f.Type.nodes
			s.varints += f.Type.varints
			if !f.Type.empty {
				s.empty, s.stored = false, append(s.stored, f.Type)
			}
		}
		if slices.ContainsFunc(s.Fields, func(f Field) bool { return f.Type.varints == 0 }) {
			s.varints = 0
		}
	}
}
