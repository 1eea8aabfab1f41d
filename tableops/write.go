package tableops

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
	"github.com/bergscope/bergscope/tableops/internal/stage"
)

// job writes one or a few files.
type job = func(context.Context) error

// write stages the delta as one snapshot on top of base.
func (d *delta) write(ctx context.Context, base *version) (_ *change, err error) {
	for _, lost := range d.replaced { // their deletes, or their copies, go into the same partition
		if err := refuseUnknownTransform(d.table.Meta, lost.file.SpecID); err != nil {
			return nil, err.In(lost.file.Path)
		}
	}
	st := stage.New(base.reader, base.files)
	defer func() {
		if err != nil {
			st.Discard()
		}
	}()
	defer parallel.Recover(&err)
	jobs, err := d.rowJobs(st)
	if err != nil {
		return nil, err
	}
	switch d.table.Meta.FormatVersion {
	case 1:
		jobs = append(jobs, d.rewriteJobs(st)...)
	case 2:
		jobs = append(jobs, d.positionDeleteJobs(st)...)
	default:
		jobs = append(jobs, func(ctx context.Context) error { return d.writeVectors(ctx, st) })
	}
	if _, err := parallel.Map(ctx, jobs, filesAtOnce(), func(ctx context.Context, run job) (struct{}, error) { return struct{}{}, run(ctx) }); err != nil {
		return nil, err
	}
	snapshot, err := st.Snapshot(ctx, stage.Commit{
		ID: 1 + rand.Int64N(math.MaxInt64), Parent: d.table.Meta.Current(), Time: commitTime(base),
		Summary: map[string]string{
			"engine-name": "bergscope", "app-name": "upsert", "bergscope.key": input.KeyNames(d.key),
			"bergscope.inserted-rows": strconv.FormatInt(d.inserted, 10), "bergscope.updated-rows": strconv.FormatInt(d.updated, 10),
		},
	})
	if err != nil {
		return nil, err
	}
	return &change{snapshotID: snapshot.SnapshotID, added: snapshot, discard: st.Discard, requirements: []table.Requirement{
		table.AssertCurrentSchemaID(d.schema.ID), table.AssertDefaultSpecID(d.table.Meta.DefaultSpecID),
	}}, nil
}

// commitTime is now, unless another writer's clock is ahead: time travel needs commits in order.
func commitTime(base *version) time.Time {
	return time.UnixMilli(max(time.Now().UnixMilli(), base.Metadata().LastUpdatedMillis()+1))
}

// groups collects items by partition, in the order first met.
type groups[T any] struct {
	partitions []stage.Partition
	items      [][]T
	index      map[string]int
	key        []byte
}

func (g *groups[T]) add(p stage.Partition, item T) {
	g.key = strconv.AppendInt(g.key[:0], int64(p.SpecID), 10)
	for _, v := range p.Values {
		g.key = values.AppendValueKey(append(g.key, '/'), v)
	}
	i, seen := g.index[string(g.key)]
	if !seen {
		if i = len(g.items); i == 0 {
			g.index = map[string]int{}
		}
		p.Values = slices.Clone(p.Values)
		g.index[string(g.key)], g.partitions, g.items = i, append(g.partitions, p), append(g.items, nil)
	}
	g.items[i] = append(g.items[i], item)
}

func partitionOf(file *manifest.Entry) stage.Partition {
	return stage.Partition{SpecID: file.SpecID, Values: file.Partition}
}

// rowJobs write the new and the updated rows, under the current partition spec.
func (d *delta) rowJobs(st *stage.Stage) (jobs []job, err error) {
	spec, _ := d.table.Meta.Spec(d.table.Meta.DefaultSpecID)
	columns, sources := input.ColumnsOf(d.fields), make([]*input.Column, len(spec.Fields))
	for i, field := range spec.Fields {
		if _, void := field.Transform.(iceberg.VoidTransform); void {
			continue
		}
		if sources[i] = columns.ByID(field.SourceID); sources[i] == nil {
			return nil, api.Errorf(api.Unsupported, "the table is partitioned by %s, whose column is not in its schema", field.Name).
				Try("Remove that field from the partition spec.")
		}
	}
	var byPartition groups[int]
	at := stage.Partition{SpecID: spec.ID, Values: make([]any, len(sources))}
	for i, row := range d.written {
		if row == nil {
			continue
		}
		for n, source := range sources {
			if source == nil {
				continue
			}
			if at.Values[n], err = values.Transform(spec.Fields[n].Transform, source.Field.Type, source.In(row)); err != nil {
				return nil, d.source.Fault(d.rows[i].At, input.InColumn(source.Name, err))
			}
		}
		byPartition.add(at, i)
	}
	lineage := keepsLineage(d.table) && d.updated > 0
	for i, partition := range byPartition.partitions {
		jobs = append(jobs, func(ctx context.Context) error {
			_, err := st.WriteRows(ctx, partition, lineage, d.batches(st.Fields(lineage), byPartition.items[i], lineage))
			return err
		})
	}
	return jobs, nil
}

