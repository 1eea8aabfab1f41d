package changes_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/changes"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/tabletest"
)

// modelDiff subtracts two snapshots' rows, and pairs those that are alone with their key on each side.
func modelDiff(model *tabletest.Table, from, to *tabletest.Snapshot, schema *iceberg.Schema, keyID int, matches func(tabletest.Row) bool) []string {
	counts, keys := map[string]int{}, map[string]string{}
	for sign, snapshot := range map[int]*tabletest.Snapshot{-1: from, 1: to} {
		cells := model.Rows(snapshot, schema)
		for i, row := range model.RowMaps(snapshot, schema) {
			if text := tabletest.Text(schema.Fields(), cells[i:i+1])[0]; matches(row) {
				counts[text] += sign
				keys[text] = fmt.Sprintf("%#v", row[keyID])
			}
		}
	}
	came, went := map[string]int{}, map[string]int{}
	for text, n := range counts {
		came[keys[text]] += max(n, 0)
		went[keys[text]] += max(-n, 0)
	}
	var lines []string
	for text, n := range counts {
		kinds := []string{api.ChangeDelete, api.ChangeInsert}
		if keyID != 0 && came[keys[text]] == 1 && went[keys[text]] == 1 {
			kinds = []string{api.ChangeBefore, api.ChangeAfter}
		}
		lines = slices.Concat(lines, slices.Repeat([]string{kinds[0] + text}, max(-n, 0)), slices.Repeat([]string{kinds[1] + text}, max(n, 0)))
	}
	slices.Sort(lines)
	return lines
}

// lines prints records as modelDiff does, having checked that each update's two rows are adjacent.
func lines(t *testing.T, schema *iceberg.Schema, records [][]any) []string {
	t.Helper()
	var lines []string
	n := schema.NumFields()
	for i, record := range records {
		if (record[n] == api.ChangeBefore) != (i+1 < len(records) && records[i+1][n] == api.ChangeAfter) {
			t.Fatalf("record %d is half of an update: %v", i, record)
		}
		lines = append(lines, record[n].(string)+tabletest.Text(schema.Fields(), [][]any{record[:n]})[0])
	}
	slices.Sort(lines)
	return lines
}

func collect(t *testing.T, stream values.Stream) [][]any {
	t.Helper()
	records, err := tabletest.Collect(stream)
	if err != nil {
		t.Fatal(err)
	}
	return records
}

// randomOptions picks a key, which may have few values, and a memory that may force many passes.
func randomOptions(rng *rand.Rand, schema *iceberg.Schema) (options changes.Options, keyID int) {
	options.Memory = []int64{0, 30_000}[rng.IntN(2)]
	fields := tabletest.Primitives(schema)
	switch key := fields[rng.IntN(len(fields))]; rng.IntN(4) {
	case 0:
		if !strings.Contains(key.Name, ".") {
			options.Key, keyID = []string{key.Name}, key.ID
		}
	case 1, 2:
		options.Key, keyID = []string{"id"}, tabletest.KeyID
	}
	return options, keyID
}

func everyRow(tabletest.Row) bool { return true }

func TestDiffEqualsTheModel(t *testing.T) {
	for seed := range tabletest.Seeds(5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			model, rng := tabletest.Random(t, seed, 12), rand.New(rand.NewPCG(seed, 3))
			table := model.Open()
			for _, to := range model.Snapshots {
				from := model.Snapshots[rng.IntN(len(model.Snapshots))]
				options, keyID := randomOptions(rng, to.Schema)
				diff, err := changes.NewDiff(table, changes.DiffRequest{From: api.ID(from.ID), To: api.ID(to.ID), Options: options})
				if err != nil {
					t.Fatal(err)
				}
				fields := slices.Clone(to.Schema.Fields())
				widen(fields, from.Schema)
				schema := iceberg.NewSchema(0, fields...)
				records := collect(t, diff.Read(t.Context()))
				if d := cmp.Diff(modelDiff(model, from, to, schema, keyID, everyRow), lines(t, schema, records)); d != "" {
					t.Fatalf("diff %d %d with %+v (-want +got):\n%s", from.ID, to.ID, options, d)
				}
				kinds := map[any]int64{}
				for _, record := range records {
					kinds[record[len(fields)]]++
				}
				totals, err := diff.Totals(t.Context())
				if err != nil || totals.Inserted != kinds[api.ChangeInsert] || totals.Deleted != kinds[api.ChangeDelete] || totals.Updated != kinds[api.ChangeAfter] {
					t.Fatalf("totals %+v, %v; want %v", totals, err, kinds)
				}
			}
		})
	}
}

// widen relies on random tables only ever promoting: int, float and decimal(9, 2) are the narrow types.
func widen(fields []iceberg.NestedField, other *iceberg.Schema) {
	for i, f := range fields {
		theirs, shared := other.FindTypeByID(f.ID)
		if s, ok := f.Type.(*iceberg.StructType); ok {
			widen(s.FieldList, other)
		} else if shared && slices.Contains([]string{"int", "float", "decimal(9, 2)", "list<int>"}, values.TypeName(f.Type)) {
			fields[i].Type = theirs
		}
	}
}

func TestBlameEqualsTheModel(t *testing.T) {
	for seed := range tabletest.Seeds(5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			model, rng := tabletest.Random(t, seed, 14), rand.New(rand.NewPCG(seed, 4))
			table, schema := model.Open(), model.Schema()
			for range 4 {
				options, keyID := randomOptions(rng, schema)
				filter := tabletest.RandomFilter(rng, schema, 1)
				options.Where = filter.Text
				blame, err := changes.NewBlame(table, changes.BlameRequest{Options: options})
				if err != nil {
					t.Fatal(err)
				}
				records := collect(t, blame.Read(t.Context()))
				for s := model.Head(); s != nil; s = s.Parent { // newest first, so from the end
					start := len(records)
					for start > 0 && records[start-1][schema.NumFields()+1] == s.ID {
						start--
					}
					if d := cmp.Diff(modelDiff(model, s.Parent, s, schema, keyID, filter.Matches), lines(t, schema, records[start:])); d != "" {
						t.Fatalf("blame at %d with %+v (-want +got):\n%s", s.ID, options, d)
					}
					records = records[:start]
				}
				if len(records) > 0 {
					t.Fatalf("records of other commits, or out of order: %v", records)
				}
			}
		})
	}
}
