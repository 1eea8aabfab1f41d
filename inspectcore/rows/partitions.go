package rows

import (
	"encoding/binary"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// PartitionKey is equal for files of the same spec and partition.
func PartitionKey(file *manifest.Entry) string {
	return string(values.AppendValueKey(binary.AppendVarint(nil, int64(file.SpecID)), file.Partition))
}

// PartitionSet is the partitions of some files, by spec id.
type PartitionSet map[int]projectedSpec

// NewPartitionSet gathers the partitions of the files.
func NewPartitionSet(meta *metadata.Metadata, files []*manifest.Entry) PartitionSet {
	bySpec := map[int][]*manifest.Entry{}
	for _, file := range files {
		bySpec[file.SpecID] = append(bySpec[file.SpecID], file)
	}
	set := PartitionSet{}
	for id, files := range bySpec {
		spec, _ := meta.Spec(id)
		fields := meta.PartitionType(spec)
		var filter *expr.Predicate
		for i := range fields {
			filter = expr.Both(filter, oneOf(fields[i], i, files))
		}
		set[id] = projectedSpec{fields, filter}
	}
	return set
}

func oneOf(field iceberg.NestedField, place int, files []*manifest.Entry) *expr.Predicate {
	held, orNull := make([]any, len(files)), expr.Or()
	for i, file := range files {
		if held[i] = file.Partition[place]; held[i] == nil {
			orNull = expr.IsNull(field.ID)
		}
	}
	// A field that cannot be compared gives nil, which rules nothing out.
	filter, _ := expr.Bind(expr.Or(expr.In(field.ID, held), orNull), []iceberg.NestedField{field}, true)
	return filter
}

// MayOverlap reports whether a manifest may list a file in one of the partitions.
func (s PartitionSet) MayOverlap(m *manifest.File) bool {
	spec, ok := s[m.SpecID]
	return ok && spec.filter.MayMatch(m.PartitionStats(spec.fields))
}

// MayBeMisfiled reports whether a position delete for one data file may be
// recorded under another spec than that file's. iceberg-go records it under the
// newest, with null for the fields that are new, and Spark and PyIceberg apply it by its path.
func MayBeMisfiled(meta *metadata.Metadata, file *manifest.Entry) bool {
	return len(meta.Specs) > 1 && file.Content == manifest.PositionDeletes && Target(file) != "" &&
		(len(file.Partition) == 0 || slices.ContainsFunc(file.Partition, func(v any) bool { return v == nil }))
}

// MayListMisfiled reports whether a manifest's partitions leave room for such a delete.
func MayListMisfiled(meta *metadata.Metadata, m *manifest.File) bool {
	return len(meta.Specs) > 1 && m.Deletes && slices.ContainsFunc(m.Partitions, func(s manifest.Summary) bool { return s.ContainsNull })
}
