package chart

import (
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// tally is api.FieldStats with its bounds still as values.
type tally struct {
	counts       api.FieldStats
	bytes        int64
	sized        bool
	lower, upper any
}

func (t *tally) add(other *tally) {
	t.counts.Files += other.counts.Files
	t.counts.FilesBefore += other.counts.FilesBefore
	t.counts.Uncounted += other.counts.Uncounted
	t.counts.Unbounded += other.counts.Unbounded
	t.counts.Values += other.counts.Values
	t.counts.Nulls += other.counts.Nulls
	t.bytes, t.sized = t.bytes+other.bytes, t.sized || other.sized
	if other.lower != nil && (t.lower == nil || values.Compare(other.lower, t.lower) < 0) {
		t.lower = other.lower
	}
	if values.Compare(other.upper, t.upper) > 0 {
		t.upper = other.upper
	}
}

// column reads one field's part of each manifest entry.
type column struct {
	meta     *metadata.Metadata
	field    iceberg.NestedField
	perRow   bool  // it is a primitive with one value in each row
	leaves   []int // the ids under which its sizes are recorded
	initial  any
	inSchema map[int]bool
	// oldest is the first snapshot that has not expired.
	oldest *metadata.Snapshot
}

func newColumn(meta *metadata.Metadata, field api.Field) *column {
	c := &column{meta: meta, perRow: !field.Nested && !field.Repeated, inSchema: map[int]bool{}}
	c.field, _ = meta.Field(field.ID)
	c.addLeaves(c.field)
	if c.perRow && c.field.InitialDefault != nil {
		var err error
		c.initial, err = values.Default(c.field.Type, c.field.InitialDefault)
		c.perRow = err == nil // reading such rows reports the fault; here they go uncounted
	}
	for _, schema := range meta.Schemas {
		_, c.inSchema[schema.ID] = schema.FindFieldByID(field.ID)
	}
	if history := meta.History(); len(history) > 0 {
		c.oldest = history[0]
	}
	return c
}

func (c *column) addLeaves(field iceberg.NestedField) {
	children := values.Children(field.Type)
	if len(children) == 0 {
		c.leaves = append(c.leaves, field.ID)
	}
	for _, child := range children {
		c.addLeaves(child)
	}
}

func (c *column) options() manifest.Options {
	return manifest.Options{LiveOnly: true, StatsFor: c.leaves, Fields: []int{
		manifest.FieldRecordCount, manifest.FieldColumnSizes, manifest.FieldValueCounts, manifest.FieldNullCounts,
		manifest.FieldNaNCounts, manifest.FieldLowerBounds, manifest.FieldUpperBounds,
	}}
}

// absentFrom reports whether a snapshot is known to have a schema without the field.
func (c *column) absentFrom(s *metadata.Snapshot) bool {
	if s == nil || s.SchemaID == nil {
		return false
	}
	has, known := c.inSchema[*s.SchemaID]
	return known && !has
}

// predates reports whether a file without statistics for the field was written
// while there was no such field. An expired commit came before the oldest left.
func (c *column) predates(entry *manifest.Entry) bool {
	if writer := c.meta.Snapshot(entry.SnapshotID); writer != nil {
		return c.absentFrom(writer)
	}
	return c.absentFrom(c.oldest)
}

func (c *column) tally(entry *manifest.Entry) tally {
	t := tally{counts: api.FieldStats{Files: 1}}
	for _, size := range entry.ColumnSizes {
		t.bytes, t.sized = t.bytes+size.Value, true
	}
	stats := values.Unknown()
	switch recorded := len(entry.ColumnSizes)+len(entry.ValueCounts)+len(entry.NullCounts)+len(entry.LowerBounds) > 0; {
	case recorded && c.leaves[0] == c.field.ID:
		stats = entry.Stats(c.field.ID, c.field.Type)
	case !recorded && c.predates(entry):
		t.counts.FilesBefore, t.sized = 1, true
		stats = c.statsBefore(entry.RecordCount)
	}
	if stats.Values < 0 && c.perRow {
		stats.Values = entry.RecordCount
	}
	if stats.Values >= 0 && stats.Nulls >= 0 {
		t.counts.Values, t.counts.Nulls = stats.Values, stats.Nulls
	} else {
		t.counts.Uncounted = 1
	}
	if stats.Lower != nil && stats.Upper != nil {
		t.lower, t.upper = stats.Lower, stats.Upper
	} else if stats.Nulls < 0 || stats.Nulls+max(stats.NaNs, 0) != stats.Values {
		t.counts.Unbounded = 1
	}
	return t
}

// statsBefore describes what the rows of a file that predates the field read as.
func (c *column) statsBefore(rows int64) values.Stats {
	switch {
	case !c.perRow:
		return values.Unknown()
	case c.initial != nil:
		return values.Stats{Values: rows, Lower: c.initial, Upper: c.initial}
	}
	return values.Stats{Values: rows, Nulls: rows}
}
