package tableops

import (
	"context"
	"runtime"
	"slices"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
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
	replaced          []matches
	inserted, updated int64
}

// matches are the rows of one data file that have a key of the chunk, by rising position.
type matches struct {
	file      *manifest.Entry
	positions []int64
	incoming  []int // the chunk's row for each
}

func filesAtOnce() int { return min(max(runtime.GOMAXPROCS(0), 2), 8) }

// compare finds the table's rows for a chunk's keys and tells which change. It
// reads only key columns from files that statistics cannot rule out, and other
// columns only where a key matched.
func compare(ctx context.Context, t *source.Table, c *chunk) (*delta, error) {
	d := &delta{chunk: c, table: t, fields: c.schema.Fields(), written: make([][]any, len(c.rows)), rowIDs: make([]any, len(c.rows))}
	found, matched, err := d.findKeys(ctx)
	if err != nil {
		return nil, err
	}
	for changed, err := range parallel.Ordered(ctx, found, filesAtOnce(), d.mergeMatches) {
		if err != nil {
			return nil, err
		}
		if len(changed.positions) > 0 {
			d.replaced = append(d.replaced, changed)
			d.updated += int64(len(changed.positions))
		}
	}
	m := &merger{}
	for i, row := range c.rows {
		if matched[i] != nil {
			continue
		}
		if d.written[i], err = m.row(d.fields, row.Values, nil); err == nil {
			err = checkRequired(d.fields, d.written[i])
		}
		if err != nil {
			return nil, c.source.Fault(row.At, err)
		}
		d.inserted++
	}
	return d, nil
}

// findKeys returns the matches, and for each incoming row the file that holds its key, if any.
func (d *delta) findKeys(ctx context.Context) (found []matches, holder []*manifest.Entry, err error) {
	filter, err := d.filter()
	if err != nil {
		return nil, nil, err
	}
	var tasks []rows.Task
	for task, err := range rows.Plan(ctx, d.table, d.table.Meta.Current(), rows.PlanOptions{Filter: filter}) {
		if err != nil {
			return nil, nil, err
		}
		tasks = append(tasks, task)
	}
	columns := []expr.Column{rows.MetadataColumn(d.table.Meta, rows.PosID)}
	for _, column := range d.key {
		columns = append(columns, expr.ByID(d.fields, column.Field.ID))
	}
	reader := rows.NewReader(d.table, rows.Query{Columns: columns, Filter: filter, Eager: true})
	holder = make([]*manifest.Entry, len(d.rows))
	for inFile, err := range parallel.Ordered(ctx, tasks, filesAtOnce(), func(ctx context.Context, task rows.Task) (matches, error) {
		return d.findKeysIn(ctx, reader, task)
	}) {
		if err != nil {
			return nil, nil, err
		}
		for _, i := range inFile.incoming {
			if holder[i] != nil {
				return nil, nil, d.severalRows(d.rows[i])
			}
			holder[i] = inFile.file
		}
		if len(inFile.incoming) > 0 {
			found = append(found, inFile)
		}
	}
	return found, holder, nil
}

func (d *delta) severalRows(row input.Row) error {
	return d.source.Fault(row.At, api.Errorf(api.Ambiguous, "the key %s matches more than one row of the table", d.describeKey(row)).
		Try("Add columns to --key so that it identifies one row, or remove the duplicates from the table first."))
}

func (d *delta) findKeysIn(ctx context.Context, reader *rows.Reader, task rows.Task) (matches, error) {
	found := matches{file: task.File}
	var key []byte
	for batch, err := range reader.Read(ctx, rows.TasksOf(task)) {
		if err != nil {
			return found, err
		}
		keys := batch.Columns()[1:]
		for n, position := range batch.Column(0).(*array.Int64).Int64Values() {
			key = rows.AppendRowKey(key[:0], keys, n)
			if i, ok := d.byKey.find(key); ok {
				found.positions, found.incoming = append(found.positions, position), append(found.incoming, i)
			}
		}
		if len(found.incoming) > len(d.rows) {
			break // some key is there twice, which the caller reports
		}
	}
	return found, nil
}

// atPositions passes the rows of a file that are, or else are not, at the given positions.
func (d *delta) atPositions(positions []int64, at bool) (*expr.Predicate, error) {
	set := make([]any, len(positions))
	for i, position := range positions {
		set[i] = position
	}
	test := expr.In(rows.PosID, set)
	if !at {
		test = expr.Not(test)
	}
	return expr.Bind(test, rows.MetadataColumn(d.table.Meta, rows.PosID), true)
}

// mergeMatches reads a file's matched rows, fills in written for those that change, and returns those.
func (d *delta) mergeMatches(ctx context.Context, found matches) (matches, error) {
	changed := matches{file: found.file}
	filter, err := d.atPositions(found.positions, true)
	if err != nil {
		return changed, err
	}
	var columns []expr.Column
	var places []int // of the columns in a row; the key is known already
	for i, field := range d.fields {
		if !slices.ContainsFunc(d.key, func(k input.Column) bool { return k.Field.ID == field.ID }) {
			columns, places = append(columns, expr.Column{field}), append(places, i)
		}
	}
	if d.keepsLineage() {
		columns = append(columns, rows.MetadataColumn(d.table.Meta, rows.RowID))
	}
	m, old, next := &merger{text: d.source.Text}, make([]any, len(d.fields)), 0
	reader := rows.NewReader(d.table, rows.Query{Columns: columns, Filter: filter, Eager: true})
	for batch, err := range reader.Read(ctx, rows.TasksOf(rows.Task{File: found.file})) {
		if err != nil {
			return changed, err
		}
		for n := range int(batch.NumRows()) {
			i, position := found.incoming[next], found.positions[next]
			next++
			copy(old, d.rows[i].Values)
			for c, place := range places {
				old[place] = values.At(batch.Column(c), n)
			}
			merged, err := m.row(d.fields, d.rows[i].Values, old)
			if err == nil && m.same(d.fields, merged, old) {
				continue
			} else if err == nil {
				err = checkRequired(d.fields, merged)
			}
			if err != nil {
				return changed, d.source.Fault(d.rows[i].At, err)
			}
			if d.written[i] = merged; d.keepsLineage() {
				d.rowIDs[i] = values.At(batch.Column(len(places)), n)
			}
			changed.positions = append(changed.positions, position)
		}
	}
	if next != len(found.positions) {
		return changed, api.Errorf(api.Corrupt, "the file gave %d of the %d rows that had matched a moment before", next, len(found.positions)).
			In(found.file.Path).Try("Run bergscope check on the table.")
	}
	return changed, nil
}

func (d *delta) keepsLineage() bool { return d.table.Meta.FormatVersion >= 3 }
