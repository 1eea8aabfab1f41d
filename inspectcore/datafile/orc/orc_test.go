package orc_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/datafile/orc"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

// The places of some columns in write.py's table.
const zonedColumn, pointColumn = 15, 17

func allColumns(reader datafile.Reader) []datafile.Column {
	columns := filetest.Columns(reader.Fields())
	for i := range columns {
		columns[i].Field.ID = i
	}
	if len(columns) > zonedColumn {
		columns[zonedColumn].Field.Type = iceberg.TimestampTzNsType{}
	}
	return columns
}

func mustRead(t *testing.T, reader datafile.Reader, query datafile.Query) [][]any {
	t.Helper()
	rows, err := filetest.Rows(t.Context(), reader, query)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func TestFilesFromPyArrow(t *testing.T) {
	dir := filetest.Generate(t, testenv.Python(t), "testdata/write.py")
	want := filetest.Expected(t, dir, "expected.arrows")
	open := func(name string) datafile.Reader { return filetest.Open(t, orc.Open, filetest.Bytes(t, dir, name)) }

	for _, name := range []string{"uncompressed", "zlib", "snappy", "lz4", "zstd", "dictionary", "v1", "v1-dictionary", "stripes"} {
		t.Run(name, func(t *testing.T) {
			reader := open("all-" + name + ".orc")
			filetest.Equal(t, mustRead(t, reader, datafile.Query{Columns: allColumns(reader), Limit: 7}), want)
		})
	}
	t.Run("no rows and no columns", func(t *testing.T) {
		empty := open("empty.orc")
		if rows := mustRead(t, empty, datafile.Query{Columns: allColumns(empty)}); len(rows) != 0 {
			t.Errorf("an empty file gave %d rows", len(rows))
		}
		if rows := mustRead(t, open("all-stripes.orc"), datafile.Query{}); len(rows) != len(want) {
			t.Errorf("counted %d rows, want %d", len(rows), len(want))
		}
	})
	t.Run("part of a struct", func(t *testing.T) {
		reader := open("all-zstd.orc")
		point := allColumns(reader)[pointColumn]
		point.Children = point.Children[1:]
		cut := make([][]any, len(want))
		for i, row := range want {
			if cut[i] = []any{nil}; row[pointColumn] != nil {
				cut[i][0] = row[pointColumn].([]any)[1:]
			}
		}
		filetest.Equal(t, mustRead(t, reader, datafile.Query{Columns: []datafile.Column{point}}), cut)
	})
	t.Run("statistics", func(t *testing.T) { testStatistics(t, open("all-stripes.orc"), want) })
	t.Run("description", func(t *testing.T) { testDescription(t, open("all-stripes.orc"), want) })
	t.Run("bounds that a NaN has spoilt", func(t *testing.T) {
		reader := open("nan-first.orc")
		query := datafile.Query{Columns: allColumns(reader), Filtered: []int{0}, MayMatch: func(statsOf values.StatsFunc) bool {
			return statsOf(0).Upper == nil || statsOf(0).Upper.(float64) >= 9
		}}
		if rows := mustRead(t, reader, query); len(rows) != 2048 || rows[2047][0] != 9.0 {
			t.Errorf("a search for 9 was given %d rows", len(rows))
		}
	})
	t.Run("stopping early", func(t *testing.T) { testStoppingEarly(t, filetest.Bytes(t, dir, "long.orc")) })
	t.Run("writer's zone", func(t *testing.T) { testWriterZone(t, filetest.Bytes(t, dir, "clocks.orc")) })
	t.Run("union", func(t *testing.T) {
		reader := open("union.orc")
		columns := allColumns(reader)
		filetest.Equal(t, mustRead(t, reader, datafile.Query{Columns: columns[:1]}), [][]any{{int64(1)}})
		if _, err := filetest.Rows(t.Context(), reader, datafile.Query{Columns: columns}); api.CodeOf(err) != api.Unsupported {
			t.Errorf("got %v, want a refusal", err)
		}
	})
	t.Run("damage", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, codec := range []string{"uncompressed", "zlib", "snappy", "lz4", "zstd"} {
			data := filetest.Bytes(t, dir, "small-"+codec+".orc")
			for range 200 {
				if cut := random.IntN(len(data)); filetest.ReadAnything(t, orc.Open, data[:cut]) == nil {
					t.Fatalf("%s cut at %d was read", codec, cut)
				}
				damaged := bytes.Clone(data)
				damaged[random.IntN(len(data))] = byte(random.Uint32())
				_ = filetest.ReadAnything(t, orc.Open, damaged)
			}
		}
	})
}

