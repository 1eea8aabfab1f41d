package layout

import (
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/rows"
)

// columnTrial plans with one column's part of a filter alone, and sorts the
// data files that survive by what kept them.
type columnTrial struct {
	meta    *metadata.Metadata
	column  expr.Column
	test    *expr.Predicate // nil if the filter demands nothing of the column alone
	planner *rows.Planner

	dropped, kept int64
	keptBySpec    map[int]int64
	settled       int64 // of the kept, those whose partition is the column's very value
	unmeasured    int64 // of the kept, those without the statistics that the test needs
}

func (f *Files) columnTrials(filter *expr.Predicate) (trials []*columnTrial) {
	for _, column := range filter.Columns() {
		test := filter.Over([]expr.Column{column})
		trials = append(trials, &columnTrial{meta: f.table.Meta, column: column, test: test,
			planner: rows.NewPlanner(f.table, rows.PlanOptions{Filter: test}), keptBySpec: map[int]int64{}})
	}
	return trials
}

func (c *columnTrial) try(file *manifest.Entry) {
	if c.planner.FileRule(file) != rows.Kept {
		c.dropped++
		return
	}
	c.kept++
	c.keptBySpec[file.SpecID]++
	if spec, _ := c.meta.Spec(file.SpecID); slices.ContainsFunc(spec.Fields, func(f metadata.PartitionField) bool {
		return f.SourceID == c.column.Field().ID && f.Transform.Equals(iceberg.IdentityTransform{})
	}) {
		c.settled++
		return
	}
	stats := c.planner.Stats(file, c.column.Field())
	measured := stats.Lower != nil && stats.Upper != nil
	if all(c.test, isNullTest) {
		measured = stats.Nulls >= 0
	}
	if !measured {
		c.unmeasured++
	}
}

func isNullTest(test *expr.Predicate) bool {
	return test.Op == expr.OpIsNull || test.Op == expr.OpNotNull
}

// isOpenEnded reports whether nearly any range of values holds a match.
func isOpenEnded(test *expr.Predicate) bool {
	if test.Op == expr.OpLike {
		parts := expr.SplitLike(test.Values[0].(string))
		return len(parts) > 0 && parts[0].Wildcard != 0
	}
	return test.Op == expr.OpNe || test.Op == expr.OpNotIn || test.Op == expr.OpNotLike
}

// all reports whether every test in a predicate is of some kind.
func all(p *expr.Predicate, is func(*expr.Predicate) bool) bool {
	if p == nil || p.Children == nil {
		return p != nil && is(p)
	}
	return !slices.ContainsFunc(p.Children, func(child *expr.Predicate) bool { return !all(child, is) })
}

func (c *columnTrial) outcome() api.ColumnPruning {
	outcome := api.ColumnPruning{Name: c.column.String(), FieldID: c.column.Field().ID, Dropped: c.dropped}
	_, inSchema := c.meta.Field(outcome.FieldID)
	switch {
	case c.kept == 0:
	case c.test == nil:
		outcome.Reasons = []string{"It rules out nothing alone, since it is compared with another column or joined to one by OR. " +
			"Under OR, a file is dropped only if every side rules it out."}
	case !inSchema:
		outcome.Reasons = []string{"It is a metadata column, of which manifests record no bounds."}
	default:
		outcome.Reasons = slices.Concat(c.partitionReasons(), c.statisticsReasons())
	}
	return outcome
}

func (c *columnTrial) partitionReasons() (reasons []string) {
	var without int64
	partitioned := false
	for _, spec := range c.meta.Specs {
		at := slices.IndexFunc(spec.Fields, func(f metadata.PartitionField) bool {
			return f.SourceID == c.column.Field().ID && !metadata.Spec{Fields: []metadata.PartitionField{f}}.Unpartitioned()
		})
		kept := c.keptBySpec[spec.ID]
		if at < 0 {
			without += kept
			continue
		}
		partitioned = true
		projected := c.test.Project(spec)
		if kept > 0 && (projected == nil || all(projected, isNullTest) && !all(c.test, isNullTest)) {
			reasons = append(reasons, fmt.Sprintf("The partition transform %s cannot decide this kind of test, though it can decide = and IN.", spec.Fields[at].Transform))
		}
	}
	if c.settled > 0 {
		reasons = append(reasons, fmt.Sprintf("The partition value of %s matches.", api.Plural(c.settled, "file")))
	}
	switch {
	case !partitioned:
		return []string{"The table is not partitioned by it, so only each file's statistics can help."}
	case without > 0:
		reasons = append(reasons, fmt.Sprintf("Partitions cannot help with %s, written under a spec that lacks it.", api.Plural(without, "file")))
	}
	return slices.Compact(reasons)
}

func (c *columnTrial) statisticsReasons() (reasons []string) {
	if c.unmeasured > 0 {
		reasons = append(reasons, fmt.Sprintf("Its statistics are not recorded for %s: the column may be newer than a file, "+
			"or left out by write.metadata.metrics.", api.Plural(c.unmeasured, "file")))
	}
	switch measured := c.kept - c.settled - c.unmeasured; {
	case measured == 0:
	case all(c.test, isNullTest):
		reasons = append(reasons, fmt.Sprintf("The null counts of %s allow a match.", api.Plural(measured, "file")))
	case all(c.test, isOpenEnded):
		reasons = append(reasons, "Bounds can seldom rule out <>, NOT IN, NOT LIKE or a pattern that begins with a wildcard.")
	case c.dropped == 0 && measured == c.kept && measured > 1:
		reasons = append(reasons, fmt.Sprintf("The bounds of all %s allow a match. Unless they all do match, sorting or partitioning by it would help.",
			api.Plural(measured, "file")))
	default:
		reasons = append(reasons, fmt.Sprintf("The bounds of %s allow a match.", api.Plural(measured, "file")))
	}
	return reasons
}
