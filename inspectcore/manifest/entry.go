package manifest

import (
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/values"
)

// Status says what the manifest's commit did to a file.
type Status int32

// The statuses of an entry.
const (
	Existing Status = iota
	Added
	Deleted
)

// Content is what a file holds. A deletion vector is PositionDeletes in the
// format PUFFIN.
type Content int32

// The contents of a file.
const (
	Data Content = iota
	PositionDeletes
	EqualityDeletes
)

// Entry is one data or delete file of a manifest, with inheritance applied.
// Its slices may be shared with other entries and must not be changed.
type Entry struct {
	Manifest   *File
	Status     Status
	Content    Content
	SnapshotID int64 // 0 if neither the entry nor its manifest records one
	// SequenceNumber is the data sequence number. Either number is Unknown
	// where an entry that may not inherit it lacks it.
	SequenceNumber, FileSequenceNumber int64

	Path        string
	Format      string // in upper case
	SpecID      int
	Partition   []any // typed as Meta.PartitionType gives for the spec
	RecordCount int64
	FileSize    int64

	// The statistics hold the columns that Options asks for, in file order.
	// Each is nil if it is absent.
	ColumnSizes, ValueCounts, NullCounts, NaNCounts Counts
	LowerBounds, UpperBounds                        Bounds

	KeyMetadata        []byte
	SplitOffsets       []int64
	EqualityIDs        []int
	ReferencedDataFile string
	SortOrderID        *int64
	FirstRowID         *int64
	ContentOffset      *int64
	ContentSize        *int64
}

// Live reports whether the file is part of the snapshot.
func (e *Entry) Live() bool { return e.Status != Deleted }

// IsDeletionVector reports whether the entry is a blob in a Puffin file.
func (e *Entry) IsDeletionVector() bool { return e.Content == PositionDeletes && e.Format == "PUFFIN" }

// Stat is one column's part of a statistic.
type Stat[V any] struct {
	FieldID int
	Value   V
}

type (
	// Counts is a number per column.
	Counts = []Stat[int64]
	// Bounds is a bound per column, as values.FromBound reads them.
	Bounds = []Stat[[]byte]
)

// Find returns a column's part of a statistic.
func Find[V any](stats []Stat[V], fieldID int) (value V, ok bool) {
	// Most tables number their columns from 1, and writers keep that order.
	if i := fieldID - 1; uint(i) < uint(len(stats)) && stats[i].FieldID == fieldID {
		return stats[i].Value, true
	}
	for i := range stats {
		if stats[i].FieldID == fieldID {
			return stats[i].Value, true
		}
	}
	return value, false
}

// Stats returns what the entry records about a column of the given type. The
// column must have been in Options.StatsFor.
func (e *Entry) Stats(fieldID int, t iceberg.Type) values.Stats {
	count := func(counts Counts) int64 {
		if n, ok := Find(counts, fieldID); ok {
			return n
		}
		return Unknown
	}
	lower, _ := Find(e.LowerBounds, fieldID)
	upper, _ := Find(e.UpperBounds, fieldID)
	return values.Stats{
		Lower: bound(t, lower), Upper: bound(t, upper),
		Values: count(e.ValueCounts), Nulls: count(e.NullCounts), NaNs: count(e.NaNCounts),
	}
}

// PartitionStats describes the entry's partition by partition field id, where
// fields is the partition type of its spec.
func (e *Entry) PartitionStats(fields []iceberg.NestedField) values.StatsFunc {
	return byFieldID(fields, len(e.Partition), func(i int) values.Stats {
		switch v := e.Partition[i]; {
		case v == nil:
			return values.Stats{Values: 1, Nulls: 1}
		case values.IsNaN(v):
			return values.Stats{Values: 1, NaNs: 1}
		default:
			return values.Stats{Lower: v, Upper: v, Values: 1}
		}
	})
}

// PartitionStats describes the manifest's partitions by partition field id,
// where fields is the partition type of its spec.
func (f *File) PartitionStats(fields []iceberg.NestedField) values.StatsFunc {
	return byFieldID(fields, len(f.Partitions), func(i int) values.Stats {
		s, t, stats := f.Partitions[i], fields[i].Type, values.Unknown()
		stats.Lower, stats.Upper = bound(t, s.Lower), bound(t, s.Upper)
		if !s.ContainsNull {
			stats.Nulls = 0
		}
		if !values.IsFloat(t) || s.ContainsNaN != nil && !*s.ContainsNaN {
			stats.NaNs = 0
		}
		if s.ContainsNull && stats.NaNs == 0 && s.Lower == nil && s.Upper == nil {
			stats.Values, stats.Nulls = 1, 1 // bounds are left out only when there is nothing to bound
		}
		return stats
	})
}

func byFieldID(fields []iceberg.NestedField, recorded int, stats func(i int) values.Stats) values.StatsFunc {
	return func(fieldID int) values.Stats {
		i := slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.ID == fieldID })
		if i < 0 || recorded != len(fields) {
			return values.Unknown()
		}
		return stats(i)
	}
}

// bound decodes a bound, or gives nil for one that says nothing: absent,
// unreadable, or the NaN that early writers recorded. Geometries have no order.
func bound(t iceberg.Type, encoded []byte) any {
	switch t.(type) {
	case iceberg.GeometryType, iceberg.GeographyType:
		return nil
	}
	if encoded == nil {
		return nil
	}
	v, err := values.FromBound(t, encoded)
	if err != nil || values.IsNaN(v) {
		return nil
	}
	return v
}
