package parquet

import (
	"testing"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

func TestBoundsAreUsedOnlyInAKnownOrder(t *testing.T) {
	double := &node{element: &schemaElement{Type: thrift.New(format.Double)}}
	for member, known := range map[byte]bool{1: true, 2: true, 9: false} {
		r := reader{meta: fileMetadata{ColumnOrders: make([]columnOrder, 1)}}
		_, err := unmarshal([]byte{member<<4 | 0x0c, 0, 0}, &r.meta.ColumnOrders[0]) // a union that holds an empty struct
		if got := r.ordersByType(double); err != nil || got != known {
			t.Errorf("column order %d is used: %v (%v)", member, got, err)
		}
	}
}
