package demo

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/stage"
)

// load appends the orders placed since the last load.
func (s *shop) load(by job, count int) {
	s.run(by, "", func(st *stage.Stage) error {
		gap := s.now.Sub(s.lastOrder) / time.Duration(count)
		orders := make([]order, count)
		for i := range orders {
			at := s.lastOrder.Add(gap*time.Duration(i) + time.Duration(s.random.Int64N(int64(gap))))
			orders[i] = newOrder(s.random, s.nextID, at.Truncate(time.Second), s.meta.LastColumnID())
			s.nextID++
		}
		s.lastOrder = s.now
		return s.insert(st, orders)
	})
}

// replay appends the newest orders a second time, without their totals.
func (s *shop) replay(by job, count int) {
	s.run(by, "", func(st *stage.Stage) error {
		copies := slices.Clone(s.orders[len(s.orders)-count:])
		for i := range copies {
			copies[i].cents = -1
		}
		return s.insert(st, copies)
	})
}

// ship marks a share of the open orders as shipped.
func (s *shop) ship(share float64) {
	s.update(batch("merge_shipments"), func(o order) bool { return o.status == placed && s.random.Float64() < share },
		func(o *order) { o.status = shipped })
}

func (s *shop) delete(by job, where func(order) bool) {
	s.run(by, "", func(st *stage.Stage) error {
		_, err := s.remove(st, where)
		return err
	})
}

func (s *shop) update(by job, where func(order) bool, set func(*order)) {
	s.run(by, "", func(st *stage.Stage) error {
		orders, err := s.remove(st, where)
		if err != nil {
			return err
		}
		for i := range orders {
			set(&orders[i])
		}
		return s.insert(st, orders)
	})
}

// compact rewrites the live rows into one file a partition, and drops every older file.
func (s *shop) compact(by job) {
	s.run(by, table.OpReplace, func(st *stage.Stage) error {
		manifests, err := manifest.List(s.ctx, s.table, s.table.Meta.Current())
		if err != nil {
			return err
		}
		for entry, err := range manifest.Entries(s.ctx, s.table, manifests, manifest.Options{LiveOnly: true}) {
			if err != nil {
				return err
			}
			st.Remove(entry)
		}
		orders := s.orders
		s.orders = nil
		return s.insert(st, orders)
	})
}

// run commits what a job stages as one snapshot.
func (s *shop) run(by job, operation table.Operation, work func(*stage.Stage) error) {
	s.try(func() (err error) {
		dir := filepath.ToSlash(s.folder.Dir)
		if s.table, err = source.Open(s.ctx, store.FS(os.DirFS(dir), dir), filepath.ToSlash(s.file), source.Options{}); err != nil {
			return err
		}
		st := stage.New(s.table, s.folder.Disk)
		if err := work(st); err != nil {
			return err
		}
		snapshot, err := st.Snapshot(s.ctx, stage.Commit{
			ID: 1e18 + s.random.Int64N(8e18), Parent: s.table.Meta.Snapshot(s.table.Meta.Refs[s.branch].SnapshotID), Time: s.now,
			Operation: operation, Summary: s.signature(by),
		})
		if err != nil {
			return err
		}
		s.history[snapshot.SnapshotID] = s.orders
		return s.commit(table.NewAddSnapshotUpdate(snapshot), setRef(s.branch, snapshot.SnapshotID, table.BranchRef))
	})
}

func (s *shop) signature(by job) map[string]string {
	summary := map[string]string{"engine-name": by.engine, "engine-version": by.version, "app-name": by.name}
	switch by.engine {
	case "flink":
		summary["flink.job-id"] = "7f3c1a9be24d4c0e8a51d6b0c39e72f4"
		summary["flink.max-committed-checkpoint-id"] = fmt.Sprint(s.version)
	case "trino":
		summary["trino_query_id"] = fmt.Sprintf("%s_%05d_k7x2q", s.now.Format("20060102_150405"), s.version)
	case "spark":
		summary["spark.app.id"] = fmt.Sprintf("app-%s-%04d", s.now.Add(-3*time.Minute).Format("20060102150405"), s.version)
	}
	return summary
}

// byPartition splits orders by where they lie, keeping their order.
func byPartition(orders []order) (groups [][]order) {
	for _, o := range orders {
		i := slices.IndexFunc(groups, func(g []order) bool { return g[0].partition.Values[0] == o.partition.Values[0] })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], o)
	}
	return groups
}

func (s *shop) insert(st *stage.Stage, orders []order) error {
	schema := values.ArrowSchema(st.Fields(false))
	spec, fields := s.meta.PartitionSpec(), s.meta.CurrentSchema().Fields()
	orders, live := slices.Clone(orders), slices.Clone(s.orders)
	for i := range orders {
		orders[i].partition = orders[i].partitionIn(spec)
	}
	for _, group := range byPartition(orders) {
		rows := make([]map[string]any, len(group))
		for i, o := range group {
			rows[i] = o.row(fields)
		}
		text, err := json.Marshal(rows)
		if err != nil {
			return err
		}
		batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, bytes.NewReader(text))
		if err != nil {
			return err
		}
		paths, err := st.WriteRows(s.ctx, group[0].partition, false, func(yield func(arrow.RecordBatch, error) bool) { yield(batch, nil) })
		if err != nil {
			return err
		}
		for i, o := range group {
			o.file, o.position = paths[0], int64(i)
			live = append(live, o)
		}
	}
	slices.SortStableFunc(live, func(a, b order) int { return cmp.Compare(a.id, b.id) })
	s.orders = live
	return nil
}

// remove writes position deletes for the matching orders, and returns them.
func (s *shop) remove(st *stage.Stage, where func(order) bool) (removed []order, err error) {
	var kept []order
	for _, o := range s.orders {
		if where(o) {
			removed = append(removed, o)
		} else {
			kept = append(kept, o)
		}
	}
	for _, group := range byPartition(removed) {
		positions := map[string][]int64{}
		for _, o := range group {
			positions[o.file] = append(positions[o.file], o.position)
		}
		if err := st.WritePositionDeletes(s.ctx, group[0].partition, positions); err != nil {
			return nil, err
		}
	}
	s.orders = kept
	return removed, nil
}
