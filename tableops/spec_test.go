package tableops_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	parquetfile "github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"
	"github.com/twmb/avro/ocf"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/tableops"
)

// footers opens the table's Parquet files.
func (f *fixture) footers() (files []*parquetfile.Reader) {
	for _, path := range f.files() {
		if strings.HasSuffix(path, ".parquet") {
			files = append(files, must(parquetfile.NewParquetReader(bytes.NewReader(must(os.ReadFile(path))))))
		}
	}
	return files
}

// editMetadata changes the newest metadata file in place, and returns its new content.
func (f *fixture) editMetadata(edit func(row)) row {
	path := f.open().MetadataFile
	document := decodeLines[row](f.t, must(os.ReadFile(path)))[0]
	edit(document)
	check(f.t, os.WriteFile(path, must(json.Marshal(document)), 0o600))
	return document
}

func member(document any, path ...any) row {
	for _, step := range path {
		if i, ok := step.(int); ok {
			document = document.([]any)[i]
		} else {
			document = document.(row)[step.(string)]
		}
	}
	return document.(row)
}

func TestDataFilesHaveTheSpecsParquetTypes(t *testing.T) {
	f := newFixture(t, 3, schemaOf("id long", "a decimal(9,2)", "b decimal(18,0)", "c decimal(19,0)", "d geometry", "e geography", "f unknown", "g time"))
	f.csv("id,a,b,c,d,e,g", "1,-0.01,-2,-3,POINT (1 2),POINT (3 4),09:00")
	var got []string
	schema := f.footers()[0].MetaData().Schema
	for i := 1; i < schema.NumColumns(); i++ {
		column := schema.Column(i)
		logical, _, _ := strings.Cut(column.LogicalType().String(), "(")
		got = append(got, fmt.Sprint(column.SchemaNode().FieldID(), " ", column.PhysicalType(), " ", max(column.TypeLength(), 0), " ", logical))
	}
	want := []string{"2 INT32 0 Decimal", "3 INT64 0 Decimal", "4 FIXED_LEN_BYTE_ARRAY 9 Decimal", "5 BYTE_ARRAY 0 Geometry", "6 BYTE_ARRAY 0 Geography", "8 INT64 0 Time"}
	if !slices.Equal(got, want) {
		t.Errorf("the columns are %q, want %q", got, want)
	}
}

func TestFilesFollowTheWriteProperties(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v string"), table.ParquetCompressionKey, "GZIP", table.ParquetPageSizeBytesKey, "4096",
		table.ParquetRowGroupSizeBytesKey, "10000", table.WriteTargetFileSizeBytesKey, "80000")
	lines, random := []string{"id,v"}, rand.New(rand.NewPCG(1, 2))
	for id := range 20_000 {
		lines = append(lines, fmt.Sprintf("%d,%x", id, random.Uint64()))
	}
	f.csv(lines...)
	f.expect(lines[1:]...)
	files := f.footers()
	if codec := must(files[0].MetaData().RowGroup(0).ColumnChunk(0)).Compression(); len(files) < 2 || files[0].NumRowGroups() < 2 || codec.String() != "GZIP" {
		t.Errorf("%d files, the first with %d row groups in %s", len(files), files[0].NumRowGroups(), codec)
	}
}

func TestBoundsEncloseAValueTooLongForParquetsStatistics(t *testing.T) {
	f, long := newFixture(t, 2, schemaOf("id string", "v int"), table.ParquetRowGroupLimitKey, "1"), strings.Repeat("z", 5000)
	f.csv("id,v", "a,1", long+",1")
	f.csv("id,v", long+",2")
	f.expect("a,1", long+",2")
}

func TestANaNPartitionHasAvrosBits(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v double"))
	f.partitionBy("v", "identity")
	f.csv("id,v", "1,NaN")
	file := must(os.Open(must(filepath.Glob(filepath.Join(f.dir, "metadata", "*-m*.avro")))[0]))
	defer func() { _ = file.Close() }()
	var entry row
	check(t, must(ocf.NewReader(file)).Decode(&entry))
	if bits := math.Float64bits(member(entry, "data_file", "partition")["v_by_identity"].(float64)); bits != 0x7ff8000000000000 {
		t.Errorf("the partition's NaN is %#x", bits)
	}
}

func TestAStructsWriteDefaultTakesItsMembersWriteDefaults(t *testing.T) {
	f := newFixture(t, 3, schemaOf("id long", "address struct"))
	f.editMetadata(func(document row) {
		address := member(document, "schemas", 0, "fields", 1)
		city := member(address, "type", "fields", 0)
		address["write-default"], city["initial-default"], city["write-default"] = row{}, "Oslo", "Bergen"
	})
	f.csv("id", "1")
	if got := f.lines("address.city"); !slices.Equal(got, []string{"Bergen"}) {
		t.Errorf("the city is %q", got)
	}
}

func TestNoFileIsCommittedUnderAnUnknownTransform(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long", "v string"))
	f.partitionBy("v", "identity")
	f.csv("id,v", "1,a")
	f.editMetadata(func(document row) {
		member(document, "partition-specs", 1, "fields", 0)["transform"], document["default-spec-id"] = "zorder", 0
	})
	f.csv("id,v", "2,b")
	before := f.files()
	_, err := f.tryCSV(keyed("id"), "id,v", "1,b")
	if wantError(t, err, api.Unsupported, "zorder"); !slices.Equal(before, f.files()) {
		t.Error("files were written")
	}
}

func TestACommitLeavesEarlierSnapshotsAsTheyWereWritten(t *testing.T) {
	f := newFixture(t, 1, schemaOf("id long"))
	f.csv("id", "1")
	f.editMetadata(func(document row) { member(document, "snapshots", 0)["from-a-later-spec"] = "kept" })
	f.csv("id", "2")
	document := f.editMetadata(func(row) {})
	if first, second := member(document, "snapshots", 0), member(document, "snapshots", 1); first["from-a-later-spec"] != "kept" || second["sequence-number"] != nil {
		t.Errorf("the snapshots of a v1 table are %v", document["snapshots"])
	}
}

func TestGeometriesAreStoredAsISOWKB(t *testing.T) {
	const xy = "000000000000f03f0000000000000040"
	f := newFixture(t, 3, schemaOf("id int", "shape geometry"))
	f.csv("id,shape", "1,0101000020e6100000"+xy) // PostGIS's, with an SRID
	f.expectJSONL([]string{`{"id":1,"shape":"0101000000` + xy + `"}`})
	for _, damaged := range []string{"abcd", "0102000020e6100000ffffffff"} {
		_, err := f.tryCSV(keyed("id"), "id,shape", "2,"+damaged)
		wantError(t, err, api.BadArgument, `line 2, column "shape"`, "not a geometry")
	}
}

// readOnlyCatalog answers as iceberg-go's REST client does where the server lists no endpoint for commits.
type readOnlyCatalog struct{ table.CatalogIO }

func (readOnlyCatalog) CommitTable(context.Context, table.Identifier, []table.Requirement, []table.Update) (table.Metadata, string, error) {
	return nil, "", rest.ErrEndpointNotSupported
}

func TestACatalogWithNoCommitEndpointLeavesNoDoubt(t *testing.T) {
	f := newFixture(t, 2, schemaOf("id long"))
	before := f.files()
	f.Table = must(tableops.OpenCatalog(t.Context(), readOnlyCatalog{f.catalog}, identifier(), tableops.Options{}))
	_, err := f.tryCSV(keyed("id"), "id", "1")
	if wantError(t, err, api.Unavailable, "refused", "not supported"); !slices.Equal(before, f.files()) {
		t.Error("files were left behind")
	}
}
