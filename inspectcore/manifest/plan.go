package manifest

import (
	"slices"

	"github.com/bergscope/bergscope/inspectcore/avro"
)

// Options says which entries, and which parts of them, to build. The zero
// value gives every entry, with all of its fields but the statistics.
type Options struct {
	// LiveOnly leaves out deleted entries.
	LiveOnly bool `json:"liveOnly,omitempty"`
	// Fields, unless nil, lists the only fields to build, as FieldPath and its
	// kin. Status, content, snapshot id and sequence numbers are always built.
	Fields []int `json:"fields"`
	// StatsFor lists the columns whose statistics to build, by field id.
	StatsFor []int `json:"statsFor,omitempty"`
	// AllStats builds the statistics of every column.
	AllStats bool `json:"allStats,omitempty"`
}

func (o *Options) wants(id int) bool {
	switch id {
	case FieldContent:
		return true
	case FieldRecordCount: // row ids are inherited by counting
		if o.wants(FieldFirstRowID) {
			return true
		}
	case FieldColumnSizes, FieldValueCounts, FieldNullCounts, FieldNaNCounts, FieldLowerBounds, FieldUpperBounds:
		if !o.AllStats && len(o.StatsFor) == 0 {
			return false
		}
	}
	return o.Fields == nil || slices.Contains(o.Fields, id)
}

// plan is how to decode the records of one Avro schema under some Options.
type plan struct {
	fields    []field
	trimmed   []field      // those that a Trimmer leaves
	partition *avro.Schema // nil if it is skipped or absent
}

func newPlan(schemaText []byte, o *Options) (*plan, error) {
	schema, err := avro.ParseSchema(schemaText)
	if err != nil {
		return nil, err
	}
	p := &plan{}
	if p.fields, err = resolve(schema, entryLayout()); err != nil {
		return nil, err
	}
	for i := range p.fields {
		for j := range p.fields[i].members {
			f := &p.fields[i].members[j]
			f.skip = f.skip || !o.wants(f.id)
			if f.id == FieldPartition && !f.skip {
				p.partition = f.value
			}
		}
	}
	p.trimmed = withoutSkipped(p.fields)
	return p, nil
}

func withoutSkipped(fields []field) []field {
	kept := slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.skip })
	for i := range kept {
		if kept[i].id == FieldDataFile {
			kept[i].members = withoutSkipped(kept[i].members)
		}
	}
	return kept
}
