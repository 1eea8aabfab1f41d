package tabletest

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/puffin"
	"github.com/apache/iceberg-go/table/dv"

	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// The field ids of a position delete file, and of the column that a deletion vector is about.
const (
	pathID   = 2147483546
	posID    = 2147483545
	rowPosID = 2147483645
)

// boundLength is how many characters of a string its bounds keep: few, so that short values are truncated.
const boundLength = 4

// file is a data or delete file.
type file struct {
	iceberg.DataFile
	place
	build              *iceberg.DataFileBuilder
	snapshot, sequence int64 // of the commit that added it

	records   []record // of a data file
	target    *file    // of a deletion vector
	positions []int64
}

// place is a spec and a partition under it.
type place struct {
	spec      iceberg.PartitionSpec
	partition map[int]any // scalars by partition field id
}

func (p place) String() string { return fmt.Sprintf("%d %#v", p.spec.ID(), p.partition) }

func (b *Table) store(format string, data []byte) (path string) {
	b.serial++
	name := fmt.Sprintf(format, b.serial)
	b.Files[name] = &fstest.MapFile{Data: data}
	return Location + "/" + name
}

func (b *Table) writeData(records []record) (files []*file) {
	spec, schema := b.Specs[len(b.Specs)-1], b.Schema()
	groups, places := map[string][]record{}, map[string]place{}
	for _, r := range records {
		at := place{spec, map[int]any{}}
		for _, f := range spec.Fields() {
			source, _ := schema.FindTypeByID(f.SourceID())
			v, err := values.Transform(f.Transform, source, r.row[f.SourceID()])
			b.must(err)
			at.partition[f.FieldID] = v
		}
		key := at.String()
		groups[key], places[key] = append(groups[key], r), at
	}
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		for chunk := range slices.Chunk(groups[key], b.FileRows) {
			rows := make([]Row, len(chunk))
			for i, r := range chunk {
				rows[i] = r.row
			}
			f := b.describe(places[key], iceberg.EntryContentData, schema.Fields(), rows, nil)
			f.records, files = chunk, append(files, f)
		}
	}
	return files
}

func (b *Table) writePositions(at place, targets []*file, positions map[*file][]int64) *file {
	slices.SortFunc(targets, func(x, y *file) int { return strings.Compare(x.FilePath(), y.FilePath()) })
	var rows []Row
	for _, f := range targets {
		for _, position := range positions[f] {
			rows = append(rows, Row{pathID: f.FilePath(), posID: position})
		}
	}
	return b.describe(at, iceberg.EntryContentPosDeletes, []iceberg.NestedField{
		{ID: pathID, Name: "file_path", Type: iceberg.StringType{}, Required: true},
		{ID: posID, Name: "pos", Type: iceberg.Int64Type{}, Required: true},
	}, rows, nil)
}

func (b *Table) writeVectors(targets []*file, positions map[*file][]int64) (files []*file) {
	if len(targets) == 0 {
		return nil
	}
	var out bytes.Buffer
	writer, err := puffin.NewWriter(&out)
	b.must(err)
	blobs := make([]puffin.BlobMetadata, len(targets))
	for i, target := range targets {
		bitmap := dv.NewRoaringPositionBitmap()
		for _, position := range positions[target] {
			bitmap.Set(uint64(position))
		}
		data, err := dv.SerializeDV(bitmap)
		b.must(err)
		blobs[i], err = writer.AddBlob(puffin.BlobMetadataInput{
			Type: puffin.BlobTypeDeletionVector, SnapshotID: -1, SequenceNumber: -1, Fields: []int32{rowPosID},
			Properties: map[string]string{"referenced-data-file": target.FilePath(), "cardinality": fmt.Sprint(bitmap.Cardinality())},
		}, data)
		b.must(err)
	}
	b.must(writer.Finish())
	path := b.store("data/%05d-deletes.puffin", out.Bytes())
	for i, target := range targets {
		f := b.newFile(target.place, iceberg.EntryContentPosDeletes, path, iceberg.PuffinFile, len(positions[target]), out.Len())
		f.DataFile = f.build.ReferencedDataFile(target.FilePath()).ContentOffset(blobs[i].Offset).ContentSizeInBytes(blobs[i].Length).Build()
		f.target, f.positions, files = target, positions[target], append(files, f)
	}
	return files
}

