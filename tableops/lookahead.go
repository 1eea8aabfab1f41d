package tableops

import (
	"context"
	"iter"
	"math"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

// lookahead finds the table's rows for each chunk in turn. Where the input can
// be read twice, it learns the keys of the chunks to come, so that a data file
// is searched once for all of them rather than once for each.
//
// It only saves time. Whenever it cannot vouch for what it has put by, the
// chunk searches the table itself, and meets any real fault there.
type lookahead struct {
	batchRows int
	// nextKey gives the input's keys once more, and false after the last that can be read.
	nextKey func() ([]byte, bool)
	stop    func()

	chunk    int // the number of the one in hand
	schedule *schedule
	stock    *stock
	// After each setback, twice as many chunks go by before the next try.
	setbacks, resumeAt int
}

// newLookahead takes the input's rows again, with their key columns alone, or nil for a stream.
func newLookahead(again iter.Seq2[input.Row, error], key []input.Column, batchRows int) *lookahead {
	l := &lookahead{batchRows: batchRows, schedule: &schedule{}}
	if again == nil || batchRows > scheduleKeys/2 {
		l.resumeAt = math.MaxInt
	}
	l.nextKey, l.stop = iter.Pull(func(yield func([]byte) bool) {
		var buf []byte
		for row, err := range again {
			if err != nil {
				return // the chunk that has this row will report it
			}
			if buf = appendKey(buf[:0], key, row.Values); !yield(buf) {
				return
			}
		}
	})
	return l
}

func (l *lookahead) close() {
	l.stop()
	l.forget()
}

func (l *lookahead) forget() {
	if l.stock != nil {
		l.stock.close()
		l.stock = nil
	}
}

// begin takes the next chunk in hand. It comes before the table is loaded,
// so that reading ahead gives no other writer time to get in between.
func (l *lookahead) begin(ctx context.Context, c *chunk) {
	if l.chunk < l.schedule.end || l.resumeAt == math.MaxInt || len(c.rows) < l.batchRows {
		return
	}
	l.forget()
	s, read := newSchedule(l.chunk, l.batchRows), 0
	for ; read < (s.end-s.first)*l.batchRows && (read%l.batchRows > 0 || ctx.Err() == nil); read++ {
		key, ok := l.nextKey()
		if !ok {
			break
		}
		s.add(key, s.first+read/l.batchRows)
	}
	s.end = s.first + (read+l.batchRows-1)/l.batchRows
	if l.schedule = s; s.end == s.first {
		l.resumeAt = math.MaxInt
	}
}

// find yields every row of the table's current snapshot that has one of the chunk's keys, and perhaps others.
func (l *lookahead) find(ctx context.Context, t *source.Table, c *chunk, filter *expr.Predicate) storedRows {
	if l.stock == nil && l.chunk >= l.resumeAt && l.chunk+1 < l.schedule.end {
		l.stock = newStock(l.schedule, l.batchRows)
	}
	if l.stock != nil {
		if l.foresaw(c) && l.stock.update(ctx, t, c, l.chunk, filter) == nil {
			return l.stock.rows(c, l.chunk)
		}
		l.setBack()
	}
	return c.findInTable(ctx, t, filter)
}

// foresaw is false if the input, or the type of its key, has changed since it was read ahead.
func (l *lookahead) foresaw(c *chunk) bool {
	for _, row := range c.rows {
		if number, found := l.schedule.next(c.keyOf(row.Values), l.chunk); !found || number != l.chunk {
			return false
		}
	}
	return true
}

func (l *lookahead) setBack() {
	l.forget()
	l.resumeAt, l.setbacks = l.chunk+1<<l.setbacks, l.setbacks+1
}

// end is told what the chunk in hand replaced, and the commit that did so, if there was one.
func (l *lookahead) end(d *delta, made *change) {
	switch {
	case l.stock == nil:
	case made != nil && d.updated > 0 && d.table.Meta.FormatVersion == 1:
		// Rows move whenever their file is rewritten, which costs more than searching it anyway.
		l.forget()
		l.resumeAt = math.MaxInt
	case l.stock.pass(l.chunk, d, made) != nil:
		l.setBack()
	}
	l.chunk++
}
