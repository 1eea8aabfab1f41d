package tableops_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/tableops"
)

func writeInput(t testing.TB, name string, lines ...string) string {
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

// upsertRowByRow loads a CSV file in chunks of one row, and calls rival after the first.
func (f *fixture) upsertRowByRow(rival func(), lines ...string) (tableops.UpsertResult, error) {
	ctx := progress.Observe(f.t.Context(), progress.Observer{Step: func(p api.Progress) {
		if p.Stage == "rows" && p.Done == 1 {
			rival()
		}
	}})
	return f.UpsertFile(ctx, writeInput(f.t, "in.csv", lines...), tableops.UpsertOptions{Key: []string{"id"}, BatchRows: 1})
}

// readLog is the local disk, and notes during which chunks each Parquet file is read.
type readLog struct {
	tableops.Storage
	mu     sync.Mutex
	chunk  int64
	chunks map[string][]int64
}

func (l *readLog) Read(ctx context.Context, path string, offset, length int64) (store.Chunk, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if strings.HasSuffix(path, ".parquet") && !slices.Contains(l.chunks[path], l.chunk) {
		l.chunks[path] = append(l.chunks[path], l.chunk)
	}
	return store.FS(os.DirFS("/"), "/").Read(ctx, path, offset, length)
}

func TestAFileOfManyChunksReadsEachDataFileOnce(t *testing.T) {
	const tableRows, batchRows, chunks = 600, 100, 6
	for name, id := range map[string]func(n int) int{
		"scattered":           func(n int) int { return n * 7 % (2 * tableRows) },
		"sorted":              func(n int) int { return 300 + n },
		"in every chunk":      func(n int) int { return n % batchRows * 9 },
		"in alternate chunks": func(n int) int { return n % (2 * batchRows) * 5 },
	} {
		t.Run(name, func(t *testing.T) {
			f, padding := newFixture(t, 2+len(name)%2, schemaOf("id long", "v int", "w string")), strings.Repeat("x", 1000) // enough to reach the temporary file
			before, want := []string{"id,v,w"}, map[int]string{}
			for n := range tableRows {
				want[n] = fmt.Sprint(n, ",0,", padding)
				before = append(before, want[n])
			}
			f.csv(before...)
			lines := []string{"id,v"}
			for n := range batchRows * chunks {
				line := fmt.Sprint(id(n), ",", (n/batchRows+n%2)/2) // every other visit to a row changes nothing
				if lines, want[id(n)] = append(lines, line), line+","; id(n) < tableRows {
					want[id(n)] += padding
				}
			}
			log := &readLog{chunks: map[string][]int64{}}
			watched := must(tableops.OpenFolder(t.Context(), f.dir, tableops.Options{Storage: func(context.Context) (tableops.Storage, error) { return log, nil }}))
			ctx := progress.Observe(t.Context(), progress.Observer{Step: func(p api.Progress) { log.chunk = p.Done / batchRows }})
			must(watched.UpsertFile(ctx, writeInput(t, "in.csv", lines...), tableops.UpsertOptions{Key: []string{"id"}, BatchRows: batchRows}))
			f.expect(slices.Collect(maps.Values(want))...)
			for path, chunks := range log.chunks {
				if len(chunks) > 1 {
					t.Errorf("%s was read for the chunks %v", path, chunks)
				}
			}
			if len(log.chunks) == 0 {
				t.Error("no read was seen")
			}
		})
	}
}

func TestRowsSearchedAheadFollowOtherWriters(t *testing.T) {
	deleteTwo := func(f *fixture) {
		f.alter(func(tx *table.Transaction) error {
			return tx.Delete(f.t.Context(), iceberg.EqualTo(iceberg.Reference("id"), int64(2)), nil)
		})
	}
	for name, c := range map[string]struct {
		deleteMode string
		rival      func(*fixture)
		want       []string
	}{
		"an append":          {"", func(f *fixture) { check(f.t, f.appendRows(`{"id": 4, "w": "theirs"}`)) }, []string{"1,d,old", "2,b,old", "3,,old", "4,c,theirs"}},
		"an update":          {"", func(f *fixture) { f.csv("id,w", "2,theirs") }, []string{"1,d,old", "2,b,theirs", "3,,old", "4,c,"}},
		"a position delete":  {"merge-on-read", deleteTwo, []string{"1,d,old", "2,b,", "3,,old", "4,c,"}},
		"a rewritten file":   {"copy-on-write", deleteTwo, []string{"1,d,old", "2,b,", "3,,old", "4,c,"}},
		"an equality delete": {"", func(f *fixture) { f.deleteByEquality(`{"id": 2}`) }, []string{"1,d,old", "2,b,", "3,,old", "4,c,"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 2, schemaOf("id long", "v string", "w string"), "write.delete.mode", c.deleteMode)
			f.csv("id,w", "1,old", "2,old", "3,old")
			// The first chunk searches the file for all of them, and deletes nothing from it.
			must(f.upsertRowByRow(func() { c.rival(f) }, "id,v", "3,", "2,b", "4,c", "1,d"))
			f.expect(c.want...)
		})
	}
}

