package parquet

import (
	"errors"
	"fmt"

	"github.com/apache/iceberg-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/datafile"
)

// maxDepth keeps every level within a byte.
const maxDepth = 200

// levels places a field among the repetition and definition levels of the
// leaves beneath it. A leaf's entry (r, d) starts a slot of the field if
// r <= rep and d >= slot, and that slot is not null if d >= def.
type levels struct{ rep, slot, def uint8 }

// node is a field with the wrapper groups of lists and maps taken out.
type node struct {
	levels
	element  *schemaElement
	logical  format.LogicalTypeValue
	id       int
	path     string
	kind     datafile.Kind
	children []*node
	leaf     int // the index of a primitive's column chunks
}

// group is an element of the schema as it is stored.
type group struct {
	*schemaElement
	members []*group
}

func parseSchema(elements []schemaElement) (root *node, leaves []*node, err error) {
	top, rest, err := nest(elements, 0)
	if err != nil {
		return nil, nil, err
	}
	if len(rest) > 0 {
		return nil, nil, errors.New("its schema has fields outside the root")
	}
	var b schemaBuilder
	root = &node{element: top.schemaElement, kind: datafile.Struct}
	for _, member := range top.members {
		root.children = append(root.children, b.field(member, "", levels{}))
	}
	return root, b.leaves, b.err
}

// nest rebuilds the tree that the footer lists depth first.
func nest(elements []schemaElement, depth int) (g *group, rest []schemaElement, err error) {
	if len(elements) == 0 {
		return nil, nil, errors.New("its schema ends early")
	}
	if depth > maxDepth {
		return nil, nil, tooLarge("the schema's nesting", maxDepth, "levels")
	}
	g, rest = &group{schemaElement: &elements[0]}, elements[1:]
	for range g.Children {
		var member *group
		if member, rest, err = nest(rest, depth+1); err != nil {
			return nil, nil, err
		}
		g.members = append(g.members, member)
	}
	return g, rest, nil
}

type schemaBuilder struct {
	leaves []*node
	err    error
}

func (at levels) repeated() levels { return levels{rep: at.rep + 1, slot: at.def + 1, def: at.def + 1} }

// field builds g under its own repetition. A repeated field outside a list is
// a required list of required elements.
func (b *schemaBuilder) field(g *group, prefix string, at levels) *node {
	switch g.Repetition {
	case format.Optional:
		at.def++
	case format.Repeated:
		element := b.value(g, prefix, at.repeated())
		list := &node{levels: at, element: g.schemaElement, id: element.id, path: element.path, kind: datafile.List}
		element.id, list.children = datafile.NoID, []*node{element}
		return list
	}
	return b.value(g, prefix, at)
}

// value builds g at levels that already count its repetition.
func (b *schemaBuilder) value(g *group, prefix string, at levels) *node {
	n := &node{levels: at, element: g.schemaElement, logical: g.logicalType(), id: datafile.NoID, path: prefix + g.Name}
	if g.FieldID.Valid && g.FieldID.V >= 0 {
		n.id = int(g.FieldID.V)
	}
	if len(g.members) == 0 && g.Type.Valid {
		n.leaf = len(b.leaves)
		b.leaves = append(b.leaves, n)
		return n
	}
	prefix = n.path + "."
	members := g.members
	n.kind = datafile.Struct
	if len(members) == 1 && members[0].Repetition == format.Repeated {
		entry := members[0]
		_, isList := n.logical.(*format.ListType)
		_, isMap := n.logical.(*format.MapType)
		switch {
		case isList && isElement(entry, g.Name):
			n.kind, n.children = datafile.List, []*node{b.value(entry, prefix, at.repeated())}
			return n
		case isList, isMap && len(entry.members) == 1: // a map without values is a list of keys
			n.kind, members, at = datafile.List, entry.members, at.repeated()
		case isMap && len(entry.members) == 2:
			n.kind, members, at = datafile.Map, entry.members, at.repeated()
		case isMap:
			b.err = fmt.Errorf("the entries of the map %s have %d fields", n.path, len(entry.members))
		}
	}
	for _, member := range members {
		n.children = append(n.children, b.field(member, prefix, at))
	}
	return n
}

// isElement applies the format's rules for older, two-level lists, in which
// the repeated field is itself the element.
func isElement(entry *group, listName string) bool {
	return len(entry.members) != 1 || entry.members[0].Repetition == format.Repeated ||
		entry.Name == "array" || entry.Name == listName+"_tuple"
}

func (n *node) field() datafile.Field {
	f := datafile.Field{ID: n.id, Name: n.element.Name, Kind: n.kind}
	if _, ok := n.logical.(*format.VariantType); ok && n.kind == datafile.Struct {
		f.Kind, f.Type = datafile.Primitive, iceberg.VariantType{}
		return f
	}
	if n.kind == datafile.Primitive {
		f.Type = n.nearestType()
	}
	for _, child := range n.children {
		f.Children = append(f.Children, child.field())
	}
	// Name mappings know these by Iceberg's names, whatever the writer chose.
	switch n.kind {
	case datafile.List:
		f.Children[0].Name = "element"
	case datafile.Map:
		f.Children[0].Name, f.Children[1].Name = "key", "value"
	}
	return f
}

// member returns the child of that name, or nil.
func (n *node) member(name string) *node {
	for _, child := range n.children {
		if child.element.Name == name {
			return child
		}
	}
	return nil
}
