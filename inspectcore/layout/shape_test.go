package layout_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/tabletest"
)

// onDisk totals files by their real lengths.
func onDisk(b *tabletest.Table, paths []string) (amount api.Amount) {
	for _, path := range paths {
		amount.Add(api.Amount{Files: 1, Bytes: int64(len(b.Files[path].Data))})
	}
	return amount
}

func sameFiles(a, b api.Amount) bool { return a.Files == b.Files && a.Bytes == b.Bytes }

// Each mark must total the real files that a click on it lists, and the marks must cover every file once.
func TestMarksTotalTheFilesTheyList(t *testing.T) {
	t.Parallel()
	for seed := range tabletest.Seeds(10) {
		b := tabletest.Random(t, seed, 12)
		b.Properties["write.target-file-size-bytes"] = "3000"
		table := b.Open()
		files := filesAt(table, "")
		every := paths(t, files, api.FileListArgs{}, "")

		var listed []string
		sizes := must(files.Sizes(t.Context()))
		for _, bucket := range sizes.Buckets {
			within := slices.DeleteFunc(slices.Clone(every), func(path string) bool {
				size := int64(len(b.Files[path].Data))
				return size < bucket.MinBytes || size >= bucket.MaxBytes
			})
			got := paths(t, files, api.FileListArgs{MinBytes: bucket.MinBytes, MaxBytes: bucket.MaxBytes}, "")
			if listed = append(listed, got...); !slices.Equal(got, within) || !sameFiles(bucket.Amount, onDisk(b, within)) {
				t.Errorf("seed %d: the bucket %+v lists %v; want %v", seed, bucket, got, within)
			}
		}
		if len(listed) != len(every) || !slices.ContainsFunc(sizes.Buckets, func(b api.SizeBucket) bool { return b.MinBytes == 3000 }) {
			t.Errorf("seed %d: the buckets %+v miss a file or the target", seed, sizes.Buckets)
		}

		listed = nil
		for _, partition := range must(files.Skew(t.Context())).Largest {
			got := paths(t, files, api.FileListArgs{Partition: partition.Name}, "")
			if listed = append(listed, got...); !sameFiles(partition.Amount, onDisk(b, got)) {
				t.Errorf("seed %d: %+v lists %v", seed, partition, got)
			}
		}
		if slices.Sort(listed); !slices.Equal(listed, every) {
			t.Errorf("seed %d: the partitions list %v; want %v", seed, listed, every)
		}

		heat, commit := must(files.Heat(t.Context(), 6)), b.Head()
		for place := len(heat.Commits) - 1; place >= 0; place, commit = place-1, commit.Parent {
			listed = nil
			for _, row := range heat.Partitions {
				got := paths(t, filesAt(table, heat.Commits[place].ID), api.FileListArgs{Added: true, Partition: row.Name}, "")
				if listed = append(listed, got...); !sameFiles(row.Added[place], onDisk(b, got)) {
					t.Errorf("seed %d: %s was given %+v by commit %d, and lists %v", seed, row.Name, row.Added[place], commit.ID, got)
				}
			}
			var written []string
			for _, path := range commit.Added {
				written = append(written, relative(path))
			}
			if !slices.Equal(slices.Compact(slices.Sorted(slices.Values(listed))), slices.Compact(slices.Sorted(slices.Values(written)))) {
				t.Errorf("seed %d: commit %d is shown to add %v; it wrote %v", seed, commit.ID, listed, written)
			}
		}
	}
}

func TestSkewAndGrowth(t *testing.T) {
	t.Parallel()
	b := tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.Int32Type{}))
	b.SetSpec(tabletest.Partition{SourceID: 1, Transform: "truncate[1000]"})
	b.FileRows = 100
	b.Append(idRows(500, 1010)...)
	b.Summary = map[string]string{"total-records": "520"}
	last := b.Append(idRows(2000, 2010)...)
	files := filesAt(b.Open(), "")

	skew := must(files.Skew(t.Context()))
	if top := skew.Largest[0]; skew.Count != 3 || !strings.HasSuffix(top.Name, "=0") || top.Files != 5 || top.Rows != 500 || skew.MedianBytes != skew.Largest[1].Bytes {
		t.Errorf("skew = %+v", skew)
	}
	if growth := files.Growth(1); growth.Ancestors != 2 || len(growth.Commits) != 1 || growth.Commits[0].ID != api.ID(last.ID) || *growth.Commits[0].Totals.Records != 520 {
		t.Errorf("growth = %+v", growth)
	}
	if sizes := must(files.Sizes(t.Context())); sizes.Target != 512<<20 || sizes.TargetSet || sizes.Small.Files != 7 {
		t.Errorf("sizes = %+v", sizes)
	}
}
