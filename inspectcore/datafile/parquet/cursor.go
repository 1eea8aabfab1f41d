package parquet

import (
	"bytes"
	"context"
	"errors"
	"slices"
)

// maxBatchEntries bounds the list elements and map entries of one batch.
const maxBatchEntries = 1 << 27

// cursor decodes one column chunk, row by row.
type cursor struct {
	leaf   *node
	chunk  *columnChunk
	stream stream
	// pageRows has the first row of each data page still to come, where an
	// offset index chose the pages.
	pageRows []int64
	indexed  bool
	row      int64 // the next one, within the row group

	dictionary *vector
	// completeDictionary is set while dictionary is nil or holds only its first values.
	completeDictionary func() error
	buffer             []byte // of the current page, expanded

	// The current page.
	page                page
	left                int     // entries not yet read
	ahead               []uint8 // their next repetition levels
	reps, defs, indices hybrid
	decode              decoder // nil until the page is opened

	scratch    [stride]int32
	repScratch [stride]uint8

	entries entries // of the last read
}

// entries are a leaf's levels and values for a run of rows.
type entries struct {
	count  int
	reps   []uint8 // empty for a leaf outside any list
	defs   []uint8 // empty if every entry has a value, outside any list
	values vector
}

// turnTo moves forward to the page that holds a row, and decodes nothing. Only
// an offset index tells which page that is for a leaf inside a list.
func (c *cursor) turnTo(ctx context.Context, row int64) error {
	for len(c.pageRows) > 0 && c.pageRows[0] <= row || c.leaf.rep == 0 && c.row+int64(c.left) <= row {
		c.row += int64(c.left)
		if err := c.nextPage(ctx); err != nil {
			return err
		}
	}
	if c.row > row {
		return errors.New("its pages disagree with its offset index")
	}
	return nil
}

// seek moves forward to a row.
func (c *cursor) seek(ctx context.Context, row int64, step int) error {
	if err := c.turnTo(ctx, row); err != nil {
		return err
	}
	for c.row < row {
		if err := c.read(ctx, int(min(row-c.row, int64(step)))); err != nil {
			return err
		}
	}
	return nil
}

// read replaces the entries with those of the next rows.
func (c *cursor) read(ctx context.Context, rows int) (err error) {
	before := c.entries.values
	c.entries = entries{reps: c.entries.reps[:0], defs: c.entries.defs[:0], values: newVector(c.leaf.width(), rows)}
	if c.leaf.width() == 0 { // the last batch is the best guess at this one's size
		c.entries.values.data = make([]byte, 0, min(len(before.data)+len(before.data)/16, batchBytes))
	}
	end := c.row + int64(rows)
	if c.leaf.rep > 0 {
		err = c.readRepeated(ctx, rows)
	} else {
		err = c.readFlat(ctx, rows)
	}
	c.row = end
	return err
}

func (c *cursor) readFlat(ctx context.Context, rows int) error {
	for c.entries.count < rows {
		if err := c.openPage(ctx); err != nil {
			return err
		}
		if err := c.readEntries(min(rows-c.entries.count, c.left, stride)); err != nil {
			return err
		}
	}
	return nil
}

// readRepeated reads up to the entry that begins the row after the last wanted.
// Only an offset index promises that a row does not go on in the next page.
func (c *cursor) readRepeated(ctx context.Context, rows int) error {
	for {
		if c.left == 0 && rows == 0 && (c.indexed || c.stream.done()) {
			return nil
		}
		if err := c.openPage(ctx); rows == 0 && errors.Is(err, errShortChunk) && c.stream.done() {
			return nil // only empty pages were left
		} else if err != nil {
			return err
		}
		if len(c.ahead) == 0 {
			c.ahead = c.repScratch[:min(c.left, stride)]
			if err := readRuns(&c.reps, c.ahead, int(c.leaf.rep)); err != nil {
				return err
			}
		}
		if c.entries.count == 0 && c.ahead[0] != 0 {
			return errors.New("a row begins in the middle of a list")
		}
		n := 0
		for ; n < len(c.ahead) && (c.ahead[n] != 0 || rows > 0); n++ {
			if c.ahead[n] == 0 {
				rows--
			}
		}
		c.entries.reps, c.ahead = append(c.entries.reps, c.ahead[:n]...), c.ahead[n:]
		if err := c.readEntries(n); err != nil || len(c.ahead) > 0 {
			return err
		}
		if c.entries.count > maxBatchEntries {
			return tooLarge("one batch of a column", maxBatchEntries, "list elements")
		}
	}
}

// readEntries reads the definition levels and values of the page's next n
// entries, where n is at most stride.
func (c *cursor) readEntries(n int) error {
	e, full := &c.entries, c.leaf.def
	present := n
	if full > 0 && (c.leaf.rep > 0 || len(e.defs) > 0 || !c.defs.skipRepeats(int32(full), n)) {
		e.defs = slices.Grow(e.defs, e.count+n-len(e.defs))
		for len(e.defs) < e.count { // the entries so far all had values
			e.defs = append(e.defs, full)
		}
		e.defs = e.defs[:e.count+n]
		if err := readRuns(&c.defs, e.defs[e.count:], int(full)); err != nil {
			return err
		}
		present = bytes.Count(e.defs[e.count:], []byte{full})
	}
	e.count, c.left = e.count+n, c.left-n
	if present == 0 {
		return nil
	}
	return c.decode(&e.values, present)
}

// rowBytes estimates the memory that a decoded row of the column takes.
func (c *cursor) rowBytes(rows int64) float64 {
	meta := &c.chunk.Meta
	valueBytes := float64(max(c.leaf.width(), 4))
	if d := c.dictionary; d != nil && d.width == 0 && d.len() > 0 {
		// The footer's sizes count a long value once, however often it recurs.
		longest := 0
		for i := range d.len() {
			longest = max(longest, len(d.at(i)))
		}
		valueBytes += float64(max(len(d.data)/d.len(), longest/32))
	}
	return max(float64(meta.UncompressedSize), float64(max(meta.Values, rows))*valueBytes) / float64(rows)
}
