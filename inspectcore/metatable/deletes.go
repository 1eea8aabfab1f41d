package metatable

import (
	"context"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/columnar"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The reserved field ids of the position_deletes table.
const (
	deletedPath     = rows.DeletePathID
	deletedRow      = math.MaxInt32 - 103
	deleteFilePath  = rows.FileID
	deleteSpecID    = rows.SpecID
	deletePartition = rows.PartitionID
	deleteOffset    = math.MaxInt32 - 6
	deleteSize      = math.MaxInt32 - 7
)

// deleteFilesAhead is how many delete files are opened while one is read.
const deleteFilesAhead = 8

type positionDeletes struct {
	*Table
	partitioning *partitioning
	stored       []iceberg.NestedField // the columns that the files hold
	constants    columns[entry]        // those that their entries give
}

func definePositionDeletes(t *Table) {
	// The columns of row keep their ids, so partition fields go above them.
	floor := firstPartitionID
	walk(t.columns.Fields(), func(f iceberg.NestedField, _, _ string) { floor = max(floor, f.ID+1) })
	d := &positionDeletes{Table: t, partitioning: unify(t.source.Meta, floor)}
	d.stored = append(rows.PositionDeleteFields(), optional(deletedRow, "row", structOf(t.columns.Fields()...)))
	d.constants = append(partitionColumn(d.partitioning, deletePartition, entryPartition),
		numberColumn(required(deleteSpecID, "spec_id", integer{}), func(e entry) (int32, bool) { return int32(e.SpecID), true }),
		bytesColumn(required(deleteFilePath, "delete_file_path", text{}), func(e entry) (string, bool) { return e.Path, true }))
	if t.source.Meta.FormatVersion >= 3 {
		d.constants = append(d.constants,
			numberColumn(optional(deleteOffset, "content_offset", long{}), func(e entry) (int64, bool) { return columnar.Optional(e.ContentOffset) }),
			numberColumn(optional(deleteSize, "content_size_in_bytes", long{}), func(e entry) (int64, bool) { return columnar.Optional(e.ContentSize) }))
	}
	t.fields, t.read = slices.Concat(d.stored, d.constants.fields()), d.scan
}

func (d *positionDeletes) scan(ctx context.Context, q *query) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		files, err := d.files(ctx, q)
		if err != nil {
			yield(nil, err)
			return
		}
		stored := leavesOf(d.stored, q.needs())
		reader := rows.NewReader(d.source, rows.Query{})
		open := func(ctx context.Context, e entry) (deleteFile, error) {
			batches, err := reader.PositionDeletes(ctx, e, stored)
			return deleteFile{e, batches}, err
		}
		done := 0
		for file, err := range parallel.Ordered(ctx, files, deleteFilesAhead, open) {
			if err != nil {
				yield(nil, err)
				return
			}
			for batch, err := range file.batches {
				if err == nil {
					err = progress.Check(ctx)
				}
				if err != nil {
					yield(nil, err)
					return
				}
				if !yieldAll(yield, d.batches(q, file.entry, batch)) {
					return
				}
			}
			done++
			progress.Step(ctx, "delete files", done, len(files))
		}
	}
}

// files returns the live position delete files that can hold a match.
func (d *positionDeletes) files(ctx context.Context, q *query) ([]entry, error) {
	manifests, err := d.manifests(ctx, q, func(m *manifest.File) bool {
		return m.Deletes && !m.HasNoLiveFiles() && q.filter.MayMatch(func(id int) values.Stats { return d.partitioning.stats(m, id) })
	})
	if err != nil {
		return nil, err
	}
	var files []entry
	var paths []string
	for e, err := range manifest.Entries(ctx, d.source, manifests, manifest.Options{LiveOnly: true, StatsFor: []int{deletedPath}}) {
		if err != nil {
			return nil, err
		}
		if e.Content == manifest.PositionDeletes && q.filter.MayMatch(func(id int) values.Stats { return d.stats(e, id) }) {
			files, paths = append(files, e), append(paths, e.Path)
		}
	}
	d.source.Prepare(ctx, paths)
	return files, nil
}

func (d *positionDeletes) stats(e entry, fieldID int) values.Stats {
	switch {
	case fieldID == deleteFilePath:
		return exactly(e.Path)
	case fieldID == deleteSpecID:
		return exactly(int32(e.SpecID))
	case fieldID == deletedPath && e.IsDeletionVector():
		return exactly(e.ReferencedDataFile)
	case fieldID == deletedPath:
		return e.Stats(deletedPath, text{})
	}
	return d.partitioning.unified(e.SpecID, fieldID, e.PartitionStats)
}

// batches joins a batch of a file's own columns with its entry's.
func (d *positionDeletes) batches(q *query, e entry, stored arrow.RecordBatch) []arrow.RecordBatch {
	constant := d.constants.builder()
	build := func(f iceberg.NestedField, dt arrow.DataType, rows []int32) arrow.Array {
		if i := slices.IndexFunc(d.stored, hasID(f.ID)); i >= 0 {
			return values.Take(values.Narrow(expr.Column{d.stored[i]}.In(stored), dt), rows)
		}
		return values.Take(constant(f, dt, []entry{e}), make([]int32, len(rows)))
	}
	return newBatcher(q, build).batches(expr.AllRows(int(stored.NumRows())))
}

// deleteFile is an opened file, whose batches have the stored columns that are needed.
type deleteFile struct {
	entry   entry
	batches values.Stream
}
