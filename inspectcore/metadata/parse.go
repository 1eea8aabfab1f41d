package metadata

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"
	json "github.com/goccy/go-json"
	"github.com/klauspost/compress/gzip"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// NewestFormatVersion is the last table format that can be read.
const NewestFormatVersion = 3

type document struct {
	FormatVersion       int                `json:"format-version"`
	UUID                string             `json:"table-uuid"`
	Location            *string            `json:"location"`
	LastSequenceNumber  int64              `json:"last-sequence-number"`
	LastUpdatedMs       int64              `json:"last-updated-ms"`
	NextRowID           *int64             `json:"next-row-id"`
	Properties          map[string]string  `json:"properties"`
	Schema              *typeJSON          `json:"schema"`
	Schemas             []typeJSON         `json:"schemas"`
	CurrentSchemaID     *int               `json:"current-schema-id"`
	Spec                []specFieldJSON    `json:"partition-spec"`
	Specs               []specJSON         `json:"partition-specs"`
	DefaultSpecID       int                `json:"default-spec-id"`
	LastPartitionID     *int               `json:"last-partition-id"`
	SortOrders          []SortOrder        `json:"sort-orders"`
	DefaultSortOrderID  int                `json:"default-sort-order-id"`
	Snapshots           []Snapshot         `json:"snapshots"`
	CurrentSnapshotID   *int64             `json:"current-snapshot-id"`
	Refs                map[string]Ref     `json:"refs"`
	SnapshotLog         []SnapshotLogEntry `json:"snapshot-log"`
	MetadataLog         []MetadataLogEntry `json:"metadata-log"`
	Statistics          []StatisticsFile   `json:"statistics"`
	PartitionStatistics []StatisticsFile   `json:"partition-statistics"`
	EncryptionKeys      []json.RawMessage  `json:"encryption-keys"`
}

type specJSON struct {
	ID     int             `json:"spec-id"`
	Fields []specFieldJSON `json:"fields"`
}

type specFieldJSON struct {
	SourceID  int    `json:"source-id"`
	SourceIDs []int  `json:"source-ids"`
	FieldID   *int   `json:"field-id"`
	Name      string `json:"name"`
	Transform string `json:"transform"`
}

func decode(data []byte, into any) error { return json.Unmarshal(data, into) }

// Parse reads a metadata file, gzipped or not. Errors call it file.
func Parse(file string, data []byte) (*Metadata, error) {
	m, err := parse(data)
	if api.CodeOf(err) == api.Internal {
		err = api.Errorf(api.Corrupt, "not a readable Iceberg metadata file: %w", err).
			Try("Open an earlier metadata file of the table, or restore this one.")
	}
	return m, api.Damaged(file, "metadata file", err)
}

// IsGzip reports whether data starts as a gzip stream does.
func IsGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b}) }

// Inflate returns a metadata file's JSON.
func Inflate(data []byte) ([]byte, error) {
	if !IsGzip(data) {
		return data, nil
	}
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	if data, err = io.ReadAll(io.LimitReader(stream, store.MaxWholeFile+1)); len(data) > store.MaxWholeFile {
		return nil, store.TooLargeToRead("")
	}
	return data, err
}

func parse(data []byte) (*Metadata, error) {
	data, err := Inflate(data)
	if err != nil {
		return nil, err
	}
	switch data = bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\ufeff"))); {
	case len(data) == 0:
		return nil, errors.New("it is empty")
	case data[0] == '<':
		return nil, errors.New("it holds HTML or XML, not JSON")
	case data[0] != '{':
		return nil, errors.New("it is not a JSON object")
	}
	var doc document
	if err := decode(data, &doc); err != nil {
		// A newer format may be why the rest does not decode.
		var head struct {
			FormatVersion int `json:"format-version"`
		}
		if decode(data, &head) != nil || head.FormatVersion <= NewestFormatVersion {
			return nil, err
		}
		doc.FormatVersion = head.FormatVersion
	}
	if err := doc.validate(); err != nil {
		return nil, err
	}
	return doc.build()
}

func (doc *document) validate() error {
	switch {
	case doc.FormatVersion > NewestFormatVersion:
		return api.Errorf(api.Unsupported, "the table has format version %d, and Bergscope reads versions 1 to %d", doc.FormatVersion, NewestFormatVersion).
			Try("Use a newer Bergscope.")
	case doc.FormatVersion < 1:
		return errors.New(`it has no "format-version"`)
	case len(doc.EncryptionKeys) > 0 || doc.Properties["encryption.key-id"] != "" ||
		slices.ContainsFunc(doc.Snapshots, func(s Snapshot) bool { return s.KeyID != "" }):
		return api.Errorf(api.Unsupported, "the table is encrypted, and Bergscope does not read encrypted tables").
			Try("Use an engine that has access to the table's key management service.")
	}
	v1 := doc.FormatVersion == 1
	if v1 && doc.Schema != nil && (doc.Schemas == nil || doc.CurrentSchemaID == nil) {
		doc.Schemas, doc.CurrentSchemaID = []typeJSON{*doc.Schema}, &doc.Schema.SchemaID
	}
	if id := doc.CurrentSchemaID; id != nil && doc.Schemas != nil && !slices.ContainsFunc(doc.Schemas, func(s typeJSON) bool { return s.SchemaID == *id }) {
		return fmt.Errorf("its current schema, %d, is not among its schemas", *id)
	}
	for _, required := range []struct {
		key     string
		present bool
	}{
		{"location", doc.Location != nil},
		{"schemas", doc.Schemas != nil},
		{"current-schema-id", doc.CurrentSchemaID != nil},
		{"partition-specs", v1 || doc.Specs != nil},
		{"last-partition-id", v1 || doc.LastPartitionID != nil},
		{"sort-orders", v1 || doc.SortOrders != nil},
	} {
		if !required.present {
			return fmt.Errorf("it has no %q, which format version %d requires", required.key, doc.FormatVersion)
		}
	}
	return nil
}

