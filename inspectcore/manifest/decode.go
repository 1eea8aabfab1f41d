package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/avro"
)

var errNoFile = errors.New("an entry names no file")

// entryDecoder builds the entries of one manifest.
type entryDecoder struct {
	options   *Options
	fields    []field
	file      *File
	partition *partitionReader
	noValues  []any // the partition of an entry that records none
	// unsequenced tells a v1 manifest, which a later list may have given a number.
	unsequenced bool

	*storage
	seen      int64 // entries, with those left out
	nextRowID int64
	format    string       // the last entry's
	copied    avro.Decoder // of an entry's bounds
}

func (r *entryDecoder) readEntry(d *avro.Decoder) {
	r.entries = append(r.entries, Entry{
		Manifest: r.file, SpecID: r.file.SpecID, Partition: r.noValues,
		Status: -1, SnapshotID: r.file.AddedBy(), SequenceNumber: Unknown, FileSequenceNumber: Unknown,
	})
	e := &r.entries[len(r.entries)-1]
	r.readFields(d, r.fields, e)
	switch {
	case e.Status < Existing || e.Status > Deleted:
		d.Fail(fmt.Errorf("an entry has the unknown status %d", e.Status))
	case e.Content < Data || e.Content > EqualityDeletes:
		d.Fail(fmt.Errorf("an entry has the unknown content type %d", e.Content))
	}
	r.inherit(e)
	if r.seen++; r.options.LiveOnly && !e.Live() {
		r.entries = r.entries[:len(r.entries)-1]
	}
}

func (r *entryDecoder) inherit(e *Entry) {
	// Only an added file takes its manifest's number. In v1 every number is 0.
	m := r.file
	if e.Status == Added || m.SequenceNumber == 0 {
		if e.SequenceNumber == Unknown {
			e.SequenceNumber = m.SequenceNumber
		}
		if e.FileSequenceNumber == Unknown {
			e.FileSequenceNumber = m.SequenceNumber
		}
	} else if e.SequenceNumber == Unknown && e.Live() && m.MinSequenceNumber == m.SequenceNumber {
		e.SequenceNumber = m.SequenceNumber // it can be nothing else
	} else if r.unsequenced {
		e.SequenceNumber, e.FileSequenceNumber = 0, 0
	}
	if m.FirstRowID != nil && e.FirstRowID == nil && e.Live() && e.Content == Data && r.options.wants(FieldFirstRowID) {
		e.FirstRowID = r.long(*m.FirstRowID + r.nextRowID)
		r.nextRowID += e.RecordCount
	}
}

func (r *entryDecoder) readFields(d *avro.Decoder, fields []field, e *Entry) {
	for i := range fields {
		f := &fields[i]
		if f.present(d) {
			r.readField(d, f, e)
		} else if !f.skip && (f.id == FieldDataFile || f.id == FieldPath) {
			d.Fail(errNoFile)
		}
	}
}

func (r *entryDecoder) readField(d *avro.Decoder, f *field, e *Entry) {
	switch f.id {
	case FieldStatus:
		e.Status = Status(d.Int())
	case FieldSnapshotID:
		e.SnapshotID = d.Long()
	case FieldSequenceNumber:
		e.SequenceNumber = d.Long()
	case FieldFileSequenceNumber:
		e.FileSequenceNumber = d.Long()
	case FieldDataFile:
		r.readFields(d, f.members, e)
	case FieldContent:
		e.Content = Content(d.Int())
	case FieldPath:
		if e.Path = string(d.Bytes()); e.Path == "" {
			d.Fail(errNoFile)
		}
	case FieldFormat:
		if format := d.Bytes(); string(format) != r.format {
			r.format = strings.ToUpper(string(format))
		}
		e.Format = r.format
	case FieldPartition:
		e.Partition = r.partition.read(d)
	case FieldRecordCount:
		e.RecordCount = d.Long()
	case FieldFileSize:
		e.FileSize = d.Long()
	case FieldColumnSizes:
		e.ColumnSizes = r.readCounts(d, f)
	case FieldValueCounts:
		e.ValueCounts = r.readCounts(d, f)
	case FieldNullCounts:
		e.NullCounts = r.readCounts(d, f)
	case FieldNaNCounts:
		e.NaNCounts = r.readCounts(d, f)
	case FieldLowerBounds:
		e.LowerBounds = r.readBounds(d, f)
	case FieldUpperBounds:
		e.UpperBounds = r.readBounds(d, f)
	case FieldKeyMetadata:
		e.KeyMetadata = ownBytes(d)
	case FieldSplitOffsets:
		e.SplitOffsets = readNumbers[int64](d, f)
	case FieldEqualityIDs:
		e.EqualityIDs = readNumbers[int](d, f)
	case FieldReferencedDataFile:
		e.ReferencedDataFile = string(d.Bytes())
	case FieldSortOrderID:
		e.SortOrderID = r.long(d.Long())
	case FieldFirstRowID:
		e.FirstRowID = r.long(d.Long())
	case FieldContentOffset:
		e.ContentOffset = r.long(d.Long())
	case FieldContentSize:
		e.ContentSize = r.long(d.Long())
	}
}

