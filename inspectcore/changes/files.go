package changes

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// fileChange is the rows that one side has and the other lacks, before equal ones cancel.
type fileChange struct{ removed, added []rows.Task }

func (c fileChange) sides() [2][]rows.Task { return [2][]rows.Task{c.removed, c.added} }

// records is a guide to the work, never part of an answer.
func (c fileChange) records() (n int64) {
	for _, task := range slices.Concat(c.removed, c.added) {
		n += recorded(task)
	}
	return n
}

func recorded(task rows.Task) int64 { return min(max(task.File.RecordCount, 1), 1<<40) }

// finder works out which files differ between two snapshots. It compares live
// files and ignores the status of entries, which writers get wrong. A manifest
// that both snapshots list is read only if it bears on a file that differs.
type finder struct {
	table   *source.Table
	planner *rows.Planner
}

// sides is what only the older side has, what only the newer has, and what both have.
type sides[T any] struct{ from, to, both []T }

// split compares two multisets.
func split[T any, K comparable](from, to []T, identify func(T) K) (s sides[T]) {
	unmatched := make(map[K]int, len(from))
	for _, item := range from {
		unmatched[identify(item)]++
	}
	for _, item := range to {
		if id := identify(item); unmatched[id] > 0 {
			unmatched[id]--
			s.both = append(s.both, item)
		} else {
			s.to = append(s.to, item)
		}
	}
	for _, item := range from {
		if id := identify(item); unmatched[id] > 0 {
			unmatched[id]--
			s.from = append(s.from, item)
		}
	}
	return s
}

// manifestID holds what entries inherit from the manifest list, beside the path.
type manifestID struct {
	path               string
	sequence, firstRow int64
}

func identifyManifest(m manifest.File) manifestID {
	return manifestID{m.Path, m.SequenceNumber, orNone(m.FirstRowID)}
}

// fileID holds all of an entry that bears on the rows it gives or deletes.
type fileID struct {
	path, partition  string
	sequence, offset int64
	equality         string
}

func identifyFile(e *manifest.Entry) fileID {
	id := fileID{path: e.Path, partition: rows.PartitionKey(e), sequence: e.SequenceNumber, offset: orNone(e.ContentOffset)}
	if e.Content == manifest.EqualityDeletes {
		id.equality = fmt.Sprint(e.EqualityIDs)
	}
	return id
}

func orNone(n *int64) int64 {
	if n == nil {
		return -1
	}
	return *n
}

type entries = iter.Seq2[*manifest.Entry, error]

func collect(all entries, keep func(*manifest.Entry) (bool, error)) ([]*manifest.Entry, error) {
	var kept []*manifest.Entry
	for entry, err := range all {
		wanted := true
		if err == nil && keep != nil {
			wanted, err = keep(entry)
		}
		if err != nil {
			return nil, err
		}
		if wanted {
			kept = append(kept, entry)
		}
	}
	return kept, nil
}

// differing compares the files of the manifests that only one side lists.
func differing(manifests sides[manifest.File], read func([]manifest.File) entries) (files sides[*manifest.Entry], err error) {
	inFrom := map[manifestID]bool{}
	for _, m := range manifests.from {
		inFrom[identifyManifest(m)] = true
	}
	all, err := collect(read(slices.Concat(manifests.from, manifests.to)), nil)
	newer := slices.IndexFunc(all, func(e *manifest.Entry) bool { return !inFrom[identifyManifest(*e.Manifest)] })
	if newer < 0 {
		newer = len(all)
	}
	return split(all[:newer], all[newer:], identifyFile), err
}

