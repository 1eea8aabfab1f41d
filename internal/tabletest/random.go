package tabletest

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// KeyID is the field of a [Random] table that is never dropped or null. Its values repeat.
const KeyID = 1

// Random builds a table whose history follows from the seed: appends,
// copy-on-write and merge-on-read changes, equality deletes, compactions,
// duplicate rows, branches, rollbacks, and changes of schema and partition spec.
func Random(t testing.TB, seed uint64, commits int) *Table {
	point := &iceberg.StructType{FieldList: []iceberg.NestedField{Field(10, "x", iceberg.Int32Type{}), Field(11, "label", iceberg.StringType{})}}
	b := New(t, []int{2, 3, 2, 3, 1}[seed%5],
		iceberg.NestedField{ID: KeyID, Name: "id", Type: iceberg.Int32Type{}, Required: true},
		Field(2, "name", iceberg.StringType{}), Field(3, "ratio", iceberg.Float32Type{}), Field(4, "day", iceberg.DateType{}),
		Field(5, "at", iceberg.TimestampTzType{}), Field(6, "price", iceberg.DecimalTypeOf(9, 2)), Field(7, "point", point),
		Field(8, "counts", &iceberg.ListType{ElementID: 12, Element: iceberg.Int32Type{}}), Field(9, "ok", iceberg.BooleanType{}))
	b.FileRows, b.GroupRows, b.PageRows = 12, 6, 2
	b.Misfile = seed%5 == 2
	g := generator{b, rand.New(rand.NewPCG(seed, 1)), 12}
	g.Append(g.rows(20)...)
	for len(b.Snapshots) < commits {
		g.step()
	}
	b.Checkout("main")
	return b
}

