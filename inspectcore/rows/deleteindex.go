package rows

import (
	"cmp"
	"math"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/expr"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// DeleteIndex finds the delete files that apply to a data file. It is safe for concurrent use.
type DeleteIndex struct {
	// Each list is sorted by sequence number.
	byFile      map[string][]*indexedDelete // by the local path of their one data file
	byPartition map[string][]*indexedDelete
	global      []*indexedDelete

	equalityIDs []int
	names       *naming
}

type indexedDelete struct {
	*manifest.Entry
	partition string
	target    string // the only data file it names, if that is known
	keys      []keyRange
}

// keyRange is what statistics say of one equality column of a delete file.
type keyRange struct {
	field iceberg.NestedField
	test  *expr.Predicate // true of every value that the file deletes
}

// IndexDeletes indexes the live delete files of one snapshot. Entries that hold
// their statistics give a narrower answer.
func IndexDeletes(meta *metadata.Metadata, files []*manifest.Entry) *DeleteIndex {
	index := &DeleteIndex{byFile: map[string][]*indexedDelete{}, byPartition: map[string][]*indexedDelete{}}
	if len(files) == 0 {
		return index
	}
	index.names = newNaming(meta)
	files = slices.Clone(files)
	slices.SortStableFunc(files, func(a, b *manifest.Entry) int { return cmp.Compare(orLatest(a), orLatest(b)) })
	for _, file := range files {
		d := &indexedDelete{Entry: file, partition: PartitionKey(file)}
		if file.Content == manifest.EqualityDeletes {
			index.equalityIDs = append(index.equalityIDs, file.EqualityIDs...)
			d.keys = index.keyRanges(file)
		} else {
			d.target = Target(file)
		}
		switch spec, known := meta.Spec(file.SpecID); {
		case d.target != "":
			key := localPath(d.target)
			index.byFile[key] = append(index.byFile[key], d)
		case file.Content == manifest.EqualityDeletes && known && spec.Unpartitioned():
			index.global = append(index.global, d)
		default:
			index.byPartition[d.partition] = append(index.byPartition[d.partition], d)
		}
	}
	slices.Sort(index.equalityIDs)
	index.equalityIDs = slices.Compact(index.equalityIDs)
	return index
}

// EqualityIDs lists the columns whose statistics let [DeleteIndex.For] rule out equality deletes.
func (x *DeleteIndex) EqualityIDs() []int { return x.equalityIDs }

// For returns the delete files that may remove rows from a data file.
func (x *DeleteIndex) For(data *manifest.Entry) ([]*manifest.Entry, error) {
	if x.names == nil {
		return nil, nil
	}
	partition := PartitionKey(data)
	var found []*manifest.Entry
	for _, candidates := range [][]*indexedDelete{x.byFile[localPath(data.Path)], x.byPartition[partition], x.global} {
		first, _ := slices.BinarySearchFunc(candidates, data.SequenceNumber,
			func(d *indexedDelete, sequence int64) int { return cmp.Compare(orLatest(d.Entry), sequence) })
		for _, d := range candidates[first:] {
			if !x.reaches(d, data, partition) {
				continue
			}
			for _, file := range []*manifest.Entry{data, d.Entry} {
				if file.SequenceNumber == manifest.Unknown {
					return nil, api.Errorf(api.Corrupt, "%s has no sequence number, so there is no telling which deletes apply", file.Path).
						In(file.Manifest.Path).Try(tryAnotherSnapshot)
				}
			}
			if d.Content == manifest.PositionDeletes || d.SequenceNumber > data.SequenceNumber {
				found = append(found, d.Entry)
			}
		}
	}
	if slices.ContainsFunc(found, (*manifest.Entry).IsDeletionVector) { // it supersedes position delete files
		found = slices.DeleteFunc(found, func(d *manifest.Entry) bool {
			return d.Content == manifest.PositionDeletes && !d.IsDeletionVector()
		})
	}
	return found, nil
}

// orLatest sorts an unknown sequence number last, where For is sure to meet it.
func orLatest(file *manifest.Entry) int64 {
	if file.SequenceNumber == manifest.Unknown {
		return math.MaxInt64
	}
	return file.SequenceNumber
}

func (x *DeleteIndex) reaches(d *indexedDelete, data *manifest.Entry, partition string) bool {
	switch {
	case d.target != "":
		return (d.partition == partition || MayBeMisfiled(x.names.meta, d.Entry)) && samePath(d.target, data.Path)
	case d.Content == manifest.PositionDeletes:
		return mayName(d.Entry, data.Path)
	}
	for _, key := range d.keys {
		if !key.test.MayMatch(func(id int) values.Stats { return x.names.stats(data, id, key.field.Type) }) {
			return false
		}
	}
	return true
}

func (x *DeleteIndex) keyRanges(file *manifest.Entry) []keyRange {
	var ranges []keyRange
	for _, id := range file.EqualityIDs {
		column := x.names.newest(id)
		if len(column) != 1 { // inside a struct, counts of nulls are not to be trusted
			continue
		}
		if test := expr.Enclosing(column, file.Stats(id, column.Field().Type)); test != nil {
			ranges = append(ranges, keyRange{column.Field(), test})
		}
	}
	return ranges
}
