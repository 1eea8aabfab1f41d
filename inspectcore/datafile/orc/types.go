package orc

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/datafile"
)

// kind is an ORC type, numbered as in the Type message.
type kind uint64

const (
	kindBoolean kind = iota
	kindByte
	kindShort
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindString
	kindBinary
	kindTimestamp
	kindList
	kindMap
	kindStruct
	kindUnion
	kindDecimal
	kindDate
	kindVarchar
	kindChar
	kindInstant
	kindGeometry
	kindGeography
)

// Field numbers of the Type message and of its attributes.
const (
	typeKind       = 1
	typeSubtypes   = 2
	typeFieldNames = 3
	typePrecision  = 5
	typeScale      = 6
	typeAttributes = 7

	pairKey   = 1
	pairValue = 2
)

const maxPrecision = 38

// node is one column of the file's type tree.
type node struct {
	column           int // its number in streams and statistics
	name             string
	kind             kind
	precision, scale int64
	attributes       map[string]string
	children         []*node
	repeated         bool // it is inside a list or a map
}

// parseTypes builds the tree from its nodes, which the footer lists in pre-order.
func parseTypes(encoded [][]byte) (*node, error) {
	p := typeParser{encoded: encoded}
	root, err := p.parse("", 0, false)
	if err == nil && root.shape() != datafile.Struct {
		err = errors.New("its rows are not structs")
	}
	return root, err
}

type typeParser struct {
	encoded [][]byte
	next    int
}

func (p *typeParser) parse(name string, depth int, repeated bool) (*node, error) {
	if p.next >= len(p.encoded) {
		return nil, errors.New("its schema is cut short")
	}
	if depth > maxDepth {
		return nil, tooLarge("its types nest deeper than the limit of %d", maxDepth)
	}
	m, err := parseMessage(p.encoded[p.next])
	if err != nil {
		return nil, err
	}
	n := &node{
		column: p.next, name: name, repeated: repeated, kind: kind(m.uint(typeKind)),
		precision: m.size(typePrecision), scale: m.size(typeScale), attributes: map[string]string{},
	}
	p.next++
	for _, encoded := range m.repeated(typeAttributes) {
		pair, err := parseMessage(encoded)
		if err != nil {
			return nil, err
		}
		n.attributes[string(pair.bytes(pairKey))] = string(pair.bytes(pairValue))
	}
	subtypes := m.uints(typeSubtypes)
	names := childNames(n.kind, m, len(subtypes))
	if len(names) != len(subtypes) {
		return nil, fmt.Errorf("its column %q has %d members where %d belong", name, len(subtypes), len(names))
	}
	for i, subtype := range subtypes {
		if subtype != uint64(p.next) {
			return nil, errors.New("its schema is not a tree")
		}
		child, err := p.parse(names[i], depth+1, repeated || n.kind != kindStruct)
		if err != nil {
			return nil, err
		}
		n.children = append(n.children, child)
	}
	return n, nil
}

func childNames(k kind, m message, count int) []string {
	var names []string
	switch k {
	case kindList:
		names = []string{"element"}
	case kindMap:
		names = []string{"key", "value"}
	case kindUnion:
		names = make([]string, count)
	case kindStruct:
		for _, name := range m.repeated(typeFieldNames) {
			names = append(names, string(name))
		}
	}
	return names
}

func (n *node) marked(attribute, value string) bool {
	return strings.EqualFold(n.attributes["iceberg."+attribute], value)
}

func (n *node) describe() datafile.Field {
	field := datafile.Field{ID: datafile.NoID, Name: n.name, Type: n.icebergType()}
	if id, err := strconv.Atoi(n.attributes["iceberg.id"]); err == nil {
		field.ID = id
	}
	if field.Kind = n.shape(); field.Kind != datafile.Primitive {
		for _, child := range n.children {
			field.Children = append(field.Children, child.describe())
		}
	}
	return field
}

func (n *node) shape() datafile.Kind {
	switch {
	case n.kind == kindList:
		return datafile.List
	case n.kind == kindMap:
		return datafile.Map
	case n.kind == kindStruct && n.icebergType() == nil:
		return datafile.Struct
	}
	return datafile.Primitive
}

// leaves returns the primitives below n, in order.
func (n *node) leaves() (all []*node) {
	for _, child := range n.children {
		if child.shape() == datafile.Primitive {
			all = append(all, child)
		} else {
			all = append(all, child.leaves()...)
		}
	}
	return all
}

// icebergType returns the nearest primitive type, or nil.
func (n *node) icebergType() iceberg.Type {
	switch n.kind {
	case kindBoolean:
		return iceberg.BooleanType{}
	case kindByte, kindShort, kindInt:
		return iceberg.Int32Type{}
	case kindLong:
		if n.marked("long-type", "TIME") {
			return iceberg.TimeType{}
		}
		return iceberg.Int64Type{}
	case kindFloat:
		return iceberg.Float32Type{}
	case kindDouble:
		return iceberg.Float64Type{}
	case kindString, kindVarchar, kindChar:
		return iceberg.StringType{}
	case kindBinary, kindGeometry, kindGeography:
		return n.binaryType()
	case kindDate:
		return iceberg.DateType{}
	case kindTimestamp:
		if n.marked("timestamp-unit", "NANOS") {
			return iceberg.TimestampNsType{}
		}
		return iceberg.TimestampType{}
	case kindInstant:
		if n.marked("timestamp-unit", "NANOS") {
			return iceberg.TimestampTzNsType{}
		}
		return iceberg.TimestampTzType{}
	case kindDecimal:
		if n.precision == 0 { // Hive 0.11's decimals had no bounds
			return iceberg.DecimalTypeOf(maxPrecision, 18)
		}
		if n.precision <= maxPrecision && n.scale <= n.precision {
			return iceberg.DecimalTypeOf(int(n.precision), int(n.scale))
		}
	case kindStruct:
		if n.marked("struct-type", "VARIANT") {
			return iceberg.VariantType{}
		}
	}
	return nil
}

func (n *node) binaryType() iceberg.Type {
	switch {
	case n.marked("binary-type", "UUID"):
		return iceberg.UUIDType{}
	case n.kind == kindGeometry || n.marked("binary-type", "GEOMETRY"):
		return iceberg.GeometryType{}
	case n.kind == kindGeography || n.marked("binary-type", "GEOGRAPHY"):
		return iceberg.GeographyType{}
	case n.marked("binary-type", "FIXED"):
		if length, err := strconv.Atoi(n.attributes["iceberg.length"]); err == nil && length > 0 && length <= maxBatchBytes {
			return iceberg.FixedTypeOf(length)
		}
	}
	return iceberg.BinaryType{}
}

// readAs returns the type to decode into. Files that were not written for
// Iceberg lack its attributes, so the table's type settles what ORC's leaves open.
func (n *node) readAs(want iceberg.Type) iceberg.Type {
	settled := false
	switch want.(type) {
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		settled = n.kind == kindTimestamp || n.kind == kindInstant
	case iceberg.DecimalType:
		settled = n.kind == kindDecimal && n.precision == 0
	case iceberg.VariantType:
		settled = n.kind == kindStruct
	}
	switch {
	case settled:
		return want
	case n.kind == kindBinary: // values.Promote checks the length of a uuid or fixed
		return iceberg.BinaryType{}
	}
	return n.icebergType()
}

func (n *node) holdsBytes() bool {
	switch n.kind {
	case kindString, kindVarchar, kindChar, kindBinary, kindGeometry, kindGeography:
		return true
	}
	return false
}
