package changes

import "math/bits"

// ledger accounts for the rows that a first pass had no room for. Each bucket
// sums the seeded hashes of its rows, times their counts, so it is
// zero where all of them cancel. Later passes leave those buckets out, and so
// a rewrite that only reorders rows takes one pass, however large it is.
type ledger struct{ sums []uint64 }

func newLedger(memory int64) *ledger {
	const share = 64 // bytes of the bag's memory for each bucket
	return &ledger{make([]uint64, 1<<(bits.Len64(uint64(memory/share)|1)-1))}
}

// bucket goes by the bits that a key gives, so a later pass need not hash the rest of a settled row.
func (l *ledger) bucket(hash uint64) *uint64 { return &l.sums[hash>>32&uint64(len(l.sums)-1)] }

func (l *ledger) add(it item) { *l.bucket(it.hash) += uint64(it.count) * it.check }

func (l *ledger) settled(hash uint64) bool { return *l.bucket(hash) == 0 }

// openShare is the fraction of buckets in which some row does not cancel.
func (l *ledger) openShare() float64 {
	open := 0
	for _, sum := range l.sums {
		if sum != 0 {
			open++
		}
	}
	return float64(open) / float64(len(l.sums))
}
