package values

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Narrow views an array as the type dt, whose structs, at any depth, may have
// fewer members, in another order. It copies nothing.
func Narrow(a arrow.Array, dt arrow.DataType) arrow.Array {
	var children []arrow.ArrayData
	switch have := a.(type) {
	case *array.Struct:
		for _, member := range dt.(*arrow.StructType).Fields() {
			i, _ := have.DataType().(*arrow.StructType).FieldIdx(member.Name)
			children = append(children, Narrow(array.MakeFromData(a.Data().Children()[i]), member.Type).Data())
		}
	case array.ListLike:
		children = append(children, Narrow(have.ListValues(), dt.(arrow.ListLikeType).Elem()).Data())
	default:
		return a
	}
	return array.MakeFromData(array.NewData(dt, a.Len(), a.Data().Buffers(), children, a.NullN(), a.Data().Offset()))
}
