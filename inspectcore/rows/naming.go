package rows

import (
	"maps"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// topLevel stands for the parent of a top-level field.
const topLevel = -1

// naming finds the field ids of columns that a file does not number.
type naming struct {
	meta *metadata.Metadata

	mapped     map[int]map[string]int // by parent id and name; nil if the table has no mapping
	mappedIDs  map[int]bool
	mappingErr error // it matters only to a file that needs the mapping

	everyMember  func() map[int][]int // the ids that each struct has ever held, ascending
	partitioning func() *manifest.Partitioning
	columns      sync.Map // what newest has found
}

func newNaming(meta *metadata.Metadata) *naming {
	n := &naming{meta: meta, everyMember: sync.OnceValue(func() map[int][]int { return membersEver(meta) })}
	n.partitioning = sync.OnceValue(func() *manifest.Partitioning { return manifest.Unify(meta, firstMetadataID) })
	mapping, err := meta.NameMapping()
	if n.mappingErr = err; len(mapping) > 0 {
		n.mapped, n.mappedIDs = map[int]map[string]int{}, map[int]bool{}
		n.index(topLevel, mapping)
	}
	return n
}

func (n *naming) index(parent int, fields []iceberg.MappedField) {
	byName := map[string]int{}
	for _, f := range fields {
		if f.FieldID == nil {
			continue
		}
		for _, name := range f.Names {
			byName[name] = *f.FieldID
		}
		n.mappedIDs[*f.FieldID] = true
		n.index(*f.FieldID, f.Fields)
	}
	n.mapped[parent] = byName
}

// find returns the places of a struct's stored members: by the ids that the
// file records, and by those inferred for the rest.
func (n *naming) find(parent int, stored []datafile.Field) (byID map[int]int, inferred map[int]int, how How, err error) {
	byID, inferred = map[int]int{}, map[int]int{}
	for i, f := range slices.Backward(stored) { // of two with one id, the first wins
		if f.ID != datafile.NoID {
			byID[f.ID] = i
		} else if id, ok := n.mapped[parent][f.Name]; ok {
			inferred[id] = i
		}
	}
	if n.mapped != nil || len(byID) > 0 || len(stored) == 0 {
		return byID, inferred, ByNameMapping, nil
	}
	for i, id := range n.positions(parent, len(stored)) {
		if i < len(stored) {
			inferred[id] = i
		}
	}
	return byID, inferred, ByPosition, n.mappingErr
}

// positions returns the ids of a struct's members as they stood when files
// without ids came in. Ids are given out in order, so that survives moves and drops.
func (n *naming) positions(parent, stored int) []int {
	ids := n.everyMember()[parent]
	if parent != topLevel || len(ids) == 0 || ids[0] < 1 || stored <= len(ids) && ids[len(ids)-1] > 2*stored {
		return ids
	}
	// An id that no schema knows is a column dropped before the oldest schema that is kept.
	var withDropped []int
	for id := 1; id <= ids[len(ids)-1] && len(withDropped) < stored; id++ {
		if _, known := n.meta.Field(id); !known || slices.Contains(ids, id) {
			withDropped = append(withDropped, id)
		}
	}
	return withDropped
}

func membersEver(meta *metadata.Metadata) map[int][]int {
	seen := map[int]map[int]bool{}
	var visit func(parent int, fields []iceberg.NestedField)
	visit = func(parent int, fields []iceberg.NestedField) {
		for _, f := range fields {
			if seen[parent] == nil {
				seen[parent] = map[int]bool{}
			}
			seen[parent][f.ID] = true
			visit(f.ID, values.Children(f.Type))
		}
	}
	for _, schema := range meta.Schemas {
		visit(topLevel, schema.Fields())
	}
	members := map[int][]int{}
	for parent, ids := range seen {
		members[parent] = slices.Sorted(maps.Keys(ids))
	}
	return members
}

// newest remembers [NewestColumn].
func (n *naming) newest(id int) expr.Column {
	if column, ok := n.columns.Load(id); ok {
		return column.(expr.Column)
	}
	column := NewestColumn(n.meta, id)
	n.columns.Store(id, column)
	return column
}

// NewestColumn returns a column where the newest schema that has it puts it, in its widest type, or nil.
func NewestColumn(meta *metadata.Metadata, id int) expr.Column {
	column := expr.ByID(meta.CurrentSchema().Fields(), id)
	for i := len(meta.Schemas) - 1; i >= 0 && column == nil; i-- {
		column = expr.ByID(meta.Schemas[i].Fields(), id)
	}
	if widest, ok := meta.Field(id); ok && column != nil {
		column[len(column)-1] = widest
	}
	return column
}

// stats returns a file's statistics for a column, as far as they describe what a read gives.
func (n *naming) stats(file *manifest.Entry, id int, t iceberg.Type) values.Stats {
	s := file.Stats(id, t)
	if n.mapped != nil && !n.mappedIDs[id] {
		// The mapping may have lost the column since the file was measured, which leaves it null.
		s.Nulls = manifest.Unknown
	}
	return s
}
