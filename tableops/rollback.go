package tableops

import (
	"cmp"
	"context"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// NoSnapshot is RollbackOptions.ExpectCurrent for a table that had no current snapshot.
const NoSnapshot int64 = -1

// RollbackOptions qualify a rollback.
type RollbackOptions struct {
	// ExpectCurrent is the snapshot that was current when the caller looked. If
	// another is current by now, the rollback fails with api.Conflict. Unset,
	// it is the one that is current when the call starts.
	ExpectCurrent *int64
	// DryRun checks everything and commits nothing.
	DryRun bool
}

// RollbackResult says what a rollback did, or in a dry run would do.
type RollbackResult struct {
	// Previous was current before, and a rollback to it undoes this one. It is
	// nil if the table had no current snapshot.
	Previous *int64
	// Changed is false if the snapshot was current already.
	Changed bool
}

// Rollback makes any snapshot of the table current, an ancestor or not. Every
// other snapshot stays, and so does the current schema.
func (t *Table) Rollback(ctx context.Context, snapshotID int64, options RollbackOptions) (result RollbackResult, err error) {
	defer parallel.Recover(&err)
	expected := options.ExpectCurrent
	_, err = t.commit(ctx, func(base *version) (*change, error) {
		meta := base.reader.Meta
		chosen, err := meta.Select(api.Selector{Snapshot: api.ID(snapshotID)})
		if err != nil {
			return nil, err
		}
		current := currentID(meta)
		if expected = cmp.Or(expected, &current); !result.Changed {
			result.Previous = meta.CurrentSnapshotID
		}
		if current == snapshotID {
			return nil, nil
		} else if current != *expected {
			return nil, movedOn(t.name, *expected, current)
		}
		if !result.Changed { // once is enough, however often the commit is tried
			if err := checkFiles(ctx, base.reader, chosen.Snapshot); err != nil {
				return nil, err
			}
		}
		if result.Changed = true; options.DryRun {
			return nil, nil
		}
		return &change{snapshotID: snapshotID, discard: func() {}, timesCurrent: timesCurrent(base.Table, snapshotID)}, nil
	})
	if err != nil {
		return RollbackResult{}, err
	} else if options.DryRun {
		return result, nil
	}
	return result, t.finish()
}

func currentID(meta *metadata.Metadata) int64 {
	return *cmp.Or(meta.CurrentSnapshotID, new(NoSnapshot))
}

func movedOn(name string, expected, current int64) error {
	show := func(id int64) string {
		if id == NoSnapshot {
			return "none"
		}
		return api.ID(id)
	}
	return api.Errorf(api.Conflict, "the table has moved on since you looked: its current snapshot is %s, not %s, so it was not rolled back", show(current), show(expected)).
		In(name).Try("Look at the newer commits, which a rollback would undo too, and then try again.")
}

// checkFiles makes sure that every file of a snapshot can still be read.
func checkFiles(ctx context.Context, t *source.Table, snapshot *metadata.Snapshot) error {
	err := probeFiles(ctx, t, snapshot)
	if fault := api.AsError(err); api.CodeOf(err) == api.NotFound {
		return api.Errorf(api.NotFound, "snapshot %d needs this file, but it is gone, so the table was not rolled back", snapshot.ID).In(fault.File).
			Try("Choose another snapshot, or restore the file; bergscope check --snapshot %d lists all that are missing.", snapshot.ID)
	}
	return err
}

func probeFiles(ctx context.Context, t *source.Table, snapshot *metadata.Snapshot) error {
	const requestsAtOnce = 32
	manifests, err := manifest.List(ctx, t, snapshot)
	if err != nil {
		return err
	}
	var paths []string
	for entry, err := range manifest.Entries(ctx, t, manifests, manifest.Options{LiveOnly: true, Fields: []int{manifest.FieldPath}}) {
		if err != nil {
			return err
		}
		paths = append(paths, entry.Path)
	}
	done := 0
	for _, err := range parallel.Ordered(ctx, paths, requestsAtOnce, func(ctx context.Context, path string) ([]byte, error) {
		file, err := t.File(path, 0)
		if err != nil {
			return nil, err
		}
		return file.ReadRange(ctx, 0, 1)
	}) {
		if err != nil {
			return err
		}
		done++
		progress.Step(ctx, "files checked", done, len(paths))
	}
	return nil
}

// CommitsOnlyIn lists, newest first, the commits in one snapshot's history that
// another's lacks: those that a rollback from the first to the second undoes.
func CommitsOnlyIn(meta *metadata.Metadata, snapshotID, otherID int64) (commits []*metadata.Snapshot) {
	shared := map[int64]bool{}
	for s := range meta.Ancestors(meta.Snapshot(otherID)) {
		shared[s.ID] = true
	}
	for s := range meta.Ancestors(meta.Snapshot(snapshotID)) {
		if shared[s.ID] {
			break
		}
		commits = append(commits, s)
	}
	return commits
}
