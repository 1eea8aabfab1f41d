package rows

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// build returns a top-level field's values for a decoded batch.
func (b *binding) build(batch datafile.Batch) (arrow.Array, error) {
	if b.stored == nil {
		return values.Repeat(b.dataType, b.constant, batch.Rows), nil
	}
	data, err := b.convert(batch.Columns[b.slot].Data())
	if err != nil {
		return nil, err
	}
	return array.MakeFromData(data), nil
}

// convert gives decoded values the table's names and types. It shares their
// buffers, except where a value is promoted.
func (b *binding) convert(data arrow.ArrayData) (arrow.ArrayData, error) {
	if b.children == nil && kindOf(b.field.Type) == datafile.Primitive {
		promoted, err := values.Promote(array.MakeFromData(data), b.field.Type)
		if err != nil {
			e := api.AsError(err)
			return nil, api.Errorf(e.Code, "in the column %q, %s", b.field.Name, e.Cause).Try(tryAnotherSchema)
		}
		return promoted.Data(), nil
	}
	mapType, isMap := b.dataType.(*arrow.MapType)
	holder := data
	if isMap {
		holder = data.Children()[0] // the entries
	}
	children := make([]arrow.ArrayData, len(b.children))
	for i, child := range b.children {
		if child.stored == nil {
			children[i] = child.fill(holder)
			continue
		}
		var err error
		if children[i], err = child.convert(holder.Children()[child.slot]); err != nil {
			return nil, err
		}
	}
	if isMap {
		children = []arrow.ArrayData{withChildren(holder, mapType.Elem(), children)}
	}
	return withChildren(data, b.dataType, children), nil
}

// fill repeats a constant member for a struct's rows, and leaves it null where they are.
func (b *binding) fill(parent arrow.ArrayData) arrow.ArrayData {
	choice := make([]int32, parent.Offset()+parent.Len())
	if valid := parent.Buffers()[0]; valid != nil && parent.NullN() != 0 {
		for i := range choice {
			if bitutil.BitIsNotSet(valid.Bytes(), i) {
				choice[i] = 1
			}
		}
	}
	return values.Take(values.Array(b.dataType, b.constant, nil), choice).Data()
}

func withChildren(data arrow.ArrayData, t arrow.DataType, children []arrow.ArrayData) arrow.ArrayData {
	return array.NewData(t, data.Len(), data.Buffers(), children, data.NullN(), data.Offset())
}

// addColumn returns fields with the column added, and with it as much of its
// structs as it needs. New fields come last, so what was there keeps its place.
func addColumn(fields []iceberg.NestedField, column expr.Column) []iceberg.NestedField {
	top := column[0]
	i := slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.ID == top.ID })
	if i < 0 {
		// A dropped equality column may share its name with a live column.
		for slices.ContainsFunc(fields, func(f iceberg.NestedField) bool { return f.Name == top.Name }) {
			top.Name += " (dropped)"
		}
		if len(column) > 1 {
			top.Type = &iceberg.StructType{FieldList: addColumn(nil, column[1:])}
		}
		return append(slices.Clip(fields), top)
	}
	held, isStruct := fields[i].Type.(*iceberg.StructType)
	if !isStruct {
		return fields
	}
	members := held.FieldList
	if len(column) > 1 {
		members = addColumn(members, column[1:])
	} else {
		for _, member := range values.Children(top.Type) {
			members = addColumn(members, expr.Column{member})
		}
	}
	fields = slices.Clone(fields)
	fields[i].Type = &iceberg.StructType{FieldList: members}
	return fields
}
