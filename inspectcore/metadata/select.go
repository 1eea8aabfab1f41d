package metadata

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Selection is a snapshot and the schema to read it under.
type Selection struct {
	Snapshot *Snapshot // nil for a table without a current snapshot
	Schema   *iceberg.Schema
}

// Select resolves a selector. No selector and a branch give the current
// schema; an id, a tag and a time give the snapshot's own.
func (m *Metadata) Select(s api.Selector) (chosen Selection, err error) {
	if err := s.Validate(); err != nil {
		return chosen, err
	}
	switch {
	case s.Snapshot != "":
		chosen.Snapshot, err = m.byID(s.Snapshot)
	case s.Ref != "":
		chosen.Snapshot, err = m.byRef(s.Ref)
	case s.AsOf != "":
		chosen.Snapshot, err = m.byTime(s.AsOf)
	case m.CurrentSnapshotID != nil:
		chosen.Snapshot, err = m.byRef(MainBranch)
	}
	switch {
	case err != nil:
	case s.Schema != "":
		chosen.Schema, err = m.FindSchema(s.Schema)
	case !s.Travels() || chosen.Snapshot == nil || s.Ref != "" && m.Refs[s.Ref].IsBranch():
		chosen.Schema = m.CurrentSchema()
	default:
		chosen.Schema, err = m.SchemaOf(chosen.Snapshot)
	}
	if err != nil {
		return chosen, err
	}
	if name, found := repeatedName(chosen.Schema.Fields()); found {
		err = api.Errorf(api.Corrupt, "schema %d has two fields named %q side by side", chosen.Schema.ID, name).
			Try("Choose another schema to read the table under, or open an earlier metadata file.")
	}
	return chosen, err
}

// repeatedName is left until a schema is chosen, since a table may have thousands.
func repeatedName(fields []iceberg.NestedField) (name string, found bool) {
	taken := make(map[string]bool, len(fields))
	for _, f := range fields {
		if taken[f.Name] {
			return f.Name, true
		}
		taken[f.Name] = true
		if name, found = repeatedName(values.Children(f.Type)); found {
			break
		}
	}
	return name, found
}

// SelectorFor returns the selector for an argument that is a ref or a snapshot id.
func (m *Metadata) SelectorFor(refOrID string) api.Selector {
	_, isRef := m.Refs[refOrID]
	if id, err := strconv.ParseInt(refOrID, 10, 64); err == nil && (m.Snapshot(id) != nil || !isRef) {
		return api.Selector{Snapshot: refOrID}
	}
	return api.Selector{Ref: refOrID}
}

// SchemaOf returns the schema that a snapshot was written with, or the current
// one if it records none.
func (m *Metadata) SchemaOf(s *Snapshot) (*iceberg.Schema, error) {
	if s.SchemaID == nil {
		return m.CurrentSchema(), nil
	}
	if schema := m.Schema(*s.SchemaID); schema != nil {
		return schema, nil
	}
	return nil, api.Errorf(api.Corrupt, "snapshot %d was written with schema %d, which the table no longer has", s.ID, *s.SchemaID).
		Try("Choose another schema to read it under, such as the current one, %d.", m.CurrentSchemaID)
}

// FindSchema returns the schema whose id was typed.
func (m *Metadata) FindSchema(text string) (*iceberg.Schema, error) {
	id, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		return nil, api.Errorf(api.Invalid, "%q is not a schema id", text).Try("Give a number, such as %d.", m.CurrentSchemaID)
	}
	if schema := m.Schema(id); schema != nil {
		return schema, nil
	}
	return nil, api.Errorf(api.BadArgument, "the table has no schema %d", id).
		Try("Its schema ids run from %d to %d.", m.Schemas[0].ID, m.Schemas[len(m.Schemas)-1].ID)
}

