package rows

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// How tells where a file's values of a field come from.
type How string

// The sources of a value, in the order they are tried.
const (
	ByFieldID      How = "stored"
	FromPartition  How = "partition"
	ByNameMapping  How = "name_mapping"
	ByPosition     How = "position"
	InitialDefault How = "initial_default"
	Absent         How = "absent" // null, since the file lacks the column
	Computed       How = "metadata"
)

// binding says how to get one field's values from one file.
type binding struct {
	field    iceberg.NestedField
	dataType arrow.DataType
	how      How

	stored   *datafile.Field // nil if the file does not supply it
	slot     int             // its place among the siblings that are decoded
	constant any             // the value, if stored is nil
	children []*binding
}

// matcher binds a schema to one file.
type matcher struct {
	names    *naming
	identity map[int]any // the file's identity partition values, by source id
}

func newMatcher(names *naming, file *manifest.Entry) matcher {
	m := matcher{names: names}
	spec, _ := names.meta.Spec(file.SpecID)
	for i, f := range spec.Fields {
		if _, identity := f.Transform.(iceberg.IdentityTransform); identity && i < len(file.Partition) {
			if m.identity == nil {
				m.identity = map[int]any{}
			}
			m.identity[f.SourceID] = file.Partition[i]
		}
	}
	return m
}

// members binds the wanted members of a struct, and lists what to decode for them.
func (m matcher) members(parent int, wanted []iceberg.NestedField, stored []datafile.Field) ([]*binding, []datafile.Column, error) {
	byID, inferred, inferredHow, err := m.names.find(parent, stored)
	if err != nil {
		return nil, nil, err
	}
	bindings := make([]*binding, len(wanted))
	var decode []datafile.Column
	for i, field := range wanted {
		index, found := byID[field.ID]
		how := ByFieldID
		if _, partitioned := m.identity[field.ID]; !found && !partitioned {
			index, found = inferred[field.ID]
			how = inferredHow
		}
		if !found || isUnknown(field.Type) || isUnknown(stored[index].Type) {
			if bindings[i], err = m.lacking(field); err != nil {
				return nil, nil, err
			}
			continue
		}
		b, column, err := m.stored(field, stored, index, how)
		if err != nil {
			return nil, nil, err
		}
		b.slot = len(decode)
		bindings[i], decode = b, append(decode, column)
	}
	return bindings, decode, nil
}

func (m matcher) stored(field iceberg.NestedField, siblings []datafile.Field, index int, how How) (*binding, datafile.Column, error) {
	stored := &siblings[index]
	b := &binding{field: field, dataType: values.ArrowType(field.Type), how: how, stored: stored}
	column := datafile.Column{Index: index, Field: field}
	_, isVariant := field.Type.(iceberg.VariantType)
	if kind := kindOf(field.Type); kind != stored.Kind && (!isVariant || stored.Kind != datafile.Struct) {
		return nil, column, api.Errorf(api.Corrupt, "the column %q is stored as %s, which cannot be read as %s",
			field.Name, values.TypeName(storedType(*stored)), values.TypeName(field.Type)).Try(tryAnotherSchema)
	}
	var err error
	switch t := field.Type.(type) {
	case *iceberg.StructType:
		b.children, column.Children, err = m.members(field.ID, t.FieldList, stored.Children)
		if len(column.Children) == 0 { // only a member can tell which structs are null
			column.Children = cheapestMember(stored.Children)
		}
	case iceberg.NestedType:
		for i, child := range t.Fields() {
			childBinding, childColumn, err := m.stored(child, stored.Children, i, how)
			if err != nil {
				return nil, column, err
			}
			childBinding.slot = i
			b.children, column.Children = append(b.children, childBinding), append(column.Children, childColumn)
		}
	}
	return b, column, err
}

const tryAnotherSchema = "Leave the column out, or read under a schema that has it as stored."

