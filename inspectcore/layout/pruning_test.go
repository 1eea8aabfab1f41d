package layout_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/rows"
	"github.com/bergscope/bergscope/internal/tabletest"
)

// What is said to be read must be what a read is seen to fetch, and every live file must have one verdict.
func TestPruningIsWhatAReadDoes(t *testing.T) {
	t.Parallel()
	met := map[string]bool{}
	for seed := range tabletest.Seeds(10) {
		b, rng := tabletest.Random(t, seed, 14), rand.New(rand.NewPCG(seed, 2))
		files := filesAt(b.Open(), "")
		var live []string
		manifests := must(files.Tree(t.Context())).Manifests
		for _, m := range manifests {
			for _, row := range all(files.List(t.Context(), api.FileListArgs{Manifest: m.Path}, "")) {
				if row[api.ListedStatus] != "deleted" {
					live = append(live, row[api.ListedPath].(string))
				}
			}
		}
		slices.Sort(live)
		for range 6 {
			where := tabletest.RandomFilter(rng, b.Schema(), 2).Text
			watched, reads := b.Watch()
			all(must(inspectcore.New(watched).Rows(t.Context(), inspectcore.RowQuery{Where: where})))
			var fetched, judged []string
			for _, path := range reads.Paths() {
				fetched = append(fetched, relative(path))
			}
			pruning := must(files.Pruning(t.Context(), where))
			for _, rule := range pruning.Rules {
				listed := paths(t, files, api.FileListArgs{Verdict: rule.Name}, where)
				if int64(len(listed)) != rule.Data.Files+rule.Deletes.Files || rule.Meaning == "" {
					t.Errorf("seed %d, %s: %+v lists %v", seed, where, rule, listed)
				}
				if judged, met[rule.Name] = append(judged, listed...), true; rule.Name == api.VerdictRead && !slices.Equal(slices.Compact(listed), fetched) {
					t.Errorf("seed %d, %s: said to read %v; a read fetches %v", seed, where, listed, fetched)
				}
			}
			if slices.Sort(judged); !slices.Equal(judged, live) || pruning.All.Manifests != int64(len(manifests)) {
				t.Errorf("seed %d, %s: judged %v in %d manifests; want %v in %d", seed, where, judged, pruning.All.Manifests, live, len(manifests))
			}
		}
	}
	for _, rule := range []rows.Rule{rows.PartitionSummary, rows.PartitionValue, rows.ColumnStatistics} {
		if !met[string(rule)] {
			t.Errorf("no filter met the rule %q", rule)
		}
	}
}

func TestWhyAFilterPrunesNothing(t *testing.T) {
	t.Parallel()
	id, name, late := tabletest.Field(1, "id", iceberg.Int32Type{}), tabletest.Field(2, "name", iceberg.StringType{}), tabletest.Field(3, "late", iceberg.Int32Type{})
	b := tabletest.New(t, 2, id, name)
	b.Append(tabletest.Row{1: int32(1), 2: "a"}, tabletest.Row{1: int32(9), 2: "z"})
	b.SetSpec(tabletest.Partition{SourceID: 1, Transform: "bucket[1]"})
	b.Append(tabletest.Row{1: int32(2), 2: "b"}, tabletest.Row{1: int32(8), 2: "y"})
	b.SetSchema(id, name, late)
	files := filesAt(b.Open(), "")
	for where, reasons := range map[string][]string{
		"name = 'm'":             {"not partitioned by it", "bounds of all 2 files"},
		"name LIKE '%m'":         {"begins with a wildcard"},
		"id > 3":                 {"bucket[1] cannot decide", "with 1 file, written under"},
		"late = 5":               {"not recorded for 2 files"},
		"id = 99 OR name >= 'a'": {"joined to one by OR"},
		"name IS NOT NULL":       {"null counts of 2 files"},
	} {
		pruning := must(files.Pruning(t.Context(), where))
		said := strings.Join(pruning.Columns[0].Reasons, " ")
		if pruning.Rules[0].Data.Files != 2 || slices.ContainsFunc(reasons, func(reason string) bool { return !strings.Contains(said, reason) }) {
			t.Errorf("%s reads %d files, since: %s\nwant 2, and %q", where, pruning.Rules[0].Data.Files, said, reasons)
		}
	}
	if column := must(files.Pruning(t.Context(), "id = 1 AND name = 'm'")).Columns[0]; column.Name != "id" || column.Dropped != 1 {
		t.Errorf("id = 1 alone: %+v; want 1 file dropped", column)
	}
	if _, err := files.Pruning(t.Context(), "namex = 'm'"); api.CodeOf(err) != api.BadArgument {
		t.Errorf("an unknown column gives %v", err)
	}
}
