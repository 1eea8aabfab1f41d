package metatable

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The field ids of the partitions table.
const (
	partitionTuple = iota + 1
	partitionRecords
	partitionFiles
	partitionSpecID
	partitionPositionRecords
	partitionPositionFiles
	partitionEqualityRecords
	partitionEqualityFiles
	partitionUpdatedAt
	partitionUpdatedBy
	partitionBytes
)

// partition totals the live files of one partition.
type partition struct {
	key            string
	specID         int
	tuple          []any    // under specID
	records, files [3]int64 // by manifest.Content
	bytes          int64    // of data files
	updatedBy      *metadata.Snapshot
}

func (p *partition) add(other *partition) {
	for content := range p.records {
		p.records[content] += other.records[content]
		p.files[content] += other.files[content]
	}
	p.bytes += other.bytes
	if s := other.updatedBy; s != nil && (p.updatedBy == nil || s.TimestampMs > p.updatedBy.TimestampMs) {
		p.updatedBy, p.specID, p.tuple = s, other.specID, other.tuple
	}
}

// partitionSet holds partitions in the order first seen.
type partitionSet struct {
	all   []*partition
	byKey map[string]*partition
}

func (s *partitionSet) add(p *partition) {
	if have := s.byKey[p.key]; have != nil {
		have.add(p)
		return
	}
	if s.byKey == nil {
		s.byKey = map[string]*partition{}
	}
	own := *p
	s.all, s.byKey[p.key] = append(s.all, &own), &own
}

type partitionsTable struct {
	*Table
	*partitioning
}

func definePartitions(t *Table) {
	unified := unify(t.source.Meta, firstPartitionID)
	records := func(id int, name string, content manifest.Content) column[*partition] {
		return numberColumn(required(id, name, long{}), func(p *partition) (int64, bool) { return p.records[content], true })
	}
	files := func(id int, name string, content manifest.Content) column[*partition] {
		return numberColumn(required(id, name, integer{}), func(p *partition) (int32, bool) { return int32(p.files[content]), true })
	}
	update := func(get func(*metadata.Snapshot) int64) func(*partition) (int64, bool) {
		return func(p *partition) (int64, bool) {
			if p.updatedBy == nil {
				return 0, false
			}
			return get(p.updatedBy), true
		}
	}
	cs := partitionColumn(unified, partitionTuple, func(p *partition) (int, []any) { return p.specID, p.tuple })
	if len(cs) > 0 {
		cs = append(cs, numberColumn(required(partitionSpecID, "spec_id", integer{}),
			func(p *partition) (int32, bool) { return int32(p.specID), true }))
	}
	cs = append(cs,
		records(partitionRecords, "record_count", manifest.Data),
		files(partitionFiles, "file_count", manifest.Data),
		numberColumn(required(partitionBytes, "total_data_file_size_in_bytes", long{}),
			func(p *partition) (int64, bool) { return p.bytes, true }),
		records(partitionPositionRecords, "position_delete_record_count", manifest.PositionDeletes),
		files(partitionPositionFiles, "position_delete_file_count", manifest.PositionDeletes),
		records(partitionEqualityRecords, "equality_delete_record_count", manifest.EqualityDeletes),
		files(partitionEqualityFiles, "equality_delete_file_count", manifest.EqualityDeletes),
		numberColumn(optional(partitionUpdatedAt, "last_updated_at", timestamp{}), update(committedAt)),
		numberColumn(optional(partitionUpdatedBy, "last_updated_snapshot_id", long{}),
			update(func(s *metadata.Snapshot) int64 { return s.ID })),
	)
	t.fields = cs.fields()
	t.read = func(ctx context.Context, q *query) values.Stream {
		rows := once(func() ([]*partition, error) { return partitionsTable{t, unified}.total(ctx, q) })
		return newBatcher(q, cs.builder()).stream(ctx, rows)
	}
}

func (t partitionsTable) total(ctx context.Context, q *query) ([]*partition, error) {
	files, err := t.manifests(ctx, q, func(m *manifest.File) bool {
		return !m.HasNoLiveFiles() && q.filter.MayMatch(func(fieldID int) values.Stats { return t.stats(m, fieldID) })
	})
	if err != nil {
		return nil, err
	}
	parts, opened := t.fromLists(q, files)
	options := manifest.Options{LiveOnly: true, Fields: []int{manifest.FieldPartition, manifest.FieldRecordCount, manifest.FieldFileSize}}
	var set partitionSet
	addAnswered := func() {
		for ; len(parts) > 0 && parts[0] != nil; parts = parts[1:] {
			set.add(parts[0])
		}
	}
	addAnswered()
	for partitions, err := range manifest.Reduce(ctx, t.source, opened, options, t.totalManifest) {
		if err != nil {
			return nil, err
		}
		for _, p := range partitions {
			set.add(p)
		}
		parts = parts[1:]
		addAnswered()
	}
	return set.all, nil
}

// fromLists totals each manifest that its list answers for. Any other is nil in
// parts, and must be opened.
func (t partitionsTable) fromLists(q *query, files []manifest.File) (parts []*partition, opened []manifest.File) {
	needs := q.needs()
	// A partition's spec is that of its newest file, so it takes no entries to
	// know it only where there is one spec.
	mixed := slices.ContainsFunc(files, func(m manifest.File) bool { return m.SpecID != files[0].SpecID })
	needsEntries := needs[partitionBytes] || needs[partitionUpdatedAt] || needs[partitionUpdatedBy] || needs[partitionSpecID] && mixed
	for _, f := range t.Fields {
		needs[f.ID] = true // the whole tuple makes a row
	}
	parts = make([]*partition, len(files))
	for i := range files {
		m := &files[i]
		tuple, ok := t.shared(m, needs)
		if needsEntries || !ok || m.Deletes || !believable(m, m.LiveFiles()) || m.LiveRows() <= 0 {
			opened = append(opened, *m)
			continue
		}
		parts[i] = &partition{key: t.key(m.SpecID, tuple), specID: m.SpecID, tuple: tuple}
		parts[i].records[manifest.Data], parts[i].files[manifest.Data] = m.LiveRows(), m.LiveFiles()
	}
	return parts, opened
}

func (t partitionsTable) totalManifest(_ *manifest.File, entries []manifest.Entry) ([]*partition, error) {
	var set partitionSet
	var file partition
	for i := range entries {
		e := &entries[i]
		if i == 0 || len(e.Partition) > 0 && &e.Partition[0] != &file.tuple[0] { // neighbours share a tuple
			file.key = t.key(e.SpecID, e.Partition)
		}
		if i == 0 || e.SnapshotID != entries[i-1].SnapshotID {
			file.updatedBy = t.source.Meta.Snapshot(e.SnapshotID)
		}
		file = partition{key: file.key, specID: e.SpecID, tuple: e.Partition, updatedBy: file.updatedBy}
		if file.records[e.Content], file.files[e.Content] = e.RecordCount, 1; e.Content == manifest.Data {
			file.bytes = e.FileSize
		}
		set.add(&file)
	}
	return set.all, nil
}

// key identifies a partition. As in Spark, a field that a spec lacks differs
// from one that is null.
func (p *partitioning) key(specID int, tuple []any) string {
	var key []byte
	for i := range p.Fields {
		if place := p.Place(i, specID); place >= 0 {
			key = values.AppendValueKey(binary.AppendUvarint(key, uint64(i)), tuple[place])
		}
	}
	return string(key)
}