// lacking binds a field that the file does not supply.
func (m matcher) lacking(field iceberg.NestedField) (*binding, error) {
	b := &binding{field: field, dataType: values.ArrowType(field.Type), how: Absent}
	var err error
	if v, ok := m.identity[field.ID]; ok {
		b.how = FromPartition
		b.constant, err = m.partitionValue(field, v)
		return b, err
	}
	if field.InitialDefault != nil {
		b.how = InitialDefault
		if b.constant, err = values.Default(field.Type, field.InitialDefault); err != nil {
			return nil, api.Errorf(api.Corrupt, "the initial-default of %q is unusable: %s", field.Name, api.AsError(err).Cause).
				Try("Leave the column out, or correct the default.")
		}
	}
	t, isStruct := field.Type.(*iceberg.StructType)
	if !isStruct {
		return b, nil
	}
	// A partition value inside a struct shows that the struct was there.
	members, present := make([]any, len(t.FieldList)), false
	for i, member := range t.FieldList {
		child, err := m.lacking(member)
		if err != nil {
			return nil, err
		}
		members[i], present = child.constant, present || child.how == FromPartition && child.constant != nil
	}
	if present {
		b.how, b.constant = FromPartition, members
	}
	return b, nil
}

// partitionValue turns a value of the column's newest type back into the type it is read as.
func (m matcher) partitionValue(field iceberg.NestedField, v any) (any, error) {
	switch field.Type.(type) {
	case iceberg.UnknownType:
		return nil, nil
	case iceberg.Int32Type:
		if wide, ok := v.(int64); ok {
			return castValue(wide, iceberg.Int64Type{}, field.Type)
		}
	case iceberg.Float32Type:
		if wide, ok := v.(float64); ok {
			return float32(wide), nil
		}
	}
	return v, nil
}

func cheapestMember(stored []datafile.Field) []datafile.Column {
	if len(stored) == 0 {
		return nil
	}
	index := slices.IndexFunc(stored, func(f datafile.Field) bool { return f.Kind == datafile.Primitive && f.Type != nil })
	return []datafile.Column{probe(stored, max(index, 0))}
}

// probe asks for as little of a field as shows its nulls.
func probe(siblings []datafile.Field, index int) datafile.Column {
	stored := siblings[index]
	column := datafile.Column{Index: index, Field: iceberg.NestedField{ID: datafile.NoID, Name: stored.Name, Type: storedType(stored)}}
	if stored.Kind == datafile.Struct {
		column.Children = cheapestMember(stored.Children)
		return column
	}
	for i := range stored.Children {
		column.Children = append(column.Children, probe(stored.Children, i))
	}
	return column
}

// storedType is the Iceberg type nearest to what the file has.
func storedType(f datafile.Field) iceberg.Type {
	switch f.Kind {
	case datafile.Struct:
		t := &iceberg.StructType{}
		for _, member := range f.Children {
			t.FieldList = append(t.FieldList, iceberg.NestedField{ID: member.ID, Name: member.Name, Type: storedType(member)})
		}
		return t
	case datafile.List:
		return &iceberg.ListType{Element: storedType(f.Children[0])}
	case datafile.Map:
		return &iceberg.MapType{KeyType: storedType(f.Children[0]), ValueType: storedType(f.Children[1])}
	}
	return f.Type
}

func kindOf(t iceberg.Type) datafile.Kind {
	switch t.(type) {
	case *iceberg.StructType:
		return datafile.Struct
	case *iceberg.ListType:
		return datafile.List
	case *iceberg.MapType:
		return datafile.Map
	}
	return datafile.Primitive
}

func isUnknown(t iceberg.Type) bool {
	_, unknown := t.(iceberg.UnknownType)
	return unknown
}

// findBinding looks through structs for the binding of a field id. A member of
// a struct that the file lacks has none.
func findBinding(bindings []*binding, id int) *binding {
	for _, b := range bindings {
		if b.field.ID == id {
			return b
		}
		if found := findBinding(b.children, id); found != nil {
			return found
		}
	}
	return nil
}
