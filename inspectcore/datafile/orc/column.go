package orc

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// slots are the places of one array. ORC stores values only for the valid ones.
type slots struct {
	n, count int    // all of them; the valid ones
	valid    []bool // nil where all are
}

func (s slots) isValid(i int) bool { return s.valid == nil || s.valid[i] }

// decoder returns an array's buffers, other than its validity, and its
// children. Its results mean nothing once the stripe has failed.
type decoder func(slots) ([]*memory.Buffer, []arrow.ArrayData)

// column decodes one node of the type tree, batch by batch.
type column struct {
	stripe   *stripe
	dataType arrow.DataType
	present  *runs[bool] // nil if nothing is null
	decode   decoder
}

// next decodes n values. Where parent is false, the enclosing struct is null
// and the column stores nothing, not even that.
func (c *column) next(n int, parent []bool) arrow.ArrayData {
	s := slots{n: n, count: n, valid: parent}
	if parent != nil {
		s.count = countTrue(parent)
	}
	if c.present != nil {
		present := c.present.read(s.count)
		if c.stripe.err != nil {
			return nil
		}
		s = slots{n: n, count: countTrue(present), valid: spread(s, present, func(b bool) bool { return b })}
	}
	buffers, children := c.decode(s)
	if c.stripe.err != nil {
		return nil
	}
	var validity *memory.Buffer
	if s.count < n {
		validity = bitmap(s.valid)
	}
	return array.NewData(c.dataType, n, append([]*memory.Buffer{validity}, buffers...), children, n-s.count, 0)
}

func countTrue(flags []bool) int {
	count := 0
	for _, flag := range flags {
		if flag {
			count++
		}
	}
	return count
}

func bitmap(flags []bool) *memory.Buffer {
	bits := make([]byte, bitutil.BytesForBits(int64(len(flags))))
	for i, flag := range flags {
		if flag {
			bitutil.SetBit(bits, i)
		}
	}
	return memory.NewBufferBytes(bits)
}

// spread converts the stored values and puts them in the valid slots. It
// returns nil if a failure left some unread.
func spread[From, To any](s slots, stored []From, convert func(From) To) []To {
	if len(stored) < s.count {
		return nil
	}
	out := make([]To, s.n)
	next := 0
	for i := range out {
		if s.isValid(i) {
			out[i] = convert(stored[next])
			next++
		}
	}
	return out
}

// allowance is how much more of something one batch may hold. All its columns
// share it, since a few stored bytes can stand for any number of values.
type allowance struct {
	limit, used int64
	unit        string
}

func (s *stripe) spend(a *allowance, n int64) bool {
	if n < 0 || n > a.limit-a.used {
		s.fail(tooLarge("a batch of its rows holds more than the limit of %s %s", api.Count(a.limit), a.unit))
		return false
	}
	a.used += n
	return true
}

// offsets sums lengths into Arrow's offsets. It fails the stripe past the allowance.
func (s *stripe) offsets(at slots, lengths []int64, a *allowance) (offsets []int32, total int) {
	if s.err != nil {
		return nil, 0
	}
	offsets = make([]int32, at.n+1)
	for i := range at.n {
		if at.isValid(i) {
			if !s.spend(a, lengths[0]) {
				return nil, 0
			}
			total, lengths = total+int(lengths[0]), lengths[1:]
		}
		offsets[i+1] = int32(total)
	}
	return offsets, total
}

func buffersOf[T arrow.FixedWidthType](items []T) []*memory.Buffer {
	return []*memory.Buffer{memory.NewBufferBytes(arrow.GetBytes(items))}
}

func (s *stripe) integers(n *node, kind uint64, signed bool) *runs[int64] {
	return integerRuns(s.stream(n, kind), signed, s.encodings[n.column].isV2())
}

