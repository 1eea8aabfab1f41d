// Package metadata parses a table's metadata file, of format version 1, 2 or
// 3, and answers what needs no other file: which snapshot a selector means,
// which schema goes with it, how a spec partitions.
package metadata

import (
	"encoding/json"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// MainBranch is the ref of the current snapshot.
const MainBranch = "main"

// SeveralSources is the source id of a transform of more than one column.
const SeveralSources = -1

// Metadata is one version of a table. It is never changed after [Parse].
type Metadata struct {
	FormatVersion      int
	UUID               string
	Location           string // as recorded
	LastSequenceNumber int64
	LastUpdatedMs      int64
	NextRowID          *int64
	Properties         map[string]string

	Schemas            []*iceberg.Schema // by rising id
	CurrentSchemaID    int
	Specs              []Spec // by rising id
	DefaultSpecID      int
	SortOrders         []SortOrder
	DefaultSortOrderID int

	Snapshots         []*Snapshot // as the file lists them; see History
	CurrentSnapshotID *int64
	Refs              map[string]Ref // with main, wherever there is a current snapshot
	SnapshotLog       []SnapshotLogEntry
	MetadataLog       []MetadataLogEntry

	Statistics          []StatisticsFile
	PartitionStatistics []StatisticsFile

	snapshots map[int64]*Snapshot
	fields    func() map[int]iceberg.NestedField
	history   []*Snapshot
}

// Snapshot is one commit.
type Snapshot struct {
	ID             int64
	ParentID       *int64
	SequenceNumber int64
	TimestampMs    int64
	SchemaID       *int
	ManifestList   string
	Manifests      []string // version 1 may list them in place of a manifest list
	Summary        Summary  // "operation" included
	FirstRowID     *int64
	AddedRows      *int64
	KeyID          string

	parent *Snapshot
	place  int
}

// Place returns the snapshot's index in [Metadata.History].
func (s *Snapshot) Place() int { return s.place }

// Ref is a branch or a tag.
type Ref struct {
	SnapshotID         int64
	Type               string // "branch" or "tag"
	MinSnapshotsToKeep *int
	MaxSnapshotAgeMs   *int64
	MaxRefAgeMs        *int64
}

// IsBranch tells a branch from a tag.
func (r Ref) IsBranch() bool { return r.Type == "branch" }

// SnapshotLogEntry records that a snapshot became current.
type SnapshotLogEntry struct {
	TimestampMs int64
	SnapshotID  int64
}

// MetadataLogEntry names an earlier metadata file.
type MetadataLogEntry struct {
	TimestampMs int64
	File        string
}

// StatisticsFile is a file of table or partition statistics.
type StatisticsFile struct {
	SnapshotID int64
	Path       string
	Size       int64
}

// Spec is one way in which the table has been partitioned.
type Spec struct {
	ID     int
	Fields []PartitionField
}

// PartitionField derives one partition value from a column.
type PartitionField struct {
	SourceID  int
	FieldID   int
	Name      string
	Transform iceberg.Transform // iceberg.UnknownTransform for one that is not known
}

// Unpartitioned reports whether the spec puts every row in one partition.
func (s Spec) Unpartitioned() bool {
	return !slices.ContainsFunc(s.Fields, func(f PartitionField) bool { return !f.Transform.Equals(iceberg.VoidTransform{}) })
}

// SortOrder is one way in which writers have been asked to sort.
type SortOrder struct {
	ID     int
	Fields []SortField
}

// SortField is one key of a sort order.
type SortField struct {
	SourceID  int
	Transform string
	Direction string
	NullOrder string
}

// Snapshot returns the snapshot with that id, or nil.
func (m *Metadata) Snapshot(id int64) *Snapshot { return m.snapshots[id] }

// Current returns the current snapshot, or nil if there is none.
func (m *Metadata) Current() *Snapshot {
	if m.CurrentSnapshotID == nil {
		return nil
	}
	return m.snapshots[*m.CurrentSnapshotID]
}

// Parent returns the snapshot's parent, or nil if it has none or that has expired.
func (m *Metadata) Parent(s *Snapshot) *Snapshot {
	if s.parent != nil || s.ParentID == nil {
		return s.parent
	}
	return m.snapshots[*s.ParentID]
}

// Ancestors yields s and then its parents, newest first, until one has expired.
func (m *Metadata) Ancestors(s *Snapshot) iter.Seq[*Snapshot] {
	return func(yield func(*Snapshot) bool) {
		at := s
		for at != nil && yield(at) {
			at = m.Parent(at)
		}
	}
}

// History returns every snapshot, oldest first, and each after its parent
// whatever the writers' clocks said. Callers must not change the slice.
func (m *Metadata) History() []*Snapshot { return m.history }

// Schema returns the schema with that id, or nil.
func (m *Metadata) Schema(id int) *iceberg.Schema {
	if i, ok := slices.BinarySearchFunc(m.Schemas, id, func(s *iceberg.Schema, id int) int { return s.ID - id }); ok {
		return m.Schemas[i]
	}
	return nil
}

// CurrentSchema returns the current schema, which always exists.
func (m *Metadata) CurrentSchema() *iceberg.Schema { return m.Schema(m.CurrentSchemaID) }

// Spec returns the partition spec with that id.
func (m *Metadata) Spec(id int) (Spec, bool) {
	if i, ok := slices.BinarySearchFunc(m.Specs, id, func(s Spec, id int) int { return s.ID - id }); ok {
		return m.Specs[i], true
	}
	return Spec{}, false
}

// Field returns a field at any depth as the current schema has it or, if it
// was dropped, as the last schema that had it.
func (m *Metadata) Field(id int) (iceberg.NestedField, bool) {
	f, ok := m.fields()[id]
	return f, ok
}

func (m *Metadata) indexFields() map[int]iceberg.NestedField {
	index := map[int]iceberg.NestedField{}
	var add func([]iceberg.NestedField)
	add = func(fields []iceberg.NestedField) {
		for _, f := range fields {
			index[f.ID] = f
			add(values.Children(f.Type))
		}
	}
	for _, schema := range append(slices.Clip(m.Schemas), m.CurrentSchema()) {
		add(schema.Fields())
	}
	return index
}

// PartitionType returns the fields of a spec's partition tuple, all optional,
// typed after the newest type of each source column. A source that no schema
// has gives the unknown type, unless the transform settles the type alone.
func (m *Metadata) PartitionType(spec Spec) []iceberg.NestedField {
	fields := make([]iceberg.NestedField, len(spec.Fields))
	for i, f := range spec.Fields {
		var source iceberg.Type = iceberg.UnknownType{}
		if column, ok := m.Field(f.SourceID); ok {
			source = column.Type
		}
		fields[i] = iceberg.NestedField{ID: f.FieldID, Name: f.Name, Type: f.Transform.ResultType(source)}
	}
	return fields
}

// SizeProperty returns a table property that is a number of bytes, and whether
// it is set. If it is not, the size is the fallback.
func (m *Metadata) SizeProperty(key string, fallback int64) (size int64, set bool) {
	if size, err := strconv.ParseInt(strings.TrimSpace(m.Properties[key]), 10, 64); err == nil && size > 0 {
		return size, true
	}
	return fallback, false
}

// TargetFileSize is [Metadata.SizeProperty] for the size that writers aim data files at.
func (m *Metadata) TargetFileSize() (size int64, set bool) {
	return m.SizeProperty("write.target-file-size-bytes", 512<<20)
}

// NameMapping returns the table's name mapping, or nil if it has none.
func (m *Metadata) NameMapping() (iceberg.NameMapping, error) {
	const property = "schema.name-mapping.default"
	text, ok := m.Properties[property]
	if !ok {
		return nil, nil
	}
	var mapping iceberg.NameMapping
	if err := json.Unmarshal([]byte(text), &mapping); err != nil {
		return nil, api.Errorf(api.Corrupt, "the table property %s is not a name mapping: %w", property, err).
			Try("Correct the property with the engine that set it.")
	}
	return mapping, nil
}
