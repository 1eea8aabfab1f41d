package tableops

import (
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/tableops/internal/input"
)

// under restates the chunk for a schema that came after its rows were read.
func (c *chunk) under(schema *iceberg.Schema) (*chunk, error) {
	if schema.ID == c.schema.ID {
		return c, nil
	}
	from, to := c.schema.Fields(), schema.Fields()
	columns, restated := input.ColumnsOf(to), newChunk(c.source, schema, nil)
	for _, column := range c.key {
		now := columns.ByID(column.Field.ID)
		if now == nil {
			return nil, droppedMeanwhile(column.Name)
		}
		restated.key = append(restated.key, *now)
	}
	for _, row := range c.rows {
		var err error
		if row.Values, err = carryRow(from, to, row.Values); err == nil {
			err = restated.add(row)
		}
		if err != nil {
			return nil, err
		}
	}
	return restated, nil
}

func droppedMeanwhile(column string) error {
	return api.Errorf(api.Conflict, "the column %q was dropped from the table during the upsert", column).Try("Run the upsert again without it.")
}

// carryRow restates a row that was read under one schema in the fields of a
// later one, by field id.
func carryRow(from, to []iceberg.NestedField, row []any) ([]any, error) {
	carried := make([]any, len(to))
	for i := range carried {
		carried[i] = input.Omitted{}
	}
	for i, field := range from {
		if _, omitted := row[i].(input.Omitted); omitted {
			continue
		}
		at := slices.IndexFunc(to, func(f iceberg.NestedField) bool { return f.ID == field.ID })
		if at < 0 {
			return nil, droppedMeanwhile(field.Name)
		}
		var err error
		if carried[at], err = carry(field.Type, to[at].Type, row[i]); err != nil {
			return nil, err
		}
	}
	return carried, nil
}

func carry(from, to iceberg.Type, v any) (_ any, err error) {
	if v == nil {
		return nil, nil
	}
	before, after := values.Children(from), values.Children(to)
	switch from.(type) {
	case *iceberg.StructType:
		if partial, ok := v.(input.Partial); ok {
			members, err := carryRow(before, after, partial)
			return input.Partial(members), err
		}
		return carryRow(before, after, v.([]any))
	case *iceberg.ListType:
		list := slices.Clone(v.([]any))
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = carry(before[0].Type, after[0].Type, list[i])
		}
		return list, err
	case *iceberg.MapType:
		entries := slices.Clone(v.([]values.Entry))
		for i, entry := range entries {
			pair, err := carryRow(before, after, []any{entry.Key, entry.Value})
			if err != nil {
				return nil, err
			}
			entries[i] = values.Entry{Key: pair[0], Value: pair[1]}
		}
		return entries, nil
	}
	return values.PromoteValue(v, from, to)
}
