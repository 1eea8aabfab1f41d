package rows

import (
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// deletions is some delete files, loaded, as they bear on one data file.
type deletions struct {
	positions *roaring.Bitmap
	keys      []keyTest
}

// openTask is a task that is ready to read.
type openTask struct {
	*boundFile
	reader *Reader
	fields []iceberg.NestedField // the reader's, and the equality columns
	gone   deletions
	only   *deletions // of Task.DeletedBy or Task.Positions
	scout  *openTask
}

// part is one split of an open task.
type part struct {
	*openTask
	split datafile.Split
}

func (r *Reader) load(ctx context.Context, data *manifest.Entry, deletes []*manifest.Entry) (d deletions, err error) {
	if d.positions, err = r.positions(ctx, data, deletes); err == nil {
		d.keys, err = r.keyTests(ctx, deletes)
	}
	return d, err
}

// open reads a task's footer and deletes, and returns the parts to read.
func (r *Reader) open(ctx context.Context, task Task) ([]part, error) {
	t := &openTask{reader: r}
	var err error
	if t.gone, err = r.load(ctx, task.File, task.Deletes); err != nil {
		return nil, err
	}
	if task.DeletedBy != nil {
		only, err := r.load(ctx, task.File, task.DeletedBy)
		if err != nil {
			return nil, err
		}
		if only.positions.AndNot(t.gone.positions); only.positions.IsEmpty() && only.keys == nil {
			return nil, nil
		}
		t.only = &only
	} else if task.Positions != nil {
		t.only = &deletions{positions: task.Positions}
	}
	file, err := openFile(ctx, r.table, task.File)
	if err != nil {
		return nil, err
	}
	if err := t.bind(file, task.File, r.fields); err != nil {
		return nil, err
	}
	if t.scout, err = t.newScout(); err != nil {
		return nil, err
	}
	var parts []part
	for _, split := range file.Splits() {
		if split.FirstRow+split.Rows > maxPosition && len(task.Deletes)+len(task.DeletedBy) > 0 {
			return nil, api.Errorf(api.TooLarge, "deletes cannot be applied to a file of more than %s rows", api.Count(int64(maxPosition))).
				In(task.File.Path).Try("Compact the table into smaller files.")
		}
		if r.query.Shard.holds(task.File.Path, split.Offset) && t.wanted(split.FirstRow, split.Rows) {
			parts = append(parts, part{openTask: t, split: split})
		}
	}
	return parts, nil
}

// bind matches the fields, and the equality columns, to the file.
func (t *openTask) bind(file datafile.Reader, entry *manifest.Entry, fields []iceberg.NestedField) (err error) {
	keys := t.gone.keys
	if t.only != nil {
		keys = slices.Concat(keys, t.only.keys)
	}
	for _, test := range keys {
		fields = test.index.addTo(fields)
	}
	t.fields = fields
	t.boundFile, err = bindFile(t.reader.names, entry, file, fields)
	return err
}

// wanted reports whether any of count rows from first can be in the answer. A count of -1 is all that follow.
func (t *openTask) wanted(first, count int64) bool {
	switch {
	case count < 0:
	case countIn(t.gone.positions, first, count) == count:
		return false
	case t.only != nil && t.only.keys == nil && countIn(t.only.positions, first, count) == 0:
		return false
	}
	return t.reader.query.Filter.MayMatch(t.stats(nil, first, count))
}

func countIn(positions *roaring.Bitmap, first, count int64) int64 {
	if positions.IsEmpty() {
		return 0
	}
	return int64(positions.CardinalityInRange(uint64(first), uint64(first+count)))
}

// read yields a part's rows. wanted is about how many the caller needs, or 0 for all.
func (p part) read(ctx context.Context, wanted int64) values.Stream {
	return func(yield func(arrow.RecordBatch, error) bool) {
		r := p.reader
		if len(p.fields) == 0 && p.only == nil && p.split.Rows >= 0 { // the footer has the count
			yield(array.NewRecordBatch(r.schema, nil, p.split.Rows-countIn(p.gone.positions, p.split.FirstRow, p.split.Rows)), nil)
			return
		}
		candidates, err := p.candidates(ctx, wanted)
		if err != nil {
			yield(nil, err)
			return
		}
		for decoded, err := range p.Read(ctx, p.split, p.query(wanted, candidates)) {
			var batch arrow.RecordBatch
			if err == nil {
				err = progress.Check(ctx)
			}
			if err == nil {
				batch, err = p.answer(decoded)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if batch != nil && !yield(batch, nil) {
				return
			}
		}
	}
}

func (p part) query(wanted int64, candidates *roaring.Bitmap) datafile.Query {
	query := datafile.Query{Columns: p.decode, Limit: wanted}
	filter := p.reader.query.Filter
	if filter != nil {
		query.Filtered = filter.FieldIDs()
		query.MayMatch = func(stored values.StatsFunc) bool {
			return filter.MayMatch(p.stats(stored, p.split.FirstRow, p.split.Rows))
		}
	}
	if candidates != nil {
		query.Wanted = func(first, count int64) bool { return countIn(candidates, first, count) > 0 }
	} else if p.only != nil || !p.gone.positions.IsEmpty() || slices.Contains(query.Filtered, PosID) {
		query.Wanted = p.wanted
	}
	return query
}

// answer applies the deletes and the filter to decoded rows. It returns nil if none is left.
func (t *openTask) answer(decoded datafile.Batch) (arrow.RecordBatch, error) {
	batch, err := t.assemble(decoded)
	if err != nil {
		return nil, err
	}
	r := t.reader
	if r.query.Filter == nil && t.only == nil && t.gone.keys == nil && t.gone.positions.IsEmpty() {
		return r.project(batch), nil
	}
	rows, err := t.survivors(batch, decoded.FirstRow)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	if batch = r.project(batch); len(rows) < decoded.Rows {
		batch = values.TakeBatch(batch, rows)
	}
	return batch, nil
}

// survivors lists the rows of a batch that belong in the answer.
func (t *openTask) survivors(batch arrow.RecordBatch, firstRow int64) (rows []int32, err error) {
	rows = t.reader.query.Filter.Matches(batch)
	if t.only != nil {
		if rows, err = t.keep(*t.only, true, batch, firstRow, rows); err != nil {
			return nil, err
		}
	}
	return t.keep(t.gone, false, batch, firstRow, rows)
}

// keep narrows rows to those that d deletes, or else to those that it does not.
func (t *openTask) keep(d deletions, deletedOnes bool, batch arrow.RecordBatch, firstRow int64, rows []int32) ([]int32, error) {
	if !deletedOnes && d.keys == nil && d.positions.IsEmpty() {
		return rows, nil
	}
	deleted := make([]bool, batch.NumRows())
	positions := d.positions.Iterator()
	positions.AdvanceIfNeeded(uint32(firstRow))
	for positions.HasNext() && int64(positions.PeekNext()) < firstRow+batch.NumRows() {
		deleted[int64(positions.Next())-firstRow] = true
	}
	for _, test := range d.keys {
		keys, err := test.index.keysOf(t.fields, batch)
		if err != nil {
			return nil, api.Damaged(t.entry.Path, "data file", err)
		}
		test.mark(keys, rows, deleted)
	}
	return slices.DeleteFunc(rows, func(row int32) bool { return deleted[row] != deletedOnes }), nil
}
