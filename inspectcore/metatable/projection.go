package metatable

import (
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

func setOf(ids ...int) map[int]bool {
	set := make(map[int]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// walk visits every field at any depth with its full dotted name, and the short
// one that leaves out the "element" or "value" before a struct's members.
func walk(fields []iceberg.NestedField, visit func(f iceberg.NestedField, full, short string)) {
	var descend func(parent iceberg.Type, full, short string)
	descend = func(parent iceberg.Type, full, short string) {
		_, inStruct := parent.(*iceberg.StructType)
		for _, f := range values.Children(parent) {
			visit(f, full+f.Name, short+f.Name)
			below := short + f.Name + "."
			if _, isStruct := f.Type.(*iceberg.StructType); isStruct && !inStruct && f.Name != "key" {
				below = short
			}
			descend(f.Type, full+f.Name+".", below)
		}
	}
	descend(structOf(fields...), "", "")
}

// selectIDs resolves names to field ids, and returns the names it does not know.
func selectIDs(fields []iceberg.NestedField, names []string, ignoreCase bool) (ids map[int]bool, unknown []string, err error) {
	ids = map[int]bool{}
	index := indexNames(fields)
	for _, name := range names {
		if name == "*" {
			for _, f := range fields {
				ids[f.ID] = true
			}
			continue
		}
		found := index.find(name, ignoreCase)
		switch {
		case len(found) == 0:
			unknown = append(unknown, name)
		case len(found) > 1 && found[0].name != found[1].name:
			return nil, nil, api.Errorf(api.Ambiguous, "%q could be the column %q or %q", name, found[0].name, found[1].name).
				Try("Write the name in its exact case.")
		default:
			ids[found[0].id] = true
		}
	}
	return ids, unknown, checkMapKeys(structOf(fields...), ids, "")
}

type namedID struct {
	name string
	id   int
}

// nameIndex holds the fields under their names in lower case.
type nameIndex map[string][]namedID

func indexNames(fields []iceberg.NestedField) nameIndex {
	index := nameIndex{}
	add := func(name string, id int) {
		folded := strings.ToLower(name)
		index[folded] = append(index[folded], namedID{name, id})
	}
	walk(fields, func(f iceberg.NestedField, full, short string) {
		if add(full, f.ID); short != full {
			add(short, f.ID)
		}
	})
	return index
}

// find prefers the name as written, then without quotes, then in another case.
func (index nameIndex) find(name string, ignoreCase bool) []namedID {
	for _, name := range []string{name, strings.NewReplacer(`"`, "", "`", "").Replace(strings.TrimSpace(name))} {
		alike := index[strings.ToLower(name)]
		if i := slices.IndexFunc(alike, func(n namedID) bool { return n.name == name }); i >= 0 {
			return alike[i : i+1]
		}
		if ignoreCase && len(alike) > 0 {
			return alike
		}
	}
	return nil
}

// checkMapKeys refuses a map's key without its value, which would be no map.
func checkMapKeys(t iceberg.Type, ids map[int]bool, prefix string) error {
	if m, ok := t.(*iceberg.MapType); ok {
		_, key := pruneField(m.KeyField(), ids)
		if _, value := pruneField(m.ValueField(), ids); key && !value {
			name := strings.TrimSuffix(prefix, ".")
			return api.Errorf(api.BadArgument, "the keys of the map %s cannot be selected alone", name).
				Try("Select %s or %s.value, which gives the whole map.", name, name)
		}
	}
	for _, f := range values.Children(t) {
		if ids[f.ID] {
			continue
		}
		if err := checkMapKeys(f.Type, ids, prefix+f.Name+"."); err != nil {
			return err
		}
	}
	return nil
}

// prune keeps the fields with the given ids, whole, and what leads to them.
func prune(fields []iceberg.NestedField, ids map[int]bool) []iceberg.NestedField {
	var kept []iceberg.NestedField
	for _, f := range fields {
		if f, ok := pruneField(f, ids); ok {
			kept = append(kept, f)
		}
	}
	return kept
}

func pruneField(f iceberg.NestedField, ids map[int]bool) (iceberg.NestedField, bool) {
	if ids[f.ID] {
		return f, true
	}
	switch t := f.Type.(type) {
	case *iceberg.StructType:
		members := prune(t.FieldList, ids)
		f.Type = structOf(members...)
		return f, len(members) > 0
	case *iceberg.ListType:
		element, ok := pruneField(t.ElementField(), ids)
		list := *t
		list.Element, f.Type = element.Type, &list
		return f, ok
	case *iceberg.MapType:
		value, ok := pruneField(t.ValueField(), ids)
		m := *t
		m.ValueType, f.Type = value.Type, &m
		return f, ok
	}
	return f, false
}

// checkProjection checks that wanted is a part of have.
func checkProjection(have, wanted []iceberg.NestedField, prefix string) error {
	refuse := func(format string, args ...any) error {
		return api.Errorf(api.BadArgument, format, args...).Try("Take the projection's fields from the table's Schema.")
	}
	seen := map[string]bool{}
	for _, w := range wanted {
		name := prefix + w.Name
		i := slices.IndexFunc(have, func(f iceberg.NestedField) bool { return f.Name == w.Name })
		switch {
		case i < 0:
			return refuse("there is no column %s", name)
		case seen[w.Name]:
			return refuse("the column %s is projected twice", name)
		case w.ID != have[i].ID:
			return refuse("the column %s has the field id %d, not %d", name, have[i].ID, w.ID)
		case w.Required && !have[i].Required:
			return refuse("the column %s can be null, so it cannot be required", name)
		case !sameKind(have[i].Type, w.Type):
			return refuse("the column %s is %.80s, not %.80s", name, values.TypeName(have[i].Type), values.TypeName(w.Type))
		}
		seen[w.Name] = true
		if err := checkProjection(values.Children(have[i].Type), values.Children(w.Type), name+"."); err != nil {
			return err
		}
	}
	return nil
}

// sameKind compares primitives exactly, and nested types apart from their children.
func sameKind(have, wanted iceberg.Type) bool {
	if _, nested := have.(iceberg.NestedType); nested && wanted != nil {
		return have.Type() == wanted.Type()
	}
	return wanted != nil && have.Equals(wanted)
}

func hasID(id int) func(iceberg.NestedField) bool {
	return func(f iceberg.NestedField) bool { return f.ID == id }
}

// leavesOf cuts fields down to the needed ones, where needs names every depth.
func leavesOf(fields []iceberg.NestedField, needs map[int]bool) []iceberg.NestedField {
	leaves := map[int]bool{}
	walk(fields, func(f iceberg.NestedField, _, _ string) {
		leaves[f.ID] = needs[f.ID] && !slices.ContainsFunc(values.Children(f.Type), func(c iceberg.NestedField) bool { return needs[c.ID] })
	})
	return prune(fields, leaves)
}