type generator struct {
	*Table
	rng    *rand.Rand
	lastID int
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// Value returns one of the few values that [Random] gives a primitive or a list, so that they meet.
func Value(rng *rand.Rand, t iceberg.Type) any {
	n := rng.IntN(40) - 10
	switch t := t.(type) {
	case iceberg.BooleanType:
		return n%2 == 0
	case iceberg.Int32Type, iceberg.Int64Type:
		return promoted(int32(n), t)
	case iceberg.Float32Type, iceberg.Float64Type:
		return promoted(pick(rng, float32(n)/4, float32(n)/4, float32(n)/4, float32(math.NaN()), float32(math.Inf(1))), t)
	case iceberg.DecimalType:
		return decimal128.FromI64(int64(n * 35))
	case iceberg.DateType:
		return int32(n * 20)
	case iceberg.TimestampTzType:
		return int64(n)*9*3_600_000_000 + int64(rng.IntN(3)-1)
	case iceberg.StringType:
		return pick(rng, "", "a", "ab", "abcd", "abcde", "abcdz", "b", "éa", "éaaaaa", "zz")
	case *iceberg.ListType:
		return []any{Value(rng, t.Element), nil}[:rng.IntN(3)]
	}
	return true
}

// Primitives lists the fields outside lists and maps that are not structs, under their dotted names.
func Primitives(schema *iceberg.Schema) []iceberg.NestedField {
	var all []iceberg.NestedField
	for _, f := range schema.Fields() {
		if s, ok := f.Type.(*iceberg.StructType); ok {
			for _, member := range s.FieldList {
				member.Name = f.Name + "." + member.Name
				all = append(all, member)
			}
		} else if values.Children(f.Type) == nil {
			all = append(all, f)
		}
	}
	return all
}

func (g *generator) rows(most int) []Row {
	fields := slices.Concat(g.Schema().Fields(), Primitives(g.Schema()))
	rows := make([]Row, 1+g.rng.IntN(most))
	for i := range rows {
		rows[i] = Row{}
		for _, f := range fields {
			if f.Required || g.rng.IntN(6) > 0 {
				rows[i][f.ID] = Value(g.rng, f.Type)
			}
		}
	}
	if existing := g.RowMaps(g.Head(), g.Schema()); len(existing) > 0 && g.rng.IntN(2) == 0 {
		duplicate := pick(g.rng, existing...)
		rows = append(rows, duplicate, maps.Clone(duplicate))
	}
	if g.rng.IntN(2) == 0 {
		slices.SortStableFunc(rows, func(a, b Row) int { return values.Compare(a[KeyID], b[KeyID]) })
	}
	return rows
}

func (g *generator) edit() Edit {
	match := func(Row) bool { return g.rng.IntN(6) == 0 }
	if g.rng.IntN(3) == 0 {
		return Remove(match)
	}
	f := pick(g.rng, Primitives(g.Schema())...)
	return Set(f.ID, Value(g.rng, f.Type), match)
}

func (g *generator) step() {
	switch choice := g.rng.IntN(18); {
	case choice < 3:
		g.Append(g.rows(15)...)
	case choice < 5 || choice < 10 && g.version == 1:
		g.CopyOnWrite(g.edit())
	case choice < 8:
		g.MergeOnRead(g.edit())
	case choice < 10:
		ids := []int{pick(g.rng, Primitives(g.Schema())...).ID}
		if t, _ := g.Schema().FindTypeByID(ids[0]); g.rng.IntN(2) == 0 || t.Type() == "float" || t.Type() == "double" {
			ids = []int{KeyID}
		} else if ids[0] != KeyID && g.rng.IntN(2) == 0 {
			ids = append(ids, KeyID)
		}
		keys := g.rows(3)
		g.EqualityDelete(ids, keys, g.rng.IntN(2) == 0, keys[:g.rng.IntN(len(keys)+1)]...)
	case choice == 10:
		pick(g.rng, g.Compact, g.RewriteManifests)()
	case choice == 11:
		g.Rollback(pick(g.rng, g.Snapshots...))
	case choice == 12:
		g.Checkout(pick(g.rng, "main", "main", "side"))
	case choice < 15:
		g.changeSpec()
	default:
		g.SetSchema(g.changed(g.Schema().Fields())...)
	}
}

func (g *generator) changeSpec() {
	var partitions []Partition
	for range g.rng.IntN(3) {
		f := pick(g.rng, Primitives(g.Schema())...)
		transforms := []string{"identity", "void"}
		switch f.Type.(type) {
		case iceberg.Int32Type, iceberg.Int64Type:
			transforms = []string{"truncate[10]", "bucket[3]", "identity"}
		case iceberg.StringType:
			transforms = []string{"truncate[2]", "bucket[3]", "identity"}
		case iceberg.DecimalType:
			transforms = []string{"truncate[500]", "bucket[2]"}
		case iceberg.DateType:
			transforms = []string{"year", "month", "day", "bucket[2]"}
		case iceberg.TimestampTzType:
			transforms = []string{"year", "month", "day", "hour"}
		}
		partitions = append(partitions, Partition{f.ID, pick(g.rng, transforms...)})
	}
	g.SetSpec(partitions...)
}

// changed returns a struct's members after one change to them, or to those of a struct among them.
func (g *generator) changed(fields []iceberg.NestedField) []iceberg.NestedField {
	fields = slices.Clone(fields)
	i := g.rng.IntN(len(fields))
	f := &fields[i]
	if s, ok := f.Type.(*iceberg.StructType); ok && g.rng.IntN(4) > 0 {
		f.Type = &iceberg.StructType{FieldList: g.changed(s.FieldList)}
		return fields
	}
	g.lastID++
	fresh := Field(g.lastID, fmt.Sprint("c", g.lastID), pick[iceberg.Type](g.rng, iceberg.Int32Type{}, iceberg.StringType{}))
	if g.version == 3 {
		fresh.InitialDefault = map[string]any{"int": 7, "string": "ab"}[fresh.Type.Type()]
	}
	switch choice := g.rng.IntN(7); {
	case choice == 0:
		return slices.Insert(fields, i, fresh)
	case choice == 1 && f.ID != KeyID:
		f.Name = fresh.Name
	case choice == 2:
		fields[0], fields[i] = fields[i], fields[0]
	case choice == 3 && g.droppable(*f) && len(fields) > 1:
		return slices.Delete(fields, i, i+1)
	case choice == 4 && g.droppable(*f):
		fresh.Name = f.Name
		*f = fresh
	default:
		f.Type = wider(f.Type)
	}
	return fields
}

func (g *generator) droppable(f iceberg.NestedField) bool {
	for _, partition := range g.Specs[len(g.Specs)-1].Fields() {
		if partition.SourceID() == f.ID {
			return false
		}
	}
	return f.ID != KeyID && !slices.ContainsFunc(values.Children(f.Type), func(c iceberg.NestedField) bool { return !g.droppable(c) })
}

func wider(t iceberg.Type) iceberg.Type {
	switch t := t.(type) {
	case iceberg.Int32Type:
		return iceberg.Int64Type{}
	case iceberg.Float32Type:
		return iceberg.Float64Type{}
	case iceberg.DecimalType:
		return iceberg.DecimalTypeOf(20, t.Scale())
	case *iceberg.ListType:
		return &iceberg.ListType{ElementID: t.ElementID, Element: wider(t.Element)}
	}
	return t
}

// Seeds is how many seeds a property test tries: usual, or BERGSCOPE_SEEDS for a longer search.
func Seeds(usual uint64) uint64 {
	if n, err := strconv.ParseUint(os.Getenv("BERGSCOPE_SEEDS"), 10, 64); err == nil {
		return n
	}
	return usual
}
