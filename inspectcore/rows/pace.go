package rows

import "runtime"

const (
	maxFilesAhead      = 12
	maxSmallPartsAhead = 6
	maxLargePartsAhead = 3
	smallPartBytes     = 1 << 20
	batchesAhead       = 2
	// A caller that has taken this many rows is not just filling a screen.
	firstRows = 1_000
	bulkRows  = 50_000
)

// pace decides how far a read runs ahead of its caller: not at all at first,
// and further the more it has taken. Only the caller's goroutine touches it.
type pace struct {
	query                 Query
	rows, searched        int64 // that were given, and in the parts begun
	files, parts, planned int
	partBytes             int64 // of the latest part
}

func (p *pace) bulk() bool {
	return p.query.Eager || p.rows >= bulkRows && (p.query.Limit == 0 || p.query.Limit > 20*p.rows)
}

func (p *pace) filesAhead() int { return p.ahead(p.files, maxFilesAhead) }

// partsAhead overlaps many small parts, which wait mostly for the store. A
// large one holds some 20 MB, and its columns are decoded in parallel anyway.
func (p *pace) partsAhead() int {
	if p.partBytes < smallPartBytes {
		return p.ahead(p.parts, maxSmallPartsAhead)
	}
	return p.ahead(p.parts, min(runtime.GOMAXPROCS(0), maxLargePartsAhead))
}

func (p *pace) ahead(done, most int) int {
	if searching := p.searched >= bulkRows && p.rows < p.wanted()/20; searching || p.bulk() {
		return most
	}
	return min(done/2, most)
}

// wanted is about how many more rows the caller wants, or 0 for all.
func (p *pace) wanted() int64 {
	switch {
	case p.query.Limit > 0:
		return max(p.query.Limit-p.rows, 1)
	case p.bulk():
		return 0
	}
	return firstRows
}
