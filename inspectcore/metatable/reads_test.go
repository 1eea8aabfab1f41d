package metatable_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metatable"
	"github.com/bergscope/bergscope/internal/testenv"
)

func eventsDir() string { return must(filepath.Abs("testdata/events")) }

// The table has three snapshots and three manifests, of one day each.
func TestReadsOnlyTheFilesThatItNeeds(t *testing.T) {
	const list = 1
	for _, tc := range []struct {
		name, table string
		scan        func(scan) scan
		rows        int
		requests    int64
	}{
		{"the metadata file answers", "snapshots", func(s scan) scan { return s }, 3, 0},
		{"manifests", "manifests", func(s scan) scan { return s }, 3, list},
		{"a count", "files", func(s scan) scan { return s.Select() }, 9, list},
		{"a count of a partition", "entries", func(s scan) scan { return s.Select().Filter("data_file.partition.day > 1") }, 6, list},
		{"rows per partition", "partitions", func(s scan) scan { return s.Select("partition", "record_count", "file_count") }, 3, list},
		{"bytes per partition", "partitions", func(s scan) scan { return s.Select("total_data_file_size_in_bytes") }, 3, list + 3},
		{"every file", "files", func(s scan) scan { return s }, 9, list + 3},
		{"summaries prune", "files", func(s scan) scan { return s.Filter("partition.day IN (1, 7)") }, 3, list + 1},
		{"they prune partitions too", "partitions", func(s scan) scan { return s.Filter("partition.day >= 2") }, 2, list + 2},
		{"no delete manifests", "position_deletes", func(s scan) scan { return s }, 0, list},
		{"a shared manifest is read once", "all_files", func(s scan) scan { return s }, 9, 3*list + 3},
		{"only the schema", "files", func(s scan) scan { return s.Limit(0) }, 0, 0},
	} {
		t.Run(tc.name, func(t *testing.T) {
			source := testenv.OpenTable(t, eventsDir())
			opening := source.Store.Traffic().Requests
			for _, pass := range []string{"first", "cached"} {
				rows := len(run(t, tc.scan(must(metatable.Open(source, tc.table)).NewScan())).rows)
				if requests := source.Store.Traffic().Requests - opening; rows != tc.rows || requests != tc.requests {
					t.Errorf("the %s scan gave %d rows after %d requests; want %d after %d", pass, rows, requests, tc.rows, tc.requests)
				}
			}
		})
	}
}

func TestWhatWasNotSelectedIsNeverBuilt(t *testing.T) {
	files := open(t, "impala-alltypes-part", "all_files")
	allocated := func(columns ...string) int64 {
		var before, after runtime.MemStats
		records := must(files.NewScan().Select(columns...).Build(t.Context()))
		defer records.Release()
		runtime.ReadMemStats(&before)
		for records.Next() {
		}
		runtime.ReadMemStats(&after)
		return int64(after.Mallocs - before.Mallocs)
	}
	allocated("*") // fills the cache
	one, member, all := allocated("record_count"), allocated("readable_metrics.i.value_count"), allocated("*")
	if one >= member || 4*(member-one) > all-one {
		t.Errorf("one column took %d allocations, one metric %d and everything %d", one, member, all)
	}
}

func TestWithoutStatistics(t *testing.T) {
	for name, path := range map[string]string{"files": "file_path", "entries": "data_file.file_path"} {
		scan := events(name).NewScan()
		if got := scan.StatisticsBytes(); got != 9*2*110 {
			t.Errorf("%s: nine files of two columns take %d bytes", name, got)
		}
		got := run(t, scan.WithoutStatistics().Filter("readable_metrics.id.lower_bound = 0"))
		_, hasPath := iceberg.NewSchema(0, got.fields...).FindFieldByName(path)
		if len(got.rows) != 1 || !hasPath || strings.Contains(got.shape(), "bound") || strings.Contains(got.shape(), "map<") {
			t.Errorf("%s: got %d rows of %s", name, len(got.rows), got.shape())
		}
	}
}

func TestCancelEndsAScan(t *testing.T) {
	for _, name := range metatable.Names() {
		ctx, cancel := context.WithCancel(t.Context())
		records := must(events(name).NewScan().Build(ctx))
		cancel()
		if records.Next() || api.CodeOf(records.Err()) != api.Canceled {
			t.Errorf("%s went on, or ended with %v", name, records.Err())
		}
		records.Release()
	}
}

// The spec has readers take a transform that they do not know, and never prune by it.
func TestUnknownTransformShowsItsValuesAsText(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "metadata", "v1.metadata.json")
	if err := os.CopyFS(dir, os.DirFS(eventsDir())); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, bytes.Replace(must(os.ReadFile(file)), []byte(`"identity"`), []byte(`"zorder"`), 1), 0o600); err != nil {
		t.Fatal(err)
	}
	partitions := must(metatable.Open(testenv.OpenTable(t, dir), "partitions"))
	got := run(t, partitions.NewScan().Select("partition", "file_count").Filter("partition.day = '2'")).lines()
	if want := []string{`{"partition":{"day":"2"},"file_count":3}`}; !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}
