package changes

import (
	"cmp"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const (
	// groupRows is how many rows are compared together without trying to divide them.
	groupRows = 100_000
	// maxBounded is how many columns' bounds are kept for each file that differs.
	maxBounded = 4
)

// member is a task of either side.
type member struct {
	rows.Task
	added bool
}

// groups divides a change into parts whose rows can neither cancel nor update
// each other, by partition and by bounds. A rewrite of a large table then takes
// one pass over each part, and not many over the whole.
func (c *comparer) groups(change fileChange) []fileChange {
	var all []member
	for _, task := range change.removed {
		all = append(all, member{task, false})
	}
	for _, task := range change.added {
		all = append(all, member{task, true})
	}
	enough := min(groupRows, c.options.Memory/256)
	if change.removed == nil || change.added == nil || recordCount(all) <= enough {
		return []fileChange{change}
	}
	var groups []fileChange
	filled := enough
	for _, partition := range c.byPartition(all) {
		for _, part := range c.byBounds(partition) {
			size := recordCount(part)
			if filled += size; filled > enough { // small parts go together, to be fetched together
				groups, filled = append(groups, fileChange{}), size
			}
			for _, m := range part {
				if group := &groups[len(groups)-1]; m.added {
					group.added = append(group.added, m.Task)
				} else {
					group.removed = append(group.removed, m.Task)
				}
			}
		}
	}
	return groups
}

func recordCount(members []member) (n int64) {
	for _, m := range members {
		n += recorded(m.Task)
	}
	return n
}

// byPartition divides by the partition fields that every file has, and that follow from the dividers.
func (c *comparer) byPartition(all []member) [][]member {
	specs := map[int]metadata.Spec{}
	for _, m := range all {
		specs[m.File.SpecID], _ = c.table.Meta.Spec(m.File.SpecID)
	}
	places := map[int][]int{} // by spec id
	for _, field := range specs[all[0].File.SpecID].Fields {
		at := map[int]int{}
		for id, spec := range specs {
			if i := slices.IndexFunc(spec.Fields, func(f metadata.PartitionField) bool {
				return f.SourceID == field.SourceID && f.Transform.String() == field.Transform.String()
			}); i >= 0 {
				at[id] = i
			}
		}
		if len(at) == len(specs) && slices.Contains(fieldIDs(c.dividers), field.SourceID) {
			for id, i := range at {
				places[id] = append(places[id], i)
			}
		}
	}
	var parts [][]member
	numbers := map[string]int{}
	for _, m := range all {
		var key []byte
		for _, i := range places[m.File.SpecID] {
			key = values.AppendValueKey(key, m.File.Partition[i])
		}
		number, seen := numbers[string(key)]
		if !seen {
			number, parts = len(parts), append(parts, nil)
			numbers[string(key)] = number
		}
		parts[number] = append(parts[number], m)
	}
	return parts
}

// boundedColumns are the dividers whose bounds are likeliest to tell files apart.
func (c *comparer) boundedColumns() []expr.Column {
	var columns []expr.Column
	for _, column := range c.dividers {
		switch column.Field().Type.(type) {
		case iceberg.Int32Type, iceberg.Int64Type, iceberg.DecimalType, iceberg.StringType, iceberg.DateType,
			iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
			if len(column) == 1 && len(columns) < maxBounded {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

// byBounds divides by the column that leaves the largest part smallest.
func (c *comparer) byBounds(all []member) [][]member {
	best, bestSize := [][]member{all}, recordCount(all)+1
	for _, column := range c.boundedColumns() {
		parts := c.overlapping(all, column.Field())
		if parts == nil {
			continue
		}
		largest := slices.MaxFunc(parts, func(a, b []member) int { return cmp.Compare(recordCount(a), recordCount(b)) })
		if size := recordCount(largest); size < bestSize {
			best, bestSize = parts, size
		}
	}
	return best
}

// overlapping gathers the files whose ranges of a column touch, in the order
// of their lower bounds. It returns nil unless every row is known to lie in its file's range.
func (c *comparer) overlapping(all []member, field iceberg.NestedField) [][]member {
	type ranged struct {
		member
		values.Stats
	}
	ranges := make([]ranged, len(all))
	for i, m := range all {
		s := c.finder.planner.Stats(m.File, field)
		if s.Nulls != 0 || s.Lower == nil || s.Upper == nil || !expr.Trusted(field.Type, s.Lower, s.Upper) {
			return nil
		}
		ranges[i] = ranged{m, s}
	}
	slices.SortStableFunc(ranges, func(a, b ranged) int { return values.Compare(a.Lower, b.Lower) })
	var parts [][]member
	var reach any
	for _, r := range ranges {
		if values.Compare(r.Lower, reach) > 0 {
			parts = append(parts, nil)
		}
		if values.Compare(r.Upper, reach) > 0 {
			reach = r.Upper
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], r.member)
	}
	return parts
}
