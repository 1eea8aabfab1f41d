package tableops

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

// RowsToArrow builds a batch of the schema's columns from row maps. A missing
// key is null and an unknown key is ignored. A value of the wrong type, or a
// null in a required column, is an error that names its row (from 1) and column.
//
// A number of any Go type serves for a numeric column that can hold it. Dates
// and timestamps take a time.Time, and times a time.Duration; those, decimals
// and UUIDs also take their usual text. A struct is a map with string keys, a
// list a slice, and a map a map.
//
// Since a null overwrites in an upsert, narrow the schema with its Select
// method to leave columns as they are.
func RowsToArrow(schema *iceberg.Schema, rows []map[string]any) (arrow.RecordBatch, error) {
	rowType := &iceberg.StructType{FieldList: schema.Fields()}
	converted := make([][]any, len(rows))
	for i, row := range rows {
		if row == nil {
			row = map[string]any{}
		}
		v, err := input.FromGo(rowType, row)
		if err == nil {
			converted[i] = v.([]any)
			err = checkRequired(rowType.FieldList, converted[i])
		}
		if err != nil {
			return nil, input.Source{}.Fault(int64(i+1), err)
		}
	}
	return values.Batch(values.ArrowSchema(rowType.FieldList), converted), nil
}
