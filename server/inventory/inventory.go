// Package inventory lists the files that a reader needs to see some snapshots
// of a table. Share links sign them, and export copies them.
package inventory

import (
	"context"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

const concurrentReads = 16

// Inventory holds each file once. The table's metadata file is not in it.
type Inventory struct {
	// Manifests are the manifest lists and manifests.
	Manifests []*store.File
	// Data are the live data and delete files.
	Data []*store.File
	// Faults are the manifest lists and manifests that are missing or damaged,
	// so that what they name is left out. A broken table is worth showing too.
	Faults []*api.Error

	table *source.Table
	seen  map[string]bool
}

// Take lists the manifests of snapshots, and the data of those that withRows accepts.
func Take(ctx context.Context, t *source.Table, snapshots []*metadata.Snapshot, withRows func(*metadata.Snapshot) bool) (*Inventory, error) {
	inventory := &Inventory{table: t, seen: map[string]bool{}}
	toRead, err := inventory.addManifests(ctx, snapshots, withRows)
	if err == nil {
		err = inventory.addData(ctx, toRead)
	}
	return inventory, err
}

// outcome carries an error past parallel.Ordered, which would stop at it.
type outcome[T any] struct {
	items []T
	err   error
}

func (inv *Inventory) addManifests(ctx context.Context, snapshots []*metadata.Snapshot, withRows func(*metadata.Snapshot) bool) (toRead []manifest.File, _ error) {
	queued, done := map[string]bool{}, 0
	for listed, err := range parallel.Ordered(ctx, snapshots, concurrentReads, func(ctx context.Context, s *metadata.Snapshot) (outcome[manifest.File], error) {
		files, err := manifest.List(ctx, inv.table, s)
		return outcome[manifest.File]{files, err}, nil
	}) {
		if err = inv.tolerate(err, listed.err); err != nil {
			return nil, err
		}
		snapshot := snapshots[done]
		paths := slices.Concat([]string{snapshot.ManifestList}, snapshot.Manifests)
		for _, file := range listed.items {
			paths = append(paths, file.Path)
			if withRows(snapshot) && !queued[file.Path] {
				queued[file.Path], toRead = true, append(toRead, file)
			}
		}
		if err := inv.add(&inv.Manifests, paths); err != nil {
			return nil, err
		}
		done++
		progress.Step(ctx, "snapshots", done, len(snapshots))
	}
	return toRead, nil
}

func (inv *Inventory) addData(ctx context.Context, manifests []manifest.File) error {
	options, done := manifest.Options{LiveOnly: true, Fields: []int{manifest.FieldPath}}, 0
	for read, err := range parallel.Ordered(ctx, manifests, concurrentReads, func(ctx context.Context, f manifest.File) (o outcome[string], _ error) {
		var entries []manifest.Entry
		entries, o.err = manifest.Read(ctx, inv.table, f, options)
		for i := range entries {
			o.items = append(o.items, entries[i].Path)
		}
		return o, nil
	}) {
		if err = inv.tolerate(err, read.err); err == nil {
			err = inv.add(&inv.Data, read.items)
		}
		if err != nil {
			return err
		}
		done++
		progress.Step(ctx, "manifests", done, len(manifests))
	}
	return nil
}

// tolerate returns fatal, or else fault unless it is the table's own damage.
func (inv *Inventory) tolerate(fatal, fault error) error {
	if fatal != nil {
		return fatal
	}
	if code := api.CodeOf(fault); code != api.NotFound && code != api.Corrupt {
		return fault
	}
	inv.Faults = append(inv.Faults, api.AsError(fault))
	return nil
}

func (inv *Inventory) add(list *[]*store.File, recordedPaths []string) error {
	for _, recorded := range recordedPaths {
		if recorded == "" || inv.seen[recorded] {
			continue
		}
		inv.seen[recorded] = true
		file, err := inv.table.File(recorded, 0)
		if err != nil {
			return err
		}
		*list = append(*list, file)
	}
	return nil
}

// FaultNote returns a sentence on the files that could not be read, or "".
func FaultNote(faults []*api.Error) string {
	if len(faults) == 0 {
		return ""
	}
	return "The table has " + api.Plural(len(faults), "missing or damaged file") + ", and views that need one will fail as they do here. The first is " +
		faults[0].File + "."
}
