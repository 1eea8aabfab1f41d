// Package tabletest builds small Iceberg tables in memory, with any history,
// beside a plain model of their rows. It is for tests only.
//
// Files are written by iceberg-go's manifest writers and arrow-go's Parquet
// writer, and the model is a list of rows for each snapshot, so neither owes
// anything to Bergscope's readers.
package tabletest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Location is where every table says it lies.
const Location = "/warehouse/table"

const startMs = 1_700_000_000_000

// Table is a table being built. Its methods fail the test where they cannot go on.
type Table struct {
	// Files holds the table's files, by their paths from its folder.
	Files      fstest.MapFS
	Properties map[string]string
	// Summary is added to that of each later commit.
	Summary map[string]string
	// FileRows, GroupRows and PageRows are the most rows in a data file, a row group and a page.
	FileRows, GroupRows, PageRows int
	// Misfile records format v2's position deletes under the newest spec, whatever their data file's, as iceberg-go does.
	Misfile bool

	Schemas   []*iceberg.Schema
	Specs     []iceberg.PartitionSpec // the first is unpartitioned
	Snapshots []*Snapshot             // in the order made, expired ones too

	t       testing.TB
	version int
	branch  string
	refs    map[string]ref
	log     []map[string]int64
	serial  int // numbers files and rows
	nextRow int64
}

type ref struct {
	ID   int64  `json:"snapshot-id"`
	Type string `json:"type"`
}

// Snapshot is a commit, with the model's rows after it.
type Snapshot struct {
	ID      int64
	Parent  *Snapshot
	Schema  *iceberg.Schema
	Expired bool
	// Added lists the paths of the data and delete files that the commit wrote.
	Added []string

	live      []record
	manifests []*manifestFile
	json      map[string]any
}

// New starts an unpartitioned table of format version 1, 2 or 3.
func New(t testing.TB, version int, fields ...iceberg.NestedField) *Table {
	b := &Table{
		Files: fstest.MapFS{}, Properties: map[string]string{}, FileRows: 1 << 20, GroupRows: 1 << 20, PageRows: 1 << 20,
		Specs: []iceberg.PartitionSpec{iceberg.NewPartitionSpecID(0)},
		t:     t, version: version, branch: "main", refs: map[string]ref{},
	}
	b.SetSchema(fields...)
	return b
}

// Field is an optional field.
func Field(id int, name string, t iceberg.Type) iceberg.NestedField {
	return iceberg.NestedField{ID: id, Name: name, Type: t}
}

func (b *Table) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("tabletest: %v", err)
	}
}

// Schema is the current schema.
func (b *Table) Schema() *iceberg.Schema { return b.Schemas[len(b.Schemas)-1] }

// SetSchema makes a new schema current. It keeps the identifier fields.
func (b *Table) SetSchema(fields ...iceberg.NestedField) {
	var identifier []int
	if len(b.Schemas) > 0 {
		identifier = b.Schema().IdentifierFieldIDs
	}
	b.Schemas = append(b.Schemas, iceberg.NewSchemaWithIdentifiers(len(b.Schemas), identifier, fields...))
}

// Partition is a partition field: a source field id and a transform such as "bucket[4]".
type Partition struct {
	SourceID  int
	Transform string
}

// SetSpec makes a new partition spec current.
func (b *Table) SetSpec(partitions ...Partition) {
	var fields []iceberg.PartitionField
	for _, p := range partitions {
		transform, err := iceberg.ParseTransform(p.Transform)
		b.must(err)
		id := 1000 + 10*len(b.Specs) + len(fields)
		fields = append(fields, iceberg.PartitionField{SourceIDs: []int{p.SourceID}, FieldID: id, Name: fmt.Sprint("p", id), Transform: transform})
	}
	b.Specs = append(b.Specs, iceberg.NewPartitionSpecID(len(b.Specs), fields...))
}

// Head is the newest snapshot of the branch being written, or nil.
func (b *Table) Head() *Snapshot {
	if r, ok := b.refs[b.branch]; ok {
		return b.Snapshots[slices.IndexFunc(b.Snapshots, func(s *Snapshot) bool { return s.ID == r.ID })]
	}
	return nil
}

// Checkout makes later commits go to a branch. A new one starts at the head.
func (b *Table) Checkout(branch string) {
	head := b.Head()
	_, exists := b.refs[branch]
	if b.branch = branch; !exists && head != nil {
		b.Rollback(head)
	}
}

// Tag names the head.
func (b *Table) Tag(name string) { b.refs[name] = ref{b.Head().ID, "tag"} }

// Rollback moves the branch to any snapshot.
func (b *Table) Rollback(to *Snapshot) {
	b.refs[b.branch] = ref{to.ID, "branch"}
	if b.branch == "main" {
		b.log = append(b.log, map[string]int64{"snapshot-id": to.ID, "timestamp-ms": b.now()})
	}
}

func (b *Table) now() int64 { return startMs + 60_000*int64(len(b.Snapshots)) + int64(len(b.log)) }

// Metadata returns the table's metadata file.
func (b *Table) Metadata() []byte {
	snapshots := []any{}
	for _, s := range b.Snapshots {
		if !s.Expired {
			snapshots = append(snapshots, s.json)
		}
	}
	lastColumn := 0
	for _, schema := range b.Schemas {
		lastColumn = max(lastColumn, schema.HighestFieldID())
	}
	doc := map[string]any{
		"format-version": b.version, "table-uuid": "0f3b7a52-6c1d-4e8a-9b57-3d2c41e6a9f0", "location": Location,
		"last-sequence-number": len(b.Snapshots), "last-updated-ms": b.now(), "last-column-id": lastColumn,
		"schemas": b.Schemas, "current-schema-id": b.Schema().ID,
		"partition-specs": b.Specs, "default-spec-id": len(b.Specs) - 1, "last-partition-id": 999 + 10*len(b.Specs),
		"sort-orders": []any{map[string]any{"order-id": 0, "fields": []any{}}}, "default-sort-order-id": 0,
		"properties": b.Properties, "snapshots": snapshots, "refs": b.refs, "snapshot-log": append([]map[string]int64{}, b.log...),
	}
	if main, ok := b.refs["main"]; ok {
		doc["current-snapshot-id"] = main.ID
	}
	if b.version == 1 {
		fields := []iceberg.PartitionField{}
		for _, f := range b.Specs[len(b.Specs)-1].Fields() {
			fields = append(fields, f)
		}
		doc["schema"], doc["partition-spec"] = b.Schema(), fields
	}
	if b.version == 3 {
		doc["next-row-id"] = b.nextRow
	}
	data, err := json.Marshal(doc)
	b.must(err)
	return data
}

func (b *Table) finish() fstest.MapFS {
	b.Files["metadata/v1.metadata.json"] = &fstest.MapFile{Data: b.Metadata()}
	b.Files["metadata/version-hint.text"] = &fstest.MapFile{Data: []byte("1")}
	return maps.Clone(b.Files)
}

// Driver serves the table, as it is now, at [Location].
func (b *Table) Driver() store.Driver { return store.FS(b.finish(), Location) }

// Open opens the table as it is now, with an empty cache and every file format.
func (b *Table) Open() *source.Table { return b.open(b.Driver()) }

func (b *Table) open(driver store.Driver) *source.Table {
	b.t.Helper()
	table, err := source.Open(b.t.Context(), driver, Location, source.Options{})
	b.must(err)
	return table
}

// Save writes the table into a new temporary folder, which it returns.
func (b *Table) Save() string {
	b.t.Helper()
	dir := b.t.TempDir()
	b.must(os.CopyFS(dir, b.finish()))
	return dir
}