func (b *Table) newFile(at place, content iceberg.ManifestEntryContent, path string, format iceberg.FileFormat, rows, size int) *file {
	partition := map[int]any{}
	for _, f := range at.spec.PartitionType(b.schemaFor(at.spec)).FieldList {
		if partition[f.ID] = nil; at.partition[f.ID] != nil {
			partition[f.ID] = values.Literal(f.Type, promoted(at.partition[f.ID], f.Type)).Any()
		}
	}
	build, err := iceberg.NewDataFileBuilder(at.spec, content, path, format, partition, nil, nil, int64(rows), int64(size))
	b.must(err)
	return &file{place: at, build: build}
}

// schemaFor is the newest schema that has all of a spec's sources.
func (b *Table) schemaFor(spec iceberg.PartitionSpec) *iceberg.Schema {
	for _, schema := range slices.Backward(b.Schemas) {
		complete := true
		for _, f := range spec.Fields() {
			_, found := schema.FindFieldByID(f.SourceID())
			complete = complete && found
		}
		if complete {
			return schema
		}
	}
	b.t.Fatalf("tabletest: no schema has the sources of spec %d", spec.ID())
	return nil
}

// Parquet returns rows as a Parquet file, with field ids and a page index. An id of -1 is left out.
func (b *Table) Parquet(fields []iceberg.NestedField, rows [][]any) []byte {
	batch := values.Batch(values.ArrowSchema(fields), rows)
	properties := []parquet.WriterProperty{parquet.WithMaxRowGroupLength(int64(b.GroupRows)), parquet.WithPageIndexEnabled(true)}
	if b.PageRows < b.GroupRows {
		properties = append(properties, parquet.WithBatchSize(int64(b.PageRows)), parquet.WithDataPageSize(1), parquet.WithDictionaryDefault(false))
	}
	var out bytes.Buffer
	writer, err := pqarrow.NewFileWriter(batch.Schema(), &out, parquet.NewWriterProperties(properties...), pqarrow.DefaultWriterProps())
	b.must(err)
	b.must(writer.Write(batch))
	b.must(writer.Close())
	return out.Bytes()
}

// File returns the stored file at a recorded path, for a test to measure or replace.
func (b *Table) File(path string) *fstest.MapFile {
	return b.Files[strings.TrimPrefix(path, Location+"/")]
}

// describe writes a Parquet file, and returns its entry with statistics.
func (b *Table) describe(at place, content iceberg.ManifestEntryContent, fields []iceberg.NestedField, rows []Row, equalityIDs []int) *file {
	cells := make([][]any, len(rows))
	for i, row := range rows {
		cells[i] = row.values(fields)
	}
	data := b.Parquet(fields, cells)
	name := [...]string{"data/%05d.parquet", "data/%05d-positions.parquet", "data/%05d-keys.parquet"}[content]
	f := b.newFile(at, content, b.store(name, data), iceberg.ParquetFile, len(rows), len(data))
	counts, nulls, nans, lower, upper := map[int]int64{}, map[int]int64{}, map[int]int64{}, map[int][]byte{}, map[int][]byte{}
	for id := range rows[0] {
		column := expr.ByID(fields, id)
		if column == nil || values.Children(column.Field().Type) != nil {
			continue
		}
		t := column.Field().Type
		counts[id], nulls[id] = int64(len(rows)), 0
		if t.Equals(iceberg.Float32Type{}) || t.Equals(iceberg.Float64Type{}) {
			nans[id] = 0
		}
		var ordinary []any
		for _, row := range rows {
			if f, isFloat := promoted(row[id], iceberg.Float64Type{}).(float64); isFloat && math.IsNaN(f) {
				nans[id]++
			} else if row[id] == nil {
				nulls[id]++
			} else {
				ordinary = append(ordinary, row[id])
			}
		}
		if ordinary != nil && values.Literal(t, ordinary[0]) != nil {
			lower[id] = b.bound(id, t, slices.MinFunc(ordinary, values.Compare), 0)
			upper[id] = b.bound(id, t, slices.MaxFunc(ordinary, values.Compare), 1)
		}
	}
	f.build.ValueCounts(counts).NullValueCounts(nulls).NaNValueCounts(nans).LowerBoundValues(lower).UpperBoundValues(upper)
	if equalityIDs != nil {
		f.build.EqualityFieldIDs(equalityIDs)
	}
	f.DataFile = f.build.Build()
	return f
}

func (b *Table) bound(id int, t iceberg.Type, v any, roundUp rune) []byte {
	if text, ok := v.(string); ok && id != pathID && len([]rune(text)) > boundLength {
		kept := []rune(text)[:boundLength]
		kept[boundLength-1] += roundUp
		v = string(kept)
	}
	data, err := values.Literal(t, v).MarshalBinary()
	b.must(err)
	return data
}
