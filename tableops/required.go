package tableops

import (
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

// checkRequired refuses a null where the schema allows none, at any depth.
func checkRequired(fields []iceberg.NestedField, row []any) error {
	for i, field := range fields {
		if err := checkValue(field, row[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkValue(field iceberg.NestedField, v any) (err error) {
	if v == nil && field.Required {
		err = api.Errorf(api.BadArgument, "the column is required, but the row has no value for it").Try("Give it a value.")
	} else if v != nil {
		switch t := field.Type.(type) {
		case *iceberg.StructType:
			err = checkRequired(t.FieldList, v.([]any))
		case *iceberg.ListType:
			for _, element := range v.([]any) {
				if err = checkValue(t.ElementField(), element); err != nil {
					break
				}
			}
		case *iceberg.MapType:
			for _, entry := range v.([]values.Entry) {
				if err = checkRequired(t.Fields(), []any{entry.Key, entry.Value}); err != nil {
					break
				}
			}
		}
	}
	if err != nil {
		return input.InColumn(field.Name, err)
	}
	return nil
}