func (doc *document) build() (m *Metadata, err error) {
	m = &Metadata{
		FormatVersion: doc.FormatVersion, UUID: doc.UUID, Location: *doc.Location,
		LastSequenceNumber: doc.LastSequenceNumber, LastUpdatedMs: doc.LastUpdatedMs, NextRowID: doc.NextRowID,
		Properties: doc.Properties, CurrentSchemaID: *doc.CurrentSchemaID, DefaultSpecID: doc.DefaultSpecID,
		SortOrders: doc.SortOrders, DefaultSortOrderID: doc.DefaultSortOrderID,
		SnapshotLog: doc.SnapshotLog, MetadataLog: doc.MetadataLog,
		Statistics: doc.Statistics, PartitionStatistics: doc.PartitionStatistics,
	}
	if m.Schemas, err = buildSchemas(doc.Schemas); err != nil {
		return nil, err
	}
	if doc.Specs == nil {
		doc.Specs = []specJSON{{ID: doc.DefaultSpecID, Fields: doc.Spec}}
	}
	if m.Specs, err = buildSpecs(doc.Specs); err != nil {
		return nil, err
	}
	if err := m.setSnapshots(doc.Snapshots); err != nil {
		return nil, err
	}
	m.setRefs(doc.Refs, doc.CurrentSnapshotID)
	m.fields, m.history = sync.OnceValue(m.indexFields), sync.OnceValue(m.orderHistory)
	return m, nil
}

func buildSpecs(raws []specJSON) ([]Spec, error) {
	const firstPartitionFieldID = 1000 // version 1 may leave the ids out
	specs := make([]Spec, len(raws))
	for s, raw := range raws {
		specs[s].ID = raw.ID
		for i, f := range raw.Fields {
			transform, err := iceberg.ParseTransform(f.Transform)
			if err != nil {
				return nil, fmt.Errorf("partition spec %d: %w", raw.ID, err)
			}
			field := PartitionField{SourceID: f.SourceID, FieldID: firstPartitionFieldID + i, Name: f.Name, Transform: transform}
			if f.FieldID != nil {
				field.FieldID = *f.FieldID
			}
			if len(f.SourceIDs) == 1 {
				field.SourceID = f.SourceIDs[0]
			}
			specs[s].Fields = append(specs[s].Fields, field)
		}
	}
	slices.SortStableFunc(specs, func(a, b Spec) int { return cmp.Compare(a.ID, b.ID) })
	return specs, nil
}

func (m *Metadata) setSnapshots(snapshots []Snapshot) error {
	m.Snapshots, m.snapshots = make([]*Snapshot, len(snapshots)), make(map[int64]*Snapshot, len(snapshots))
	for i := range snapshots {
		s := &snapshots[i]
		if s.ParentID != nil && *s.ParentID == -1 {
			s.ParentID = nil
		}
		if s.ManifestList == "" && s.Manifests == nil {
			return fmt.Errorf(`snapshot %d has no "manifest-list"`, s.ID)
		}
		if m.snapshots[s.ID] != nil {
			return fmt.Errorf("it lists snapshot %d twice", s.ID)
		}
		m.Snapshots[i], m.snapshots[s.ID] = s, s
	}
	// Every walk along parents relies on this.
	reachedFrom := make(map[*Snapshot]*Snapshot, len(snapshots))
	for _, start := range m.Snapshots {
		at := start
		for ; at != nil && reachedFrom[at] == nil; at = m.Parent(at) {
			reachedFrom[at] = start
		}
		if reachedFrom[at] == start {
			return fmt.Errorf("snapshot %d is its own ancestor", at.ID)
		}
	}
	return nil
}

func (m *Metadata) setRefs(refs map[string]Ref, current *int64) {
	if m.Refs = refs; refs == nil {
		m.Refs = map[string]Ref{}
	}
	main, named := m.Refs[MainBranch]
	if current != nil && *current != -1 {
		main.SnapshotID, main.Type = *current, "branch"
	} else if !named {
		return
	}
	m.Refs[MainBranch], m.CurrentSnapshotID = main, &main.SnapshotID
}

func (m *Metadata) orderHistory() []*Snapshot {
	sorted := slices.Clone(m.Snapshots)
	slices.SortStableFunc(sorted, func(a, b *Snapshot) int {
		return cmp.Or(cmp.Compare(a.SequenceNumber, b.SequenceNumber), cmp.Compare(a.TimestampMs, b.TimestampMs))
	})
	history, placed := make([]*Snapshot, 0, len(sorted)), make(map[*Snapshot]bool, len(sorted))
	for _, s := range sorted {
		start := len(history)
		for at := s; at != nil && !placed[at]; at = m.Parent(at) {
			history, placed[at] = append(history, at), true
		}
		slices.Reverse(history[start:])
	}
	return history
}