// between finds the change from one snapshot's manifests to another's.
func (f *finder) between(ctx context.Context, from, to []manifest.File) (change fileChange, err error) {
	manifests := split(from, to, identifyManifest)
	deletes, err := differing(manifests, func(list []manifest.File) entries { return f.planner.DeleteFiles(ctx, list) })
	if err != nil {
		return change, err
	}
	changedDeletes := slices.Concat(deletes.from, deletes.to)
	changed := rows.IndexDeletes(f.table.Meta, changedDeletes)
	dataFiles := func(list []manifest.File) entries { return f.planner.DataFiles(ctx, list, changed.EqualityIDs()) }
	data, err := differing(manifests, dataFiles)
	if err != nil {
		return change, err
	}
	touched := func(file *manifest.Entry) (bool, error) {
		found, err := changed.For(file)
		return len(found) > 0, err
	}
	data.both = slices.DeleteFunc(data.both, func(file *manifest.Entry) bool {
		is, err := touched(file)
		return !is && err == nil // the error comes up again with the file's task
	})
	shared, err := collect(dataFiles(f.bearingOn(changedDeletes, manifests.both, false)), touched)
	if err != nil {
		return change, err
	}
	data.both = append(data.both, shared...)
	standing, err := collect(f.planner.DeleteFiles(ctx, f.bearingOn(slices.Concat(data.from, data.to, data.both), manifests.both, true)), nil)
	if err != nil {
		return change, err
	}
	standing = append(standing, deletes.both...)
	return tasks(data,
		rows.IndexDeletes(f.table.Meta, slices.Concat(standing, deletes.from)),
		rows.IndexDeletes(f.table.Meta, slices.Concat(standing, deletes.to)))
}

func tasks(data sides[*manifest.Entry], from, to *rows.DeleteIndex) (change fileChange, err error) {
	if change.removed, err = wholeFiles(data.from, from); err != nil {
		return change, err
	}
	if change.added, err = wholeFiles(data.to, to); err != nil {
		return change, err
	}
	for _, file := range data.both {
		was, err := from.For(file)
		if err != nil {
			return change, err
		}
		is, err := to.For(file)
		if err != nil {
			return change, err
		}
		deletes := split(was, is, identifyFile)
		if deletes.to != nil {
			change.removed = append(change.removed, rows.Task{File: file, Deletes: was, DeletedBy: deletes.to})
		}
		if deletes.from != nil {
			change.added = append(change.added, rows.Task{File: file, Deletes: is, DeletedBy: deletes.from})
		}
	}
	return change, nil
}

func wholeFiles(files []*manifest.Entry, index *rows.DeleteIndex) (tasks []rows.Task, err error) {
	tasks = make([]rows.Task, len(files))
	for i, file := range files {
		tasks[i].File = file
		if tasks[i].Deletes, err = index.For(file); err != nil {
			return nil, err
		}
	}
	return tasks, nil
}

// bearingOn returns the delete manifests that may apply to the given data
// files or, if not deletes, the data manifests that the given deletes may apply to.
func (f *finder) bearingOn(files []*manifest.Entry, manifests []manifest.File, deletes bool) []manifest.File {
	if len(files) == 0 {
		return nil
	}
	oldest, newest, global := int64(math.MaxInt64), int64(0), false
	partitions := rows.NewPartitionSet(f.table.Meta, files)
	for _, file := range files {
		if oldest, newest = min(oldest, file.SequenceNumber), max(newest, file.SequenceNumber); file.SequenceNumber == manifest.Unknown {
			newest = math.MaxInt64
		}
		global = global || file.Content == manifest.EqualityDeletes && f.unpartitioned(file.SpecID) || rows.MayBeMisfiled(f.table.Meta, file)
	}
	var bearing []manifest.File
	for i := range manifests {
		m := &manifests[i]
		switch {
		case m.Deletes != deletes:
		case deletes && m.SequenceNumber > 0 && m.SequenceNumber < oldest:
		case !deletes && m.MinSequenceNumber > newest:
		case global || deletes && f.unpartitioned(m.SpecID) || rows.MayListMisfiled(f.table.Meta, m) || partitions.MayOverlap(m):
			bearing = append(bearing, *m)
		}
	}
	return bearing
}

func (f *finder) unpartitioned(specID int) bool {
	spec, ok := f.table.Meta.Spec(specID)
	return !ok || spec.Unpartitioned()
}
