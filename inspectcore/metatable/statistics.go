package metatable

import (
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// StatisticsBytes estimates, from snapshot summaries, the memory that the
// column statistics take in a scan of every row. It is 0 for a table without them.
func (b *ScanBuilder) StatisticsBytes() int64 {
	const bytesPerColumn = 110 // in five maps, and again in readable_metrics
	metrics, has := b.table.Schema().FindFieldByName("readable_metrics")
	q, err := b.query()
	if !has || err != nil {
		return 0
	}
	var files int64
	for _, s := range b.table.snapshotsOf(q) {
		if s != nil {
			data, _ := s.Count("total-data-files")
			deletes, _ := s.Count("total-delete-files")
			if b.table.only == deleteManifests {
				data = 0
			}
			files = max(files, data+deletes)
		}
	}
	return files * int64(len(values.Children(metrics.Type))) * bytesPerColumn
}

// WithoutStatistics selects every column but those of [api.StatisticsColumns],
// in place of any earlier choice.
func (b *ScanBuilder) WithoutStatistics() *ScanBuilder {
	b.selected, b.ignored = map[int]bool{}, nil
	var choose func([]iceberg.NestedField)
	choose = func(fields []iceberg.NestedField) {
		for _, f := range fields {
			if f.ID == manifest.FieldDataFile && f.Name == "data_file" {
				choose(values.Children(f.Type))
			} else if !slices.Contains(api.StatisticsColumns(), f.Name) {
				b.selected[f.ID] = true
			}
		}
	}
	choose(b.table.fields)
	return b
}
