package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// ErrTruncated reports bytes that end in the middle of something.
var ErrTruncated = errors.New("it is cut short")

// emptyItems is how many items of no width, such as nulls, one block may hold.
// Any other count is bounded by the block's bytes.
const emptyItems = 1 << 16

// maxBlockItems bounds the items of all the arrays and maps in one block.
const maxBlockItems = 1 << 26

// Decoder reads Avro's binary encoding from a slice. After a failure every
// read gives a zero value, so callers check Err once per record or block.
type Decoder struct {
	buf             []byte
	pos             int
	items, maxItems int // in all the arrays and maps so far
	err             error
}

// NewDecoder returns a decoder of data.
func NewDecoder(data []byte) *Decoder { return &Decoder{buf: data, maxItems: maxBlockItems} }

// Reset starts again on data.
func (d *Decoder) Reset(data []byte) { *d = Decoder{buf: data, maxItems: maxBlockItems} }

// Err returns the first failure.
func (d *Decoder) Err() error { return d.err }

// Fail records a failure, unless there is one, and ends the input.
func (d *Decoder) Fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.pos = len(d.buf)
}

// Offset is the number of bytes read.
func (d *Decoder) Offset() int { return d.pos }

// Remaining is the number of bytes left.
func (d *Decoder) Remaining() int { return len(d.buf) - d.pos }

// Since returns the bytes read since an earlier Offset.
func (d *Decoder) Since(offset int) []byte { return d.buf[offset:d.pos] }

// Long reads an int or a long.
func (d *Decoder) Long() int64 {
	var u uint64
	buf, pos := d.buf, d.pos
	for shift := uint(0); pos < len(buf); shift += 7 {
		if shift > 63 {
			d.Fail(errors.New("a number is longer than ten bytes"))
			return 0
		}
		b := buf[pos]
		pos++
		u |= uint64(b&0x7f) << shift
		if b < 0x80 {
			d.pos = pos
			return int64(u>>1) ^ -int64(u&1)
		}
	}
	d.Fail(ErrTruncated)
	return 0
}

// Int reads an int, or a long that fits in one.
func (d *Decoder) Int() int32 {
	v := d.Long()
	if int64(int32(v)) != v {
		d.Fail(fmt.Errorf("%d is too large for an int", v))
		return 0
	}
	return int32(v)
}

// Bool reads a boolean.
func (d *Decoder) Bool() bool {
	b := d.Fixed(1)
	return len(b) == 1 && b[0] != 0
}

// Float reads a float.
func (d *Decoder) Float() float32 {
	if b := d.Fixed(4); len(b) == 4 {
		return math.Float32frombits(binary.LittleEndian.Uint32(b))
	}
	return 0
}

// Double reads a double.
func (d *Decoder) Double() float64 {
	if b := d.Fixed(8); len(b) == 8 {
		return math.Float64frombits(binary.LittleEndian.Uint64(b))
	}
	return 0
}

// Fixed reads n bytes, or nil on failure. The result is part of the input.
func (d *Decoder) Fixed(n int) []byte {
	if uint(n) > uint(len(d.buf)-d.pos) {
		d.Fail(ErrTruncated)
		return nil
	}
	d.pos += n
	return d.buf[d.pos-n : d.pos : d.pos]
}

// Bytes reads bytes or a string. The result is part of the input.
func (d *Decoder) Bytes() []byte {
	n := d.Long()
	if n < 0 {
		d.Fail(errors.New("a length is negative"))
		return nil
	}
	return d.Fixed(int(min(n, math.MaxInt32)))
}

// Branch returns the schema of the next value: for a union it reads the branch,
// and any other schema is its own. It returns nil for a null or a failure.
func (d *Decoder) Branch(s *Schema) *Schema {
	if s.Kind == Union {
		i := d.Long()
		if uint64(i) >= uint64(len(s.Branches)) {
			d.Fail(fmt.Errorf("a union has no branch %d", i))
			return nil
		}
		s = s.Branches[i]
	}
	if s.Kind == Null || d.err != nil {
		return nil
	}
	return s
}

// Items reads the length of an array's or a map's next run of items, which is
// 0 at the end:
//
//	for n := d.Items(); n > 0; n = d.Items() { for range n { … } }
func (d *Decoder) Items() int {
	n := d.Long()
	if n < 0 {
		n = -n
		d.Long() // the run's size in bytes
	}
	if uint64(n) > uint64(len(d.buf)+emptyItems-d.items) {
		d.Fail(ErrTruncated)
	} else if int(n) > d.maxItems-d.items {
		d.Fail(tooManyItems())
	}
	if d.err != nil {
		return 0
	}
	d.items += int(n)
	return int(n)
}

func tooManyItems() error {
	return api.Errorf(api.TooLarge, "its lists and maps have more items than the limit for its size").
		Try("If the file is not damaged, read it with a query engine.")
}
