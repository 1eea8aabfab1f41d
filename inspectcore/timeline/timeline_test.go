package timeline

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// build makes snapshots 1, 2, … with the given parents (0 for none). The log's last entry is current.
func build(t *testing.T, parents, log []int) *Timeline {
	t.Helper()
	var snapshots, entries []string
	for i, parent := range parents {
		if parent == 0 {
			parent = -1
		}
		snapshots = append(snapshots, fmt.Sprintf(`{"snapshot-id": %d, "parent-snapshot-id": %d, "timestamp-ms": %d, "manifest-list": "m",
			"summary": {"operation": "append", "spark.app.id": "job-%d", "added-records": "77"}}`, i+1, parent, i, i+1))
	}
	for i, id := range log {
		entries = append(entries, fmt.Sprintf(`{"snapshot-id": %d, "timestamp-ms": %d}`, id, i))
	}
	meta, err := metadata.Parse("m", fmt.Appendf(nil, `{"format-version": 1, "location": "t", "schema": {"type": "struct", "fields": []},
		"current-snapshot-id": %d, "snapshots": [%s], "snapshot-log": [%s]}`, log[len(log)-1], strings.Join(snapshots, ","), strings.Join(entries, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return New(meta)
}

func TestRollbacksAndExpiredParents(t *testing.T) {
	// 3 was rolled back to 2, 4 is on a branch, and the parent of 1 has expired.
	line := build(t, []int{99, 1, 2, 2, 2}, []int{1, 2, 3, 2, 5})
	var states []string
	for _, s := range line.meta.History() {
		states = append(states, line.State(s))
	}
	if want := []string{"ancestor", "ancestor", "rolled back", "aside", "current"}; !slices.Equal(states, want) {
		t.Errorf("the states are %q; want %q", states, want)
	}
	rows := line.Window(api.TimelineArgs{Count: 9}).Rows
	if !slices.Equal(rows[3].Restores, []api.Restore{{TimestampMs: 3, From: "3"}}) || !rows[4].ParentExpired || rows[4].Down {
		t.Errorf("the oldest rows are %+v", rows[3:])
	}
	if older, newer := line.Neighbours(line.meta.Snapshot(2)); older != "1" || newer != "5" {
		t.Errorf("2 lies between %s and %s", older, newer)
	}
	if found := line.Window(api.TimelineArgs{Count: 9, Filter: "JOB-3", Find: "3"}); found.Total != 1 || found.Found != 0 {
		t.Errorf("filtering by job gave %+v", found)
	}
	if found := line.Window(api.TimelineArgs{Count: 9, Filter: "77"}); found.Total != 0 {
		t.Errorf("a count matched the filter: %+v", found)
	}
}

func TestEachLineLeadsToTheParent(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		parents := make([]int, 1+r.IntN(40))
		for i := range parents {
			parents[i] = max(0, i-r.IntN(4)*r.IntN(3))
		}
		window := build(t, parents, []int{1 + r.IntN(len(parents))}).Window(api.TimelineArgs{Count: len(parents)})
		for i, row := range window.Rows {
			if (row.Lane == 0) != row.Ancestor || row.Lane >= window.Lanes || slices.Contains(row.Through, row.Lane) || row.Down != (row.ParentID != "") {
				t.Fatalf("with parents %v, row %+v is misplaced", parents, row)
			}
			if !row.Down {
				continue
			}
			end := i + 1
			for slices.Contains(window.Rows[end].Through, row.Lane) {
				end++
			}
			if got := window.Rows[end]; got.ID != row.ParentID || !slices.Contains(got.Into, row.Lane) {
				t.Fatalf("with parents %v, the line from %s ends at %s", parents, row.ID, got.ID)
			}
		}
	}
}
