package chart_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/tabletest"
	"github.com/bergscope/bergscope/internal/testenv"
	"github.com/bergscope/bergscope/tableops/demo"
)

func chartOf(t *testing.T, table *inspectcore.Table, fieldID, commits int) api.FieldChart {
	t.Helper()
	chart, err := table.FieldChart(t.Context(), strconv.Itoa(fieldID), api.Selector{}, commits)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

type measured struct {
	Files, FilesBefore, Unbounded, Values, Nulls, Bytes int64
	Lower, Upper                                        string
}

func measuredOf(s api.FieldStats) measured {
	m := measured{Files: s.Files, FilesBefore: s.FilesBefore, Unbounded: s.Unbounded, Values: s.Values, Nulls: s.Nulls}
	if s.Bytes != nil {
		m.Bytes = *s.Bytes
	}
	if s.Lower != nil {
		m.Lower, m.Upper = s.Lower.Text, s.Upper.Text
	}
	return m
}

// The demo has renames, a promotion, nested and reused fields, a compaction and a rollback.
func TestFiguresEqualWhatPyArrowFindsInTheFiles(t *testing.T) {
	t.Parallel()
	python := testenv.Python(t)
	dir, err := demo.Write(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	table := inspectcore.New(testenv.OpenTable(t, dir))
	command := exec.CommandContext(t.Context(), python, "testdata/measure.py", table.MetadataFile)
	command.Stderr = t.Output()
	var want map[string][2]measured // of the live files and the added ones, by snapshot and field
	if output, err := command.Output(); err != nil || json.Unmarshal(output, &want) != nil {
		t.Fatalf("measure.py: %v", err)
	}
	compared, rolledBack := 0, 0
	for id := 1; id <= table.Meta.CurrentSchema().HighestFieldID(); id++ {
		if field, _ := table.Meta.Field(id); field.Type.Type() == "struct" {
			continue
		}
		for _, point := range chartOf(t, table, id, api.ChartCommits).Points {
			sides, inSchema := want[fmt.Sprint(point.ID, "/", id)]
			if point.Absent == inSchema {
				t.Errorf("field %d at %s: Absent = %t", id, point.ID, point.Absent)
			}
			if point.RolledBack && id == 1 {
				rolledBack++
			}
			for i, stats := range []api.FieldStats{point.Live, point.Added} {
				got := measuredOf(stats)
				if len(sides[i].Lower) > 16 && strings.HasPrefix(sides[i].Lower, got.Lower) { // a shortened bound
					got.Lower = sides[i].Lower
				}
				if len(sides[i].Upper) > 16 && got.Upper > sides[i].Upper && strings.HasPrefix(got.Upper, sides[i].Upper[:15]) {
					got.Upper = sides[i].Upper
				}
				if compared++; inSchema && (got != sides[i] || stats.Uncounted > 0) {
					t.Errorf("field %d at %s, side %d = %+v; want %+v", id, point.ID, i, got, sides[i])
				}
			}
		}
	}
	if compared < 400 || rolledBack != 1 {
		t.Errorf("compared %d figures, with %d rolled-back commits; want hundreds, and one", compared, rolledBack)
	}
}

func TestFilesThatPredateAFieldCountAsItsDefault(t *testing.T) {
	t.Parallel()
	id, plain, filled := tabletest.Field(1, "id", iceberg.Int32Type{}), tabletest.Field(2, "plain", iceberg.Int32Type{}), tabletest.Field(3, "filled", iceberg.Int32Type{})
	filled.InitialDefault = 7
	b := tabletest.New(t, 3, id)
	b.Append(tabletest.Row{1: int32(1)}, tabletest.Row{1: int32(2)}, tabletest.Row{1: int32(3)})
	b.SetSchema(id, plain, filled)
	b.Append(tabletest.Row{1: int32(4), 2: int32(40), 3: int32(9)}, tabletest.Row{1: int32(5)})
	source, reads := b.Watch()
	for fieldID, want := range map[int]measured{
		2: {Files: 2, FilesBefore: 1, Values: 5, Nulls: 4, Lower: "40", Upper: "40"},
		3: {Files: 2, FilesBefore: 1, Values: 5, Nulls: 1, Lower: "7", Upper: "9"},
	} {
		points := chartOf(t, inspectcore.New(source), fieldID, 10).Points
		if got := measuredOf(points[1].Live); !points[0].Absent || got != want {
			t.Errorf("field %d = %+v after %+v; want %+v after a commit without it", fieldID, got, points[0], want)
		}
	}
	if paths := reads.Paths(); len(paths) > 0 {
		t.Errorf("the chart read the data files %v", paths)
	}
}

func TestCountsManifestsWhoseWriterLeftZeros(t *testing.T) {
	t.Parallel()
	b := tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.Int32Type{}))
	head := b.Append(tabletest.Row{1: int32(1)}, tabletest.Row{1: int32(2)})
	source := b.Open()
	list := b.Files[source.Relative(source.Meta.Current().ManifestList)]
	manifests, err := iceberg.ReadManifestList(bytes.NewReader(list.Data))
	if err != nil {
		t.Fatal(err)
	}
	uncounted := iceberg.NewManifestFile(2, manifests[0].FilePath(), manifests[0].Length(), 0, head.ID).SequenceNum(1, 1).Build()
	var rewritten bytes.Buffer
	if err := iceberg.WriteManifestList(2, &rewritten, head.ID, nil, new(int64(1)), 0, []iceberg.ManifestFile{uncounted}); err != nil {
		t.Fatal(err)
	}
	list.Data = rewritten.Bytes()
	if live := chartOf(t, inspectcore.New(b.Open()), 1, 5).Points[0].Live; live.Files != 1 || live.Values != 2 {
		t.Errorf("got %+v; want the file and its two values", live)
	}
}

func TestCoversTheNewestCommits(t *testing.T) {
	t.Parallel()
	b := tabletest.New(t, 2, tabletest.Field(1, "id", iceberg.Int32Type{}))
	var ids []string
	for n := range int32(12) {
		ids = append(ids, api.ID(b.Append(tabletest.Row{1: n}).ID))
	}
	chart := chartOf(t, inspectcore.New(b.Open()), 1, 5)
	var got []string
	for _, point := range chart.Points {
		got = append(got, point.ID)
	}
	if last := chart.Points[4]; chart.Commits != 12 || !slices.Equal(got, ids[7:]) || last.Live.Values != 12 || last.Added.Lower.Place != 1 {
		t.Errorf("charted %v of %d commits, ending in %+v; want %v of 12", got, chart.Commits, last, ids[7:])
	}
}
