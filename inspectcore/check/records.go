package check

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/record"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// Records gives a check's findings as records, with the columns of api.Finding.
func Records(batches Batches) array.RecordReader {
	const batchRows = 4096
	type f = api.Finding
	columns := record.Columns[f]{
		{"code", record.Text, func(f f) any { return f.Code }},
		{"severity", record.Text, func(f f) any { return string(f.Severity) }},
		{"path", record.Text, func(f f) any { return f.Path }},
		{"message", record.Text, func(f f) any { return f.Message }},
		{"evidence", record.Text, func(f f) any { return record.NonZero(f.Evidence) }},
		{"fix", record.Text, func(f f) any { return record.NonZero(f.Fix) }},
		{"spark_sql", record.Text, func(f f) any { return record.NonZero(f.SparkSQL) }},
		{"trino_sql", record.Text, func(f f) any { return record.NonZero(f.TrinoSQL) }},
		{"snapshot_id", record.Long, func(f f) any { return record.SnapshotID(f.SnapshotID) }},
		{"link", record.Text, func(f f) any { return record.NonZero(f.Link) }},
	}
	return values.Reader(columns.Schema(), func(yield func(arrow.RecordBatch, error) bool) {
		for findings, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			for chunk := range slices.Chunk(findings, batchRows) {
				if !yield(columns.Batch(chunk), nil) {
					return
				}
			}
			if len(findings) == 0 && !yield(columns.Batch(nil), nil) { // see Batches
				return
			}
		}
	})
}
