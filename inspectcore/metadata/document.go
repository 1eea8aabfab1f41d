package metadata

import (
	"fmt"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// document is a metadata file as it is written, before what its format version
// requires is checked and what version 1 leaves out is filled in.
type document struct {
	Metadata
	has       map[string]bool // by key
	schema    *iceberg.Schema // of version 1
	spec      []PartitionField
	encrypted bool

	types      typeReader
	stored     []storedSnapshot // the rest of a chunk
	properties []api.Property   // a chunk, which summaries are cut from
}

// storedSnapshot has room for what a snapshot points to.
type storedSnapshot struct {
	Snapshot
	parentID int64
	schemaID int
}

func (d *document) read(s *scanner) {
	d.has, d.Refs = map[string]bool{}, map[string]Ref{}
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch d.has[key] = true; key {
		case "format-version":
			d.FormatVersion = s.int()
		case "table-uuid":
			d.UUID = s.string()
		case "location":
			d.Location = s.string()
		case "last-sequence-number":
			d.LastSequenceNumber = s.long()
		case "last-updated-ms":
			d.LastUpdatedMs = s.long()
		case "next-row-id":
			d.NextRowID = new(s.long())
		case "properties":
			d.Properties = map[string]string{}
			for _, p := range d.readProperties(s) {
				d.Properties[p.Key] = p.Value
			}
		case "schema":
			d.schema = d.types.schema(s)
		case "schemas":
			d.Schemas = list(s, d.types.schema)
		case "current-schema-id":
			d.CurrentSchemaID = s.int()
		case "partition-spec":
			d.spec = readPartitionFields(s)
		case "partition-specs":
			d.Specs = list(s, readSpec)
		case "default-spec-id":
			d.DefaultSpecID = s.int()
		case "sort-orders":
			d.SortOrders = list(s, readSortOrder)
		case "default-sort-order-id":
			d.DefaultSortOrderID = s.int()
		case "snapshots":
			d.Snapshots = list(s, d.readSnapshot)
		case "current-snapshot-id":
			d.CurrentSnapshotID = new(s.long())
		case "refs":
			for name, more := s.firstMember(); more && s.countItem(); name, more = s.nextMember() {
				d.Refs[name] = readRef(s)
			}
		case "snapshot-log":
			d.SnapshotLog = appendList(make([]SnapshotLogEntry, 0, len(d.Snapshots)), s, readSnapshotLogEntry)
		case "metadata-log":
			d.MetadataLog = list(s, readMetadataLogEntry)
		case "statistics":
			d.Statistics = list(s, readStatisticsFile)
		case "partition-statistics":
			d.PartitionStatistics = list(s, readStatisticsFile)
		case "encryption-keys":
			d.encrypted = len(list(s, (*scanner).raw)) > 0 || d.encrypted
		default:
			s.raw()
		}
	}
	if s.peek(); s.pos < len(s.data) {
		s.expected("nothing more")
	}
}

func (d *document) readSnapshot(s *scanner) *Snapshot {
	if len(d.stored) == 0 {
		d.stored = make([]storedSnapshot, 64)
	}
	v := &d.stored[0]
	d.stored = d.stored[1:]
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "snapshot-id":
			v.ID = s.long()
		case "parent-snapshot-id":
			if v.parentID = s.long(); v.parentID != noSnapshot {
				v.ParentID = &v.parentID
			}
		case "sequence-number":
			v.SequenceNumber = s.long()
		case "timestamp-ms":
			v.TimestampMs = s.long()
		case "schema-id":
			v.schemaID, v.SchemaID = s.int(), &v.schemaID
		case "manifest-list":
			v.ManifestList = s.string()
		case "manifests":
			v.Manifests = list(s, (*scanner).string)
		case "summary":
			v.Summary = d.readProperties(s)
		case "first-row-id":
			v.FirstRowID = new(s.long())
		case "added-rows":
			v.AddedRows = new(s.long())
		case "key-id":
			v.KeyID = s.string()
			d.encrypted = d.encrypted || v.KeyID != ""
		default:
			s.raw()
		}
	}
	if v.ManifestList == "" && v.Manifests == nil {
		s.fail(fmt.Errorf(`snapshot %d has no "manifest-list"`, v.ID))
	}
	return &v.Snapshot
}

