package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/inspectcore/variant"
)

// The fields of a variant's group, and of each shredded part of it.
const (
	metadataField = "metadata"
	valueField    = "value"
	typedField    = "typed_value"
)

// checkVariant reports whether a group is laid out as a variant must be.
func checkVariant(n *node) error {
	if metadata := n.member(metadataField); metadata == nil || !isBinary(metadata) || !isShredding(n) {
		return errWrongType(n, "a group that follows no variant layout", iceberg.VariantType{})
	}
	return nil
}

func isBinary(n *node) bool {
	return n.kind == datafile.Primitive && n.nearestType() == iceberg.BinaryType{}
}

func isShredding(n *node) bool {
	value, typed := n.member(valueField), n.member(typedField)
	switch {
	case n.kind != datafile.Struct, value != nil && !isBinary(value):
		return false
	case typed == nil:
		return value != nil
	case typed.kind == datafile.Primitive:
		return shreddedKind(typed) != variant.Null
	}
	return typed.kind != datafile.Map && !slices.ContainsFunc(typed.children, func(part *node) bool { return !isShredding(part) })
}

// shreddedKind is the variant type that a typed leaf stands for, or Null.
func shreddedKind(leaf *node) variant.Kind {
	if leaf.isUnsigned() || leaf.physical() == format.Int96 {
		return variant.Null
	}
	if t, ok := leaf.logical.(*format.IntType); ok && t.BitWidth <= 16 {
		return variant.Int8 + variant.Kind(t.BitWidth/16)
	}
	switch t := leaf.nearestType().(type) {
	case nil:
		return variant.Null
	case iceberg.DecimalType:
		switch {
		case t.Precision() <= 9:
			return variant.Decimal4
		case t.Precision() <= 18:
			return variant.Decimal8
		}
		return variant.Decimal16
	default:
		return map[string]variant.Kind{
			"boolean": variant.True, "int": variant.Int32, "long": variant.Int64, "float": variant.Float, "double": variant.Double,
			"date": variant.Date, "time": variant.Time, "string": variant.String, "binary": variant.Binary, "uuid": variant.UUID,
			"timestamp": variant.Timestamp, "timestamptz": variant.TimestampTz,
			"timestamp_ns": variant.TimestampNs, "timestamptz_ns": variant.TimestampTzNs,
		}[t.String()]
	}
}

// shredding is the arrays of one part of a variant: what was left encoded, and
// what was given a column of its own type.
type shredding struct {
	name    string // of an object's field
	value   *array.Binary
	typed   arrow.Array
	kind    variant.Kind // of typed
	members []shredding  // an object's fields or an array's element
}

func newShredding(n *node, group *array.Struct) shredding {
	s := shredding{name: n.element.Name}
	var typed *node
	for i, child := range n.children {
		switch child.element.Name {
		case valueField:
			s.value = group.Field(i).(*array.Binary)
		case typedField:
			typed, s.typed = child, group.Field(i)
		}
	}
	switch parts := s.typed.(type) {
	case nil:
	case *array.List:
		s.kind, s.members = variant.Array, []shredding{newShredding(typed.children[0], parts.ListValues().(*array.Struct))}
	case *array.Struct:
		s.kind = variant.Object
		for i, field := range typed.children {
			s.members = append(s.members, newShredding(field, parts.Field(i).(*array.Struct)))
		}
	default:
		s.kind = shreddedKind(typed)
	}
	return s
}

// unshred gives each row of a variant's group as its metadata and one value.
func unshred(n *node, group *array.Struct) (arrow.Array, error) {
	root := newShredding(n, group)
	metadata := group.Field(slices.Index(n.children, n.member(metadataField))).(*array.Binary)
	out := values.NewBuilder(values.ArrowType(iceberg.VariantType{}))
	var names fieldNames
	for row := range group.Len() {
		if group.IsNull(row) {
			values.Append(out, nil)
			continue
		}
		names.reset(metadata.Value(row))
		encoded, err := root.encodeOrNull(row, &names)
		if err == nil {
			err = variant.Check(names.metadata(), encoded)
		}
		if err != nil {
			return nil, fmt.Errorf("column %s: %w", n.path, err)
		}
		values.Append(out, []any{names.metadata(), encoded})
	}
	return out.NewArray(), nil
}

func (s *shredding) encodeOrNull(row int, names *fieldNames) ([]byte, error) {
	encoded, err := s.encode(row, names)
	if encoded == nil {
		encoded = variant.Value{Kind: variant.Null}.Append(nil)
	}
	return encoded, err
}