func (r *entryDecoder) long(v int64) *int64 {
	r.longs.add(v)
	return &r.longs.cut()[0]
}

func readNumbers[T int | int64](d *avro.Decoder, f *field) []T {
	numbers := []T{}
	for n := d.Items(); n > 0; n = d.Items() {
		for ; n > 0 && d.Branch(f.value.Items) != nil; n-- {
			numbers = append(numbers, T(d.Long()))
		}
		if n > 0 {
			d.Fail(errors.New("a list of numbers holds a null"))
		}
	}
	return numbers
}

func (r *entryDecoder) readCounts(d *avro.Decoder, f *field) Counts {
	plain := f.plainPairs()
	for n := d.Items(); n > 0; n = d.Items() {
		for ; n > 0 && d.Err() == nil; n-- {
			stat, ok := Stat[int64]{}, plain
			if plain {
				stat.FieldID, stat.Value = int(d.Long()), d.Long()
			} else {
				stat, ok = readPair(d, f, (*avro.Decoder).Long)
			}
			if ok && r.keeps(stat.FieldID) {
				r.counts.add(stat)
			}
		}
	}
	return r.counts.cut()
}

func (r *entryDecoder) readBounds(d *avro.Decoder, f *field) Bounds {
	plain, all := f.plainPairs(), r.options.AllStats
	if all { // one copy serves every bound
		start := d.Offset()
		if d.Skip(f.value); d.Err() != nil {
			return nil
		}
		r.copied.Reset(r.bytes.clone(d.Since(start)))
		d = &r.copied
	}
	for n := d.Items(); n > 0; n = d.Items() {
		for ; n > 0 && d.Err() == nil; n-- {
			stat, ok := Stat[[]byte]{}, plain
			if plain {
				stat.FieldID, stat.Value = int(d.Long()), d.Bytes()
			} else {
				stat, ok = readPair(d, f, (*avro.Decoder).Bytes)
			}
			if ok && all {
				r.bounds.add(stat)
			} else if ok && r.keeps(stat.FieldID) {
				stat.Value = r.bytes.clone(stat.Value)
				r.bounds.add(stat)
			}
		}
	}
	return r.bounds.cut()
}

func (r *entryDecoder) keeps(fieldID int) bool {
	return r.options.AllStats || slices.Contains(r.options.StatsFor, fieldID)
}

// plainPairs reports whether a statistic's items are just a key and a value, as
// the spec has them.
func (f *field) plainPairs() bool {
	m := f.members
	return f.value.Items.Kind == avro.Record && len(m) == 2 && m[0].key &&
		m[0].schema == m[0].value && m[1].schema == m[1].value
}

// readPair reads an item of a statistic whose parts are nullable or reordered.
func readPair[V any](d *avro.Decoder, f *field, value func(*avro.Decoder) V) (stat Stat[V], ok bool) {
	if d.Branch(f.value.Items) == nil {
		return stat, false
	}
	parts := 0
	for i := range f.members {
		member := &f.members[i]
		if !member.present(d) {
			continue
		}
		if parts++; member.key {
			stat.FieldID = int(d.Long())
		} else {
			stat.Value = value(d)
		}
	}
	return stat, parts == 2
}
