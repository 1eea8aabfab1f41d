// Package variant takes apart and puts together Parquet's variant encoding.
//
// It works on the bytes in place, so a shredded value can be spliced back
// together without decoding its parts. Unlike the decoders in the Parquet
// libraries it bounds nesting and refuses members that overlap, so the work on
// a damaged value follows its size. It imports only the standard library.
package variant

import (
	"errors"
	"fmt"
)

// Kind is the type of a value. The primitives have the encoding's own numbers.
type Kind byte

// The kinds of value.
const (
	Null Kind = iota
	True
	False
	Int8
	Int16
	Int32
	Int64
	Double
	Decimal4
	Decimal8
	Decimal16
	Date
	TimestampTz
	Timestamp
	Float
	Binary
	String
	Time
	TimestampTzNs
	TimestampNs
	UUID
	Object
	Array
)

// The two low bits of a value's first byte.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

const (
	// MaxDepth is how deeply objects and arrays may nest.
	MaxDepth = 1000
	maxScale = 38
)

var errMalformed = errors.New("a variant value is malformed")

// Value is one value, taken apart to one level.
type Value struct {
	Kind Kind
	// Data is a primitive's payload: little-endian numbers, after a decimal's
	// scale byte; the bytes of a string, binary or UUID.
	Data    []byte
	Members []Member // of an object or array
}

// Member is an array's element, or an object's field with its name's id.
type Member struct {
	ID      int
	Encoded []byte
}

// Parse takes apart the value at the front of encoded.
func Parse(encoded []byte) (Value, error) {
	head, err := parseHeader(encoded)
	if err != nil {
		return Value{}, err
	}
	if head.kind < Object {
		return Value{Kind: head.kind, Data: head.data}, nil
	}
	members, room := make([]Member, head.count), len(head.data)
	for i := range members {
		start := littleEndian(head.offsets[i*head.offsetSize:], head.offsetSize)
		if start > len(head.data) {
			return Value{}, errMalformed
		}
		member, err := parseHeader(head.data[start:])
		if err != nil {
			return Value{}, err
		}
		if room -= member.size; room < 0 {
			return Value{}, errMalformed
		}
		members[i] = Member{ID: littleEndian(head.ids[i*head.idSize:], head.idSize), Encoded: head.data[start:][:member.size]}
	}
	return Value{Kind: head.kind, Members: members}, nil
}

type header struct {
	kind                      Kind
	size                      int // of the whole value
	count, idSize, offsetSize int
	ids, offsets, data        []byte
}

// cutter takes pieces off the front of some bytes, and remembers running out.
type cutter struct {
	rest  []byte
	short bool
}

func (c *cutter) cut(n int) (piece []byte) {
	if c.short = c.short || n > len(c.rest); c.short {
		return nil
	}
	piece, c.rest = c.rest[:n], c.rest[n:]
	return piece
}

func (c *cutter) number(size int) int {
	piece := c.cut(size)
	return littleEndian(piece, len(piece))
}

func littleEndian(data []byte, size int) (n int) {
	for i, b := range data[:size] {
		n |= int(b) << (8 * i)
	}
	return n
}

func parseHeader(encoded []byte) (h header, err error) {
	in := cutter{rest: encoded}
	first := in.number(1)
	switch basic, info := first&3, first>>2; basic {
	case basicShortString:
		h.kind, h.data = String, in.cut(info)
	case basicPrimitive:
		switch h.kind = Kind(info); {
		case h.kind > UUID:
			return h, fmt.Errorf("a variant value has the unknown type %d", info)
		case h.kind == Binary || h.kind == String:
			h.data = in.cut(in.number(4))
		default:
			h.data = in.cut(h.kind.Size())
		}
	default:
		large := info >> 2 & 1
		h.kind, h.offsetSize = Array, info&3+1
		if basic == basicObject {
			h.kind, h.idSize, large = Object, info>>2&3+1, info>>4&1
		}
		h.count = in.number(1 + 3*large)
		h.ids, h.offsets = in.cut(h.count*h.idSize), in.cut(h.count*h.offsetSize)
		h.data = in.cut(in.number(h.offsetSize))
	}
	if in.short || h.kind >= Decimal4 && h.kind <= Decimal16 && h.data[0] > maxScale {
		return h, errMalformed
	}
	h.size = len(encoded) - len(in.rest)
	return h, nil
}

// Size is the length of Data for any kind but String, Binary, Object and Array.
func (k Kind) Size() int {
	switch k {
	case Null, True, False:
		return 0
	case Int8:
		return 1
	case Int16:
		return 2
	case Int32, Date, Float:
		return 4
	case Decimal4, Decimal8, Decimal16:
		return 1 + 4<<(k-Decimal4)
	case UUID:
		return 16
	}
	return 8
}

// Names is a variant's metadata: the names of its objects' fields, by id.
type Names struct {
	count, offsetSize int
	offsets, text     []byte
}

// ParseNames reads a variant's metadata.
func ParseNames(metadata []byte) (Names, error) {
	in := cutter{rest: metadata}
	first := in.number(1)
	names := Names{offsetSize: first>>6 + 1}
	names.count = in.number(names.offsetSize)
	if names.count > 0 { // some writers end an empty dictionary at its count
		names.offsets = in.cut((names.count + 1) * names.offsetSize)
	}
	names.text = in.rest
	if in.short {
		return Names{}, errors.New("a variant's metadata is malformed")
	}
	if version := first & 0xf; version != 1 {
		return Names{}, fmt.Errorf("a variant has the unknown version %d", version)
	}
	return names, nil
}

// Len returns the number of names.
func (n Names) Len() int { return n.count }

// Name returns the name with that id.
func (n Names) Name(id int) ([]byte, error) {
	if id < n.count {
		offsets := n.offsets[id*n.offsetSize:]
		start, end := littleEndian(offsets, n.offsetSize), littleEndian(offsets[n.offsetSize:], n.offsetSize)
		if start <= end && end <= len(n.text) {
			return n.text[start:end], nil
		}
	}
	return nil, errors.New("a variant's field has no name in its metadata")
}

// Check reports whether the whole of a variant can be read.
func Check(metadata, encoded []byte) error {
	names, err := ParseNames(metadata)
	if err != nil {
		return err
	}
	return check(names, encoded, 0)
}

func check(names Names, encoded []byte, depth int) error {
	if depth > MaxDepth {
		return fmt.Errorf("a variant is nested more than %d deep", MaxDepth)
	}
	value, err := Parse(encoded)
	for _, member := range value.Members {
		if value.Kind == Object {
			if _, err := names.Name(member.ID); err != nil {
				return err
			}
		}
		if err := check(names, member.Encoded, depth+1); err != nil {
			return err
		}
	}
	return err
}
