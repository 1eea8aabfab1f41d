package tableops

import "hash/maphash"

// keyIndex finds a chunk's row by the bytes of its key. Nearly every key of
// the table is absent from it, and a bit set tells so without touching the map.
type keyIndex struct {
	rows map[string]int
	seed maphash.Seed
	seen []uint64
}

func newKeyIndex() *keyIndex {
	const words = 1 << 14 // 128 KiB stays in a core's cache, and passes 5% of absent keys for a default chunk
	return &keyIndex{rows: map[string]int{}, seed: maphash.MakeSeed(), seen: make([]uint64, words)}
}

func (x *keyIndex) clear() {
	clear(x.rows)
	clear(x.seen)
}

func (x *keyIndex) bit(key []byte) (word *uint64, mask uint64) {
	hash := maphash.Bytes(x.seed, key)
	return &x.seen[hash>>6&uint64(len(x.seen)-1)], 1 << (hash % 64)
}

func (x *keyIndex) add(key []byte, row int) {
	word, mask := x.bit(key)
	*word |= mask
	x.rows[string(key)] = row
}

func (x *keyIndex) find(key []byte) (row int, found bool) {
	if word, mask := x.bit(key); *word&mask != 0 {
		row, found = x.rows[string(key)]
	}
	return row, found
}
