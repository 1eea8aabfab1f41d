package check

import (
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// Records gives a check's findings as records, with the columns of api.Finding.
func Records(batches Batches) array.RecordReader {
	const batchRows = 4096
	var fields []iceberg.NestedField
	for i, name := range []string{"code", "severity", "path", "message", "evidence", "fix", "spark_sql", "trino_sql", "snapshot_id", "link"} {
		field := iceberg.NestedField{ID: i + 1, Name: name, Type: iceberg.StringType{}, Required: i < 4}
		if name == "snapshot_id" {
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
				rows[i] = []any{f.Code, string(f.Severity), f.Path, f.Message,
					orNull(f.Evidence), orNull(f.Fix), orNull(f.SparkSQL), orNull(f.TrinoSQL), idOrNull(f.SnapshotID), orNull(f.Link)}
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

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func idOrNull(text string) any {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil {
		return id
	}
	return nil
}
