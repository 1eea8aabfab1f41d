package inspectcore

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// specChanges finds the commits in a window of the timeline that write under another
// spec than their parents did. A snapshot does not record its spec; its manifests do.
func (t *Table) specChanges(ctx context.Context, r api.Request) (changes []api.SpecChange, err error) {
	window, err := t.timelineWindow(r)
	if err != nil || len(t.Meta.Specs) < 2 {
		return nil, err
	}
	var commits, needed []*metadata.Snapshot
	for _, row := range window.Rows {
		id, _ := strconv.ParseInt(row.ID, 10, 64)
		if s := t.Meta.Snapshot(id); t.Meta.Parent(s) != nil {
			commits, needed = append(commits, s), append(needed, s, t.Meta.Parent(s))
		}
	}
	specs := map[*metadata.Snapshot]int{}
	for listing, err := range manifest.Lists(ctx, t.Table, slices.Compact(needed)) {
		if err != nil {
			return nil, err
		}
		specs[listing.Snapshot] = newestSpec(listing.Files)
	}
	for _, s := range commits {
		from, hadFiles := t.Meta.Spec(specs[t.Meta.Parent(s)])
		if to, hasFiles := t.Meta.Spec(specs[s]); hadFiles && hasFiles && from.ID != to.ID {
			changes = append(changes, api.SpecChange{SnapshotID: api.ID(s.ID), From: t.Evolution().Spec(from), To: t.Evolution().Spec(to)})
		}
	}
	return changes, nil
}

// newestSpec returns the spec under which data files were last added, or -1.
// Version 1 has no sequence numbers, but lists new manifests first.
func newestSpec(files []manifest.File) int {
	spec, newest := -1, int64(-1)
	for _, f := range files {
		if !f.Deletes && f.AddedFiles != 0 && f.SequenceNumber > newest {
			spec, newest = f.SpecID, f.SequenceNumber
		}
	}
	return spec
}

func (t *Table) equalityUse(ctx context.Context, selector api.Selector) (uses []api.EqualityUse, err error) {
	snapshot, err := t.SelectSnapshot(selector)
	if err != nil {
		return nil, err
	}
	files, err := manifest.List(ctx, t.Table, snapshot)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f manifest.File) bool { return !f.Deletes })
	counts := map[int]int{}
	for entry, err := range manifest.Entries(ctx, t.Table, files, manifest.Options{LiveOnly: true, Fields: []int{manifest.FieldEqualityIDs}}) {
		if err != nil {
			return nil, err
		}
		for _, id := range entry.EqualityIDs {
			counts[id]++
		}
	}
	for _, id := range slices.Sorted(maps.Keys(counts)) {
		uses = append(uses, api.EqualityUse{FieldID: id, Files: counts[id]})
	}
	return uses, nil
}