// batches gives the written rows with these numbers. With lineage, an updated
// row keeps its _row_id, and a null sequence number makes it inherit the commit's.
func (d *delta) batches(fields []iceberg.NestedField, numbers []int, lineage bool) values.Stream {
	const batchRows = 4096
	schema := values.ArrowSchema(fields)
	return func(yield func(arrow.RecordBatch, error) bool) {
		for run := range slices.Chunk(numbers, batchRows) {
			batch := make([][]any, len(run))
			for n, i := range run {
				if batch[n] = d.written[i]; lineage {
					batch[n] = append(slices.Clip(batch[n]), d.rowIDs[i], nil)
				}
			}
			if !yield(values.Batch(schema, batch), nil) {
				return
			}
		}
	}
}

// rewriteJobs replace each file of a v1 table that loses rows by a copy without them.
func (d *delta) rewriteJobs(st *stage.Stage) (jobs []job) {
	for _, m := range d.replaced {
		jobs = append(jobs, func(ctx context.Context) error {
			others, err := d.allBut(m.positions)
			if err != nil {
				return err
			}
			reader := rows.NewReader(d.table, rows.Query{Columns: rows.Columns(d.fields), Filter: others, Eager: true})
			st.Remove(m.file)
			_, err = st.WriteRows(ctx, partitionOf(m.file), false, reader.Read(ctx, rows.TasksOf(rows.Task{File: m.file})))
			return err
		})
	}
	return jobs
}

// allBut passes the rows of a file that are not at the given positions.
func (d *delta) allBut(positions []int64) (*expr.Predicate, error) {
	set := make([]any, len(positions))
	for i, position := range positions {
		set[i] = position
	}
	return expr.Bind(expr.Not(expr.In(rows.PosID, set)), rows.MetadataColumn(d.table.Meta, rows.PosID), true)
}

// positionDeleteJobs write one delete file for each partition of a v2 table that loses rows.
func (d *delta) positionDeleteJobs(st *stage.Stage) (jobs []job) {
	var byPartition groups[*loss]
	for _, m := range d.replaced {
		byPartition.add(partitionOf(m.file), m)
	}
	for i, partition := range byPartition.partitions {
		positions := map[string][]int64{}
		for _, m := range byPartition.items[i] {
			positions[m.file.Path] = m.positions
		}
		jobs = append(jobs, func(ctx context.Context) error { return st.WritePositionDeletes(ctx, partition, positions) })
	}
	return jobs
}

// writeVectors gives each file of a v3 table that loses rows a new deletion
// vector. Since readers then ignore the file's other position deletes, the
// vector holds those too.
func (d *delta) writeVectors(ctx context.Context, st *stage.Stage) error {
	if len(d.replaced) == 0 {
		return nil
	}
	manifests, err := manifest.List(ctx, d.table, d.table.Meta.Current())
	if err != nil {
		return err
	}
	// Not the deletes found with the keys: a filter may rule out those of other rows.
	deletes, err := rows.NewPlanner(d.table, rows.PlanOptions{}).Deletes(ctx, manifests)
	if err != nil {
		return err
	}
	reader := rows.NewReader(d.table, rows.Query{})
	vectors, err := parallel.Map(ctx, d.replaced, filesAtOnce(), func(ctx context.Context, m *loss) (stage.Vector, error) {
		vector := stage.Vector{DataFile: m.file.Path, Partition: partitionOf(m.file), Deleted: dv.NewRoaringPositionBitmap()}
		earlier, err := deletes.For(m.file)
		if err != nil {
			return vector, err
		}
		gone, err := reader.DeletedPositions(ctx, rows.Task{File: m.file, Deletes: earlier})
		if err != nil {
			return vector, err
		}
		for position := range roaring.Values(gone) {
			vector.Deleted.Set(uint64(position))
		}
		for _, position := range m.positions {
			vector.Deleted.Set(uint64(position))
		}
		for _, file := range earlier {
			if file.Content == manifest.PositionDeletes && rows.Target(file) != "" {
				st.Remove(file)
			}
		}
		return vector, nil
	})
	if err != nil {
		return err
	}
	return st.WriteVectors(ctx, vectors)
}
