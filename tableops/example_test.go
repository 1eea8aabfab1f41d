package tableops_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/tableops"
	"github.com/bergscope/bergscope/tableops/demo"
)

// writeOrders writes the demo table into a temporary folder.
func writeOrders() (folder string, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	if err == nil {
		folder, err = demo.Write(context.Background(), dir)
	}
	if err != nil {
		log.Fatal(err)
	}
	return folder, func() { _ = os.RemoveAll(dir) }
}

func ExampleTable_Rollback() {
	ctx := context.Background()
	folder, remove := writeOrders()
	defer remove()

	orders, err := tableops.OpenFolder(ctx, folder, tableops.Options{})
	if err != nil {
		panic(err)
	}
	result, err := orders.Rollback(ctx, 1873078420982247986, tableops.RollbackOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println("to undo, roll back to", *result.Previous)
	// Output: to undo, roll back to 2473466490980173974
}

func ExampleTable_Upsert() {
	ctx := context.Background()
	folder, remove := writeOrders()
	defer remove()

	orders, err := tableops.OpenFolder(ctx, folder, tableops.Options{})
	if err != nil {
		panic(err)
	}
	schema, err := orders.Schema(ctx)
	if err == nil {
		schema, err = schema.Select(true, "order_id", "total") // the other columns keep their values
	}
	if err != nil {
		panic(err)
	}
	batch, err := tableops.RowsToArrow(schema, []map[string]any{{"order_id": 11840, "total": "59.75"}})
	if err != nil {
		panic(err)
	}
	records, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
	if err != nil {
		panic(err)
	}
	defer records.Release()
	result, err := orders.Upsert(ctx, records, tableops.UpsertOptions{Key: []string{"order_id"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Rows, "came in,", result.Updated, "updated")
	// Output: 1 came in, 1 updated
}

func ExampleRowsToArrow() {
	schema := iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.Int64},
		iceberg.NestedField{ID: 2, Name: "name", Type: iceberg.PrimitiveTypes.String})

	batch, err := tableops.RowsToArrow(schema, []map[string]any{{"id": 1, "name": "Headlamp"}, {"id": 2, "color": "red"}})
	if err != nil {
		panic(err)
	}
	fmt.Println(batch.Column(0), batch.Column(1))

	_, err = tableops.RowsToArrow(schema, []map[string]any{{"id": "one"}})
	fmt.Println(err)
	// Output:
	// [1 2] ["Headlamp" (null)]
	// row 1, column "id": expected long, not the string "one"
}
