package inspectcore_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"sync"
	"testing/fstest"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/tableops/demo"
)

// demoOrders opens the demo table, from a copy in memory.
var demoOrders = sync.OnceValue(func() *inspectcore.Table {
	dir, err := os.MkdirTemp("", "example")
	exitOn(err)
	defer os.RemoveAll(dir)
	location, err := demo.Write(context.Background(), dir)
	exitOn(err)
	disk, memory := os.DirFS(location), fstest.MapFS{}
	exitOn(fs.WalkDir(disk, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			memory[path] = &fstest.MapFile{}
			memory[path].Data, err = fs.ReadFile(disk, path)
		}
		return err
	}))
	table, err := inspectcore.Open(context.Background(), store.FS(memory, location), location, inspectcore.Options{})
	exitOn(err)
	return table
})

func exitOn(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleTable_Rows() {
	records, err := demoOrders().Rows(context.Background(), inspectcore.RowQuery{
		Select:  []string{"order_id", "status", "total"},
		Where:   "order_id BETWEEN 11840 AND 11842",
		OrderBy: "order_id",
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := output.Write(os.Stdout, output.CSV, records); err != nil {
		log.Fatal(err)
	}
	// Output:
	// order_id,status,total
	// 11840,shipped,5975.00
	// 11841,shipped,2400.00
	// 11842,shipped,207.00
}

// With no From, a diff is one commit's own changes.
func ExampleTable_Diff() {
	records, err := demoOrders().Diff(context.Background(), inspectcore.DiffQuery{
		To:  "5034607846098575808",
		Key: []string{"order_id"}, Select: []string{"order_id", "total"}, Where: "order_id = 11840",
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := output.Write(os.Stdout, output.CSV, records); err != nil {
		log.Fatal(err)
	}
	// Output:
	// order_id,total,_change_type
	// 11840,59.75,UPDATE_BEFORE
	// 11840,5975.00,UPDATE_AFTER
}

func ExampleTable_DiffTotals() {
	totals, err := demoOrders().DiffTotals(context.Background(), inspectcore.DiffQuery{
		To:  "5034607846098575808",
		Key: []string{"order_id"},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(totals.Updated, "rows were updated, most often in", totals.Columns[0].Name)
	// Output: 7 rows were updated, most often in total
}

func ExampleTable_Blame() {
	records, err := demoOrders().Blame(context.Background(), inspectcore.BlameQuery{
		Where: "order_id = 11840", Key: []string{"order_id"}, Select: []string{"order_id", "total"},
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := output.Write(os.Stdout, output.CSV, records); err != nil {
		log.Fatal(err)
	}
	// Output:
	// order_id,total,_change_type,_commit_snapshot_id
	// 11840,59.75,INSERT,5651012646387903109
	// 11840,59.75,UPDATE_BEFORE,5034607846098575808
	// 11840,5975.00,UPDATE_AFTER,5034607846098575808
}

func ExampleTable_Origins() {
	cells, err := demoOrders().Origins(context.Background(), inspectcore.OriginQuery{
		Ref:    "main",
		Select: []string{"total"},
		Where:  "order_id = 11840",
	})
	if err != nil {
		log.Fatal(err)
	}
	for cell, err := range cells {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(*cell.Value, "is", cell.How, "in a file from", cell.Commit.Job)
	}
	// Output: 5975.00 is stored in a file from fix_vat_rounding (app-20260316092339-0036)
}