func (f *fixture) deleteByEquality(ids string) {
	f.alter(func(tx *table.Transaction) error {
		keys := must(table.SchemaToArrowSchema(schemaOf("id long"), nil, true, false))
		files, err := tx.WriteEqualityDeletes(f.t.Context(), []int{1}, array.IterFromReader(array.NewJSONReader(strings.NewReader(ids), keys)))
		check(f.t, err)
		return tx.NewRowDelta(nil).AddDeletes(files...).Commit(f.t.Context())
	})
}

func TestARowThatARollbackBringsBackIsFoundByALaterChunk(t *testing.T) {
	eachVersion(t, 1, func(t *testing.T, version int) {
		f := newFixture(t, version, schemaOf("id long", "v string", "w string"))
		first := f.csv("id,w", "1,old", "2,old").Snapshots[0]
		must(f.upsertRowByRow(func() { must(f.Rollback(t.Context(), first, tableops.RollbackOptions{})) }, "id,v", "1,a", "1,b", "2,c"))
		f.expect("1,b,old", "2,c,old")
	})
}

func TestAKeyThatARivalDoublesIsSeenByALaterChunk(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v string"))
	f.csv("id", "1", "2")
	_, err := f.upsertRowByRow(func() { check(t, f.appendRows(`{"id": 2}`)) }, "id,v", "1,a", "2,b")
	wantError(t, err, api.Ambiguous, "id = 2", "1 row was committed")
}

// The first commit after an upgrade gives ids to rows that had none when they were searched ahead.
func TestRowIDsAssignedDuringAnUpsertAreKept(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v string"))
	f.csv("id", "1", "2", "3")
	f.alter(func(tx *table.Transaction) error { return tx.UpgradeFormatVersion(3) })
	var assigned []string
	must(f.upsertRowByRow(func() { assigned = f.lines("id", "_row_id") }, "id,v", "1,a", "2,b", "3,c"))
	if got := f.lines("id", "_row_id"); !slices.Equal(got, assigned) || len(got) != 3 {
		t.Errorf("the row ids went from %q to %q", assigned, got)
	}
}

func TestAnUpsertNeedsNoTemporaryFolder(t *testing.T) {
	f, long := newFixture(t, 2, schemaOf("id long", "v string", "w string")), strings.Repeat("x", 100_000)
	f.csv("id,w", "1,"+long, "2,"+long)
	path := writeInput(t, "in.csv", "id,v", "1,a", "2,b")
	t.Setenv("TMPDIR", filepath.Join(f.dir, "missing"))
	must(f.UpsertFile(t.Context(), path, tableops.UpsertOptions{Key: []string{"id"}, BatchRows: 1}))
	f.expect("1,a,"+long, "2,b,"+long)
}

func TestAFileLongerThanOneLookAhead(t *testing.T) {
	f, lines := newFixture(t, 2, schemaOf("id long", "v int")), []string{"id,v"}
	f.csv("id,v", "0,0", "1,0")
	for n := range 270 { // 255 chunks are read ahead at a time
		lines = append(lines, fmt.Sprint(n%2, ",", n/130))
	}
	if result := must(f.upsertRowByRow(func() {}, lines...)); result.Updated != 4 || result.Inserted != 0 {
		t.Errorf("got %+v", result)
	}
	f.expect("0,2", "1,2")
}