// childColumn opens the streams of the wanted child of parent.
func (s *stripe) childColumn(parent *node, want datafile.Column) (*column, error) {
	n := parent.children[want.Index]
	if n.column >= len(s.encodings) {
		return nil, fmt.Errorf("a stripe does not say how column %q is encoded", n.name)
	}
	if s.encodings[n.column].hasDictionary() && !n.holdsBytes() {
		return nil, fmt.Errorf("its column %q has a dictionary, which its type does not allow", n.name)
	}
	c := &column{stripe: s}
	if s.layout[streamKey{uint64(n.column), streamPresent}].Length > 0 {
		c.present = booleanRuns(s.stream(n, streamPresent))
	}
	as := n.readAs(want.Field.Type)
	var err error
	switch {
	case as == iceberg.Type(iceberg.VariantType{}):
		if want.Children, err = variantParts(n); err == nil {
			err = s.nest(c, n, want.Children)
			c.dataType = values.ArrowType(as)
		}
	case as != nil:
		c.dataType = values.ArrowType(as)
		c.decode, err = s.primitive(n, as)
	case n.kind == kindStruct || n.kind == kindList || n.kind == kindMap:
		err = s.nest(c, n, want.Children)
	default:
		err = api.Errorf(api.Unsupported, "its column %q has an ORC type, such as a union, that Iceberg lacks", n.name).
			Try("Select other columns.")
	}
	return c, err
}

func variantParts(n *node) ([]datafile.Column, error) {
	var parts []datafile.Column
	for _, name := range []string{"metadata", "value"} {
		index := slices.IndexFunc(n.children, func(child *node) bool { return child.name == name && child.kind == kindBinary })
		if index < 0 || len(n.children) != 2 {
			return nil, fmt.Errorf("its variant column %q is not a pair of binary metadata and value", n.name)
		}
		parts = append(parts, datafile.Column{Index: index, Field: iceberg.NestedField{Name: name, Type: iceberg.BinaryType{}}})
	}
	return parts, nil
}

// nest makes c a struct, list or map of the wanted children.
func (s *stripe) nest(c *column, n *node, wanted []datafile.Column) error {
	if len(wanted) == 0 || n.kind != kindStruct && len(wanted) != len(n.children) {
		return fmt.Errorf("its column %q is nested in a way that the table's is not", n.name)
	}
	children := make([]*column, len(wanted))
	fields := make([]arrow.Field, len(wanted))
	for i, want := range wanted {
		var err error
		if children[i], err = s.childColumn(n, want); err != nil {
			return err
		}
		fields[i] = arrow.Field{Name: want.Field.Name, Type: children[i].dataType, Nullable: true}
	}
	next := func(n int, parent []bool) []arrow.ArrayData {
		data := make([]arrow.ArrayData, len(children))
		for i, child := range children {
			data[i] = child.next(n, parent)
		}
		return data
	}
	switch n.kind {
	case kindStruct:
		c.dataType = arrow.StructOf(fields...)
		c.decode = func(at slots) ([]*memory.Buffer, []arrow.ArrayData) { return nil, next(at.n, at.valid) }
	case kindList:
		c.dataType = arrow.ListOfField(fields[0])
		c.decode = s.repeated(n, func(total int) []arrow.ArrayData { return next(total, nil) })
	default:
		mapType := arrow.MapOf(fields[0].Type, fields[1].Type)
		c.dataType = mapType
		c.decode = s.repeated(n, func(total int) []arrow.ArrayData {
			pair := next(total, nil)
			if s.err == nil && pair[0].NullN() > 0 {
				s.fail(errors.New("a map has a null key"))
			}
			if s.err != nil {
				return nil
			}
			return []arrow.ArrayData{array.NewData(mapType.Elem(), total, []*memory.Buffer{nil}, pair, 0, 0)}
		})
	}
	return nil
}

// repeated decodes the lengths of lists or maps, and then that many elements.
func (s *stripe) repeated(n *node, elements func(total int) []arrow.ArrayData) decoder {
	lengths := s.integers(n, streamLengths, false)
	return func(at slots) ([]*memory.Buffer, []arrow.ArrayData) {
		offsets, total := s.offsets(at, lengths.read(at.count), &s.elements)
		return buffersOf(offsets), elements(total)
	}
}
