package main

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/catalog/hadoop"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/internal/testservices"
)

// liveTable is a table of one row, which iceberg-go changes while a command reads it.
type liveTable struct {
	*testing.T
	catalog *hadoop.Catalog
	table   *table.Table
	proxy   *testservices.Proxy
}

// must does not stop the test, since it also runs in the proxy's handler.
func (l *liveTable) must(err error) {
	if l.Helper(); err != nil {
		l.Error(err)
	}
}

// newLiveTable has two snapshots: the row's id is 1, then 2.
func newLiveTable(t *testing.T) (l *liveTable, first, second string) {
	warehouse := t.TempDir()
	l = &liveTable{T: t, proxy: behindProxy(t, warehouse)}
	var err error
	l.catalog, err = hadoop.NewCatalog("test", warehouse, nil)
	l.must(err)
	l.must(l.catalog.CreateNamespace(t.Context(), table.Identifier{"db"}, nil))
	l.table, err = l.catalog.CreateTable(t.Context(), table.Identifier{"db", "t"},
		iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int32}))
	l.must(err)
	return l, l.overwrite(1), l.overwrite(2)
}

func (l *liveTable) overwrite(id int) (snapshot string) {
	columns, err := table.SchemaToArrowSchema(l.table.Schema(), nil, true, false)
	l.must(err)
	batch, err := array.TableFromJSON(memory.DefaultAllocator, columns, []string{fmt.Sprintf(`[{"id": %d}]`, id)})
	l.must(err)
	l.table, err = l.table.OverwriteTable(l.Context(), batch, 10, nil)
	l.must(err)
	return fmt.Sprint(l.table.CurrentSnapshot().SnapshotID)
}

// expire drops every snapshot but the current one, and their files.
func (l *liveTable) expire() {
	change := l.table.NewTransaction()
	l.must(change.ExpireSnapshots(table.WithRetainLast(1), table.WithOlderThan(0)))
	if _, err := change.Commit(l.Context()); !errors.Is(err, fs.ErrNotExist) { // iceberg-go may remove a file twice
		l.must(err)
	}
}

// during runs a command, and makes a change just before it gets its first file with that suffix.
func (l *liveTable) during(suffix string, change func(), command string, args ...string) outcome {
	var once sync.Once
	l.proxy.Set(testservices.On(suffix, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		once.Do(change)
		next.ServeHTTP(w, r)
	}))
	got := call(l.T, slices.Concat([]string{command, "s3://lake/db/t", "--format", "csv"}, args)...)
	once.Do(func() { l.Errorf("%s read no %s file", command, suffix) })
	return got
}

func TestACommitDuringAReadChangesNoAnswer(t *testing.T) {
	l, first, _ := newLiveTable(t)
	id := 2
	commit := func() { id++; l.overwrite(id) }
	for _, tc := range []struct {
		args []string
		want string
	}{
		{[]string{"rows"}, "id\n2\n"},
		{[]string{"diff", first, "main", "--where", "id > 1"}, "id,_change_type\n3,INSERT\n"},
		{[]string{"blame", "--where", "id > 3", "--count"}, "1\n"},
		{[]string{"scan", "files", "--select", "record_count"}, "record_count\n1\n"},
		{[]string{"rows"}, "id\n6\n"},
	} {
		if got := l.during(".avro", commit, tc.args[0], tc.args[1:]...); got.status != 0 || got.stdout != tc.want {
			t.Errorf("%s gives %+v; want %q", tc.args, got, tc.want)
		}
	}
}

func TestAnExpiryDuringARead(t *testing.T) {
	for _, suffix := range []string{".avro", ".parquet"} {
		wantExpired := func(what string, got outcome) {
			if got.status != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, suffix) || !strings.Contains(got.stderr, "expired") {
				t.Errorf("expiring %s before its %s file is read gives %+v", what, suffix, got)
			}
		}
		l, _, _ := newLiveTable(t)
		if got := l.during(suffix, l.expire, "rows"); got.status != 0 || got.stdout != "id\n2\n" {
			t.Errorf("expiring an older snapshot before a %s file is read gives %+v", suffix, got)
		}
		l, _, _ = newLiveTable(t)
		wantExpired("the snapshot", l.during(suffix, func() { l.overwrite(3); l.expire() }, "rows"))
		if got := succeed(t, "rows", "s3://lake/db/t", "--format", "csv"); got != "id\n3\n" {
			t.Errorf("afterwards the rows are %q", got)
		}
		l, first, second := newLiveTable(t)
		wantExpired("one side of a diff", l.during(suffix, l.expire, "diff", first, second))
	}
}
