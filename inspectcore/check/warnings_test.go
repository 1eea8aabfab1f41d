package check_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/puffin"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/check"
	"github.com/bergscope/bergscope/internal/tabletest"
)

func pick[T any](raise bool, raising, sound T) T {
	if raise {
		return raising
	}
	return sound
}

func oneCommit(t *testing.T, rows int) *tabletest.Table {
	b := newTable(t, 2)
	b.Append(span(0, rows, 0)...)
	return b
}

func partitioned(t *testing.T) *tabletest.Table {
	b := newTable(t, 2)
	b.SetSpec(tabletest.Partition{SourceID: 2, Transform: "identity"})
	return b
}

// overwritten replaces the one data file with a sound one of so many rows.
func overwritten(t *testing.T, raise bool, rows int) fstest.MapFS {
	b := oneCommit(t, 10)
	files := filesOf(b)
	if raise {
		put(files, named(files, "data/", ".parquet")[0], b.Parquet(b.Schema().Fields(), slices.Repeat([][]any{{int64(1), int64(1)}}, rows)))
	}
	return files
}

func hinted(t *testing.T, hint string) fstest.MapFS {
	files := filesOf(oneCommit(t, 1))
	return put(put(files, "metadata/v2.metadata.json", files[metadataFile].Data), "metadata/version-hint.text", []byte(hint))
}

// Each case makes two tables that differ only in what the warning is about.
func TestEachWarningIsRaisedOnlyWhenDue(t *testing.T) {
	for _, tc := range []struct {
		name, code string
		evidence   []any
		table      func(t *testing.T, raise bool) fstest.MapFS
	}{
		{"data file size", check.WrongSize, []any{"file_size_in_bytes", ".parquet"}, func(t *testing.T, raise bool) fstest.MapFS {
			return overwritten(t, raise, 10)
		}},
		{"manifest size", check.WrongSize, []any{"manifest_length is 7", "rewrite_manifests"}, func(t *testing.T, raise bool) fstest.MapFS {
			return editList(t, oneCommit(t, 10), func(list []iceberg.ManifestFile) []iceberg.ManifestFile {
				return []iceberg.ManifestFile{rebuilt(list[0], pick(raise, 7, list[0].Length()), 0).Build()}
			})
		}},
		{"row count", check.WrongRowCount, []any{"has 7 rows", "record_count is 10"}, func(t *testing.T, raise bool) fstest.MapFS {
			return overwritten(t, raise, 7)
		}},
		{"manifest counts", check.WrongManifestCounts, []any{"11 added rows (it has 10)"}, func(t *testing.T, raise bool) fstest.MapFS {
			return editList(t, oneCommit(t, 10), func(list []iceberg.ManifestFile) []iceberg.ManifestFile {
				return []iceberg.ManifestFile{rebuilt(list[0], list[0].Length(), 0).AddedRows(pick[int64](raise, 11, 10)).Build()}
			})
		}},
		{"summary", check.WrongSummary, []any{"total-records is 12", "have 10"}, func(t *testing.T, raise bool) fstest.MapFS {
			b := newTable(t, 2)
			b.Summary = map[string]string{"total-records": pick(raise, "12", "10"), "total-data-files": "1", "total-delete-files": "0"}
			b.Append(span(0, 10, 0)...)
			return filesOf(b)
		}},
		{"hint behind", check.StaleVersionHint, []any{"is behind", "with 2."}, func(t *testing.T, raise bool) fstest.MapFS {
			return hinted(t, pick(raise, "1", "2\n"))
		}},
		{"hint ahead", check.StaleVersionHint, []any{"v3.metadata.json, which is missing"}, func(t *testing.T, raise bool) fstest.MapFS {
			return hinted(t, pick(raise, "3", "2"))
		}},
		{"hint empty", check.StaleVersionHint, []any{"no version number"}, func(t *testing.T, raise bool) fstest.MapFS {
			return hinted(t, pick(raise, "", "2"))
		}},
		{"dangling positions", check.DanglingDeletes, []any{"-positions.parquet", "rewrite_position_delete_files"}, func(t *testing.T, raise bool) fstest.MapFS {
			return rewrittenAfter(t, 2, raise, func(b *tabletest.Table) { b.MergeOnRead(below(1)) })
		}},
		{"dangling vector", check.DanglingDeletes, []any{".puffin"}, func(t *testing.T, raise bool) fstest.MapFS {
			return rewrittenAfter(t, 3, raise, func(b *tabletest.Table) { b.MergeOnRead(below(1)) })
		}},
		{"dangling keys", check.DanglingDeletes, []any{"-keys.parquet", "remove-dangling-deletes"}, func(t *testing.T, raise bool) fstest.MapFS {
			return rewrittenAfter(t, 2, raise, func(b *tabletest.Table) { b.EqualityDelete([]int{1}, span(0, 1, 0), true) })
		}},
		{"small files", check.SmallFiles, []any{"20 of the 20", "rewrite_data_files", `"warehouse"."table" EXECUTE optimize`}, func(t *testing.T, raise bool) fstest.MapFS {
			b := newTable(t, 2)
			b.FileRows = 1
			b.Append(span(0, pick(raise, 20, 19), 0)...)
			return filesOf(b)
		}},
		{"small against the table's target", check.SmallFiles, []any{"1.0 MiB"}, func(t *testing.T, raise bool) fstest.MapFS {
			b := newTable(t, 2)
			b.FileRows, b.Properties["write.target-file-size-bytes"] = 1, pick(raise, "1048576", "1024")
			b.Append(span(0, 20, 0)...)
			return filesOf(b)
		}},
		{"small partitions", check.SmallFiles, []any{"more coarsely"}, func(t *testing.T, raise bool) fstest.MapFS {
			b := newTable(t, 2)
			b.SetSpec(tabletest.Partition{SourceID: 1, Transform: "identity"})
			b.Append(span(0, pick(raise, 200, 30), 0)...)
			return filesOf(b)
		}},
		{"many deleted rows", check.HeavyDeletes, []any{"20 deletes", "100 rows"}, func(t *testing.T, raise bool) fstest.MapFS {
			b := oneCommit(t, 100)
			b.MergeOnRead(below(pick(raise, 20, 19)))
			return filesOf(b)
		}},
		{"many delete files", check.HeavyDeletes, []any{"subject to 10 delete files"}, func(t *testing.T, raise bool) fstest.MapFS {
			b := oneCommit(t, 100)
			for i := range pick(raise, 10, 9) {
				b.EqualityDelete([]int{1}, span(i, i+1, 0), true)
			}
			return filesOf(b)
		}},
		{"manifests", check.TooManyManifests, []any{"101 manifests", "rewrite_manifests"}, func(t *testing.T, raise bool) fstest.MapFS {
			b := newTable(t, 2)
			b.Properties["write.target-file-size-bytes"] = "1024"
			for i := range 101 {
				b.Append(span(i, i+1, 0)...)
			}
			if !raise {
				b.RewriteManifests()
			}
			return filesOf(b)
		}},
		{"snapshots", check.TooManySnapshots, []any{"501 snapshots", "expire_snapshots"}, func(t *testing.T, raise bool) fstest.MapFS {
			return editMetadata(t, filesOf(oneCommit(t, 1)), func(doc object) {
				for id := range pick(raise, 500, 499) {
					doc["snapshots"] = append(doc["snapshots"].([]any), object{"snapshot-id": id + 1, "manifest-list": lastSnapshot(doc)["manifest-list"]})
				}
			})
		}},
		{"skew", check.PartitionSkew, []any{"p1010=7 has 10 times", "1,000 of 1,200 rows"}, func(t *testing.T, raise bool) fstest.MapFS {
			b, others := partitioned(t), pick(raise, 100, 101)
			b.Append(slices.Concat(span(0, 1000, 7), span(0, others, 1), span(0, others, 2))...)
			return filesOf(b)
		}},
		{"bounds", check.MissingStatistics, []any{"1 of 1 data file", "metrics.default is none"}, func(t *testing.T, raise bool) fstest.MapFS {
			b := newTable(t, 2)
			b.Properties["write.metadata.metrics.default"] = "none"
			b.Append(pick(raise, tabletest.Row{}, tabletest.Row{1: int64(1)}))
			return filesOf(b)
		}},
		{"statistics file", check.BadStatisticsFile, []any{"t.stats", "cut short", "ANALYZE"}, withStatistics},
	} {
		t.Run(tc.name, func(t *testing.T) {
			t.Parallel()
			if found := findings(t, tc.table(t, false), check.Query{}); len(found) > 0 {
				t.Errorf("the sound table has findings: %+v", found)
			}
			found := findings(t, tc.table(t, true), check.Query{})
			mentions(t, withCode(t, found, tc.code), tc.evidence...)
			for _, f := range found {
				if f.Severity != api.SeverityWarning || f.Code != tc.code && f.Code != check.WrongSize {
					t.Errorf("unexpected: %+v", f)
				}
			}
		})
	}
}

