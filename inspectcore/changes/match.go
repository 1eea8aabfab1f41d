package changes

import (
	"context"
	"hash/maphash"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
)

// mark stands for one row, by the hashes of its key or else of all of it.
type mark struct {
	check uint64
	hash  uint32
	next  int32 // one more than the place of the next mark in its bucket
}

// markRoom is how many rows can be matched. Marks may take twice a bag's
// memory, since fewer columns or fewer sides are being read beside them.
func (c *comparer) markRoom() int64 { return min(2*c.options.Memory/16, 1<<30) }

// matching tells, for each row of each side in order, whether the other side has its partner.
type matching [2][]bool

// matcher pairs the rows of the newer side with those of the older, which it is given first.
type matcher struct {
	matching
	keyed   bool
	marks   []mark  // the older side's in order, then any keys that only the newer has
	buckets []int32 // one more than the place of each one's first mark
	last    int32   // the same for the latest partner
}

// match finds the partners from hashes alone, so that a change too large for a
// bag can be streamed in one more pass. It returns nil if even the hashes do
// not fit or, with a key, if one repeats or the sides have them in different orders.
func (c *comparer) match(ctx context.Context, change fileChange) (*matching, error) {
	reader, seed := rows.NewReader(c.table, rows.Query{Columns: c.dividers, Filter: c.filter, Eager: true}), maphash.MakeSeed()
	room, total, older := c.markRoom(), change.records(), fileChange{removed: change.removed}.records()
	m := matcher{keyed: c.key != nil, marks: make([]mark, 0, older), buckets: make([]int32, 1<<bits.Len64(uint64(max(total/2, room/32))))}
	var encoded []byte
	var arriving []mark
	var done int64
	for side, tasks := range change.sides() {
		for batch, err := range reader.Read(quietly(ctx), rows.TasksOf(tasks...)) {
			if err != nil {
				return nil, err
			}
			if done += batch.NumRows(); done > room {
				return nil, nil
			}
			keys := rows.NewKeys(batch.Columns())
			arriving = arriving[:0]
			for row := range int(batch.NumRows()) {
				encoded = keys.Append(encoded[:0], row)
				arriving = append(arriving, mark{check: maphash.Bytes(seed, encoded), hash: uint32(xxhash.Sum64(encoded))})
			}
			for _, row := range arriving { // apart from the hashing, as in a bag
				if !m.add(side, row) {
					return nil, nil
				}
			}
			progress.Step(ctx, "rows to match", int(done), int(max(done, total)))
		}
	}
	return &m.matching, nil
}

// add takes a side's next row, and reports whether the sides can still be streamed.
func (m *matcher) add(side int, row mark) bool {
	bucket := &m.buckets[row.check&uint64(len(m.buckets)-1)]
	link := bucket
	for *link != 0 && (m.marks[*link-1].check != row.check || m.marks[*link-1].hash != row.hash) {
		link = &m.marks[*link-1].next
	}
	found := *link
	m.matching[side] = append(m.matching[side], side == 1 && found != 0)
	switch {
	case side == 0 || found == 0:
		if side == 0 || m.keyed {
			row.next = *bucket
			m.marks = append(m.marks, row)
			*bucket = int32(len(m.marks))
		}
		return !m.keyed || found == 0
	case !m.keyed:
		*link = m.marks[found-1].next // an equal row will need another partner
	case found <= m.last || int(found) > len(m.matching[0]):
		return false
	}
	m.matching[0][found-1], m.last = true, found
	return true
}
