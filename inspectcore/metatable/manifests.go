package metatable

import (
	"context"
	"encoding/base64"
	"iter"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/columnar"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// snapshotsOf returns the snapshots that a scan covers.
func (t *Table) snapshotsOf(q *query) []*metadata.Snapshot {
	if t.travels {
		return []*metadata.Snapshot{q.snapshot}
	}
	return t.source.Meta.Snapshots
}

// manifests returns the wanted manifests of those snapshots. One that several
// snapshots share comes once.
func (t *Table) manifests(ctx context.Context, q *query, wanted func(*manifest.File) bool) ([]manifest.File, error) {
	var files []manifest.File
	seen := map[string]bool{}
	for list, err := range manifest.Lists(ctx, t.source, t.snapshotsOf(q)) {
		if err != nil {
			return nil, err
		}
		for i := range list.Files {
			m := &list.Files[i]
			if seen[m.Path] && !t.travels {
				continue
			}
			if seen[m.Path] = true; wanted(m) {
				files = append(files, *m)
			}
		}
	}
	return files, nil
}

// listed is a manifest in the list of one snapshot.
type listed struct {
	*manifest.File
	snapshotID int64
}

const fieldReferenceSnapshot = 18

func defineManifests(t *Table) {
	count := func(id int, name string, deletes bool, get func(listed) int64) column[listed] {
		return numberColumn(optional(id, name, integer{}), func(m listed) (int32, bool) {
			if m.Deletes != deletes {
				return 0, true
			}
			return int32(get(m)), get(m) != manifest.Unknown
		})
	}
	added := func(m listed) int64 { return m.AddedFiles }
	existing := func(m listed) int64 { return m.ExistingFiles }
	deleted := func(m listed) int64 { return m.DeletedFiles }
	cs := columns[listed]{
		numberColumn(required(14, "content", integer{}), func(m listed) (int32, bool) {
			if m.Deletes {
				return 1, true
			}
			return 0, true
		}),
		bytesColumn(required(1, "path", text{}), func(m listed) (string, bool) { return m.Path, true }),
		numberColumn(required(2, "length", long{}), func(m listed) (int64, bool) { return m.Length, true }),
		numberColumn(required(3, "partition_spec_id", integer{}), func(m listed) (int32, bool) { return int32(m.SpecID), true }),
		numberColumn(optional(4, "added_snapshot_id", long{}), func(m listed) (int64, bool) { return columnar.Optional(m.AddedSnapshotID) }),
		count(5, "added_data_files_count", false, added),
		count(6, "existing_data_files_count", false, existing),
		count(7, "deleted_data_files_count", false, deleted),
		count(15, "added_delete_files_count", true, added),
		count(16, "existing_delete_files_count", true, existing),
		count(17, "deleted_delete_files_count", true, deleted),
		summariesColumn(t.source.Meta),
	}
	if !t.travels {
		cs = append(cs, numberColumn(required(fieldReferenceSnapshot, "reference_snapshot_id", long{}),
			func(m listed) (int64, bool) { return m.snapshotID, true }))
	}
	t.fields = cs.fields()
	t.read = func(ctx context.Context, q *query) values.Stream {
		return newBatcher(q, cs.builder()).stream(ctx, t.listedManifests(ctx, q))
	}
}

func (t *Table) listedManifests(ctx context.Context, q *query) iter.Seq2[[]listed, error] {
	snapshots := slices.DeleteFunc(slices.Clone(t.snapshotsOf(q)), func(s *metadata.Snapshot) bool {
		return s == nil || !q.filter.MayMatch(func(fieldID int) values.Stats {
			if fieldID == fieldReferenceSnapshot {
				return exactly(s.ID)
			}
			return values.Unknown()
		})
	})
	return func(yield func([]listed, error) bool) {
		for list, err := range manifest.Lists(ctx, t.source, snapshots) {
			rows := make([]listed, len(list.Files))
			for i := range rows {
				rows[i] = listed{&list.Files[i], list.Snapshot.ID}
			}
			if !yield(rows, err) {
				return
			}
		}
	}
}

// summary is a partition summary with what it takes to print its bounds.
type summary struct {
	manifest.Summary
	transform iceberg.Transform
	result    iceberg.Type
}

func summariesColumn(meta *metadata.Metadata) column[listed] {
	bound := func(id int, name string, get func(summary) []byte) column[summary] {
		return bytesColumn(optional(id, name, text{}), func(s summary) (string, bool) {
			v := decodeBound(s.result, get(s))
			return humanString(s.transform, s.result, v), v != nil
		})
	}
	element := structColumn(required(9, "element", nil), columns[summary]{
		valueColumn(required(10, "contains_null", boolean{}), func(s summary) any { return s.ContainsNull }),
		valueColumn(optional(11, "contains_nan", boolean{}), func(s summary) any {
			if s.ContainsNaN == nil {
				return nil
			}
			return *s.ContainsNaN
		}),
		bound(12, "lower_bound", func(s summary) []byte { return s.Lower }),
		bound(13, "upper_bound", func(s summary) []byte { return s.Upper }),
	})
	blanks := map[int][]summary{} // by spec id
	for _, spec := range meta.Specs {
		for i, f := range meta.PartitionType(spec) {
			blanks[spec.ID] = append(blanks[spec.ID], summary{transform: spec.Fields[i].Transform, result: f.Type})
		}
	}
	summaries := func(m listed) []summary {
		if m.Partitions == nil {
			return nil
		}
		all := make([]summary, len(m.Partitions))
		copy(all, blanks[m.SpecID])
		for i := range all {
			all[i].Summary = m.Partitions[i]
		}
		return all
	}
	field := optional(8, "partition_summaries", listOf(element.ID, element.Type))
	return column[listed]{field, func(f iceberg.NestedField, dt arrow.DataType, rows []listed) arrow.Array {
		return columnar.Lists(dt, rows, summaries, func(dt arrow.DataType, all []summary) arrow.Array {
			return element.build(values.Children(f.Type)[0], dt, all)
		})
	}}
}

// humanString prints a partition value as Spark's manifests table does.
func humanString(transform iceberg.Transform, t iceberg.Type, v any) string {
	if v == nil {
		return ""
	}
	printed := manifest.PartitionText(transform, t, v)
	switch t.(type) {
	case blob, iceberg.FixedType:
		return base64.StdEncoding.EncodeToString(v.([]byte))
	case iceberg.TimeType, iceberg.TimestampType, timestamp:
		return strings.Replace(printed, ".000000", "", 1)
	case iceberg.Float32Type, iceberg.Float64Type:
		if !strings.ContainsAny(printed, ".eIN") {
			return printed + ".0"
		}
	}
	return printed
}
