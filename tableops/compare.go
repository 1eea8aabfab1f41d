package tableops

import (
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// delta is what a chunk changes in one version of the table.
type delta struct {
	*chunk
	table  *source.Table
	fields []iceberg.NestedField
	// written has, for each incoming row, the whole row to write, or nil if it changes nothing.
	written [][]any
	rowIDs  []any // of the rows that those replace, in a v3 table
	// replaced are the files that lose rows.
	replaced          []*loss
	inserted, updated int64
}

// loss is the rows of one data file that a chunk replaces.
type loss struct {
	file      *manifest.Entry
	positions []int64
}

// compare tells which rows a chunk inserts and updates. stored has every row
// of the table with one of its keys, and may have others.
func compare(t *source.Table, c *chunk, stored storedRows) (*delta, error) {
	d := &delta{chunk: c, table: t, fields: c.schema.Fields(), written: make([][]any, len(c.rows)), rowIDs: make([]any, len(c.rows))}
	m, matched, losses := &merger{text: c.source.Text}, make([]bool, len(c.rows)), map[*manifest.Entry]*loss{}
	for old, err := range stored {
		if err != nil {
			return nil, err
		}
		i, found := c.byKey.find(c.keyOf(old.values))
		if !found {
			continue
		} else if matched[i] {
			return nil, c.source.Fault(c.rows[i].At, api.Errorf(api.Ambiguous, "the key %s matches more than one row of the table", c.describeKey(c.rows[i])).
				Try("Add columns to --key so that it identifies one row, or remove the duplicates from the table first."))
		}
		matched[i] = true
		if err := d.merge(m, i, old.values); err != nil {
			return nil, err
		} else if d.written[i] == nil {
			continue
		}
		if d.updated++; keepsLineage(t) {
			d.rowIDs[i] = old.values[len(d.fields)]
		}
		lost := losses[old.file]
		if lost == nil {
			lost = &loss{file: old.file}
			losses[old.file], d.replaced = lost, append(d.replaced, lost)
		}
		lost.positions = append(lost.positions, old.position)
	}
	for i := range c.rows {
		if !matched[i] {
			if err := d.merge(m, i, nil); err != nil {
				return nil, err
			}
			d.inserted++
		}
	}
	return d, nil
}

// merge notes the row to write for an incoming one, unless it is the same as the old.
func (d *delta) merge(m *merger, i int, old []any) error {
	merged, err := m.row(d.fields, d.rows[i].Values, old)
	if err == nil && (old == nil || !m.same(d.fields, merged, old)) {
		d.written[i], err = merged, checkRequired(d.fields, merged)
	}
	if err != nil {
		return d.source.Fault(d.rows[i].At, err)
	}
	return nil
}
