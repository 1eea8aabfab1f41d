package manifest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// Partitioning is the one struct that unifies the table's partition specs.
type Partitioning struct {
	Fields []iceberg.NestedField
	specs  map[int]specLayout
}

// Own returns a spec's own partition type.
func (p *Partitioning) Own(specID int) []iceberg.NestedField { return p.specs[specID].own }

type specLayout struct {
	own    []iceberg.NestedField // the spec's partition type
	places []int                 // for each unified field, its place in own or -1
}

// Unify merges fields by id. Each takes its newest name, and the type of a
// transform that is not void, which is how v1 drops a field. The ids are kept
// where they are at least floor, and are free.
func Unify(meta *metadata.Metadata, floor int) *Partitioning {
	type member struct {
		metadata.PartitionField
		field  iceberg.NestedField
		places map[int]int // by spec id
	}
	isVoid := func(f metadata.PartitionField) bool { return f.Transform.Equals(iceberg.VoidTransform{}) }
	p := &Partitioning{specs: map[int]specLayout{}}
	var all []*member
	for _, spec := range slices.SortedFunc(slices.Values(meta.Specs), func(a, b metadata.Spec) int { return b.ID - a.ID }) {
		own := meta.PartitionType(spec)
		p.specs[spec.ID] = specLayout{own: own}
		for i, f := range spec.Fields {
			if _, unknown := own[i].Type.(iceberg.UnknownType); unknown {
				continue
			}
			// v1 tables can give one id to different fields.
			at := slices.IndexFunc(all, func(m *member) bool {
				return m.FieldID == f.FieldID && m.SourceID == f.SourceID &&
					(isVoid(f) || isVoid(m.PartitionField) || m.Transform.String() == f.Transform.String())
			})
			if at < 0 {
				at, all = len(all), append(all, &member{f, iceberg.NestedField{ID: f.FieldID, Name: f.Name, Type: own[i].Type}, map[int]int{}})
			}
			if m := all[at]; !isVoid(f) {
				m.Transform, m.field.Type, m.places[spec.ID] = f.Transform, own[i].Type, i
			}
		}
	}
	next, names, ids := floor, map[string]bool{}, map[int]bool{}
	for _, m := range all {
		next = max(next, m.FieldID+1)
	}
	for _, m := range all { // newest first, so that an old field gives way
		if m.field.ID < floor || ids[m.field.ID] {
			m.field.ID, next = next, next+1
		}
		for names[m.field.Name] {
			m.field.Name = fmt.Sprintf("%s_%d", m.field.Name, m.FieldID)
		}
		names[m.field.Name], ids[m.field.ID] = true, true
	}
	slices.SortStableFunc(all, func(a, b *member) int { return cmp.Compare(a.FieldID, b.FieldID) })
	for _, m := range all {
		p.Fields = append(p.Fields, m.field)
		for id, layout := range p.specs {
			place, ok := m.places[id]
			if !ok {
				place = -1
			}
			layout.places = append(layout.places, place)
			p.specs[id] = layout
		}
	}
	return p
}

// Place returns where unified field i lies in a spec's own tuple, or -1.
func (p *Partitioning) Place(i, specID int) int {
	if layout, ok := p.specs[specID]; ok {
		return layout.places[i]
	}
	return -1
}

// Value returns unified field i of a tuple under a spec.
func (p *Partitioning) Value(i, specID int, tuple []any) any {
	if place := p.Place(i, specID); place >= 0 {
		return tuple[place]
	}
	return nil
}
