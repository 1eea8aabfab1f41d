package metatable

import (
	"context"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

type entry = *manifest.Entry

const fieldSpecID = 141

// manifestKinds says which manifests a table reads.
type manifestKinds int

const (
	allManifests manifestKinds = iota
	dataManifests
	deleteManifests
)

func (k manifestKinds) includes(m *manifest.File) bool {
	return k == allManifests || m.Deletes == (k == deleteManifests)
}

// entryTable is a table with a row for each manifest entry.
type entryTable struct {
	entries bool // it shows deleted entries too, and nests the file's columns
	only    manifestKinds

	table        *Table
	partitioning *partitioning
	metrics      *readableMetrics
	columns      columns[entry]
}

func (e entryTable) define(t *Table) {
	e.table, e.partitioning = t, unify(t.source.Meta, firstPartitionID)
	e.columns = fileColumns(e.partitioning)
	if e.entries {
		e.columns = entryColumns(e.columns)
	}
	e.metrics = newReadableMetrics(t.columns, e.partitioning.nextID())
	e.columns = append(e.columns, e.metrics.column)
	t.fields, t.read, t.only = e.columns.fields(), e.read, e.only
}

func (e *entryTable) read(ctx context.Context, q *query) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		files, err := e.table.manifests(ctx, q, func(m *manifest.File) bool { return e.mayMatch(q, m) })
		if err != nil {
			yield(nil, err)
			return
		}
		b, needs := newBatcher(q, e.columns.builder()), q.needs()
		build := func(_ *manifest.File, entries []manifest.Entry) ([]arrow.RecordBatch, error) {
			return b.batches(pointers(entries)), nil
		}
		// A manifest that its list answers for is not opened, and keeps its place.
		var opened []manifest.File
		var answered [][]repeated // before each opened manifest, and after the last
		var run []repeated
		listOnly := e.listMayAnswer(needs)
		for i := range files {
			if r, ok := e.fromList(&files[i], needs); ok && listOnly {
				run = append(run, r)
			} else {
				opened, answered, run = append(opened, files[i]), append(answered, run), nil
			}
		}
		answered = append(answered, run)
		if !yieldRepeated(ctx, yield, b, answered[0]) {
			return
		}
		for batches, err := range manifest.Reduce(ctx, e.table.source, opened, e.options(needs), build) {
			if err != nil {
				yield(nil, err)
				return
			}
			if answered = answered[1:]; !yieldAll(yield, batches) || !yieldRepeated(ctx, yield, b, answered[0]) {
				return
			}
		}
	}
}

func pointers(entries []manifest.Entry) []entry {
	rows := make([]entry, len(entries))
	for i := range entries {
		rows[i] = &entries[i]
	}
	return rows
}

// mayMatch rules a manifest out by what its list says of it.
func (e *entryTable) mayMatch(q *query, m *manifest.File) bool {
	if !e.only.includes(m) || !e.entries && m.HasNoLiveFiles() {
		return false
	}
	return q.filter.MayMatch(func(fieldID int) values.Stats {
		switch {
		case fieldID == fieldSpecID:
			return exactly(int32(m.SpecID))
		case fieldID == manifest.FieldContent && m.Deletes:
			return values.Stats{Lower: int32(manifest.PositionDeletes), Upper: int32(manifest.EqualityDeletes), Values: 1}
		case fieldID == manifest.FieldContent:
			return exactly(int32(manifest.Data))
		}
		return e.partitioning.stats(m, fieldID)
	})
}

// options tells the decoder what the query needs.
func (e *entryTable) options(needs map[int]bool) manifest.Options {
	o := manifest.Options{LiveOnly: !e.entries, Fields: []int{}}
	for id := range needs {
		if id < firstPartitionID {
			o.Fields = append(o.Fields, id)
			o.AllStats = o.AllStats || isStatistic(id)
		}
	}
	e.metrics.addNeeds(&o, needs)
	return o
}

// repeated is a number of entries that are alike in every needed column.
type repeated struct {
	entry entry
	count int64
}

// listMayAnswer reports whether a manifest list can know all that is needed.
func (e *entryTable) listMayAnswer(needs map[int]bool) bool {
	for id := range needs {
		switch id {
		case fieldSpecID, manifest.FieldContent, manifest.FieldPartition, manifest.FieldDataFile:
		default:
			if id < firstPartitionID || id >= e.partitioning.nextID() {
				return false
			}
		}
	}
	return true
}

func (e *entryTable) fromList(m *manifest.File, needs map[int]bool) (repeated, bool) {
	count := m.LiveFiles()
	if e.entries {
		count = m.Entries()
	}
	tuple, ok := e.partitioning.shared(m, needs)
	return repeated{&manifest.Entry{SpecID: m.SpecID, Partition: tuple}, count},
		ok && believable(m, count) && (!m.Deletes || !needs[manifest.FieldContent])
}

// believable reports whether a count is recorded, and could fit in the manifest.
func believable(m *manifest.File, count int64) bool { return count > 0 && count <= m.Length }

func yieldRepeated(ctx context.Context, yield func(arrow.RecordBatch, error) bool, b *batcher[entry], runs []repeated) bool {
	for _, r := range runs {
		for left := r.count; left > 0; left -= BatchRows {
			if err := progress.Check(ctx); err != nil {
				yield(nil, err)
				return false
			}
			if !yieldAll(yield, b.batches(slices.Repeat([]entry{r.entry}, int(min(left, BatchRows))))) {
				return false
			}
		}
	}
	return true
}