// readProperties reads an object of strings. Any other value is kept as its JSON.
func (d *document) readProperties(s *scanner) []api.Property {
	const chunk, usual = 1024, 32
	if cap(d.properties) < usual {
		d.properties = make([]api.Property, 0, chunk)
	}
	properties := d.properties
	for key, more := s.firstMember(); more && s.countItem(); key, more = s.nextMember() {
		if s.peek() == '"' {
			properties = append(properties, api.Property{Key: key, Value: s.string()})
		} else {
			properties = append(properties, api.Property{Key: key, Value: s.raw()})
		}
	}
	n := len(properties)
	d.properties = properties[n:]
	return properties[:n:n]
}

func readRef(s *scanner) (r Ref) {
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "snapshot-id":
			r.SnapshotID = s.long()
		case "type":
			r.Type = strings.ToLower(s.string())
		case "min-snapshots-to-keep":
			r.MinSnapshotsToKeep = new(s.int())
		case "max-snapshot-age-ms":
			r.MaxSnapshotAgeMs = new(s.long())
		case "max-ref-age-ms":
			r.MaxRefAgeMs = new(s.long())
		default:
			s.raw()
		}
	}
	return r
}

func readSnapshotLogEntry(s *scanner) (e SnapshotLogEntry) {
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "timestamp-ms":
			e.TimestampMs = s.long()
		case "snapshot-id":
			e.SnapshotID = s.long()
		default:
			s.raw()
		}
	}
	return e
}

func readMetadataLogEntry(s *scanner) (e MetadataLogEntry) {
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "timestamp-ms":
			e.TimestampMs = s.long()
		case "metadata-file":
			e.File = s.string()
		default:
			s.raw()
		}
	}
	return e
}

func readStatisticsFile(s *scanner) (f StatisticsFile) {
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "snapshot-id":
			f.SnapshotID = s.long()
		case "statistics-path":
			f.Path = s.string()
		case "file-size-in-bytes":
			f.Size = s.long()
		default:
			s.raw()
		}
	}
	return f
}

func readSpec(s *scanner) (spec Spec) {
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "spec-id":
			spec.ID = s.int()
		case "fields":
			spec.Fields = readPartitionFields(s)
		default:
			s.raw()
		}
	}
	return spec
}

func readPartitionFields(s *scanner) (fields []PartitionField) {
	const firstFieldID = 1000 // version 1 may leave the ids out
	taken := map[int]bool{}
	for more := s.open('['); more && s.countItem(); more = s.next(']') {
		f, transform := PartitionField{FieldID: firstFieldID + len(fields)}, ""
		for key, more := s.firstMember(); more; key, more = s.nextMember() {
			switch key {
			case "source-id", "source-ids":
				f.SourceID = readSourceID(s)
			case "field-id":
				f.FieldID = s.int()
			case "name":
				f.Name = s.string()
			case "transform":
				transform = s.string()
			default:
				s.raw()
			}
		}
		var err error
		if f.Transform, err = iceberg.ParseTransform(transform); err != nil {
			s.fail(fmt.Errorf("the partition field %q: %w", f.Name, err))
		}
		if taken[f.FieldID] {
			s.fail(fmt.Errorf("in one partition spec two fields have the id %d", f.FieldID))
		}
		fields, taken[f.FieldID] = append(fields, f), true
	}
	return fields
}

// readSourceID also takes the list of version 3. No known transform has several
// sources, so those give SeveralSources.
func readSourceID(s *scanner) int {
	if s.peek() != '[' {
		return s.int()
	}
	if ids := list(s, (*scanner).int); len(ids) == 1 {
		return ids[0]
	}
	return SeveralSources
}

func readSortOrder(s *scanner) (o SortOrder) {
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "order-id":
			o.ID = s.int()
		case "fields":
			o.Fields = list(s, readSortField)
		default:
			s.raw()
		}
	}
	return o
}

func readSortField(s *scanner) (f SortField) {
	for key, more := s.firstMember(); more; key, more = s.nextMember() {
		switch key {
		case "source-id", "source-ids":
			f.SourceID = readSourceID(s)
		case "transform":
			f.Transform = s.string()
		case "direction":
			f.Direction = s.string()
		case "null-order":
			f.NullOrder = s.string()
		default:
			s.raw()
		}
	}
	return f
}
