package timeline

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// Commit describes a snapshot of the table.
func (t *Timeline) Commit(s *metadata.Snapshot) api.Commit {
	c, id := t.of(s), api.ID(s.ID)
	described := api.Commit{
		ID: id, ShortID: id[:min(len(id), t.idLength())], SequenceNumber: s.SequenceNumber, TimestampMs: s.TimestampMs,
		Operation: s.Operation(), Engine: s.Engine(), Job: s.Job(), JobName: s.JobName(), Refs: c.refs,
		Current: s == t.meta.Current(), Ancestor: c.ancestor, RolledBack: c.rolledBack, Restores: c.restores,
		SchemaID:     s.SchemaID,
		AddedRecords: count(s, "added-records"), DeletedRecords: count(s, "deleted-records"), AddedDeletes: AddedDeletes(s),
		AddedFiles: count(s, "added-data-files"), DeletedFiles: count(s, "deleted-data-files"),
		AddedDeleteFiles: count(s, "added-delete-files"), RemovedDeleteFiles: count(s, "removed-delete-files"),
		TotalRecords: count(s, "total-records"),
	}
	parent := t.meta.Parent(s)
	if s.ParentID != nil {
		described.ParentID, described.ParentExpired = api.ID(*s.ParentID), parent == nil
	}
	if parent != nil && parent.SchemaID != nil && s.SchemaID != nil && *parent.SchemaID != *s.SchemaID {
		described.PreviousSchemaID = parent.SchemaID
	}
	return described
}

// Children returns the ids of the commits made on top of s.
func (t *Timeline) Children(s *metadata.Snapshot) (ids []string) {
	for _, child := range t.of(s).children {
		ids = append(ids, api.ID(t.commits[child].ID))
	}
	return ids
}

// RefsOf returns the refs that point to s.
func (t *Timeline) RefsOf(s *metadata.Snapshot) []api.Ref { return t.of(s).refs }

// State says how s stands to the current snapshot: "current", "ancestor",
// "rolled back" or, for one that was never current, "aside".
func (t *Timeline) State(s *metadata.Snapshot) string {
	switch c := t.of(s); {
	case s == t.meta.Current():
		return "current"
	case c.ancestor:
		return "ancestor"
	case c.rolledBack:
		return "rolled back"
	}
	return "aside"
}

// AddedDeletes counts the positions and equality keys that a commit's new
// delete files hold, or is nil if its summary names neither.
func AddedDeletes(s *metadata.Snapshot) *int64 {
	positions, keys := count(s, "added-position-deletes"), count(s, "added-equality-deletes")
	if positions != nil && keys != nil {
		return new(*positions + *keys)
	}
	return cmp.Or(positions, keys)
}

// Totals returns the totals in a snapshot's summary.
func Totals(s *metadata.Snapshot) api.Totals {
	return api.Totals{
		Records: count(s, "total-records"), DataFiles: count(s, "total-data-files"), DeleteFiles: count(s, "total-delete-files"),
		PositionDeletes: count(s, "total-position-deletes"), EqualityDeletes: count(s, "total-equality-deletes"),
		Bytes: count(s, "total-files-size"),
	}
}

// Properties lists a map's entries, by key.
func Properties(m map[string]string) []api.Property {
	properties := make([]api.Property, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		properties = append(properties, api.Property{Key: key, Value: m[key]})
	}
	return properties
}

func count(s *metadata.Snapshot, key string) *int64 {
	if n, ok := s.Count(key); ok {
		return new(n)
	}
	return nil
}

// FileCommit says who made the snapshot with that id, and when.
func FileCommit(meta *metadata.Metadata, id int64) api.FileCommit {
	s := meta.Snapshot(id)
	if s == nil {
		return api.FileCommit{ID: api.ID(id), Expired: true}
	}
	return api.FileCommit{ID: api.ID(id), TimestampMs: s.TimestampMs, Operation: s.Operation(), Engine: s.Engine(), Job: Job(s)}
}

// Job names the job that made a commit, by its name and id as far as they are recorded.
func Job(s *metadata.Snapshot) string {
	if name, id := s.JobName(), s.Job(); name != "" && id != "" {
		return name + " (" + id + ")"
	}
	return cmp.Or(s.JobName(), s.Job())
}
