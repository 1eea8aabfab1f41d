package tableops

import (
	"context"
	"errors"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/tableops/internal/spool"
)

// stock holds the rows that the chunks of a schedule will ask for, from each
// data file searched so far. A row lies on the pile of the next chunk that may
// have its key, and moves on if that chunk leaves it in the table.
//
// Data files never change, so the stock stays true while the table is read the
// same way and nobody else's commit changes its deletes. Other writers may add
// and remove data files: each chunk plans on the newest snapshot.
type stock struct {
	schedule *schedule
	mostRows int // on one pile
	piles    spool.Spool

	reading  reading
	snapshot int64             // one whose deletes the piles have had applied
	deletes  *rows.DeleteIndex // lacks the upsert's own, which touch only searched files
	searched map[string]searchedFile
	planned  map[int]*manifest.Entry // by number, the files that the chunk in hand needs
	wanted   []stockedRow            // its rows that a later chunk may want too
}

// reading is what, besides its entry, decides the values that a file gives.
type reading struct {
	formatVersion, schemaID int
	nameMapping             string
}

type searchedFile struct {
	number   int
	sequence int64
	// firstRowID is assigned by the first commit after an upgrade to v3.
	firstRowID int64
	hasRowIDs  bool
}

type stockedRow struct {
	file     int
	position int64
	values   []any
	chunk    int
}

// stockColumns follow a row's values on a pile: its file's number and its position.
const stockColumns = 2

var errStale = errors.New("the rows that were put by cannot be used")

func newStock(s *schedule, batchRows int) *stock {
	const strays = 1000 // rows whose hash alone matches
	return &stock{schedule: s, mostRows: 2*batchRows + strays, searched: map[string]searchedFile{}}
}

func (s *stock) close() { s.piles.Close() }

func (s *stock) add(row stockedRow) error {
	n, err := s.piles.Add(row.chunk, append(row.values, int64(row.file), row.position))
	if n > s.mostRows {
		return errStale // the key is far from unique, and the whole table might follow
	}
	return err
}

// update searches the files that a chunk needs and no earlier one did.
func (s *stock) update(ctx context.Context, t *source.Table, c *chunk, chunk int, filter *expr.Predicate) error {
	manifests, err := manifest.List(ctx, t, t.Meta.Current())
	if err != nil {
		return err
	}
	if err := s.follow(ctx, t, manifests); err != nil {
		return err
	}
	tasks, err := s.plan(ctx, t, manifests, filter)
	if err != nil {
		return err
	}
	for row, err := range c.findInFiles(ctx, t, rows.TasksOf(tasks...), nil, func(key []byte) bool {
		_, found := s.schedule.next(key, chunk)
		return found
	}) {
		if err == nil {
			next, _ := s.schedule.next(c.keyOf(row.values), chunk)
			err = s.add(stockedRow{s.searched[row.file.Path].number, row.position, row.values, next})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// follow moves the stock to the table's current snapshot, if it is true there.
func (s *stock) follow(ctx context.Context, t *source.Table, manifests []manifest.File) (err error) {
	now, current := reading{t.Meta.FormatVersion, t.Meta.CurrentSchemaID, t.Meta.Properties["schema.name-mapping.default"]}, currentID(t.Meta)
	if s.deletes == nil {
		s.reading, s.snapshot = now, current
		// With no filter, which would rule out the deletes of later chunks' rows.
		s.deletes, err = rows.NewPlanner(t, rows.PlanOptions{}).Deletes(ctx, manifests)
		return err
	}
	if now != s.reading {
		return errStale
	} else if current == s.snapshot {
		return nil
	}
	known := t.Meta.Snapshot(s.snapshot)
	if known == nil {
		return errStale
	}
	before, err := manifest.List(ctx, t, known)
	if err != nil {
		return err
	} else if !slices.Equal(deleteManifests(before), deleteManifests(manifests)) {
		return errStale
	}
	s.snapshot = current
	return nil
}

func deleteManifests(manifests []manifest.File) (paths []string) {
	for _, m := range manifests {
		if emptied := m.LiveFiles() == 0 && m.DeletedFiles > 0; m.Deletes && !emptied { // any commit may drop an emptied one
			paths = append(paths, m.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// plan notes the files that may have the chunk's keys, and returns those yet to be searched.
func (s *stock) plan(ctx context.Context, t *source.Table, manifests []manifest.File, filter *expr.Predicate) (tasks []rows.Task, _ error) {
	s.planned = map[int]*manifest.Entry{}
	for file, err := range rows.NewPlanner(t, rows.PlanOptions{Filter: filter}).DataFiles(ctx, manifests, s.deletes.EqualityIDs()) {
		if err != nil {
			return nil, err
		}
		now := searchedFile{len(s.searched), file.SequenceNumber, orZero(file.FirstRowID), file.FirstRowID != nil}
		if before, searched := s.searched[file.Path]; searched {
			if now.number = before.number; now != before || s.planned[now.number] != nil {
				return nil, errStale
			}
		} else {
			deletes, err := s.deletes.For(file)
			if err != nil {
				return nil, err
			}
			tasks = append(tasks, rows.Task{File: file, Deletes: deletes})
		}
		s.searched[file.Path], s.planned[now.number] = now, file
	}
	return tasks, nil
}

// rows yields a chunk's pile, without the rows of files that have left the table.
func (s *stock) rows(c *chunk, chunk int) storedRows {
	return func(yield func(storedRow, error) bool) {
		s.wanted = nil
		for record, err := range s.piles.Rows(chunk) {
			if err != nil {
				yield(storedRow{}, err)
				return
			}
			width := len(record) - stockColumns
			row := stockedRow{file: int(record[width].(int64)), position: record[width+1].(int64), values: record[:width]}
			var later bool
			if row.chunk, later = s.schedule.next(c.keyOf(row.values), chunk+1); later {
				s.wanted = append(s.wanted, row)
			}
			if file := s.planned[row.file]; file != nil && !yield(storedRow{file, row.position, row.values}, nil) {
				return
			}
		}
	}
}

// pass hands on to later chunks the rows that a finished one left in the table.
func (s *stock) pass(chunk int, d *delta, made *change) error {
	type place struct {
		file     int
		position int64
	}
	gone := map[place]bool{}
	if made != nil {
		s.snapshot = made.snapshotID
	}
	if made != nil && len(s.wanted) > 0 {
		for _, lost := range d.replaced {
			for _, position := range lost.positions {
				gone[place{s.searched[lost.file.Path].number, position}] = true
			}
		}
	}
	for _, row := range s.wanted {
		if !gone[place{row.file, row.position}] {
			if err := s.add(row); err != nil {
				return err
			}
		}
	}
	s.wanted = nil
	s.piles.Drop(chunk)
	return nil
}
