package tableops_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/tableops"
	"github.com/bergscope/bergscope/tableops/internal/hadoop"
)

// appendRows has iceberg-go append rows, given as JSON Lines.
func (f *fixture) appendRows(rows string) error {
	loaded, err := f.catalog.LoadTable(f.t.Context(), identifier())
	if err != nil {
		return err
	}
	schema := must(table.SchemaToArrowSchema(loaded.Schema(), nil, false, false))
	_, err = loaded.Append(f.t.Context(), array.NewJSONReader(strings.NewReader(rows), schema, array.WithAllocator(memory.DefaultAllocator), array.WithChunk(-1)), nil)
	return err
}

func (f *fixture) expectHintIsNewest() {
	f.t.Helper()
	versions := must(filepath.Glob(filepath.Join(f.dir, "metadata", "v*.metadata.json")))
	if hint := must(os.ReadFile(filepath.Join(f.dir, "metadata", "version-hint.text"))); string(hint) != strconv.Itoa(len(versions)) {
		f.t.Errorf("the hint is %q, and there are %d versions", hint, len(versions))
	}
}

// Each writer adds rows of its own, and sets its own column of a row that all
// share: a commit planned on a stale table would lose another's value, or double the row.
func TestEveryAcknowledgedCommitSurvivesARace(t *testing.T) {
	const rounds = 5
	columns := []string{"a", "b", "c"}
	for version := 1; version <= 3; version++ {
		f := newFixture(t, version, schemaOf("id long", "a int", "b int", "c int"))
		var mu sync.Mutex
		var want []string
		var snapshots []int64
		shared := []string{"0", "", "", ""}
		var writers sync.WaitGroup
		for w, column := range columns {
			writers.Go(func() {
				own := must(tableops.OpenFolder(t.Context(), f.dir, tableops.Options{}))
				for round := range rounds {
					id := 100*(w+1) + round
					result, err := own.UpsertJSONLines(t.Context(), "race", strings.NewReader(fmt.Sprintf(`{"id": 0, %q: %d} {"id": %d}`, column, round, id)), keyed("id"))
					mu.Lock()
					if err == nil {
						want, snapshots, shared[w+1] = append(want, fmt.Sprint(id, ",,,")), append(snapshots, result.Snapshots...), strconv.Itoa(round)
					} else if api.CodeOf(err) != api.Conflict {
						t.Error(err)
					}
					mu.Unlock()
				}
			})
		}
		writers.Go(func() {
			for id := 900; id < 900+rounds; id++ {
				if f.appendRows(fmt.Sprintf(`{"id": %d}`, id)) == nil {
					mu.Lock()
					want = append(want, fmt.Sprint(id, ",,,"))
					mu.Unlock()
				}
			}
		})
		writers.Wait()
		f.expect(append(want, strings.Join(shared, ","))...)
		meta := f.meta()
		for ancestor := range meta.Ancestors(meta.Current()) {
			snapshots = slices.DeleteFunc(snapshots, func(id int64) bool { return id == ancestor.ID })
		}
		if len(snapshots) > 0 || len(want) < rounds {
			t.Errorf("format version %d: of %d acknowledged commits, %v are not in the history", version, len(want), snapshots)
		}
	}
}

// rivalBefore runs rival before the nth change that the table makes to the disk.
func (f *fixture) rivalBefore(n int64, rival func(other *fixture)) {
	other := *f
	other.Table = must(tableops.OpenFolder(f.t.Context(), f.dir, tableops.Options{}))
	var steps atomic.Int64
	f.BeforeEachWrite(func() {
		if steps.Add(1) == n {
			rival(&other)
		}
	})
}

func TestAnOvertakenUpsertPlansAgain(t *testing.T) {
	alter := func(change func(*table.UpdateSchema) *table.UpdateSchema) func(*fixture) {
		return func(f *fixture) {
			f.alter(func(tx *table.Transaction) error { return change(tx.UpdateSchema(true, false)).Commit() })
		}
	}
	for name, tc := range map[string]struct {
		rival   func(*fixture)
		want    []string
		commits int
		fails   string
	}{
		"the same keys":   {rival: func(f *fixture) { f.csv("id,note", "1,x", "2,y") }, want: []string{"1,7,x", "2,8,y"}, commits: 1},
		"the same change": {rival: func(f *fixture) { f.csv("id,n", "1,7", "2,8") }, want: []string{"1,7,a", "2,8,"}},
		"a new spec":      {rival: func(f *fixture) { f.partitionBy("n", "identity") }, want: []string{"1,7,a", "2,8,"}, commits: 1},
		"a rename and a promotion": {want: []string{"1,7,a", "2,8,"}, commits: 1, rival: alter(func(u *table.UpdateSchema) *table.UpdateSchema {
			long := iceberg.Optional[iceberg.Type]{Val: iceberg.Int64Type{}, Valid: true}
			return u.UpdateColumn([]string{"n"}, table.ColumnUpdate{FieldType: long}).RenameColumn([]string{"id"}, "key")
		})},
		"a dropped column": {want: []string{"1,a"}, fails: `"n" was dropped`, rival: alter(func(u *table.UpdateSchema) *table.UpdateSchema {
			return u.DeleteColumn([]string{"n"})
		})},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 2, schemaOf("id long", "n int", "note string"))
			f.csv("id,n,note", "1,1,a")
			f.rivalBefore(1, tc.rival)
			result, err := f.tryCSV(keyed("id"), "id,n", "1,7", "2,8")
			if tc.fails != "" {
				wantError(t, err, api.Conflict, tc.fails)
			} else if err != nil || len(result.Snapshots) != tc.commits {
				t.Errorf("got %+v, %v; want %d commits", result, err, tc.commits)
			}
			f.expect(tc.want...)
			f.expectNoOrphans()
		})
	}
}