func (m *Metadata) byID(text string) (*Snapshot, error) {
	text = strings.TrimSpace(text)
	if digits := strings.TrimPrefix(text, "-"); digits == "" || strings.Trim(digits, "0123456789") != "" {
		return nil, api.Errorf(api.Invalid, "%q is not a snapshot id", text).Try("Give the id's digits, or choose a branch or tag as a ref.")
	}
	if id, err := strconv.ParseInt(text, 10, 64); err == nil && m.Snapshot(id) != nil {
		return m.Snapshot(id), nil
	}
	unknown := api.Errorf(api.BadArgument, "the table has no snapshot %s", text)
	if i := slices.IndexFunc(m.Snapshots, func(s *Snapshot) bool { return strings.HasPrefix(api.ID(s.ID), text) }); i >= 0 && len(text) >= 4 {
		return nil, unknown.Try("Give the whole id: did you mean %d?", m.Snapshots[i].ID)
	}
	return nil, unknown.Try("It may have expired. The table's timeline, or its log, lists those that remain.")
}

func (m *Metadata) byRef(name string) (*Snapshot, error) {
	ref, ok := m.Refs[name]
	switch {
	case !ok && name == MainBranch:
		return nil, nil // main exists before the first commit
	case !ok && len(m.Refs) == 0:
		return nil, api.Errorf(api.BadArgument, "the table has no branch or tag %q", name).Try("It has none at all; leave the ref out.")
	case !ok:
		names := slices.Sorted(maps.Keys(m.Refs))
		if len(names) > 12 {
			names = append(names[:12], "…")
		}
		return nil, api.Errorf(api.BadArgument, "the table has no branch or tag %q", name).Try("Choose one of: %s.", strings.Join(names, ", "))
	case m.Snapshot(ref.SnapshotID) == nil:
		return nil, api.Errorf(api.Corrupt, "%s points to snapshot %d, which the table does not have", name, ref.SnapshotID).
			Try("Choose a snapshot by id, or open an earlier metadata file.")
	}
	return m.Snapshot(ref.SnapshotID), nil
}

func (m *Metadata) byTime(text string) (*Snapshot, error) {
	ms, err := ParseTime(text)
	if err != nil {
		return nil, err
	}
	return m.AsOf(ms)
}

// AsOf returns the snapshot that was current at a time, in epoch milliseconds.
func (m *Metadata) AsOf(ms int64) (*Snapshot, error) {
	var best, earliest *SnapshotLogEntry
	for i := range m.SnapshotLog {
		entry := &m.SnapshotLog[i]
		if entry.TimestampMs <= ms && (best == nil || entry.TimestampMs >= best.TimestampMs) {
			best = entry
		}
		if earliest == nil || entry.TimestampMs < earliest.TimestampMs {
			earliest = entry
		}
	}
	none := api.Errorf(api.BadArgument, "the table's log has no snapshot at or before %s", api.Time(ms))
	switch {
	case earliest == nil:
		return nil, none.Try("The log is empty; choose a snapshot by id.")
	case best == nil:
		return nil, none.Try("It starts at %s (%d); choose that time or a later one.", api.Time(earliest.TimestampMs), earliest.TimestampMs)
	case m.Snapshot(best.SnapshotID) == nil:
		return nil, api.Errorf(api.BadArgument, "snapshot %d was current at %s, but it has expired", best.SnapshotID, api.Time(ms)).
			Try("Choose a later time.")
	}
	return m.Snapshot(best.SnapshotID), nil
}

// ParseTime reads epoch milliseconds or ISO 8601, which is UTC unless it has an offset.
func ParseTime(text string) (int64, error) {
	if ms, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64); err == nil {
		return ms, nil
	}
	at, _, err := values.ParseTime(text)
	if err != nil {
		return 0, api.Errorf(api.Invalid, "%q is not a time", text).
			Try("Write it as 2024-01-31, 2024-01-31 09:30:00, 2024-01-31T09:30:00+01:00 or epoch milliseconds.")
	}
	return at.UnixMilli(), nil
}
