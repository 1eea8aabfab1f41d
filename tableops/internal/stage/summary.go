package stage

import (
	"fmt"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// summarize counts a change under the names that the spec's appendix gives.
func summarize(c Commit, added, removed []entry) *table.Summary {
	plus, minus := tally(added), tally(removed)
	properties := iceberg.Properties{}
	for name, n := range plus {
		properties["added-"+name] = strconv.FormatInt(n, 10)
	}
	for name, n := range minus {
		verb := "removed-"
		if name == "data-files" || name == "records" {
			verb = "deleted-"
		}
		properties[verb+name] = strconv.FormatInt(n, 10)
	}
	for _, name := range []string{"data-files", "records", "files-size", "delete-files", "position-deletes", "equality-deletes"} {
		if before, known := totalOf(c.Parent, name); known {
			properties["total-"+name] = strconv.FormatInt(before+plus[name]-minus[name], 10)
		}
	}
	partitions := map[string]bool{}
	for _, files := range [][]entry{added, removed} {
		for _, file := range files {
			partitions[fmt.Sprint(file.SpecID, file.Partition)] = true
		}
	}
	properties["changed-partition-count"] = strconv.Itoa(len(partitions))

	operation := c.Operation
	switch {
	case operation != "":
	case plus["delete-files"] == 0 && len(removed) == 0:
		operation = table.OpAppend
	case plus["data-files"] == 0:
		operation = table.OpDelete
	default:
		operation = table.OpOverwrite
	}
	return &table.Summary{Operation: operation, Properties: properties}
}

func totalOf(parent *metadata.Snapshot, name string) (total int64, known bool) {
	if parent == nil {
		return 0, true
	}
	total, err := strconv.ParseInt(parent.Summary.Get("total-"+name), 10, 64)
	return total, err == nil
}

func tally(files []entry) map[string]int64 {
	counts := map[string]int64{}
	for _, file := range files {
		size, kind, rows := file.FileSize, "data-files", "records"
		switch {
		case file.IsDeletionVector():
			kind, rows = "dvs", "position-deletes"
			if blob := file.ContentSize; blob != nil {
				size = *blob
			}
		case file.Content == manifest.PositionDeletes:
			kind, rows = "position-delete-files", "position-deletes"
		case file.Content == manifest.EqualityDeletes:
			kind, rows = "equality-delete-files", "equality-deletes"
		}
		if kind != "data-files" {
			counts["delete-files"]++
		}
		counts[kind]++
		counts[rows] += file.RecordCount
		counts["files-size"] += size
	}
	return counts
}
