package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/tableops/internal/hadoop"
)

// shop acts the story out. It keeps the live orders beside the table, and
// after a failure does nothing more, so the story needs no error handling.
type shop struct {
	ctx     context.Context
	folder  hadoop.Folder
	random  *rand.Rand
	err     error
	now     time.Time
	meta    table.Metadata
	table   *source.Table // as the running job found it
	version int
	file    string // the newest metadata file

	branch    string
	orders    []order
	history   map[int64][]order // by snapshot id
	nextID    int64
	lastOrder time.Time
}

func newShop(ctx context.Context, dir string) *shop {
	return &shop{
		ctx: ctx, folder: hadoop.Folder{Dir: dir, Disk: hadoop.Disk{Scratch: true}}, random: rand.New(rand.NewPCG(2026, 3)),
		branch: table.MainBranch, history: map[int64][]order{}, nextID: 10001,
		lastOrder: time.Date(2026, time.February, 26, 0, 0, 0, 0, time.UTC),
	}
}

func (s *shop) try(step func() error) {
	if s.err == nil {
		s.err = s.ctx.Err()
	}
	if s.err == nil {
		s.err = step()
	}
}

// at sets the clock to a little after the given time on a day of March 2026.
func (s *shop) at(day int, clock string) *shop {
	s.try(func() (err error) {
		s.now, err = time.Parse("2006-01-02 15:04", fmt.Sprintf("2026-03-%02d %s", day, clock))
		s.now = s.now.Add(time.Duration(s.random.IntN(50_000)) * time.Millisecond)
		return err
	})
	return s
}

func (s *shop) create(schema *iceberg.Schema, partitionBy string) {
	s.try(func() error {
		spec, err := iceberg.NewPartitionSpecOpts(iceberg.AddPartitionFieldByName(partitionBy, partitionBy, iceberg.IdentityTransform{}, schema, nil))
		if err != nil {
			return err
		}
		meta, err := table.NewMetadata(schema, &spec, table.UnsortedSortOrder, s.folder.Dir, iceberg.Properties{
			"format-version": "2", "comment": "Orders of an outdoor shop. A sample table: every row and job in it is made up.",
			"write.delete.mode": "merge-on-read", "write.update.mode": "merge-on-read", "write.parquet.compression-codec": "snappy",
		})
		if err != nil {
			return err
		}
		return s.publish(meta)
	})
}

func (s *shop) commit(updates ...table.Update) error {
	meta, err := table.UpdateTableMetadata(s.meta, updates, s.file)
	if err != nil {
		return err
	}
	return s.publish(meta)
}

// publish writes the next metadata file, dated by the story's clock where
// iceberg-go has read the real one.
func (s *shop) publish(meta table.Metadata) error {
	keys, err := hadoop.Keys(meta)
	if err != nil {
		return err
	}
	keys["last-updated-ms"] = strconv.AppendInt(nil, s.now.UnixMilli(), 10)
	if log := slices.Collect(meta.SnapshotLogs()); s.meta != nil && len(log) > len(slices.Collect(s.meta.SnapshotLogs())) {
		log[len(log)-1].TimestampMs = s.now.UnixMilli()
		if keys["snapshot-log"], err = json.Marshal(log); err != nil {
			return err
		}
	}
	text, err := json.Marshal(keys)
	if err != nil {
		return err
	}
	if s.meta, err = table.ParseMetadataBytes(text); err != nil {
		return err
	}
	s.version++
	s.file, err = s.folder.Publish(s.version, text, false)
	return err
}

func (s *shop) transaction() *table.Transaction {
	return table.New(nil, s.meta, s.file, nil, nil).NewTransaction()
}

func (s *shop) evolve(build func() ([]table.Update, []table.Requirement, error)) error {
	updates, _, err := build()
	if err != nil {
		return err
	}
	return s.commit(updates...)
}

func (s *shop) alter(change func(*table.UpdateSchema)) {
	s.try(func() error {
		update := s.transaction().UpdateSchema(true, false)
		change(update)
		return s.evolve(update.BuildUpdates)
	})
}

func (s *shop) repartition(change func(*table.UpdateSpec)) {
	s.try(func() error {
		update := s.transaction().UpdateSpec(true)
		change(update)
		return s.evolve(update.BuildUpdates)
	})
}

func (s *shop) head() (id int64) {
	s.try(func() error {
		id = s.meta.SnapshotByName(s.branch).SnapshotID
		return nil
	})
	return id
}

func setRef(name string, id int64, kind table.RefType) table.Update {
	return table.NewSetSnapshotRefUpdate(name, id, kind, 0, 0, 0)
}

func (s *shop) mark(name string, kind table.RefType) {
	s.try(func() error { return s.commit(setRef(name, s.head(), kind)) })
}

func (s *shop) rollBack(id int64) {
	s.orders = s.history[id]
	s.try(func() error { return s.commit(setRef(s.branch, id, table.BranchRef)) })
}

// on tells part of the story on another branch.
func (s *shop) on(branch string, tell func()) {
	orders := s.orders
	s.branch = branch
	tell()
	s.branch, s.orders = table.MainBranch, orders
}
