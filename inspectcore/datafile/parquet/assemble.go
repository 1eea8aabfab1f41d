package parquet

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// column builds one wanted field from the entries of the leaves beneath it.
type column struct {
	node     *node
	field    iceberg.NestedField // the table's
	children []*column
	// cursor is a leaf's own, or that of a group's first wanted leaf, whose
	// levels also tell where the group is null or repeats.
	cursor *cursor

	readType iceberg.Type // of a leaf
	variant  bool
	built    arrow.Array // a leaf's array for the current batch
}

// plan resolves a wanted column, and adds its leaves to those of the read.
func (g *groupRead) plan(parent *node, want datafile.Column) (*column, error) {
	if want.Index < 0 || want.Index >= len(parent.children) {
		return nil, fmt.Errorf("it has no field for column %s", want.Field.Name)
	}
	n := parent.children[want.Index]
	c := &column{node: n, field: want.Field}
	if n.kind == datafile.Primitive {
		return c, g.addLeaf(c)
	}
	children := want.Children
	if _, c.variant = want.Field.Type.(iceberg.VariantType); c.variant {
		if err := checkVariant(n); err != nil {
			return nil, err
		}
		children = everyChild(n)
	}
	if len(children) == 0 || n.kind != datafile.Struct && len(children) != len(n.children) {
		return nil, errWrongType(n, "a group of fields", want.Field.Type)
	}
	for _, child := range children {
		planned, err := g.plan(n, child)
		if err != nil {
			return nil, err
		}
		c.children = append(c.children, planned)
	}
	c.cursor = c.children[0].cursor
	return c, nil
}

func errWrongType(n *node, stored string, want iceberg.Type) error {
	return api.Errorf(api.Unsupported, "column %s is stored as %s, which cannot be read as %v", n.path, stored, want).
		Try("Leave the column out, or rewrite the file.")
}

// everyChild asks for all that is beneath n, in the file's own types.
func everyChild(n *node) []datafile.Column {
	var all []datafile.Column
	for i, child := range n.children {
		field := iceberg.NestedField{ID: datafile.NoID, Name: child.element.Name}
		all = append(all, datafile.Column{Index: i, Field: field, Children: everyChild(child)})
	}
	return all
}

// slots are the places that a field has in a batch.
type slots struct {
	count, nulls int
	validity     []byte // nil without nulls
}

func (s slots) isValid(i int) bool { return s.validity[i>>3]>>(i&7)&1 != 0 }

func (e *entries) slots(at levels) slots {
	if len(e.defs) == 0 {
		return slots{count: e.count}
	}
	s := slots{validity: make([]byte, bitutil.BytesForBits(int64(e.count)))}
	for i, def := range e.defs {
		if def < at.slot || len(e.reps) > 0 && e.reps[i] > at.rep {
			continue
		}
		if def >= at.def {
			s.validity[s.count>>3] |= 1 << (s.count & 7)
		} else {
			s.nulls++
		}
		s.count++
	}
	if s.nulls == 0 {
		s.validity = nil
	}
	return s
}

// offsets gives where each of a list's slots begins among its elements.
func (e *entries) offsets(list, element levels, slots int) []int32 {
	offsets := make([]int32, 0, slots+1)
	var elements int32
	for i, def := range e.defs {
		if e.reps[i] <= list.rep && def >= list.slot {
			offsets = append(offsets, elements)
		}
		if e.reps[i] <= element.rep && def >= element.slot {
			elements++
		}
	}
	return append(offsets, elements)
}

// array makes an Arrow array with these slots.
func (s slots) array(t arrow.DataType, children []arrow.ArrayData, buffers ...[]byte) arrow.Array {
	all := make([]*memory.Buffer, 1, 1+len(buffers))
	if s.validity != nil {
		all[0] = memory.NewBufferBytes(s.validity)
	}
	for _, buffer := range buffers {
		all = append(all, memory.NewBufferBytes(buffer))
	}
	return array.MakeFromData(array.NewData(t, s.count, all, children, s.nulls, 0))
}

// assemble returns the field's array, once its leaves have been built.
func (c *column) assemble() (arrow.Array, error) {
	if c.node.kind == datafile.Primitive {
		return c.built, nil
	}
	e := &c.cursor.entries
	s := e.slots(c.node.levels)
	length := s.count
	var offsets []int32
	if c.node.kind != datafile.Struct {
		offsets = e.offsets(c.node.levels, c.children[0].node.levels, s.count)
		length = int(offsets[s.count])
	}
	fields := make([]arrow.Field, len(c.children))
	members := make([]arrow.ArrayData, len(c.children))
	for i, child := range c.children {
		member, err := child.assemble()
		if err != nil {
			return nil, err
		}
		if member.Len() != length {
			return nil, fmt.Errorf("the columns inside %s disagree on how many values it has", c.node.path)
		}
		fields[i] = arrow.Field{Name: child.field.Name, Nullable: true}
		if child.field.Type != nil {
			fields[i] = values.ArrowField(child.field)
		}
		fields[i].Type, members[i] = member.DataType(), member.Data()
	}
	switch c.node.kind {
	case datafile.List:
		return s.array(arrow.ListOfField(fields[0]), members, unsafecast.Slice[byte](offsets)), nil
	case datafile.Map:
		if members[0].NullN() > 0 {
			return nil, fmt.Errorf("the map %s has a null key", c.node.path)
		}
		fields[0].Nullable = false
		t := arrow.MapOfFields(fields[0], fields[1])
		pairs := slots{count: length}.array(t.Elem(), members)
		return s.array(t, []arrow.ArrayData{pairs.Data()}, unsafecast.Slice[byte](offsets)), nil
	}
	group := s.array(arrow.StructOf(fields...), members)
	if c.variant {
		return unshred(c.node, group.(*array.Struct))
	}
	return group, nil
}
