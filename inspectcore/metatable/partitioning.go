package metatable

import (
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// firstPartitionID is above the ids of the tables' fixed columns.
const firstPartitionID = 1000

// partitioning adds what scans need to the struct that unifies the table's specs.
type partitioning struct {
	*manifest.Partitioning
	meta *metadata.Metadata
}

func unify(meta *metadata.Metadata, floor int) *partitioning {
	return &partitioning{manifest.Unify(meta, floor), meta}
}

// nextID is an id above those of the partition fields.
func (p *partitioning) nextID() int {
	next := firstPartitionID
	for _, f := range p.Fields {
		next = max(next, f.ID+1)
	}
	return next
}

// partitionColumn is the unified struct, or no column if the table was never partitioned.
func partitionColumn[R any](p *partitioning, id int, tuple func(R) (specID int, values []any)) columns[R] {
	if len(p.Fields) == 0 {
		return nil
	}
	cs := make(columns[R], len(p.Fields))
	for i, f := range p.Fields {
		cs[i] = valueColumn(f, func(row R) any {
			specID, values := tuple(row)
			return p.Value(i, specID, values)
		})
	}
	return columns[R]{structColumn(required(id, "partition", nil), cs)}
}

// stats describes a manifest's partitions by unified field id.
func (p *partitioning) stats(m *manifest.File, fieldID int) values.Stats {
	return p.unified(m.SpecID, fieldID, m.PartitionStats)
}

// unified asks for a unified field's statistics in the terms of one spec.
func (p *partitioning) unified(specID, fieldID int, stats func([]iceberg.NestedField) values.StatsFunc) values.Stats {
	i := slices.IndexFunc(p.Fields, hasID(fieldID))
	spec, known := p.meta.Spec(specID)
	if !known || i < 0 {
		return values.Unknown()
	}
	own, place := p.Own(specID), p.Place(i, specID)
	if place < 0 {
		return values.Stats{Values: 1, Nulls: 1}
	}
	if _, opaque := spec.Fields[place].Transform.(iceberg.UnknownTransform); opaque {
		return values.Unknown() // its bounds are of a type that is not known either
	}
	return stats(own)(own[place].ID)
}

// shared returns the tuple that a manifest's summaries prove all its entries to
// have, as far as the needed fields go.
func (p *partitioning) shared(m *manifest.File, needs map[int]bool) ([]any, bool) {
	tuple := make([]any, len(p.Own(m.SpecID)))
	for i, f := range p.Fields {
		if !needs[f.ID] {
			continue
		}
		s := p.stats(m, f.ID)
		switch s.Lower.(type) {
		case float32, float64: // equal bounds do not tell 0 from -0
			return nil, false
		case nil:
			if s.Values != 1 || s.Nulls != 1 {
				return nil, false
			}
		default:
			if s.Nulls != 0 || values.Compare(s.Lower, s.Upper) != 0 || !fits(f.Type, s.Lower) {
				return nil, false
			}
			tuple[p.Place(i, m.SpecID)] = s.Lower
		}
	}
	return tuple, true
}

// fits is false for a bound of a fixed type that was truncated.
func fits(t iceberg.Type, v any) bool {
	fixed, ok := t.(iceberg.FixedType)
	return !ok || len(v.([]byte)) == fixed.Len()
}

func exactly(v any) values.Stats { return values.Stats{Lower: v, Upper: v, Values: 1} }