// testStatistics holds each stripe's statistics against its rows, then prunes by them.
func testStatistics(t *testing.T, reader datafile.Reader, want [][]any) {
	query := datafile.Query{Columns: allColumns(reader)[:pointColumn]}
	for _, c := range query.Columns {
		query.Filtered = append(query.Filtered, c.Field.ID)
	}
	bounded := map[string]bool{}
	for _, split := range reader.Splits() {
		rows := want[split.FirstRow:][:split.Rows]
		query.MayMatch = func(statsOf values.StatsFunc) bool {
			for i, c := range query.Columns {
				stats, nulls := statsOf(i), int64(0)
				for _, row := range rows {
					v := row[i]
					if v == nil {
						nulls++
					} else if f, _ := v.(float32); stats.Lower != nil && f == f {
						bounded[c.Field.Name] = true
						if values.Compare(v, stats.Lower) < 0 || values.Compare(v, stats.Upper) > 0 {
							t.Fatalf("%s: %v lies outside %+v", c.Field.Name, v, stats)
						}
					}
				}
				if stats.Nulls != nulls || stats.Values != split.Rows {
					t.Fatalf("%s: got %+v for %d nulls in %d rows", c.Field.Name, stats, nulls, split.Rows)
				}
			}
			return false
		}
		for _, err := range reader.Read(t.Context(), split, query) {
			t.Fatalf("a stripe that cannot match was read, with the error %v", err)
		}
	}
	for name := range strings.FieldsSeq("id flag tiny int double text day price huge local zoned") {
		if !bounded[name] {
			t.Errorf("%s never had bounds", name)
		}
	}
	query.MayMatch = func(statsOf values.StatsFunc) bool {
		return values.Compare(statsOf(0).Lower, int64(5000)) <= 0 && values.Compare(statsOf(0).Upper, int64(5000)) >= 0
	}
	rows := mustRead(t, reader, query)
	if len(rows) > len(want)/4 || !slices.ContainsFunc(rows, func(row []any) bool { return row[0] == int64(5000) }) {
		t.Errorf("a point filter read %d of %d rows, or missed its own", len(rows), len(want))
	}
}

func testDescription(t *testing.T, reader datafile.Reader, want [][]any) {
	const enoughColumns = 100
	footer := api.Footer{Columns: make([]api.FooterColumn, enoughColumns), RowGroups: make([]api.RowGroup, len(reader.Splits()))}
	if err := reader.(interface {
		Describe(context.Context, *api.Footer) error
	}).Describe(t.Context(), &footer); err != nil || !strings.HasPrefix(footer.CreatedBy, "ORC C++ ") || footer.Columns[0].Stored != "LONG" {
		t.Fatalf("got %q and %+v, %v", footer.CreatedBy, footer.Columns[0], err)
	}
	split, stored := reader.Splits()[1], int64(0)
	for _, chunk := range footer.RowGroups[1].Chunks {
		stored += chunk.Bytes
	}
	id := footer.RowGroups[1].Chunks[0]
	if stored < split.Length/2 || stored > split.Length || id.Values != split.Rows || *id.Nulls != 0 || id.Encodings[0] != "DIRECT_V2" ||
		*id.Lower != fmt.Sprint(want[split.FirstRow][0]) || *id.Upper != fmt.Sprint(want[split.FirstRow+split.Rows-1][0]) {
		t.Errorf("in the stripe %+v the columns take %d bytes, and the first is %+v", split, stored, id)
	}
}

func testStoppingEarly(t *testing.T, data []byte) {
	file, store := filetest.InMemory(data)
	reader, err := orc.Open(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	for batch, err := range reader.Read(t.Context(), reader.Splits()[0], datafile.Query{Columns: allColumns(reader), Limit: 100}) {
		if fetched := store.Traffic().Bytes; err != nil || batch.Rows != 100 || fetched > int64(len(data))/10 {
			t.Errorf("%d rows took %d of %d bytes: %v", batch.Rows, fetched, len(data), err)
		}
		break
	}
}

// testWriterZone relabels a file from GMT. Its seconds then count from midnight
// in Los Angeles, whose clocks are an hour further on in summer.
func testWriterZone(t *testing.T, data []byte) {
	clock := func(year int, month time.Month, hour, nanos int) []any {
		return []any{time.Date(year, month, 15, hour, 0, 0, nanos, time.UTC).UnixMicro()}
	}
	reader := filetest.Open(t, orc.Open, bytes.Replace(data, []byte("GMT"), []byte("PST"), 1))
	filetest.Equal(t, mustRead(t, reader, datafile.Query{Columns: allColumns(reader)}),
		[][]any{clock(2020, time.January, 12, 0), clock(2020, time.July, 13, 0), clock(1960, time.January, 12, 5e8)})

	err := filetest.ReadAnything(t, orc.Open, bytes.Replace(data, []byte("GMT"), []byte("XYZ"), 1))
	if api.CodeOf(err) != api.Unsupported || !strings.Contains(err.Error(), "XYZ") {
		t.Errorf("an unknown zone gave %v", err)
	}
}

func FuzzRead(f *testing.F) {
	small, _ := filepath.Glob(filepath.Join(filetest.Generate(f, testenv.Python(f), "testdata/write.py", "small"), "small-*.orc"))
	corpus, _ := filepath.Glob(filepath.Join(testenv.Corpus(f), "tables", "*-orc", "data", "*.orc"))
	for _, path := range slices.Concat(small, corpus) {
		f.Add(filetest.Bytes(f, path))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = filetest.ReadAnything(t, orc.Open, data) })
}
