package rows

import (
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Rule is the reason why a manifest or a file need not be read.
type Rule string

// The rules, in the order they are tried.
const (
	Kept             Rule = ""
	NeverTrue        Rule = "the filter is never true"
	NoLiveFiles      Rule = "no live files"
	PartitionSummary Rule = "partition summary"
	PartitionValue   Rule = "partition value"
	ColumnStatistics Rule = "column statistics"
)

// Planner holds a filter in the forms that prune each level of a table. It is
// safe for concurrent use.
type Planner struct {
	table   *source.Table
	options PlanOptions
	types   map[int]iceberg.Type // of the filter's columns
	specs   map[int]projectedSpec
	names   *naming
}

type projectedSpec struct {
	fields []iceberg.NestedField
	filter *expr.Predicate
}

// NewPlanner prepares to plan any of the table's snapshots.
func NewPlanner(t *source.Table, options PlanOptions) *Planner {
	p := &Planner{t, options, columnTypes(options.Filter), map[int]projectedSpec{}, newNaming(t.Meta)}
	for _, spec := range t.Meta.Specs {
		p.specs[spec.ID] = projectedSpec{t.Meta.PartitionType(spec), options.Filter.Project(spec)}
	}
	return p
}

func columnTypes(filter *expr.Predicate) map[int]iceberg.Type {
	types := map[int]iceberg.Type{}
	for _, column := range filter.Columns() {
		types[column.Field().ID] = column.Field().Type
	}
	return types
}

// manifestRule tells why a manifest can be skipped, by its own partition spec, or Kept.
func (p *Planner) manifestRule(m *manifest.File) Rule {
	switch spec := p.specs[m.SpecID]; {
	case p.options.Filter != nil && p.options.Filter.Op == expr.OpFalse:
		return NeverTrue
	case m.HasNoLiveFiles():
		return NoLiveFiles
	case !spec.filter.MayMatch(m.PartitionStats(spec.fields)) && !MayListMisfiled(p.table.Meta, m):
		return PartitionSummary
	}
	return Kept
}

// FileRule tells why a data or delete file can be skipped, or Kept. The entry
// should hold the statistics of the filter's columns.
func (p *Planner) FileRule(file *manifest.Entry) Rule {
	if p.options.Filter == nil {
		return Kept
	}
	if spec := p.specs[file.SpecID]; !spec.filter.MayMatch(file.PartitionStats(spec.fields)) && !MayBeMisfiled(p.table.Meta, file) {
		return PartitionValue
	}
	if !p.options.Filter.MayMatch(func(id int) values.Stats { return p.stats(file, id) }) {
		return ColumnStatistics
	}
	return Kept
}

func (p *Planner) stats(file *manifest.Entry, id int) values.Stats {
	switch {
	case file.Content != manifest.Data:
		// A delete file says nothing of the rows it removes beyond their equality columns.
		if file.Content != manifest.EqualityDeletes || !slices.Contains(file.EqualityIDs, id) {
			return values.Unknown()
		}
	case id == FileID:
		return constantStats(file.Path)
	case id == SpecID:
		return constantStats(int32(file.SpecID))
	case id >= firstMetadataID:
		return values.Unknown()
	}
	return p.names.stats(file, id, p.types[id])
}

func constantStats(v any) values.Stats {
	if v == nil {
		return values.Stats{Values: 1, Nulls: 1}
	}
	// The count of NaNs stays unknown, since v may be one.
	return values.Stats{Lower: v, Upper: v, Values: 1, NaNs: -1}
}

// Stats returns what a data file's entry says of the values that reading a column gives.
func (p *Planner) Stats(file *manifest.Entry, field iceberg.NestedField) values.Stats {
	return p.names.stats(file, field.ID, field.Type)
}