var errShreddedTwice = errors.New("a shredded variant has two values in one place")

// encode returns the part's value, or nil if the row lacks it.
func (s *shredding) encode(row int, names *fieldNames) (encoded []byte, err error) {
	if s.value != nil && s.value.IsValid(row) {
		encoded = append([]byte{}, s.value.Value(row)...)
	}
	switch {
	case s.typed == nil || s.typed.IsNull(row):
		return encoded, nil
	case s.kind == variant.Object:
		return s.encodeObject(row, encoded, names)
	case encoded != nil:
		return nil, errShreddedTwice
	case s.kind != variant.Array:
		return s.leaf(row).Append(nil), nil
	}
	start, end := s.typed.(*array.List).ValueOffsets(row)
	elements := make([]variant.Member, end-start)
	for i := range elements {
		if elements[i].Encoded, err = s.members[0].encodeOrNull(int(start)+i, names); err != nil {
			return nil, err
		}
	}
	return variant.Value{Kind: variant.Array, Members: elements}.Append(nil), nil
}

// encodeObject joins the shredded fields with the rest, which may be nil.
func (s *shredding) encodeObject(row int, rest []byte, names *fieldNames) (_ []byte, err error) {
	object := variant.Value{Kind: variant.Object}
	if rest != nil {
		if object, err = variant.Parse(rest); err != nil {
			return nil, err
		}
	}
	if err := names.load(); err != nil {
		return nil, err
	}
	if object.Kind != variant.Object {
		return nil, errShreddedTwice
	}
	if slices.ContainsFunc(object.Members, func(m variant.Member) bool { return m.ID >= names.stored }) {
		return nil, errors.New("a variant's field has no name in its metadata")
	}
	// A field's own column decides, even where it says that the field is absent.
	object.Members = slices.DeleteFunc(object.Members, func(m variant.Member) bool {
		return slices.ContainsFunc(s.members, func(field shredding) bool { return field.name == names.list[m.ID] })
	})
	for i := range s.members {
		encoded, err := s.members[i].encode(row, names)
		if err != nil {
			return nil, err
		}
		if encoded != nil {
			object.Members = append(object.Members, variant.Member{ID: names.id(s.members[i].name), Encoded: encoded})
		}
	}
	slices.SortFunc(object.Members, func(a, b variant.Member) int { return strings.Compare(names.list[a.ID], names.list[b.ID]) })
	return object.Append(nil), nil
}

func (s *shredding) leaf(row int) variant.Value {
	leaf := variant.Value{Kind: s.kind}
	switch typed := s.typed.(type) {
	case *array.Boolean:
		if !typed.Value(row) {
			leaf.Kind = variant.False
		}
	case *array.String:
		leaf.Data = []byte(typed.Value(row))
	case *array.Binary:
		leaf.Data = typed.Value(row)
	case *array.Decimal128:
		n := typed.Value(row)
		data := []byte{byte(typed.DataType().(*arrow.Decimal128Type).Scale)}
		data = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, n.LowBits()), uint64(n.HighBits()))
		leaf.Data = data[:s.kind.Size()]
	default: // Arrow lays these out as a variant does, the narrow integers in their low bytes
		width := typed.DataType().(arrow.FixedWidthDataType).Bytes()
		leaf.Data = typed.Data().Buffers()[1].Bytes()[row*width:][:s.kind.Size()]
	}
	return leaf
}

// fieldNames is a row's metadata. Shredded fields that it lacks are added.
type fieldNames struct {
	encoded []byte
	list    []string
	ids     map[string]int // nil until loaded
	stored  int
}

// reset keeps what was loaded if the metadata is the last row's, as it often is.
func (f *fieldNames) reset(metadata []byte) {
	if string(metadata) != string(f.encoded) || len(f.list) > f.stored {
		*f = fieldNames{encoded: metadata}
	}
}

func (f *fieldNames) load() error {
	if f.ids != nil {
		return nil
	}
	names, err := variant.ParseNames(f.encoded)
	f.ids, f.stored = map[string]int{}, names.Len()
	for id := range names.Len() {
		name, err := names.Name(id)
		if err != nil {
			return err
		}
		f.list = append(f.list, string(name))
		f.ids[f.list[id]] = id
	}
	return err
}

func (f *fieldNames) id(name string) int {
	if _, known := f.ids[name]; !known {
		f.ids[name], f.list = len(f.list), append(f.list, name)
	}
	return f.ids[name]
}

func (f *fieldNames) metadata() []byte {
	if len(f.list) > f.stored {
		return variant.AppendNames(nil, f.list)
	}
	return f.encoded
}
