package changes_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"
	"github.com/google/go-cmp/cmp"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/changes"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/tabletest"
)

type row = tabletest.Row

var (
	integer = iceberg.Int32Type{}
	text    = iceberg.StringType{}
)

func withID(ids ...int32) func(row) bool {
	return func(r row) bool { return slices.Contains(ids, r[1].(int32)) }
}

// orders has n rows with the ids from 0, in files of ten.
func orders(t *testing.T, version int, n int32) *tabletest.Table {
	model := tabletest.New(t, version, tabletest.Field(1, "id", integer), tabletest.Field(2, "status", text), tabletest.Field(3, "total", integer))
	model.FileRows = 10
	var all []row
	for id := range n {
		all = append(all, row{1: id, 2: "new", 3: 10 * id})
	}
	model.Append(all...)
	return model
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// heard is what a read reports beside its records.
type heard struct {
	sync.Mutex
	notes []string
	steps []api.Progress
}

type answer interface {
	Schema() *arrow.Schema
	Read(context.Context) values.Stream
}

// expect compares records, as JSON arrays and in order.
func expect(t *testing.T, a answer, want ...string) *heard {
	t.Helper()
	h := &heard{}
	ctx := progress.Observe(t.Context(), progress.Observer{
		Note: func(note string) { h.notes = append(h.notes, note) },
		Step: func(step api.Progress) { h.Lock(); defer h.Unlock(); h.steps = append(h.steps, step) },
	})
	if d := cmp.Diff(append([]string{}, want...), tabletest.JSON(a.Schema(), collect(t, a.Read(ctx)))); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
	return h
}

func lastCommit(table *source.Table, options changes.Options) *changes.Diff {
	return must(changes.NewDiff(table, changes.DiffRequest{Options: options}))
}

func TestUpdatesAndTheirTotals(t *testing.T) {
	model := orders(t, 2, 30)
	model.Schema().IdentifierFieldIDs = []int{1}
	model.Tag("start")
	model.CopyOnWrite(tabletest.Set(2, "paid", withID(3, 4)))
	model.MergeOnRead(tabletest.Set(3, nil, withID(4)))
	model.MergeOnRead(tabletest.Remove(withID(12)))
	model.Append(row{1: int32(30), 2: "new"})
	table := model.Open()

	diff := must(changes.NewDiff(table, changes.DiffRequest{From: "start", To: "main", AutoKey: true, Lines: true}))
	expect(t, diff,
		`[3,"paid",30,"UPDATE","1",null,"new",null]`,
		`[4,"paid",null,"UPDATE","1,2",null,"new",40]`,
		`[12,"new",120,"DELETE",null,null,null,null]`,
		`[30,"new",null,"INSERT",null,null,null,null]`)
	want := api.DiffTotals{
		From: api.ID(model.Snapshots[0].ID), To: api.ID(model.Head().ID), Key: []string{"id"}, Identifier: []string{"id"},
		Inserted: 1, Deleted: 1, Updated: 2, Files: 5,
		Columns: []api.ColumnChanges{{Name: "status", FieldID: 2, Rows: 2}, {Name: "total", FieldID: 3, Rows: 1}},
	}
	if d := cmp.Diff(want, must(diff.Totals(t.Context()))); d != "" {
		t.Errorf("totals (-want +got):\n%s", d)
	}
	expect(t, must(changes.NewDiff(table, changes.DiffRequest{From: "start", Select: []string{"total"}, Key: []string{"id"}, Where: "id < 10"})),
		`[40,4,"UPDATE_BEFORE"]`, `[null,4,"UPDATE_AFTER"]`)
}

func TestColumnsThatOnlyTheOlderSideHasAreNamed(t *testing.T) {
	model := orders(t, 2, 2)
	model.SetSchema(tabletest.Field(1, "id", iceberg.Int64Type{}), tabletest.Field(2, "state", text))
	model.Compact()
	if h := expect(t, lastCommit(model.Open(), changes.Options{})); len(h.notes) != 1 || !strings.Contains(h.notes[0], "total") {
		t.Errorf("the notes are %q; want one that names total", h.notes)
	}
}

func TestADiffOpensOnlyTheFilesThatDiffer(t *testing.T) {
	for name, commit := range map[string]func(*tabletest.Table) *tabletest.Snapshot{
		"copy on write": func(m *tabletest.Table) *tabletest.Snapshot { return m.CopyOnWrite(tabletest.Remove(withID(42))) },
		"merge on read": func(m *tabletest.Table) *tabletest.Snapshot { return m.MergeOnRead(tabletest.Remove(withID(42))) },
		"equality": func(m *tabletest.Table) *tabletest.Snapshot {
			return m.EqualityDelete([]int{1}, []row{{1: int32(42)}}, true)
		},
	} {
		for _, version := range []int{2, 3} {
			t.Run(fmt.Sprint(name, " in v", version), func(t *testing.T) {
				model := orders(t, version, 100)
				model.MergeOnRead(tabletest.Remove(withID(7)))
				want := append([]string{model.Snapshots[0].Added[4]}, commit(model).Added...)
				table, reads := model.Watch()
				if expect(t, lastCommit(table, changes.Options{}), `[42,"new",420,"DELETE"]`); !slices.Equal(reads.Paths(), want) {
					t.Errorf("it read %q; want %q", reads.Paths(), want)
				}
			})
		}
	}
}

// However often a rewrite overflows the memory, only what it changed costs another pass.
func TestAShuffledRewriteIsReadAtMostTwice(t *testing.T) {
	const n = 4000
	for changed, passes := range []int{1, 2} {
		model := orders(t, 2, 0)
		model.FileRows = n
		all := make([]row, n)
		for i := range all {
			all[i] = row{1: int32(i), 2: "new"}
		}
		model.Append(all...)
		shuffled, want := rand.New(rand.NewPCG(1, 1)).Perm(n), []string{`[8,"new",null,"UPDATE_BEFORE"]`, `[8,"paid",null,"UPDATE_AFTER"]`}
		model.CopyOnWrite(func(r row) ([]row, bool) {
			if r[1] = int32(shuffled[r[1].(int32)]); changed > 0 && r[1] == int32(8) {
				r[2] = "paid"
			}
			return []row{r}, true
		})
		h := expect(t, lastCommit(model.Open(), changes.Options{Key: []string{"id"}, Memory: 30_000}), want[:2*changed]...)
		if ends := slices.DeleteFunc(h.steps, func(s api.Progress) bool { return s.Stage != "rows" || s.Done < 2*n }); len(ends) != passes {
			t.Errorf("with %d rows changed it took %d passes; want %d", changed, len(ends), passes)
		}
	}
}

func TestBlameNamesEachCommitAndOpensOnlyFilesThatCanHoldTheKey(t *testing.T) {
	model := orders(t, 2, 50)
	model.Summary = map[string]string{"engine-name": "spark", "engine-version": "3.5.1", "spark.app.id": "app-7"}
	paid := model.CopyOnWrite(tabletest.Set(2, "paid", withID(23)))
	neighbour := model.CopyOnWrite(tabletest.Set(2, "paid", withID(24)))
	model.CopyOnWrite(tabletest.Set(2, "paid", withID(45)))
	table, reads := model.Watch()

	options := changes.Options{Where: "id = 23", Select: []string{"status"}, Key: []string{"id"}, Details: true}
	by := fmt.Sprintf(`"%d","2023-11-14T22:15:20.001000+00:00","overwrite","spark 3.5.1","app-7"]`, paid.ID)
	h := expect(t, must(changes.NewBlame(table, changes.BlameRequest{Options: options})),
		fmt.Sprintf(`["new",23,"INSERT","%d","2023-11-14T22:14:20.000000+00:00","append",null,null]`, model.Snapshots[0].ID),
		`["new",23,"UPDATE_BEFORE",`+by, `["paid",23,"UPDATE_AFTER",`+by)
	if want := []string{model.Snapshots[0].Added[2], paid.Added[0], neighbour.Added[0]}; !slices.Equal(reads.Paths(), want) {
		t.Errorf("it read %q; want %q", reads.Paths(), want)
	}
	if want := (api.Progress{Stage: "commits", Done: 4, Total: 4}); len(h.steps) != 4 || h.steps[3] != want || h.notes != nil {
		t.Errorf("it reported %v and %q", h.steps, h.notes)
	}
}

func TestExpiredHistory(t *testing.T) {
	model := orders(t, 2, 2)
	oldest := model.Append(row{1: int32(2)})
	deleted := model.MergeOnRead(tabletest.Remove(withID(1)))
	model.Snapshots[0].Expired = true
	table := model.Open()

	h := expect(t, must(changes.NewBlame(table, changes.BlameRequest{Where: "id > 0", Select: []string{"id"}})),
		`[1,"INSERT",null]`, fmt.Sprintf(`[2,"INSERT","%d"]`, oldest.ID), fmt.Sprintf(`[1,"DELETE","%d"]`, deleted.ID))
	if len(h.notes) != 1 || !strings.Contains(h.notes[0], "before snapshot "+api.ID(oldest.ID)) {
		t.Errorf("the notes are %q; want one that says where history ends", h.notes)
	}
	if _, err := changes.NewDiff(table, changes.DiffRequest{To: api.ID(oldest.ID)}); err == nil || !strings.Contains(err.Error(), "has expired") {
		t.Errorf("the changes of a commit whose parent has expired gave %v", err)
	}
}

func TestAMissingFileEndsADiffAndABlameByName(t *testing.T) {
	model := orders(t, 2, 20)
	lost := model.Compact().Added[1]
	delete(model.Files, strings.TrimPrefix(lost, tabletest.Location+"/"))
	table := model.Open()
	for _, a := range []answer{lastCommit(table, changes.Options{}), must(changes.NewBlame(table, changes.BlameRequest{Where: "id > 0"}))} {
		if _, err := tabletest.Collect(a.Read(t.Context())); api.CodeOf(err) != api.NotFound || api.AsError(err).File != lost {
			t.Errorf("got %v; want an error that names %s", err, lost)
		}
	}
}

// Each rewrite is too large for its memory, and takes one of the ways in which such a change is read.
func TestLargeRewritesEqualTheModel(t *testing.T) {
	for seed := range tabletest.Seeds(8) {
		rng, model := rand.New(rand.NewPCG(seed, 5)), orders(t, 2, 0)
		model.FileRows, model.GroupRows = 2000, 70+rng.IntN(200)
		inOrder, repeats, next := seed&1 == 0, seed&6 == 6, int32(0)
		fresh := func() row {
			if next++; repeats && rng.IntN(20) == 0 {
				return row{1: next - 1, 2: "new"}
			}
			return row{1: next, 2: "new"}
		}
		all := make([]row, 900)
		for i := range all {
			all[i] = fresh()
		}
		from, places := model.Append(all...), rng.Perm(len(all))
		to := model.CopyOnWrite(func(r row) ([]row, bool) {
			if !inOrder {
				r[1] = int32(places[r[1].(int32)%900])
			}
			if rng.IntN(4) > 0 {
				r[3] = rng.Int32N(3)
			}
			return [][]row{{}, {fresh(), r}, {r}}[min(rng.IntN(20), 2)], true
		})
		table, schema := model.Open(), model.Schema()
		for keyID, key := range [][]string{nil, {"id"}} {
			for _, memory := range []int64{13_000, 30_000} {
				records := collect(t, lastCommit(table, changes.Options{Key: key, Memory: memory}).Read(t.Context()))
				if d := cmp.Diff(modelDiff(model, from, to, schema, keyID, everyRow), lines(t, schema, records)); d != "" {
					t.Fatalf("seed %d, key %q, memory %d (-want +got):\n%s", seed, key, memory, d)
				}
			}
		}
	}
}
