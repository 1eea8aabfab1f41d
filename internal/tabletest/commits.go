package tabletest

import (
	"maps"
	"reflect"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
)

// Edit says what becomes of a row, which it may change: it returns the row's
// replacements, none to delete it, or touched as false to leave it alone.
type Edit func(row Row) (replacements []Row, touched bool)

// Remove deletes the rows that match.
func Remove(match func(Row) bool) Edit {
	return func(row Row) ([]Row, bool) { return nil, match(row) }
}

// Set gives a field a value in the rows that match.
func Set(fieldID int, v any, match func(Row) bool) Edit {
	return func(row Row) ([]Row, bool) {
		touched := match(row)
		row[fieldID] = v
		return []Row{row}, touched
	}
}

// commit gathers one snapshot's changes, to the model and to the files.
type commit struct {
	*Table
	head    *Snapshot
	dead    map[int]bool // by serial
	born    []record
	added   []*file
	removed map[*file]bool
	merge   bool // rewrite every manifest
}

func (b *Table) begin() *commit {
	c := &commit{Table: b, head: b.Head(), dead: map[int]bool{}, removed: map[*file]bool{}}
	if c.head == nil {
		c.head = &Snapshot{}
	}
	return c
}

func (c *commit) insert(rows []Row) {
	fields := c.Schema().Fields()
	records := make([]record, len(rows))
	for i, row := range rows {
		c.serial++
		records[i] = record{c.serial, c.under(row, fields, false)}
	}
	c.born = append(c.born, records...)
	c.added = append(c.added, c.writeData(records)...)
}

func (c *commit) files(content iceberg.ManifestEntryContent) (files []*file) {
	for _, m := range c.head.manifests {
		for _, f := range m.files {
			if f.ContentType() == content {
				files = append(files, f)
			}
		}
	}
	return files
}

// eachLive visits the live rows of each data file, under the current schema.
func (c *commit) eachLive(visit func(f *file, position int64, r record)) {
	live, fields := map[int]bool{}, c.Schema().Fields()
	for _, r := range c.head.live {
		live[r.serial] = true
	}
	for _, f := range c.files(iceberg.EntryContentData) {
		for position, r := range f.records {
			if live[r.serial] {
				visit(f, int64(position), record{r.serial, c.under(r.row, fields, true)})
			}
		}
	}
}

// Append commits new rows. A field that a row leaves out is null.
func (b *Table) Append(rows ...Row) *Snapshot {
	c := b.begin()
	c.insert(rows)
	return c.finish("append")
}

// CopyOnWrite commits an edit by writing anew each file that it touches.
func (b *Table) CopyOnWrite(edit Edit) *Snapshot { return b.rewrite("overwrite", edit) }

// Compact commits a rewrite of every data file, under the current schema and
// spec, and drops the delete files.
func (b *Table) Compact() *Snapshot {
	return b.rewrite("replace", func(row Row) ([]Row, bool) { return []Row{row}, true })
}

func (b *Table) rewrite(operation string, edit Edit) *Snapshot {
	c := b.begin()
	outcomes := map[int][]Row{}
	c.eachLive(func(f *file, _ int64, r record) {
		outcomes[r.serial] = []Row{r.row}
		if replacements, touched := edit(maps.Clone(r.row)); touched {
			outcomes[r.serial], c.removed[f] = replacements, true
		}
	})
	var rows []Row
	c.eachLive(func(f *file, _ int64, r record) {
		if c.removed[f] {
			c.dead[r.serial], rows = true, append(rows, outcomes[r.serial]...)
		}
	})
	if operation == "replace" {
		for _, m := range c.head.manifests {
			for _, f := range m.files {
				c.removed[f] = true
			}
		}
	}
	c.insert(rows)
	return c.finish(operation)
}

// RewriteManifests commits the same files in new manifests.
func (b *Table) RewriteManifests() *Snapshot {
	c := b.begin()
	c.merge = true
	return c.finish("replace")
}

// MergeOnRead commits an edit as new rows and deletes: one position delete
// file for each partition in format v2, and deletion vectors in v3.
func (b *Table) MergeOnRead(edit Edit) *Snapshot {
	c := b.begin()
	var rows []Row
	var touchedFiles []*file
	positions := map[*file][]int64{}
	c.eachLive(func(f *file, position int64, r record) {
		if replacements, touched := edit(r.row); touched {
			if positions[f] == nil {
				touchedFiles = append(touchedFiles, f)
			}
			c.dead[r.serial], rows, positions[f] = true, append(rows, replacements...), append(positions[f], position)
		}
	})
	if b.version == 3 {
		for _, old := range c.files(iceberg.EntryContentPosDeletes) {
			if positions[old.target] != nil {
				c.removed[old], positions[old.target] = true, append(positions[old.target], old.positions...)
			}
		}
		c.added = c.writeVectors(touchedFiles, positions)
	} else if b.Misfile {
		for _, f := range touchedFiles {
			at := f.place
			if newest := b.Specs[len(b.Specs)-1]; newest.ID() != at.spec.ID() {
				at = place{spec: newest}
			}
			c.added = append(c.added, c.writePositions(at, []*file{f}, positions))
		}
	} else {
		for _, files := range byPartition(touchedFiles) {
			c.added = append(c.added, c.writePositions(files[0].place, files, positions))
		}
	}
	c.insert(rows)
	return c.finish("overwrite")
}

// EqualityDelete commits a delete of the rows that equal one of keys in the
// given fields, and the new rows. It writes one global delete file or else one
// for each partition that holds such a row.
func (b *Table) EqualityDelete(fieldIDs []int, keys []Row, global bool, rows ...Row) *Snapshot {
	c := b.begin()
	keys = slices.Clone(keys)
	for i := range keys {
		keys[i] = b.under(keys[i], b.Schema().Fields(), false)
	}
	var touchedFiles []*file
	c.eachLive(func(f *file, _ int64, r record) {
		if slices.ContainsFunc(keys, func(key Row) bool {
			return !slices.ContainsFunc(fieldIDs, func(id int) bool { return !reflect.DeepEqual(key[id], r.row[id]) })
		}) {
			c.dead[r.serial], touchedFiles = true, append(touchedFiles, f)
		}
	})
	places := []place{{spec: b.Specs[0]}}
	if !global {
		places = nil
		for _, files := range byPartition(touchedFiles) {
			places = append(places, files[0].place)
		}
	}
	var fields []iceberg.NestedField
	for _, f := range b.Schema().Fields() {
		if slices.ContainsFunc(fieldIDs, func(id int) bool { return expr.ByID([]iceberg.NestedField{f}, id) != nil }) {
			fields = append(fields, f)
		}
	}
	for _, at := range places {
		c.added = append(c.added, c.describe(at, iceberg.EntryContentEqDeletes, fields, keys, fieldIDs))
	}
	c.insert(rows)
	return c.finish("overwrite")
}

func byPartition(files []*file) (groups [][]*file) {
	for _, f := range files {
		i := slices.IndexFunc(groups, func(g []*file) bool { return g[0].String() == f.String() })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], f)
	}
	return groups
}
