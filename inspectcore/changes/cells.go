package changes

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/rows"
)

// cellComparer compares the two rows of each update in a batch.
type cellComparer struct {
	batch   arrow.RecordBatch
	keys    rows.Keys
	columns []int
}

// changed lists the columns in which a row differs from the next. The list lasts until the next call.
func (c *cellComparer) changed(row int) []int {
	if c.keys == nil {
		c.keys = rows.NewKeys(c.batch.Columns())
	}
	c.columns = c.columns[:0]
	for i := range c.keys {
		if column := c.keys[i : i+1]; !column.Equal(row, column, row+1) {
			c.columns = append(c.columns, i)
		}
	}
	return c.columns
}
