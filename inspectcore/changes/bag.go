package changes

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/cespare/xxhash/v2"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/order"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// bag is a multiset of rows with signed counts, in which an inserted row
// cancels an equal deleted one. Two 64-bit hashes of its values identify a row:
// a fixed one, which orders the passes, and one whose seed no table can know.
//
// It holds only rows whose hash lies from low to high, and lowers high when it
// outgrows its memory. The rows it gives up are left to a later pass.
type bag struct {
	key       []expr.Column
	memory    int64
	seed      maphash.Seed
	low, high uint64
	rest      *ledger // nil until the first pass gives up rows

	batches []arrow.RecordBatch
	items   []item
	slots   []slot // open addressing

	bytes, peak int64  // of batches and items
	cancelled   int    // items whose count is zero
	arriving    []item // kept for its memory
}

// slot repeats part of an item's hash, so that a search passes other items without loading them.
type slot struct {
	item int32 // one more than its place
	tag  uint32
}

type item struct {
	hash, check uint64
	count       int64
	order.Place
}

const (
	itemBytes = 64 // an item, its slots and its share of sorting
	// With a key, these bits of a row's hash come from the key alone, so that
	// the rows of an update fall into the same pass or into adjacent ones.
	keyBits uint64 = math.MaxUint32 << 32
)

func (b *bag) isFirst() bool { return b.low == 0 }

func (b *bag) keysOf(batch arrow.RecordBatch) rows.Keys {
	arrays := make([]arrow.Array, len(b.key))
	for i, column := range b.key {
		arrays[i] = column.In(batch)
	}
	return rows.NewKeys(arrays)
}

// add counts each row of the batch once, as inserted (1) or deleted (-1).
func (b *bag) add(batch arrow.RecordBatch, sign int64) {
	first := len(b.items)
	for _, row := range b.identify(batch, sign) {
		switch {
		case b.isFirst() && row.hash > b.high:
			b.rest.add(row)
		case b.isFirst() || b.low <= row.hash && row.hash <= b.high && !b.rest.settled(row.hash):
			b.count(row)
		}
	}
	b.keep(batch, b.items[first:])
	if b.bytes > b.memory || b.cancelled > max(len(b.items)/2, 1<<16) {
		b.compact()
	}
}

// identify hashes the rows that may belong in this pass. Doing that for all of
// them first lets the look-ups that follow wait for memory together.
func (b *bag) identify(batch arrow.RecordBatch, sign int64) []item {
	columns, keys := rows.NewKeys(batch.Columns()), b.keysOf(batch)
	var encoded []byte
	b.arriving = b.arriving[:0]
	for row := range int(batch.NumRows()) {
		var hash, fromKey uint64
		if b.key != nil {
			encoded, fromKey = keys.Append(encoded[:0], row), keyBits
			hash = xxhash.Sum64(encoded) & keyBits
			if !b.isFirst() && (hash > b.high || hash|^keyBits < b.low || b.rest.settled(hash)) {
				continue
			}
		}
		encoded = columns.Append(encoded[:0], row)
		hash |= xxhash.Sum64(encoded) &^ fromKey
		b.arriving = append(b.arriving, item{hash, maphash.Bytes(b.seed, encoded), sign, order.Place{Row: int32(row)}})
	}
	return b.arriving
}

func (b *bag) count(row item) {
	if 4*len(b.items) >= 3*len(b.slots) {
		b.index(max(2*len(b.slots), 64))
	}
	at := b.home(row.hash)
	for ; b.slots[at].item != 0; at = (at + 1) & (len(b.slots) - 1) {
		it := &b.items[b.slots[at].item-1]
		if b.slots[at].tag != uint32(row.check) || it.hash != row.hash || it.check != row.check {
			continue
		}
		if it.count == 0 {
			b.cancelled--
		}
		if it.count += row.count; it.count == 0 {
			b.cancelled++
		}
		return
	}
	b.items = append(b.items, row)
	b.slots[at] = slot{int32(len(b.items)), uint32(row.check)}
}

