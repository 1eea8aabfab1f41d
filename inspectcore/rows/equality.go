package rows

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// keptKeys is how many keys a keyIndex may hold before a data file that needs few of them starts a new one.
const keptKeys = 1 << 20

// keyIndex holds the keys of the equality delete files on one set of columns.
// Data files share it, and a row costs one look-up however many delete files apply.
type keyIndex struct {
	columns []expr.Column // in their newest types, which every file's can be promoted to

	mu    sync.RWMutex
	files map[string]*keyFile // by path
	first map[string]int32    // by key: one more than its latest place in links
	links []keyLink
}

type keyFile struct {
	number int32
	loaded lazy[struct{}]
	keys   int
}

// keyLink says that a delete file holds a key, and where the key's next link is.
type keyLink struct{ file, next int32 }

// keyTest is the part of a keyIndex that applies to one data file.
type keyTest struct {
	index *keyIndex
	files []bool // by keyFile.number
}

// keyTests loads the equality deletes among the files, one test for each set of columns.
func (r *Reader) keyTests(ctx context.Context, deletes []*manifest.Entry) ([]keyTest, error) {
	groups := map[string][]*manifest.Entry{}
	var last []int
	var ids string
	for _, d := range deletes {
		if d.Content != manifest.EqualityDeletes {
			continue
		}
		if ids == "" || !slices.Equal(d.EqualityIDs, last) {
			last, ids = d.EqualityIDs, fmt.Sprint(slices.Sorted(slices.Values(d.EqualityIDs)))
		}
		groups[ids] = append(groups[ids], d)
	}
	var tests []keyTest
	for ids, group := range groups {
		index, err := r.keyIndex(ids, group)
		if err != nil {
			return nil, err
		}
		// A streaming writer leaves thousands of these, each for thousands of data files.
		files, unread := index.filesOf(group)
		_, err = parallel.Map(ctx, unread, deleteFetches, func(ctx context.Context, i int) (struct{}, error) {
			return files[i].loaded.get(func() (struct{}, error) { return struct{}{}, r.readKeys(ctx, group[i], index, files[i]) })
		})
		if err != nil {
			return nil, err
		}
		if test := index.test(files); test.files != nil {
			tests = append(tests, test)
		}
	}
	return tests, nil
}

func (x *keyIndex) test(files []*keyFile) keyTest {
	x.mu.RLock()
	defer x.mu.RUnlock()
	test := keyTest{index: x}
	for _, file := range files {
		if file.keys == 0 {
			continue
		}
		if test.files == nil {
			test.files = make([]bool, len(x.files))
		}
		test.files[file.number] = true
	}
	return test
}

func (r *Reader) keyIndex(ids string, group []*manifest.Entry) (*keyIndex, error) {
	if held, ok := r.keyIndexes.Load(ids); ok && held.(*keyIndex).worthKeeping(group) {
		return held.(*keyIndex), nil
	} else if ok {
		r.keyIndexes.CompareAndDelete(ids, held)
	}
	index := &keyIndex{files: map[string]*keyFile{}, first: map[string]int32{}}
	d := group[0]
	if len(d.EqualityIDs) == 0 {
		return nil, api.Errorf(api.Corrupt, "the manifest names no equality columns for this delete file").In(d.Path).Try(tryAnotherSnapshot)
	}
	for _, id := range d.EqualityIDs {
		column := r.names.newest(id)
		if column == nil {
			return nil, api.Errorf(api.Corrupt, "it deletes by field %d, which is a column in none of the table's schemas", id).
				In(d.Path).Try(tryAnotherSnapshot)
		}
		index.columns = append(index.columns, column)
	}
	held, _ := r.keyIndexes.LoadOrStore(ids, index)
	return held.(*keyIndex), nil
}

func (x *keyIndex) worthKeeping(group []*manifest.Entry) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	needed := 0
	for _, d := range group {
		if file := x.files[d.Path]; file != nil {
			needed += file.keys
		}
	}
	return len(x.links)-needed <= max(keptKeys, needed)
}

// filesOf returns the keyFile of each delete file, and the places of those that are not yet loaded.
func (x *keyIndex) filesOf(group []*manifest.Entry) (files []*keyFile, unread []int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for i, d := range group {
		file := x.files[d.Path]
		if file == nil {
			file = &keyFile{number: int32(len(x.files))}
			x.files[d.Path] = file
		}
		if files = append(files, file); !file.loaded.ready.Load() {
			unread = append(unread, i)
		}
	}
	return files, unread
}

func (r *Reader) readKeys(ctx context.Context, d *manifest.Entry, index *keyIndex, into *keyFile) error {
	reader, err := openFile(ctx, r.table, d)
	if err != nil {
		return err
	}
	fields := index.addTo(nil)
	file, err := bindFile(r.names, d, reader, fields)
	if err != nil {
		return err
	}
	for _, column := range index.columns {
		// Taking a missing column as null, or guessing at it, would delete the wrong rows.
		if b := findBinding(file.bindings, column.Field().ID); b == nil || b.how == Absent || b.how == InitialDefault || b.how == ByPosition {
			return api.Errorf(api.Corrupt, "this delete file lacks its equality column %q (field %d)", column, column.Field().ID).
				In(d.Path).Try(tryAnotherSnapshot)
		}
	}
	// A key that the filter rules out can delete only rows that the filter drops anyway.
	relevant := r.query.Filter.Over(index.columns)
	return file.each(ctx, func(batch arrow.RecordBatch) error {
		keys, err := index.keysOf(fields, batch)
		if err != nil {
			return err
		}
		index.add(keys, relevant.Matches(batch), into)
		return progress.Check(ctx)
	})
}

func (x *keyIndex) add(keys Keys, rows []int32, file *keyFile) {
	x.mu.Lock()
	defer x.mu.Unlock()
	var key []byte
	for _, row := range rows {
		key = keys.Append(key[:0], int(row))
		x.links = append(x.links, keyLink{file.number, x.first[string(key)]})
		x.first[string(key)] = int32(len(x.links))
	}
	file.keys += len(rows)
}

func (x *keyIndex) addTo(fields []iceberg.NestedField) []iceberg.NestedField {
	for _, column := range x.columns {
		fields = addColumn(fields, column)
	}
	return fields
}

// keysOf finds the key's columns in a batch of the fields.
func (x *keyIndex) keysOf(fields []iceberg.NestedField, batch arrow.RecordBatch) (Keys, error) {
	keys := make([]arrow.Array, len(x.columns))
	for i, column := range x.columns {
		keys[i] = expr.ByID(fields, column.Field().ID).In(batch)
		if kindOf(column.Field().Type) == datafile.Primitive {
			var err error
			if keys[i], err = values.Promote(keys[i], column.Field().Type); err != nil {
				return nil, err
			}
		}
	}
	return NewKeys(keys), nil
}

// mark sets deleted for those of the rows whose key one of the test's files holds.
func (t keyTest) mark(keys Keys, rows []int32, deleted []bool) {
	t.index.mu.RLock()
	defer t.index.mu.RUnlock()
	var key []byte
	for _, row := range rows {
		key = keys.Append(key[:0], int(row))
		for at := t.index.first[string(key)]; at > 0 && !deleted[row]; at = t.index.links[at-1].next {
			file := int(t.index.links[at-1].file)
			deleted[row] = file < len(t.files) && t.files[file]
		}
	}
}
