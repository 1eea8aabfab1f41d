// Package rows reads a snapshot's rows.
//
// It owns scan planning (which files a filter needs, and which deletes apply
// to each), matching a file's columns to a schema, applying deletes, metadata
// columns and casts. Formats only decode; what is Iceberg's is done here, once.
//
// [Plan] turns a snapshot into tasks, and a [Reader] turns tasks into batches.
package rows

import (
	"context"
	"iter"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// Task is a live data file, with the delete files that may remove rows from it.
type Task struct {
	File    *manifest.Entry
	Deletes []*manifest.Entry
	// DeletedBy, if not nil, keeps only the rows that these further delete
	// files remove: what the file loses when they come to apply.
	DeletedBy []*manifest.Entry
	// Positions, if not nil, keeps only these rows. It is given in place of DeletedBy.
	Positions *roaring.Bitmap
}

// Tasks is a sequence of tasks. It ends after its first error.
type Tasks = iter.Seq2[Task, error]

// TasksOf returns the given tasks as a sequence.
func TasksOf(tasks ...Task) Tasks {
	return func(yield func(Task, error) bool) {
		for _, task := range tasks {
			if !yield(task, nil) {
				return
			}
		}
	}
}

// Drop is a manifest or a file that planning ruled out.
type Drop struct {
	Rule     Rule
	Manifest *manifest.File
	File     *manifest.Entry // nil when the whole manifest is dropped
}

// PlanOptions says what to plan for. The zero value plans every file.
type PlanOptions struct {
	Filter *expr.Predicate
	// StatsFor lists further columns whose statistics each Task.File should hold.
	StatsFor []int
	// Dropped, if set, hears of each manifest and each file, of data or of
	// deletes, that is ruled out. Calls come from the goroutine that iterates.
	Dropped func(Drop)
}

// Plan yields the files to read for a snapshot, in manifest order. Data
// manifests are fetched as the sequence advances. A nil snapshot has no files.
func Plan(ctx context.Context, t *source.Table, snapshot *metadata.Snapshot, options PlanOptions) Tasks {
	return func(yield func(Task, error) bool) {
		manifests, err := manifest.List(ctx, t, snapshot)
		if err != nil {
			yield(Task{}, err)
			return
		}
		PlanManifests(ctx, t, manifests, options)(yield)
	}
}

// PlanManifests is [Plan] for some of a snapshot's manifests. They must include
// all of its delete manifests.
func PlanManifests(ctx context.Context, t *source.Table, manifests []manifest.File, options PlanOptions) Tasks {
	return func(yield func(Task, error) bool) {
		planner := NewPlanner(t, options)
		deletes, err := planner.Deletes(ctx, manifests)
		if err != nil {
			yield(Task{}, err)
			return
		}
		for file, err := range planner.DataFiles(ctx, manifests, deletes.EqualityIDs()) {
			task := Task{File: file}
			if err == nil {
				task.Deletes, err = deletes.For(file)
			}
			if !yield(task, err) || err != nil {
				return
			}
		}
	}
}

// Deletes reads and indexes the live delete files that the filter needs,
// from those of the manifests that list deletes.
func (p *Planner) Deletes(ctx context.Context, manifests []manifest.File) (*DeleteIndex, error) {
	var files []*manifest.Entry
	for file, err := range p.DeleteFiles(ctx, manifests) {
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return IndexDeletes(p.table.Meta, files), nil
}

// DeleteFiles yields the files that [Planner.Deletes] indexes.
func (p *Planner) DeleteFiles(ctx context.Context, manifests []manifest.File) iter.Seq2[*manifest.Entry, error] {
	return p.liveFiles(ctx, p.needed(manifests, true), manifest.Options{LiveOnly: true, AllStats: true})
}

// DataFiles yields the live data files that the filter needs, from those of
// the manifests that list data, with the statistics of statsFor too.
func (p *Planner) DataFiles(ctx context.Context, manifests []manifest.File, statsFor []int) iter.Seq2[*manifest.Entry, error] {
	statsFor = slices.Concat(statsFor, p.options.StatsFor, p.options.Filter.FieldIDs())
	slices.Sort(statsFor)
	return p.liveFiles(ctx, p.needed(manifests, false), manifest.Options{LiveOnly: true, StatsFor: slices.Compact(statsFor)})
}

// needed returns the manifests, of deletes or else of data, that cannot be ruled out.
func (p *Planner) needed(manifests []manifest.File, deletes bool) []manifest.File {
	var kept []manifest.File
	for i := range manifests {
		if m := &manifests[i]; m.Deletes == deletes && p.keep(Drop{Rule: p.manifestRule(m), Manifest: m}) {
			kept = append(kept, *m)
		}
	}
	return kept
}

func (p *Planner) liveFiles(ctx context.Context, manifests []manifest.File, options manifest.Options) iter.Seq2[*manifest.Entry, error] {
	return func(yield func(*manifest.Entry, error) bool) {
		if len(manifests) == 0 {
			return
		}
		for file, err := range manifest.Entries(ctx, p.table, manifests, options) {
			if err == nil {
				err = checkContent(file)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			if p.keep(Drop{p.FileRule(file), file.Manifest, file}) && !yield(file, nil) {
				return
			}
		}
	}
}

func (p *Planner) keep(drop Drop) bool {
	if drop.Rule != Kept && p.options.Dropped != nil {
		p.options.Dropped(drop)
	}
	return drop.Rule == Kept
}

// checkContent refuses to read deletes as rows, or rows as deletes.
func checkContent(file *manifest.Entry) error {
	deletes := file.Content == manifest.PositionDeletes || file.Content == manifest.EqualityDeletes
	if file.Manifest.Deletes && deletes || !file.Manifest.Deletes && file.Content == manifest.Data {
		return nil
	}
	return api.Errorf(api.Corrupt, "it lists %s with the content type %d, which this kind of manifest cannot hold", file.Path, file.Content).
		In(file.Manifest.Path).Try(tryAnotherSnapshot)
}

const tryAnotherSnapshot = "Choose a snapshot that does not need it, and report it to whatever wrote the table."
