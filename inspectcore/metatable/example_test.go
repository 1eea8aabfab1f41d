package metatable_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/metatable"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// events opens a metadata table of a small table on disk, which has three files
// for each of three days.
func events(name string) *metatable.Table {
	driver := store.FS(os.DirFS("testdata"), "/lake")
	table, err := inspectcore.Open(context.Background(), driver, "/lake/events", inspectcore.Options{})
	if err != nil {
		log.Fatal(err)
	}
	metadataTable, err := table.MetadataTable(name)
	if err != nil {
		log.Fatal(err)
	}
	return metadataTable
}

func printScan(scan *metatable.ScanBuilder) {
	records, err := scan.Build(context.Background())
	if err == nil {
		err = output.Write(os.Stdout, output.JSONL, records)
	}
	if err != nil {
		fmt.Println(err)
	}
}

// A scan is a stream of Arrow batches.
func Example() {
	ctx := context.Background()
	table, err := inspectcore.Open(ctx, store.FS(os.DirFS("testdata"), "/lake"), "/lake/events", inspectcore.Options{})
	if err != nil {
		log.Fatal(err)
	}
	files, err := table.MetadataTable("files")
	if err != nil {
		log.Fatal(err)
	}
	records, err := files.NewScan().Select("file_path", "record_count").Filter("partition.day = 2").Build(ctx)
	if err != nil {
		log.Fatal(err)
	}
	defer records.Release()
	for records.Next() {
		batch := records.RecordBatch()
		paths, counts := batch.Column(0).(*array.String), batch.Column(1).(*array.Int64)
		for i := range paths.Len() {
			fmt.Println(paths.Value(i), counts.Value(i))
		}
	}
	if err := records.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// s3://bench/events/data/day=2/0.parquet 2000
	// s3://bench/events/data/day=2/1.parquet 1000
	// s3://bench/events/data/day=2/2.parquet 20
}

// Only the named members of a struct are built.
func ExampleScanBuilder_Select() {
	printScan(events("entries").NewScan().Select("readable_metrics.id.upper_bound", "data_file.record_count").Limit(2))
	// Output:
	// {"data_file":{"record_count":"3000"},"readable_metrics":{"id":{"upper_bound":"7529"}}}
	// {"data_file":{"record_count":"1500"},"readable_metrics":{"id":{"upper_bound":"9029"}}}
}

func ExampleScanBuilder_CaseSensitive() {
	printScan(events("refs").NewScan().CaseSensitive(false).Select("NAME", "Type"))
	// Output:
	// {"name":"main","type":"BRANCH"}
}

// Unlike Select, Project sets the order of the columns.
func ExampleScanBuilder_Project() {
	partitions := events("partitions")
	files, _ := partitions.Schema().FindFieldByName("file_count")
	partition, _ := partitions.Schema().FindFieldByName("partition")
	printScan(partitions.NewScan().Project(iceberg.NewSchema(0, files, partition)))
	// Output:
	// {"file_count":3,"partition":{"day":3}}
	// {"file_count":3,"partition":{"day":2}}
	// {"file_count":3,"partition":{"day":1}}
}

func ExampleScanBuilder_OrderBy() {
	printScan(events("data_files").NewScan().Select("file_path").OrderBy("file_size_in_bytes").Limit(2))
	// Output:
	// {"file_path":"s3://bench/events/data/day=1/2.parquet"}
	// {"file_path":"s3://bench/events/data/day=2/2.parquet"}
}

func ExampleScanBuilder_AsOfTime() {
	afterFirstCommit := time.Date(2025, time.June, 15, 15, 8, 0, 0, time.UTC)
	printScan(events("partitions").NewScan().AsOfTime(afterFirstCommit).Select("partition", "record_count"))
	// Output:
	// {"partition":{"day":1},"record_count":"1510"}
}

func ExampleScanBuilder_Count() {
	small, err := events("files").NewScan().UseRef("main").Filter("record_count < 100").Count(context.Background())
	fmt.Println(small, err)
	// Output: 3 <nil>
}

func ExampleTable_SupportsTimeTravel() {
	fmt.Println(events("files").SupportsTimeTravel(), events("all_files").SupportsTimeTravel())
	// Output: true false
}
