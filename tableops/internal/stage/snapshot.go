package stage

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// Commit says which snapshot to make of the staged files.
type Commit struct {
	ID      int64
	Parent  *table.Snapshot // nil for a table's first snapshot
	Time    time.Time
	Summary map[string]string
	// Operation, if empty, follows from what was added and removed.
	Operation table.Operation
}

// Snapshot writes the manifests and the manifest list.
func (s *Stage) Snapshot(c Commit) (*table.Snapshot, error) {
	schemaID := s.meta.CurrentSchema().ID
	snapshot := &table.Snapshot{SnapshotID: c.ID, TimestampMs: c.Time.UnixMilli(), SchemaID: &schemaID}
	if s.meta.Version() > 1 {
		snapshot.SequenceNumber = s.meta.LastSequenceNumber() + 1
	}
	manifests, err := s.addedManifests(c.ID)
	if err != nil {
		return nil, err
	}
	var removed []iceberg.DataFile
	if c.Parent != nil {
		snapshot.ParentSnapshotID = &c.Parent.SnapshotID
		var carried []iceberg.ManifestFile
		if carried, removed, err = s.carriedManifests(c); err != nil {
			return nil, err
		}
		manifests = append(manifests, carried...)
	}
	if len(removed) < len(s.removed) {
		return nil, fmt.Errorf("only %d of the %d files to replace are in the snapshot's manifests", len(removed), len(s.removed))
	}
	snapshot.Summary = summarize(c, s.added, removed)
	maps.Copy(snapshot.Summary.Properties, c.Summary)
	snapshot.ManifestList = s.newPath(MetadataFolder(s.meta), fmt.Sprintf("snap-%d-", c.ID), ".avro")
	_, err = s.writeFile(snapshot.ManifestList, func(out *countingFile) error { return s.writeList(out, snapshot, manifests) })
	return snapshot, err
}

func (s *Stage) writeList(out *countingFile, snapshot *table.Snapshot, manifests []iceberg.ManifestFile) error {
	if s.meta.Version() < 3 {
		return iceberg.WriteManifestList(s.meta.Version(), out, snapshot.SnapshotID, snapshot.ParentSnapshotID, &snapshot.SequenceNumber, 0, manifests)
	}
	first := s.meta.NextRowID()
	list, err := iceberg.NewManifestListWriterV3(out, snapshot.SnapshotID, snapshot.SequenceNumber, first, snapshot.ParentSnapshotID)
	if err != nil {
		return err
	}
	err = list.AddManifests(manifests)
	snapshot.FirstRowID, snapshot.AddedRows = &first, new(*list.NextRowID()-first)
	return errors.Join(err, list.Close())
}

// addedManifests lists the new files, in one manifest for each kind and spec.
func (s *Stage) addedManifests(snapshotID int64) ([]iceberg.ManifestFile, error) {
	type group struct {
		content iceberg.ManifestContent
		specID  int32
	}
	groups := map[group][]iceberg.DataFile{}
	for _, file := range s.added {
		g := group{iceberg.ManifestContentData, file.SpecID()}
		if file.ContentType() != iceberg.EntryContentData {
			g.content = iceberg.ManifestContentDeletes
		}
		groups[g] = append(groups[g], file)
	}
	var manifests []iceberg.ManifestFile
	for _, g := range slices.SortedFunc(maps.Keys(groups), func(a, b group) int {
		return cmp.Or(cmp.Compare(a.content, b.content), cmp.Compare(a.specID, b.specID))
	}) {
		manifest, err := s.writeManifest(snapshotID, g.content, g.specID, func(w *iceberg.ManifestWriter) error {
			for _, file := range groups[g] {
				if err := w.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &snapshotID, nil, nil, file)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, manifest)
	}
	return manifests, nil
}

// carriedManifests returns the parent's manifests, rewritten where they hold a
// removed file, and the files removed.
func (s *Stage) carriedManifests(c Commit) (manifests []iceberg.ManifestFile, removed []iceberg.DataFile, err error) {
	inherited, err := c.Parent.Manifests(s.fs)
	if err != nil {
		return nil, nil, err
	}
	for _, manifest := range inherited {
		if !manifest.HasAddedFiles() && !manifest.HasExistingFiles() {
			continue // it only records what an earlier commit removed
		}
		if s.rewrite[manifest.FilePath()] || s.rewrite[AnyManifest] {
			var dropped []iceberg.DataFile
			if manifest, dropped, err = s.withoutRemoved(c.ID, manifest); err != nil {
				return nil, nil, err
			}
			removed = append(removed, dropped...)
		}
		manifests = append(manifests, manifest)
	}
	return manifests, removed, nil
}

func (s *Stage) isRemoved(entry iceberg.ManifestEntry) bool {
	key := FileKey{Path: entry.DataFile().FilePath()}
	if offset := entry.DataFile().ContentOffset(); offset != nil {
		key.Offset = *offset
	}
	return s.removed[key]
}

func (s *Stage) withoutRemoved(snapshotID int64, manifest iceberg.ManifestFile) (iceberg.ManifestFile, []iceberg.DataFile, error) {
	var entries []iceberg.ManifestEntry
	for entry, err := range manifest.Entries(s.fs, true) {
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", manifest.FilePath(), err)
		}
		entries = append(entries, entry)
	}
	if !slices.ContainsFunc(entries, s.isRemoved) {
		return manifest, nil, nil
	}
	var removed []iceberg.DataFile
	rewritten, err := s.writeManifest(snapshotID, manifest.ManifestContent(), manifest.PartitionSpecID(), func(w *iceberg.ManifestWriter) error {
		for _, entry := range entries {
			write := w.Existing
			if s.isRemoved(entry) {
				write, removed = w.Delete, append(removed, entry.DataFile())
			}
			if err := write(entry); err != nil {
				return err
			}
		}
		return nil
	})
	return rewritten, removed, err
}

func (s *Stage) writeManifest(snapshotID int64, content iceberg.ManifestContent, specID int32, fill func(*iceberg.ManifestWriter) error) (iceberg.ManifestFile, error) {
	spec := s.meta.PartitionSpecByID(int(specID))
	if spec == nil {
		return nil, fmt.Errorf("the table has no partition spec %d", specID)
	}
	path := s.newPath(MetadataFolder(s.meta), "", "-m.avro")
	var writer *iceberg.ManifestWriter
	size, err := s.writeFile(path, func(out *countingFile) (err error) {
		writer, err = iceberg.NewManifestWriter(s.meta.Version(), out, *spec, s.schemaFor(*spec), snapshotID, iceberg.WithManifestWriterContent(content))
		if err != nil {
			return err
		}
		if err := fill(writer); err != nil {
			return err
		}
		return writer.Close()
	})
	if err != nil {
		return nil, err
	}
	return writer.ToManifestFile(path, size)
}
