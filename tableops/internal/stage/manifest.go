package stage

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// writeManifest writes entries of one spec, all data or all deletes, for a snapshot.
func (s *Stage) writeManifest(snapshotID, sequenceNumber int64, entries []entry) (listed, error) {
	f := listed{
		Path: s.newPath(MetadataFolder(s.meta), manifestName), SpecID: entries[0].SpecID, Deletes: entries[0].Content != manifest.Data,
		AddedSnapshotID: &snapshotID, SequenceNumber: sequenceNumber, MinSequenceNumber: sequenceNumber,
	}
	fields, err := manifest.PartitionType(s.table, f.SpecID)
	if err != nil {
		return f, err
	}
	count(&f, entries)
	for _, e := range entries {
		if e.Status == manifest.Existing {
			f.MinSequenceNumber = min(f.MinSequenceNumber, max(e.SequenceNumber, 0))
		}
	}
	f.Partitions = make([]summary, len(fields))
	for i, field := range fields {
		if f.Partitions[i], err = summarizePartitions(field, i, entries); err != nil {
			return f, err
		}
	}
	f.Length, err = s.writeFile(f.Path, func(out io.Writer) error {
		return writeAvro(out, s.manifestHeader(f), entryLayout(s.meta.FormatVersion, partitionLayout(fields)), entries)
	})
	return f, err
}

func (s *Stage) manifestHeader(f listed) object {
	spec, _ := s.meta.Spec(f.SpecID)
	fields := make([]object, len(spec.Fields))
	for i, field := range spec.Fields {
		fields[i] = object{"name": field.Name, "transform": field.Transform.String(), "source-id": field.SourceID, "field-id": field.FieldID}
	}
	schema := s.schemaFor(spec)
	header := object{"schema": schema, "schema-id": schema.ID, "partition-spec": fields, "partition-spec-id": spec.ID, "format-version": s.meta.FormatVersion}
	if s.meta.FormatVersion > 1 {
		header["content"] = map[bool]string{false: "data", true: "deletes"}[f.Deletes]
	}
	return header
}

// schemaFor returns the newest schema that has all of a spec's source columns,
// since a column may be dropped once only older specs use it.
func (s *Stage) schemaFor(spec metadata.Spec) *iceberg.Schema {
	for _, schema := range slices.Backward(append(slices.Clip(s.meta.Schemas), s.meta.CurrentSchema())) {
		if !slices.ContainsFunc(spec.Fields, func(field metadata.PartitionField) bool {
			_, found := schema.FindFieldByID(field.SourceID)
			return !found
		}) {
			return schema
		}
	}
	return s.meta.CurrentSchema()
}

// count sets a manifest's numbers of files and rows.
func count(f *listed, entries []entry) {
	var files, rows [manifest.Deleted + 1]int64
	for _, e := range entries {
		files[e.Status]++
		rows[e.Status] += e.RecordCount
	}
	f.AddedFiles, f.ExistingFiles, f.DeletedFiles = files[manifest.Added], files[manifest.Existing], files[manifest.Deleted]
	f.AddedRows, f.ExistingRows, f.DeletedRows = rows[manifest.Added], rows[manifest.Existing], rows[manifest.Deleted]
}

// summarizePartitions bounds the values at one place of the entries' partitions.
func summarizePartitions(field iceberg.NestedField, place int, entries []entry) (s summary, err error) {
	var present []any
	s.ContainsNaN = new(false)
	for _, e := range entries {
		if v := e.Partition[place]; v == nil {
			s.ContainsNull = true
		} else if math.IsNaN(asFloat(v)) {
			s.ContainsNaN = new(true)
		} else {
			present = append(present, v)
		}
	}
	if present == nil {
		return s, nil
	}
	order := func(a, b any) int { // Iceberg's, in which -0 comes before 0
		if c := values.Compare(a, b); c != 0 {
			return c
		}
		return values.Compare(math.Signbit(asFloat(b)), math.Signbit(asFloat(a)))
	}
	lower, upper := values.Literal(field.Type, slices.MinFunc(present, order)), values.Literal(field.Type, slices.MaxFunc(present, order))
	if lower == nil {
		return s, fmt.Errorf("no schema has the column of the partition field %s", field.Name)
	}
	if s.Lower, err = bound(lower); err == nil {
		s.Upper, err = bound(upper)
	}
	return s, err
}

// bound is never nil, which would say that there is none.
func bound(v iceberg.Literal) ([]byte, error) {
	encoded, err := v.MarshalBinary()
	return append([]byte{}, encoded...), err
}

// asFloat is 0 for a value that is no float.
func asFloat(v any) float64 {
	if narrow, ok := v.(float32); ok {
		return float64(narrow)
	}
	wide, _ := v.(float64)
	return wide
}