// home mixes the hash, since a pass holds only a narrow range of them.
func (b *bag) home(hash uint64) int {
	return int(hash * 0x9e3779b97f4a7c15 >> bits.LeadingZeros64(uint64(len(b.slots)-1)))
}

func (b *bag) index(size int) {
	b.slots = make([]slot, size)
	for i, it := range b.items {
		at := b.home(it.hash)
		for b.slots[at].item != 0 {
			at = (at + 1) & (size - 1)
		}
		b.slots[at] = slot{int32(i + 1), uint32(it.check)}
	}
}

// keep copies the items' rows out of a batch, and points the items at the copy.
func (b *bag) keep(batch arrow.RecordBatch, items []item) {
	if len(items) == 0 {
		return
	}
	taken := make([]int32, len(items))
	for i := range items {
		taken[i], items[i].Place = items[i].Row, order.Place{Batch: int32(len(b.batches)), Row: int32(i)}
	}
	batch = values.TakeBatch(batch, taken)
	b.batches = append(b.batches, batch)
	b.bytes += int64(len(items)) * itemBytes
	for _, column := range batch.Columns() {
		b.bytes += size(column.Data())
	}
	b.peak = max(b.peak, b.bytes)
}

func size(data arrow.ArrayData) int64 {
	n := int64(256) // the structs around the buffers
	for _, buffer := range data.Buffers() {
		if buffer != nil {
			n += int64(buffer.Len())
		}
	}
	for _, child := range data.Children() {
		n += size(child)
	}
	return n
}

// compact forgets the rows that cancelled and, if that frees too little, narrows the range.
func (b *bag) compact() {
	all := len(b.items)
	b.items = slices.DeleteFunc(b.items, func(it item) bool { return it.count == 0 })
	if live := len(b.items); live > 1 && b.bytes > b.memory && 4*live > 3*all {
		hashes := make([]uint64, 0, 1024)
		for i := 0; i < live; i += live/1000 + 1 {
			hashes = append(hashes, b.items[i].hash)
		}
		slices.Sort(hashes)
		b.narrow(max(b.low, hashes[(len(hashes)-1)*2/3]))
	}
	batches := b.batches
	b.batches, b.bytes, b.peak, b.cancelled = nil, 0, 0, 0
	for start, end := 0, 0; start < len(b.items); start = end {
		source := b.items[start].Batch
		for end < len(b.items) && b.items[end].Batch == source {
			end++
		}
		b.keep(batches[source], b.items[start:end])
		batches[source] = nil // so that two copies of everything are never held
	}
	b.index(len(b.slots))
}

// narrow gives up the rows whose hash is above high.
func (b *bag) narrow(high uint64) {
	if b.high = min(b.high, high); b.rest == nil {
		b.rest = newLedger(b.memory)
	}
	b.items = slices.DeleteFunc(b.items, func(it item) bool {
		if it.hash > b.high && b.isFirst() {
			b.rest.add(it)
		}
		return it.hash > b.high
	})
}

// next returns an empty bag for the following pass, with a range that should
// nearly fill it, and whether that pass has any row to find.
func (b *bag) next() (following *bag, open bool) {
	following = &bag{key: b.key, memory: b.memory, seed: b.seed, low: b.high + 1, high: math.MaxUint64, rest: b.rest}
	width, share := float64(b.high-b.low+1)*0.9*float64(b.memory)/float64(max(b.peak, 1)), 1.0
	if b.isFirst() {
		share = b.rest.openShare()
	}
	if width < share*float64(math.MaxUint64-following.low)*0.9 {
		following.high = following.low + uint64(width/share)
	}
	return following, share > 0
}

// unfinished reports whether more rows with an item's key may come in a later pass.
func (b *bag) unfinished(it item) bool { return b.key != nil && it.hash|^keyBits > b.high }

// adopt takes over items of the pass before, whose keys were unfinished.
func (b *bag) adopt(from *bag, items []item) {
	for _, it := range items {
		b.items = append(b.items, it)
		b.keep(from.batches[it.Batch], b.items[len(b.items)-1:])
	}
	b.index(max(64, 1<<bits.Len(uint(2*len(b.items)))))
}
