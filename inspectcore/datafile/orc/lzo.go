package orc

import "errors"

var errLZO = errors.New("malformed LZO data")

// decompressLZO decodes a raw LZO1X block into out, which starts empty.
//
// The block is a series of instructions that each copy a match from the output
// and then up to three literals. Opcodes below 16 mean different things by how
// many literals came just before.
func decompressLZO(out, block []byte, limit int) ([]byte, error) {
	in := lzoInput{rest: block}
	literals := 0
	if len(block) > 0 && block[0] > 17 {
		literals = in.byte() - 17
		out = append(out, in.take(literals)...)
	}
	for !in.short {
		var length, distance int
		op := in.byte()
		following := op & 3
		switch {
		case op >= 64:
			length, distance = op>>5+1, in.byte()<<3+op>>2&7+1
		case op >= 32:
			length = in.length(op, 31) + 2
			word := in.byte() | in.byte()<<8
			distance, following = word>>2+1, word&3
		case op >= 16:
			length = in.length(op, 7) + 2
			word := in.byte() | in.byte()<<8
			distance, following = op&8<<11+word>>2+16384, word&3
			if distance == 16384 && !in.short { // the end marker
				return out, nil
			}
		case literals == 0:
			following = in.length(op, 15) + 3
		case literals < 4:
			length, distance = 2, in.byte()<<2+op>>2+1
		default:
			length, distance = 3, in.byte()<<2+op>>2+2049
		}
		if distance > len(out) || len(out)+length+following > limit {
			break
		}
		for range length { // a match may overlap what it produces
			out = append(out, out[len(out)-distance])
		}
		literals = following
		out = append(out, in.take(literals)...)
	}
	return nil, errLZO
}

type lzoInput struct {
	rest  []byte
	short bool
}

func (in *lzoInput) take(n int) []byte {
	if n > len(in.rest) {
		in.short = true
		return nil
	}
	taken := in.rest[:n]
	in.rest = in.rest[n:]
	return taken
}

func (in *lzoInput) byte() int {
	if b := in.take(1); b != nil {
		return int(b[0])
	}
	return 0
}

// length reads the opcode's low bits or, where they are zero, a longer form.
func (in *lzoInput) length(op, mask int) int {
	if op&mask != 0 {
		return op & mask
	}
	for n := mask; !in.short; n += 255 {
		if b := in.byte(); b != 0 {
			return n + b
		}
	}
	return 0
}
