package inflate

import "math/bits"

// An entry says what a symbol means. Its low six bits are the length of the
// symbol's code, bits 8 to 11 count the extra bits that follow it, and its high
// half is a literal, or the length or distance to which those are added.
const (
	literal = 1 << (12 + iota)
	match
	end
	invalid
)

const (
	maxCodeBits = 15
	tableBits   = 11
	tableSize   = 1 << tableBits

	literalSymbols, usedLiteralSymbols   = 288, 286
	distanceSymbols, usedDistanceSymbols = 32, 30
)

// meanings holds each alphabet's entries, without their codes' lengths.
var meanings = func() (m struct{ literals, distances [literalSymbols]uint32 }) {
	for symbol := range uint32(literalSymbols) {
		m.literals[symbol], m.distances[symbol] = symbol<<16|literal, invalid
	}
	m.literals[256], m.literals[285], m.literals[286], m.literals[287] = end, 258<<16|match, invalid, invalid
	for i, base := 0, uint32(3); i < 28; i++ {
		extra := uint32(max(i/4-1, 0))
		m.literals[257+i], base = base<<16|match|extra<<8, base+1<<extra
	}
	for i, base := 0, uint32(1); i < usedDistanceSymbols; i++ {
		extra := uint32(max(i/2-1, 0))
		m.distances[i], base = base<<16|match|extra<<8, base+1<<extra
	}
	return m
}()

// code is a canonical Huffman code.
type code struct {
	// table gives the entry for the next bits under mask, or 0 if they start a longer code.
	table  [tableSize]uint32
	mask   uint64
	counts [maxCodeBits + 1]uint16 // of the codes of each length
	sorted [literalSymbols]uint32  // the entries, in the order of their codes
}

// build makes the code from its symbols' lengths, and reports whether they are valid.
func (c *code) build(lengths []uint8, meanings *[literalSymbols]uint32) bool {
	c.counts = [maxCodeBits + 1]uint16{}
	for _, length := range lengths {
		c.counts[length&maxCodeBits]++
	}
	var starts [maxCodeBits + 1]uint16
	used, unassigned, longest := uint16(0), 1, 0
	for length := 1; length <= maxCodeBits; length++ {
		starts[length], used = used, used+c.counts[length]
		if unassigned = 2*unassigned - int(c.counts[length]); c.counts[length] > 0 {
			longest = length
		}
	}
	// As in zlib, only a code with no symbol or with one of one bit may be incomplete.
	if unassigned < 0 || unassigned > 0 && longest > 1 {
		return false
	}
	starts[0] = used
	for symbol, length := range lengths {
		start := &starts[length&maxCodeBits]
		c.sorted[*start] = meanings[symbol] | uint32(length)
		*start++
	}

	// The table doubles for each length, which repeats the shorter codes.
	c.table[0], c.mask = 0, 0
	next, entries := 0, c.sorted[:]
	for length := 1; length <= min(longest, tableBits); length++ {
		half := 1 << (length - 1)
		copy(c.table[half:], c.table[:half])
		c.mask, next = uint64(2*half-1), 2*next
		for _, entry := range entries[:c.counts[length]] {
			c.table[bits.Reverse16(uint16(next))>>((16-length)&15)&(tableSize-1)] = entry
			next++
		}
		entries = entries[c.counts[length]:]
	}
	return true
}

// long decodes a symbol bit by bit, for the few that the table lacks.
func (c *code) long(input uint64) uint64 {
	offset, index := 0, 0 // among the codes of this length, and of the first of them
	for _, count := range c.counts[1:] {
		if offset, input = 2*offset+int(input&1), input>>1; offset < int(count) {
			return uint64(c.sorted[index+offset])
		}
		offset, index = offset-int(count), index+int(count)
	}
	return invalid
}

var fixedLengths = func() (lengths [literalSymbols + distanceSymbols]uint8) {
	for symbol := range lengths {
		switch {
		case symbol >= literalSymbols:
			lengths[symbol] = 5
		case symbol < 144 || symbol >= 280:
			lengths[symbol] = 8
		case symbol < 256:
			lengths[symbol] = 9
		default:
			lengths[symbol] = 7
		}
	}
	return lengths
}()

func (z *Inflater) useFixedCodes() {
	if !z.fixed {
		z.fixed = z.useCodes(fixedLengths[:], literalSymbols)
	}
}

func (z *Inflater) useCodes(lengths []uint8, literals int) bool {
	return z.literals.build(lengths[:literals], &meanings.literals) && z.distances.build(lengths[literals:], &meanings.distances)
}

// readCodes reads the codes of a dynamic block, whose lengths have a code of their own.
func (z *Inflater) readCodes() error {
	z.fixed = false
	literals, distances, given := z.take(5)+257, z.take(5)+1, z.take(4)+4
	var ownLengths [19]uint8
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:given] {
		ownLengths[symbol] = uint8(z.take(3))
	}
	own := &z.distances // free until the lengths are read
	if literals > usedLiteralSymbols || distances > usedDistanceSymbols || !own.build(ownLengths[:], &meanings.literals) {
		return ErrCorrupt
	}
	lengths := make([]uint8, literals+distances, literalSymbols+distanceSymbols)
	for i := 0; i < len(lengths); {
		if z.count < 7 {
			z.refill()
		}
		entry := own.table[z.bits&own.mask&(tableSize-1)]
		z.bits, z.count = z.bits>>(entry&63), z.count-uint(entry&63)
		switch symbol := entry >> 16; {
		case entry == 0 || symbol == 16 && i == 0:
			return ErrCorrupt
		case symbol < 16:
			lengths[i], i = uint8(symbol), i+1
		case symbol == 16:
			stop := i + 3 + z.take(2)
			if stop > len(lengths) {
				return ErrCorrupt
			}
			for ; i < stop; i++ {
				lengths[i] = lengths[i-1]
			}
		default:
			if symbol == 17 {
				i += 3 + z.take(3)
			} else {
				i += 11 + z.take(7)
			}
			if i > len(lengths) {
				return ErrCorrupt
			}
		}
	}
	if !z.useCodes(lengths, literals) {
		return ErrCorrupt
	}
	return nil
}