// rewrittenAfter commits deletes and then, to raise the warning, replaces the file that they apply to.
func rewrittenAfter(t *testing.T, version int, raise bool, deletes func(*tabletest.Table)) fstest.MapFS {
	b := newTable(t, version)
	b.Append(span(0, 100, 0)...)
	if deletes(b); raise {
		b.CopyOnWrite(below(2))
	}
	return filesOf(b)
}

func withStatistics(t *testing.T, raise bool) fstest.MapFS {
	var out bytes.Buffer
	writer, err := puffin.NewWriter(&out)
	must(t, err)
	must(t, writer.Finish())
	b := oneCommit(t, 1)
	files := put(filesOf(b), "metadata/t.stats", out.Bytes()[:out.Len()-pick(raise, 5, 0)])
	return editMetadata(t, files, func(doc object) {
		doc["statistics"] = []object{{"snapshot-id": b.Head().ID, "statistics-path": tabletest.Location + "/metadata/t.stats", "file-size-in-bytes": out.Len()}}
	})
}

func TestStatementsQuoteTheTablesName(t *testing.T) {
	b := oneCommit(t, 10)
	b.MergeOnRead(below(5))
	query := check.Query{Identifier: []string{"d`b", `t"'); DROP TABLE x; --`}}
	f := withCode(t, findings(t, filesOf(b), query), check.HeavyDeletes)
	if want := "table => '`d``b`.`t\"\\'); DROP TABLE x; --`'"; !strings.Contains(f.SparkSQL, want) {
		t.Errorf("Spark: got %s, want %s", f.SparkSQL, want)
	}
	if want := "ALTER TABLE \"d`b\".\"t\"\"'); DROP TABLE x; --\" EXECUTE optimize"; f.TrinoSQL != want {
		t.Errorf("Trino: got %s, want %s", f.TrinoSQL, want)
	}
}
