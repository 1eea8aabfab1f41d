package parquet_test

import (
	"encoding/binary"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/datafile/parquet"
	"github.com/bergscope/bergscope/inspectcore/values"
	"github.com/bergscope/bergscope/internal/filetest"
	"github.com/bergscope/bergscope/internal/testenv"
)

func everything(r datafile.Reader) datafile.Query {
	return datafile.Query{Columns: filetest.Columns(r.Fields())}
}

func TestFilesWrittenByPyArrow(t *testing.T) {
	dir := filetest.Generate(t, testenv.Python(t), "testdata/write_files.py")
	paths, _ := filepath.Glob(filepath.Join(dir, "*.parquet"))
	if len(paths) < 20 {
		t.Fatalf("only %d files were written", len(paths))
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".parquet")
		t.Run(name, func(t *testing.T) {
			want := filetest.Expected(t, dir, name+".arrow")
			r := filetest.Open(t, parquet.Open, filetest.Bytes(t, path))
			query := everything(r)
			for _, query.Limit = range []int64{0, 7} { // a limit changes the batches and fetches, not the rows
				got, err := filetest.Rows(t.Context(), r, query)
				if err != nil {
					t.Fatal(err)
				}
				filetest.Equal(t, got, want)
			}
		})
	}
	want := filetest.Expected(t, dir, "indexed.arrow")
	indexed, unindexed := filetest.Bytes(t, dir, "indexed.parquet"), filetest.Bytes(t, dir, "unindexed.parquet")

	t.Run("pruning keeps every matching row", func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for trial := range 30 {
			low := random.Int64N(int64(len(want)))
			f := sortedFilter{low: low, high: low + random.Int64N(9000), nullName: trial%3 == 0, every: 1}
			if trial%5 == 0 {
				f.every = 1 + random.Int64N(3000)
			}
			f.read(t, [][]byte{indexed, unindexed}[trial%2], want)
		}
	})
	t.Run("a point filter fetches few pages", func(t *testing.T) {
		rows, bytes := sortedFilter{low: 12_345, high: 12_345, every: 1}.read(t, indexed, want)
		if rows > 1500 || bytes > int64(len(indexed))/8 {
			t.Errorf("read %d rows and %d of %d bytes", rows, bytes, len(indexed))
		}
	})
	t.Run("without a page index, page headers prune", func(t *testing.T) {
		if rows, _ := (sortedFilter{low: 30_000, high: 30_000, every: 1}).read(t, unindexed, want); rows > 1500 {
			t.Errorf("read %d rows, which is more than a page", rows)
		}
	})
	t.Run("the first rows fetch only the start of a dictionary", func(t *testing.T) {
		data := filetest.Bytes(t, dir, "large-dictionary.parquet")
		file, counter := filetest.InMemory(data)
		r, err := parquet.Open(t.Context(), file)
		if err != nil {
			t.Fatal(err)
		}
		query := everything(r)
		query.Limit = 100
		for batch, err := range r.Read(t.Context(), r.Splits()[0], query) {
			if bytes := counter.Traffic().Bytes; err != nil || batch.Rows != 100 || bytes > int64(len(data))/3 {
				t.Errorf("%d rows (%v) took %d of %d bytes", batch.Rows, err, bytes, len(data))
			}
			break
		}
	})
	t.Run("damage is an error", func(t *testing.T) {
		random := rand.New(rand.NewPCG(3, 4))
		for _, name := range []string{"codec-none", "all-null-2.0", "delta-2.0", "old-list-names"} {
			whole := filetest.Bytes(t, dir, name+".parquet")
			for range 150 {
				data := append([]byte(nil), whole...)
				data[len(data)-1-random.IntN(min(len(data), 1<<random.IntN(20)))] ^= byte(1 + random.IntN(255))
				_ = filetest.ReadAnything(t, parquet.Open, data)
			}
		}
		data := filetest.Bytes(t, dir, "codec-none.parquet")
		data[60] ^= 1
		if err := filetest.ReadAnything(t, parquet.Open, data); err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("a flipped bit in a page gave %v", err)
		}
	})
}

func TestAFooterCannotClaimMillionsOfColumns(t *testing.T) {
	const claimed = 3 << 20
	footer := binary.AppendUvarint([]byte{0x29, 0xfc}, claimed) // the schema: a list of structs
	footer = append(footer, make([]byte, claimed)...)
	file := append(binary.LittleEndian.AppendUint32(append([]byte("PAR1"), footer...), uint32(len(footer))), "PAR1"...)
	if err := filetest.ReadAnything(t, parquet.Open, file); err == nil || !strings.Contains(err.Error(), "the limit is") {
		t.Errorf("got %v", err)
	}
}

// sortedFilter wants every nth row with an id from low to high, and, if
// nullName, also those without a name. A row's id is its position.
type sortedFilter struct {
	low, high, every int64
	nullName         bool
}

// read checks that the rows returned are right and include all that match.
func (f sortedFilter) read(t *testing.T, data []byte, want [][]any) (rows int, bytes int64) {
	t.Helper()
	file, counter := filetest.InMemory(data)
	r, err := parquet.Open(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	const id, name = 1, 2
	query := everything(r)
	query.Columns[0].Field.ID, query.Columns[1].Field.ID, query.Filtered = id, name, []int{id, name}
	query.MayMatch = func(stats values.StatsFunc) bool {
		return stats(id).Lower.(int64) <= f.high && stats(id).Upper.(int64) >= f.low || f.nullName && stats(name).Nulls != 0
	}
	if f.every > 1 {
		query.Wanted = func(first, count int64) bool { return (first+f.every-1)/f.every*f.every < first+count }
	}
	seen := make([]bool, len(want))
	for _, split := range r.Splits() {
		for batch, err := range r.Read(t.Context(), split, query) {
			if err != nil {
				t.Fatal(err)
			}
			filetest.Equal(t, filetest.AppendRows(nil, batch.Rows, batch.Columns), want[batch.FirstRow:][:batch.Rows])
			for i := range batch.Rows {
				seen[int(batch.FirstRow)+i] = true
			}
			rows += batch.Rows
		}
	}
	for i, row := range want {
		if at := int64(i); !seen[i] && at%f.every == 0 && (at >= f.low && at <= f.high || f.nullName && row[1] == nil) {
			t.Fatalf("%+v left out row %d", f, i)
		}
	}
	return rows, counter.Traffic().Bytes
}

func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob(filepath.Join(filetest.Generate(f, testenv.Python(f), "testdata/write_files.py", "small"), "*.parquet"))
	for _, path := range paths {
		f.Add(filetest.Bytes(f, path))
	}
	for _, shredding := range shreddings() {
		f.Add(writeVariants(f, shredding))
	}
	f.Fuzz(func(t *testing.T, data []byte) { _ = filetest.ReadAnything(t, parquet.Open, data) })
}
