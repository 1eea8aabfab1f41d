package tableops

import (
	"bytes"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

// merger makes whole rows of incoming ones, which may omit any column or
// struct member. Each goroutine needs its own.
type merger struct {
	// text is set where the rows came as text, which spells a variant's value but not its exact types.
	text bool
	a, b []byte
}

// row returns the incoming row with what it omits taken from old, or from the
// write defaults where old is nil. Neither argument is changed.
func (m *merger) row(fields []iceberg.NestedField, incoming, old []any) ([]any, error) {
	merged := make([]any, len(fields))
	for i, field := range fields {
		var err error
		_, omitted := incoming[i].(input.Omitted)
		switch {
		case omitted && old != nil:
			merged[i] = old[i]
		case omitted && field.WriteDefault != nil:
			merged[i], err = values.WriteDefault(field.Type, field.WriteDefault)
		case omitted:
		case old != nil:
			merged[i], err = m.value(field.Type, incoming[i], old[i])
		default:
			merged[i], err = m.value(field.Type, incoming[i], nil)
		}
		if err != nil {
			return nil, input.InColumn(field.Name, err)
		}
	}
	return merged, nil
}

func (m *merger) value(t iceberg.Type, incoming, old any) (_ any, err error) {
	if incoming == nil {
		return nil, nil
	}
	switch t := t.(type) {
	case *iceberg.StructType:
		oldMembers, _ := old.([]any)
		if partial, ok := incoming.(input.Partial); ok {
			if old == nil && holdsNothing(partial) {
				return nil, nil
			}
			return m.row(t.FieldList, partial, oldMembers)
		}
		return m.row(t.FieldList, incoming.([]any), oldMembers)
	case *iceberg.ListType:
		list := slices.Clone(incoming.([]any))
		for i := 0; i < len(list) && err == nil; i++ { // elements have no identity, so nothing old is kept in them
			list[i], err = m.value(t.Element, list[i], nil)
		}
		return m.unlessRespelled(t, list, old), err
	case *iceberg.MapType:
		entries := slices.Clone(incoming.([]values.Entry))
		for i := 0; i < len(entries) && err == nil; i++ {
			if entries[i].Key, err = m.value(t.KeyType, entries[i].Key, nil); err == nil {
				entries[i].Value, err = m.value(t.ValueType, entries[i].Value, nil)
			}
		}
		return m.unlessRespelled(t, entries, old), err
	case iceberg.VariantType:
		return m.unlessRespelled(t, incoming, old), nil
	case iceberg.GeometryType, iceberg.GeographyType:
		if stored, ok := old.([]byte); !ok || !bytes.Equal(stored, incoming.([]byte)) {
			return input.StandardWKB(incoming.([]byte))
		}
	}
	return incoming, nil
}

func holdsNothing(members input.Partial) bool {
	return !slices.ContainsFunc(members, func(member any) bool {
		if nested, ok := member.(input.Partial); ok {
			return !holdsNothing(nested)
		}
		return member != nil && member != input.Omitted{}
	})
}

// unlessRespelled keeps the old value where the incoming one is just its export.
func (m *merger) unlessRespelled(t iceberg.Type, incoming, old any) any {
	if m.text && old != nil && holdsVariant(t) {
		if exported, err := input.ThroughText(t, old); err == nil && values.Text(t, exported) == values.Text(t, incoming) {
			return old
		}
	}
	return incoming
}

func holdsVariant(t iceberg.Type) bool {
	return t.Equals(iceberg.VariantType{}) || slices.ContainsFunc(values.Children(t), func(f iceberg.NestedField) bool { return holdsVariant(f.Type) })
}

// same reports whether two whole rows hold the same values.
func (m *merger) same(fields []iceberg.NestedField, a, b []any) bool {
	for i, field := range fields {
		m.a, m.b = values.AppendValueKey(m.a[:0], a[i]), values.AppendValueKey(m.b[:0], b[i])
		if bytes.Equal(m.a, m.b) {
			continue
		}
		if _, isList := a[i].([]any); !isList || b[i] == nil {
			if _, isMap := a[i].([]values.Entry); !isMap || b[i] == nil {
				return false
			}
		}
		// Only an array knows a variant, whose bytes may differ for one value.
		both := values.Array(values.ArrowType(field.Type), a[i], b[i])
		if !bytes.Equal(values.AppendKey(m.a[:0], both, 0), values.AppendKey(m.b[:0], both, 1)) {
			return false
		}
	}
	return true
}
