package stage

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// Commit says which snapshot to make of the staged files.
type Commit struct {
	ID      int64
	Parent  *metadata.Snapshot // nil for a table's first snapshot
	Time    time.Time
	Summary map[string]string
	// Operation, if empty, follows from what was added and removed.
	Operation table.Operation
}

// Snapshot writes the manifests and the manifest list.
func (s *Stage) Snapshot(ctx context.Context, c Commit) (*table.Snapshot, error) {
	snapshot := &table.Snapshot{SnapshotID: c.ID, TimestampMs: c.Time.UnixMilli(), SchemaID: new(s.meta.CurrentSchemaID)}
	if s.meta.FormatVersion > 1 {
		snapshot.SequenceNumber = s.meta.LastSequenceNumber + 1
	}
	if c.Parent != nil {
		snapshot.ParentSnapshotID = &c.Parent.ID
	}
	added, err := s.addedManifests(snapshot)
	if err != nil {
		return nil, err
	}
	carried, removed, err := s.carriedManifests(ctx, c.Parent, snapshot)
	if err != nil {
		return nil, err
	}
	snapshot.Summary = summarize(c, s.added, removed)
	maps.Copy(snapshot.Summary.Properties, c.Summary)
	return snapshot, s.writeList(snapshot, append(added, carried...))
}

func (s *Stage) writeList(snapshot *table.Snapshot, manifests []listed) error {
	header := object{"snapshot-id": snapshot.SnapshotID, "parent-snapshot-id": snapshot.ParentSnapshotID, "format-version": s.meta.FormatVersion}
	if s.meta.FormatVersion > 1 {
		header["sequence-number"] = snapshot.SequenceNumber
	}
	if s.meta.FormatVersion > 2 {
		first := *cmp.Or(s.meta.NextRowID, new(int64))
		header["first-row-id"], snapshot.FirstRowID, snapshot.AddedRows = first, &first, new(assignRowIDs(manifests, first)-first)
	}
	snapshot.ManifestList = s.newPath(MetadataFolder(s.meta), fmt.Sprintf("snap-%d-", snapshot.SnapshotID)+listName)
	_, err := s.writeFile(snapshot.ManifestList, func(out io.Writer) error {
		return writeAvro(out, header, listLayout(s.meta.FormatVersion), manifests)
	})
	return err
}

// assignRowIDs gives a range of row ids to each data manifest that has none:
// the new ones, and those from before an upgrade to v3. It returns the next free id.
func assignRowIDs(manifests []listed, next int64) int64 {
	for i := range manifests {
		if f := &manifests[i]; !f.Deletes && f.FirstRowID == nil {
			f.FirstRowID, next = new(next), next+f.LiveRows()
		}
	}
	return next
}

// addedManifests lists the new files, in one manifest for each kind and spec.
func (s *Stage) addedManifests(snapshot *table.Snapshot) (manifests []listed, err error) {
	byManifest := func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.Content, b.Content), cmp.Compare(a.SpecID, b.SpecID))
	}
	slices.SortStableFunc(s.added, byManifest)
	start := 0
	for i := range s.added {
		e := &s.added[i]
		e.Status, e.SnapshotID, e.SequenceNumber, e.FileSequenceNumber = manifest.Added, snapshot.SnapshotID, manifest.Unknown, manifest.Unknown
		if i+1 == len(s.added) || byManifest(*e, s.added[i+1]) != 0 {
			written, err := s.writeManifest(snapshot.SnapshotID, snapshot.SequenceNumber, s.added[start:i+1])
			if err != nil {
				return nil, err
			}
			manifests, start = append(manifests, written), i+1
		}
	}
	return manifests, nil
}

// carriedManifests returns the parent's manifests, rewritten where they hold a
// removed file, and the files removed.
func (s *Stage) carriedManifests(ctx context.Context, parent *metadata.Snapshot, snapshot *table.Snapshot) (manifests []listed, removed []entry, err error) {
	inherited, err := manifest.List(ctx, s.table, parent)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range inherited {
		switch {
		case s.rewrite[f.Path]:
			var dropped []entry
			f, dropped, err = s.withoutRemoved(ctx, f, snapshot)
			removed = append(removed, dropped...)
		case f.LiveFiles() <= 0 || min(f.LiveRows(), f.DeletedFiles, f.DeletedRows) == manifest.Unknown:
			// Early writers left the counts out, and a manifest is dropped only on its own word.
			var entries []entry
			entries, err = manifest.Read(ctx, s.table, f, manifest.Options{Fields: []int{manifest.FieldRecordCount}})
			if count(&f, entries); err == nil && f.LiveFiles() == 0 {
				continue // it only records what an earlier commit removed
			}
		}
		if err != nil {
			return nil, nil, err
		}
		f.AddedSnapshotID = cmp.Or(f.AddedSnapshotID, &parent.ID)
		manifests = append(manifests, f)
	}
	if len(removed) != len(s.removed) {
		return nil, nil, fmt.Errorf("the snapshot's manifests list the %d files to replace %d times", len(s.removed), len(removed))
	}
	return manifests, removed, nil
}

// withoutRemoved writes a manifest again. Its entries keep the sequence
// numbers and row ids that they had inherited.
func (s *Stage) withoutRemoved(ctx context.Context, f listed, snapshot *table.Snapshot) (_ listed, removed []entry, err error) {
	entries, err := manifest.Read(ctx, s.table, f, manifest.Options{LiveOnly: true, AllStats: true})
	if err != nil {
		return f, nil, err
	}
	for i := range entries {
		e := &entries[i]
		if e.Status = manifest.Existing; s.removed[keyOf(e)] {
			e.Status, e.SnapshotID = manifest.Deleted, snapshot.SnapshotID
			removed = append(removed, *e)
		}
	}
	f, err = s.writeManifest(snapshot.SnapshotID, snapshot.SequenceNumber, entries)
	return f, removed, err
}
