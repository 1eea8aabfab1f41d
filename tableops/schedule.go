package tableops

import (
	"hash/maphash"
	"math/bits"
)

// What one schedule holds. The slots take 16 MiB.
const (
	scheduleSlots  = 4 << 20
	scheduleKeys   = scheduleSlots * 2 / 3
	scheduleChunks = 255
)

// schedule tells which of a run of chunks have a key. It keeps only a hash of
// each, so it may name a chunk that lacks the key, but never misses one that has it.
type schedule struct {
	first, end int // the chunks' numbers
	seed       maphash.Seed
	// slots is a hash table with linear probing. Each is 0 if free, or else
	// 24 bits of a hash and then the chunk's place in the run, from 1.
	slots []uint32
}

// newSchedule makes room for as many chunks of batchRows as it can, from the given one.
func newSchedule(first, batchRows int) *schedule {
	chunks := min(scheduleKeys/batchRows, scheduleChunks)
	return &schedule{first: first, end: first + chunks, seed: maphash.MakeSeed(), slots: make([]uint32, chunks*batchRows*3/2+1)}
}

func (s *schedule) home(key []byte) (slot int, mark uint32) {
	hash := maphash.Bytes(s.seed, key)
	high, _ := bits.Mul64(hash, uint64(len(s.slots)))
	return int(high), uint32(hash) << 8
}

func (s *schedule) after(slot int) int {
	if slot++; slot == len(s.slots) {
		return 0
	}
	return slot
}

func (s *schedule) add(key []byte, chunk int) {
	slot, mark := s.home(key)
	for s.slots[slot] != 0 {
		slot = s.after(slot)
	}
	s.slots[slot] = mark | uint32(chunk-s.first+1)
}

// next returns the first chunk, from the given one on, that may have the key.
func (s *schedule) next(key []byte, from int) (chunk int, found bool) {
	chunk = s.end
	for slot, mark := s.home(key); s.slots[slot] != 0 && chunk != from; slot = s.after(slot) {
		if entry := s.slots[slot]; entry&^0xFF == mark {
			if number := s.first + int(entry&0xFF) - 1; number >= from {
				chunk = min(chunk, number)
			}
		}
	}
	return chunk, chunk < s.end
}
