package changes

import (
	"bytes"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/rows"
)

// cellComparer compares the two rows of each update in a batch.
type cellComparer struct {
	batch   arrow.RecordBatch
	keys    rows.Keys
	was, is []byte
	columns []int
}

// changed lists the columns in which a row differs from the next. The list lasts until the next call.
func (c *cellComparer) changed(row int) []int {
	if c.keys == nil {
		c.keys = rows.NewKeys(c.batch.Columns())
	}
	c.columns = c.columns[:0]
	for i := range c.keys {
		cell := c.keys[i : i+1]
		if c.was, c.is = cell.Append(c.was[:0], row), cell.Append(c.is[:0], row+1); !bytes.Equal(c.was, c.is) {
			c.columns = append(c.columns, i)
		}
	}
	return c.columns
}
