package tabletest

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// Filter is an EXPR beside the plain meaning of it.
type Filter struct {
	Text  string
	truth func(Row) truth
}

// truth is ordered so that AND is min, OR is max and NOT is negation.
type truth int

const (
	no truth = iota - 1
	null
	yes
)

func truthOf(holds bool) truth {
	if holds {
		return yes
	}
	return no
}

// Matches reports whether the filter is true of a row of [Table.RowMaps].
func (f Filter) Matches(row Row) bool { return f.truth(row) == yes }

// RandomFilter returns a filter on the schema of a [Random] table, of at most the given depth.
func RandomFilter(rng *rand.Rand, schema *iceberg.Schema, depth int) Filter {
	if depth == 0 || rng.IntN(3) == 0 {
		return randomTest(rng, pick(rng, Primitives(schema)...))
	}
	a, b := RandomFilter(rng, schema, depth-1), RandomFilter(rng, schema, depth-1)
	return pick(rng,
		Filter{"(" + a.Text + " AND " + b.Text + ")", func(r Row) truth { return min(a.truth(r), b.truth(r)) }},
		Filter{"(" + a.Text + " OR " + b.Text + ")", func(r Row) truth { return max(a.truth(r), b.truth(r)) }},
		Filter{"NOT " + a.Text, func(r Row) truth { return -a.truth(r) }})
}

func randomTest(rng *rand.Rand, f iceberg.NestedField) Filter {
	x, y := Value(rng, f.Type), Value(rng, f.Type)
	literal := func(v any) string { return "'" + values.Text(f.Type, v) + "'" }
	test := func(text string, holds func(v any) bool) Filter {
		return Filter{f.Name + " " + text, func(r Row) truth {
			if r[f.ID] == nil {
				return null
			}
			return truthOf(holds(r[f.ID]))
		}}
	}
	compare := func(op string, orders ...int) Filter {
		return test(op+" "+literal(x), func(v any) bool { return slices.Contains(orders, values.Compare(v, x)) })
	}
	choices := []Filter{
		compare("=", 0), compare("<>", -1, 1), compare("<", -1), compare("<=", -1, 0), compare(">", 1), compare(">=", 0, 1),
		test("IN ("+literal(x)+", "+literal(y)+")", func(v any) bool { return values.Compare(v, x) == 0 || values.Compare(v, y) == 0 }),
		test("BETWEEN "+literal(x)+" AND "+literal(y), func(v any) bool { return values.Compare(v, x) >= 0 && values.Compare(v, y) <= 0 }),
		{f.Name + " IS NULL", func(r Row) truth { return truthOf(r[f.ID] == nil) }},
	}
	if prefix, ok := x.(string); ok {
		like := test("LIKE '"+prefix+"%'", func(v any) bool { return strings.HasPrefix(v.(string), prefix) })
		choices = append(choices, like, like, like)
	}
	return pick(rng, choices...)
}
