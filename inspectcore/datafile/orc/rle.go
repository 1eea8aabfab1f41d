package orc

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// runs reads a stream that is a series of short runs.
type runs[T any] struct {
	in     *stream
	decode func(run []T) []T // appends the next run
	values []T
	taken  int
}

// read returns the next n values, which the caller may change and use until
// the next read. After a failure it returns nil. Memory grows run by run, so a
// false n costs no more than the stream really holds.
func (r *runs[T]) read(n int) []T {
	r.values = r.values[:copy(r.values, r.values[r.taken:])]
	for len(r.values) < n && r.in.stripe.err == nil {
		r.values = r.decode(r.values)
	}
	if r.in.stripe.err != nil {
		r.taken = 0
		return nil
	}
	r.taken = n
	return r.values[:n]
}

func byteRuns(in *stream) *runs[byte] {
	return &runs[byte]{in: in, decode: func(out []byte) []byte { return appendByteRun(out, in) }}
}

func appendByteRun(out []byte, in *stream) []byte {
	header := int(int8(in.byte()))
	if header < 0 {
		return in.appendBytes(out, -header)
	}
	value := in.byte()
	for range header + 3 {
		out = append(out, value)
	}
	return out
}

func booleanRuns(in *stream) *runs[bool] {
	var packed []byte
	return &runs[bool]{in: in, decode: func(out []bool) []bool {
		packed = appendByteRun(packed[:0], in)
		for _, b := range packed {
			out = append(out, b&128 != 0, b&64 != 0, b&32 != 0, b&16 != 0, b&8 != 0, b&4 != 0, b&2 != 0, b&1 != 0)
		}
		return out
	}}
}

func integerRuns(in *stream, signed, v2 bool) *runs[int64] {
	d := &integerDecoder{in: in, signed: signed}
	if v2 {
		return &runs[int64]{in: in, decode: d.appendV2}
	}
	return &runs[int64]{in: in, decode: d.appendV1}
}

type integerDecoder struct {
	in      *stream
	signed  bool
	patches []int64
}

func (d *integerDecoder) value(stored uint64) int64 {
	if d.signed {
		return protowire.DecodeZigZag(stored)
	}
	return int64(stored)
}

func appendSequence(out []int64, first, step int64, n int) []int64 {
	for range n {
		out = append(out, first)
		first += step
	}
	return out
}

func (d *integerDecoder) appendV1(out []int64) []int64 {
	header := int(int8(d.in.byte()))
	if header >= 0 {
		step := int64(int8(d.in.byte()))
		return appendSequence(out, d.value(d.in.uvarint()), step, header+3)
	}
	for range -header {
		out = append(out, d.value(d.in.uvarint()))
	}
	return out
}

func (d *integerDecoder) appendV2(out []int64) []int64 {
	const shortRepeat, direct, patchedBase = 0, 1, 2
	header := int(d.in.byte())
	if header>>6 == shortRepeat {
		return appendSequence(out, d.value(d.bigEndian(header>>3&7+1)), 0, header&7+3)
	}
	widthCode := header >> 1 & 31
	n := header&1<<8 + int(d.in.byte()) + 1
	switch header >> 6 {
	case direct:
		start := len(out)
		out = d.appendPacked(out, bitWidth(widthCode), n)
		if d.signed {
			for i, stored := range out[start:] {
				out[start+i] = protowire.DecodeZigZag(uint64(stored))
			}
		}
		return out
	case patchedBase:
		return d.appendPatched(out, bitWidth(widthCode), n)
	default:
		return d.appendDeltas(out, widthCode, n)
	}
}

// appendDeltas decodes a monotonic run. The first delta gives the direction of the rest.
func (d *integerDecoder) appendDeltas(out []int64, widthCode, n int) []int64 {
	first := d.value(d.in.uvarint())
	step := protowire.DecodeZigZag(d.in.uvarint())
	if widthCode == 0 || n <= 2 {
		return appendSequence(out, first, step, n)
	}
	out = append(out, first, first+step)
	start := len(out)
	out = d.appendPacked(out, bitWidth(widthCode), n-2)
	for i := start; i < len(out); i++ {
		if step < 0 {
			out[i] = -out[i]
		}
		out[i] += out[i-1]
	}
	return out
}

// appendPatched decodes narrow offsets from a base, of which a few have their
// high bits in a list of patches.
func (d *integerDecoder) appendPatched(out []int64, width, n int) []int64 {
	third, fourth := int(d.in.byte()), int(d.in.byte())
	baseBytes, patchWidth := third>>5+1, bitWidth(third&31)
	gapWidth, patchCount := fourth>>5+1, fourth&31
	if gapWidth+patchWidth > 64 {
		d.in.stripe.fail(errors.New("a patch is wider than 64 bits"))
		return out
	}
	magnitude, sign := d.bigEndian(baseBytes), uint64(1)<<(8*baseBytes-1)
	base := int64(magnitude &^ sign)
	if magnitude&sign != 0 {
		base = -base
	}
	start := len(out)
	out = d.appendPacked(out, width, n)
	run := out[start:]
	d.patches = d.appendPacked(d.patches[:0], closestWidth(gapWidth+patchWidth), patchCount)
	at := uint64(0)
	for _, entry := range d.patches {
		if at += uint64(entry) >> patchWidth; at >= uint64(len(run)) {
			d.in.stripe.fail(errors.New("a patch lies outside its run"))
			break
		}
		run[at] |= entry & (1<<patchWidth - 1) << width
	}
	for i := range run {
		run[i] += base
	}
	return out
}

func (d *integerDecoder) bigEndian(size int) uint64 {
	var v uint64
	for _, b := range d.in.take(size) {
		v = v<<8 | uint64(b)
	}
	return v
}

// appendPacked reads n values of width bits, most significant bit first.
func (d *integerDecoder) appendPacked(out []int64, width, n int) []int64 {
	size := (width*n + 7) / 8
	packed := d.in.take(size)
	if len(packed) < size {
		return out
	}
	// Widths above 32 are whole bytes, so the bits held never exceed 64.
	var held uint64
	var bits, next int
	mask := uint64(1)<<width - 1
	for range n {
		for ; bits < width; bits += 8 {
			held = held<<8 | uint64(packed[next])
			next++
		}
		bits -= width
		out = append(out, int64(held>>bits&mask))
	}
	return out
}

// bitWidth decodes the five-bit form of a width.
func bitWidth(code int) int {
	if code < 24 {
		return code + 1
	}
	return [...]int{26, 28, 30, 32, 40, 48, 56, 64}[code-24]
}

// closestWidth rounds up to a width that has a five-bit form.
func closestWidth(bits int) int {
	code := min(bits-1, 24)
	for bitWidth(code) < bits {
		code++
	}
	return bitWidth(code)
}
