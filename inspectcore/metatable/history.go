package metatable

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/columnar"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The four tables here come from the metadata file alone.

type snapshot = *metadata.Snapshot

func defineStatic[R any](t *Table, cs columns[R], rows func() []R) {
	t.fields = cs.fields()
	t.read = func(ctx context.Context, q *query) values.Stream {
		return newBatcher(q, cs.builder()).stream(ctx, once(func() ([]R, error) { return rows(), nil }))
	}
}

func micros(ms int64) int64 { return ms * 1000 }

func committedAt(s snapshot) int64 { return micros(s.TimestampMs) }

func defineSnapshots(t *Table) {
	defineStatic(t, columns[snapshot]{
		numberColumn(required(1, "committed_at", timestamp{}), func(s snapshot) (int64, bool) { return committedAt(s), true }),
		numberColumn(required(2, "snapshot_id", long{}), func(s snapshot) (int64, bool) { return s.ID, true }),
		numberColumn(optional(3, "parent_id", long{}), func(s snapshot) (int64, bool) { return columnar.Optional(s.ParentID) }),
		bytesColumn(optional(4, "operation", text{}), func(s snapshot) (string, bool) { return s.Operation(), s.Operation() != "" }),
		bytesColumn(optional(5, "manifest_list", text{}), func(s snapshot) (string, bool) { return s.ManifestList, s.ManifestList != "" }),
		{optional(6, "summary", mapOf(7, text{}, text{})), buildSummaries},
	}, func() []snapshot { return t.source.Meta.Snapshots })
}

// buildSummaries leaves out the operation, which has its own column.
func buildSummaries(_ iceberg.NestedField, dt arrow.DataType, rows []snapshot) arrow.Array {
	summaries := make([][]api.Property, len(rows))
	for i, s := range rows {
		summaries[i] = s.Summary.Details()
	}
	return columnar.Lists(dt, summaries, func(s []api.Property) []api.Property { return s }, func(dt arrow.DataType, all []api.Property) arrow.Array {
		return columnar.Structs(dt, len(all),
			columnar.Bytes(arrow.BinaryTypes.String, all, func(p api.Property) (string, bool) { return p.Key, true }),
			columnar.Bytes(arrow.BinaryTypes.String, all, func(p api.Property) (string, bool) { return p.Value, true }))
	})
}

func defineHistory(t *Table) {
	type event struct {
		metadata.SnapshotLogEntry
		parentID *int64
		ancestor bool
	}
	meta := t.source.Meta
	defineStatic(t, columns[event]{
		numberColumn(required(1, "made_current_at", timestamp{}), func(e event) (int64, bool) { return micros(e.TimestampMs), true }),
		numberColumn(required(2, "snapshot_id", long{}), func(e event) (int64, bool) { return e.SnapshotID, true }),
		numberColumn(optional(3, "parent_id", long{}), func(e event) (int64, bool) { return columnar.Optional(e.parentID) }),
		valueColumn(required(4, "is_current_ancestor", boolean{}), func(e event) any { return e.ancestor }),
	}, func() []event {
		ancestors := map[int64]bool{}
		for s := range meta.Ancestors(meta.Current()) {
			ancestors[s.ID] = true
		}
		events := make([]event, len(meta.SnapshotLog))
		for i, logged := range meta.SnapshotLog {
			events[i] = event{SnapshotLogEntry: logged, ancestor: ancestors[logged.SnapshotID]}
			if s := meta.Snapshot(logged.SnapshotID); s != nil {
				events[i].parentID = s.ParentID
			}
		}
		return events
	})
}

func defineRefs(t *Table) {
	refs := t.source.Meta.Refs
	defineStatic(t, columns[string]{
		bytesColumn(required(1, "name", text{}), func(name string) (string, bool) { return name, true }),
		bytesColumn(required(2, "type", text{}), func(name string) (string, bool) { return strings.ToUpper(refs[name].Type), true }),
		numberColumn(required(3, "snapshot_id", long{}), func(name string) (int64, bool) { return refs[name].SnapshotID, true }),
		numberColumn(optional(4, "max_reference_age_in_ms", long{}),
			func(name string) (int64, bool) { return columnar.Optional(refs[name].MaxRefAgeMs) }),
		numberColumn(optional(5, "min_snapshots_to_keep", integer{}),
			func(name string) (int32, bool) { return columnar.Optional32(refs[name].MinSnapshotsToKeep) }),
		numberColumn(optional(6, "max_snapshot_age_in_ms", long{}),
			func(name string) (int64, bool) { return columnar.Optional(refs[name].MaxSnapshotAgeMs) }),
	}, func() []string { return slices.Sorted(maps.Keys(refs)) })
}

// version is a metadata file, with the snapshot that was current when it was written.
type version struct {
	metadata.MetadataLogEntry
	latestID *int64
	latest   snapshot // nil too if it has expired
}

func defineMetadataLog(t *Table) {
	defineStatic(t, columns[version]{
		numberColumn(required(1, "timestamp", timestamp{}), func(v version) (int64, bool) { return micros(v.TimestampMs), true }),
		bytesColumn(required(2, "file", text{}), func(v version) (string, bool) { return v.File, true }),
		numberColumn(optional(3, "latest_snapshot_id", long{}), func(v version) (int64, bool) { return columnar.Optional(v.latestID) }),
		numberColumn(optional(4, "latest_schema_id", integer{}), func(v version) (int32, bool) {
			if v.latest == nil {
				return 0, false
			}
			return columnar.Optional32(v.latest.SchemaID)
		}),
		numberColumn(optional(5, "latest_sequence_number", long{}), func(v version) (int64, bool) {
			if v.latest == nil {
				return 0, false
			}
			return v.latest.SequenceNumber, true
		}),
	}, t.versions)
}

func (t *Table) versions() []version {
	meta := t.source.Meta
	log := slices.SortedStableFunc(slices.Values(meta.SnapshotLog),
		func(a, b metadata.SnapshotLogEntry) int { return cmp.Compare(a.TimestampMs, b.TimestampMs) })
	var versions []version
	current := metadata.MetadataLogEntry{TimestampMs: meta.LastUpdatedMs, File: t.source.MetadataFile}
	for _, file := range append(slices.Clip(meta.MetadataLog), current) {
		v := version{MetadataLogEntry: file}
		if later := sort.Search(len(log), func(i int) bool { return log[i].TimestampMs > file.TimestampMs }); later > 0 {
			v.latestID = &log[later-1].SnapshotID
			v.latest = meta.Snapshot(*v.latestID)
		}
		versions = append(versions, v)
	}
	return versions
}
