package check

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

const requiredColumns, snapshotColumn = 4, 8

// Records gives a check's findings as records, with the columns of api.Finding.
func Records(batches Batches) array.RecordReader {
	const batchRows = 4096
	var fields []iceberg.NestedField
	for i, name := range []string{"code", "severity", "path", "message", "evidence", "fix", "spark_sql", "trino_sql", "snapshot_id", "link"} {
		field := iceberg.NestedField{ID: i + 1, Name: name, Type: iceberg.StringType{}, Required: i < requiredColumns}
		if i == snapshotColumn {
			field.Type = iceberg.Int64Type{}
		}
		fields = append(fields, field)
	}
	schema := values.ArrowSchema(fields)
	return values.Reader(schema, func(yield func(arrow.RecordBatch, error) bool) {
		for findings, err := range batches {
			if err != nil {
				yield(nil, err)
				return
			}
			rows := make([][]any, len(findings))
			for i, f := range findings {
				rows[i] = rowOf(f)
			}
			for chunk := range slices.Chunk(rows, batchRows) {
				if !yield(values.Batch(schema, chunk), nil) {
					return
				}
			}
			if len(rows) == 0 && !yield(values.Batch(schema, nil), nil) {
				return
			}
		}
	})
}

// rowOf has a null for each optional part that is empty.
func rowOf(f api.Finding) []any {
	row := []any{f.Code, string(f.Severity), f.Path, f.Message, f.Evidence, f.Fix, f.SparkSQL, f.TrinoSQL, nil, f.Link}
	for i := requiredColumns; i < len(row); i++ {
		if row[i] == "" {
			row[i] = nil
		}
	}
	if id, err := strconv.ParseInt(f.SnapshotID, 10, 64); err == nil {
		row[snapshotColumn] = id
	}
	return row
}