// beforeCommit is a catalog in which something happens just before each commit.
type beforeCommit struct {
	table.CatalogIO
	happen func()
}

func (b beforeCommit) CommitTable(ctx context.Context, id table.Identifier, requirements []table.Requirement, updates []table.Update) (table.Metadata, string, error) {
	b.happen()
	return b.CatalogIO.CommitTable(ctx, id, requirements, updates)
}

func TestAnUpsertThatAlwaysLosesGivesUp(t *testing.T) {
	synctest.Test(t, loseEveryRace) // whose clock skips the pauses
}

func loseEveryRace(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "n int"))
	rival, wins := *f, 0
	f.Table = must(tableops.OpenCatalog(t.Context(), beforeCommit{hadoop.Folder{Dir: f.dir}, func() {
		wins++
		rival.csv("id,n", fmt.Sprint("1,", wins))
	}}, identifier(), tableops.Options{}))
	_, err := f.tryCSV(keyed("id"), "id,n", "2,0")
	wantError(t, err, api.Conflict, "other writers committed first", "0 rows were committed")
	f.expect(fmt.Sprint("1,", wins))
	f.expectNoOrphans()
}

const victimVariable = "BERGSCOPE_TEST_VICTIM"

// repair is the job that gets killed: an upsert of two chunks.
func repair(t *testing.T, target *tableops.Table) {
	const rows = "id,v\n1,new\n3,new\n2,new\n4,new"
	_, err := target.UpsertCSV(t.Context(), "in.csv", strings.NewReader(rows), tableops.UpsertOptions{Key: []string{"id"}, BatchRows: 2})
	check(t, err)
}

// dieAtStep is the child process of TestAKillAtAnyStepLeavesAWholeCommit.
func dieAtStep(t *testing.T, step int64, dir string) {
	victim := must(tableops.OpenFolder(t.Context(), dir, tableops.Options{}))
	var steps atomic.Int64
	victim.BeforeEachWrite(func() {
		if steps.Add(1) == step {
			_ = must(os.FindProcess(os.Getpid())).Kill()
			select {}
		}
	})
	repair(t, victim)
}

func TestAKillAtAnyStepLeavesAWholeCommit(t *testing.T) {
	if step, dir, isChild := strings.Cut(os.Getenv(victimVariable), " "); isChild {
		dieAtStep(t, must(strconv.ParseInt(step, 10, 64)), dir)
		return
	}
	wholeCommits := [][]string{{"1,old", "2,old"}, {"1,new", "2,old", "3,new"}, {"1,new", "2,new", "3,new", "4,new"}}
	seen := map[int]bool{}
	for step, killed := 1, true; killed; step++ {
		f := newFixture(t, 1+step%3, schemaOf("id long", "v string")) // every format version takes the same steps
		f.csv("id,v", "1,old", "2,old")
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), fmt.Sprintf("%s=%d %s", victimVariable, step, f.dir))
		out, err := child.CombinedOutput()
		if killed = err != nil; killed && len(out) > 0 {
			t.Fatalf("step %d: %v\n%s", step, err, out)
		}
		left := f.lines()
		commits := slices.IndexFunc(wholeCommits, func(rows []string) bool { return slices.Equal(rows, left) })
		if commits < 0 {
			t.Fatalf("a kill at step %d left %q", step, left)
		}
		seen[commits] = seen[commits] || killed
		repair(t, must(tableops.OpenFolder(t.Context(), f.dir, tableops.Options{})))
		f.expect(wholeCommits[2]...)
		f.expectHintIsNewest()
		if n := len(f.meta().Snapshots); n != 3 {
			t.Fatalf("after a kill at step %d and a second run there are %d snapshots", step, n)
		}
	}
	if !seen[0] || !seen[1] || !seen[2] {
		t.Errorf("the kills left only these numbers of commits: %v", seen)
	}
}
