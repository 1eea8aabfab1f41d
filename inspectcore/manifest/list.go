// Package manifest reads manifest lists and manifests, of format v1 to v3.
//
// It owns their typed records, inheritance (snapshot ids, sequence numbers and
// row ids) and the projecting decoder, which follows each file's own Avro
// schema by field id and skips what was not asked for.
package manifest

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/avro"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// Unknown stands for a count or a sequence number that was not recorded.
const Unknown = -1

// File is a manifest, as its manifest list describes it.
type File struct {
	Path    string
	Length  int64 // as recorded: a hint
	SpecID  int
	Deletes bool // it lists delete files, not data files

	SequenceNumber, MinSequenceNumber int64
	AddedSnapshotID                   *int64

	// The counts are Unknown where a v1 writer left them out.
	AddedFiles, ExistingFiles, DeletedFiles int64
	AddedRows, ExistingRows, DeletedRows    int64

	Partitions  []Summary // one per field of the spec, or nil
	KeyMetadata []byte
	FirstRowID  *int64
}

// Summary bounds one partition field over the entries of a manifest.
type Summary struct {
	ContainsNull bool
	ContainsNaN  *bool
	Lower, Upper []byte // nil if absent
}

// LiveFiles counts the added and existing entries, or is Unknown.
func (f *File) LiveFiles() int64 { return sum(f.AddedFiles, f.ExistingFiles) }

// HasNoLiveFiles does not believe counts that are all zero, which is what a
// writer that does not count leaves.
func (f *File) HasNoLiveFiles() bool { return f.LiveFiles() == 0 && f.DeletedFiles > 0 }

// AddedBy returns the snapshot that added the manifest, or 0 if none is recorded.
func (f *File) AddedBy() int64 {
	if f.AddedSnapshotID == nil {
		return 0
	}
	return *f.AddedSnapshotID
}

// LiveRows totals the record counts of the live entries, or is Unknown.
func (f *File) LiveRows() int64 { return sum(f.AddedRows, f.ExistingRows) }

// Entries counts all entries, or is Unknown.
func (f *File) Entries() int64 { return sum(f.LiveFiles(), f.DeletedFiles) }

func sum(a, b int64) int64 {
	if a < 0 || b < 0 {
		return Unknown
	}
	return a + b
}

func uncounted() File {
	return File{
		AddedFiles: Unknown, ExistingFiles: Unknown, DeletedFiles: Unknown,
		AddedRows: Unknown, ExistingRows: Unknown, DeletedRows: Unknown,
	}
}

// List returns a snapshot's manifests in the order recorded. A nil snapshot,
// that of an empty table, has none.
func List(ctx context.Context, t *source.Table, snapshot *metadata.Snapshot) ([]File, error) {
	if snapshot == nil {
		return nil, nil
	}
	if snapshot.ManifestList == "" {
		return listInline(ctx, t, snapshot)
	}
	if snapshot.KeyID != "" {
		return nil, encrypted(snapshot.ManifestList)
	}
	data, err := fetch(ctx, t, snapshot.ManifestList, 0, true)
	if err != nil {
		return nil, explainMissing(err, snapshot.ManifestList, fmt.Sprintf("snapshot %d needs this manifest list", snapshot.ID))
	}
	files, err := ParseList(data)
	if err == nil && len(files) == 0 {
		err = checkEmptyList(snapshot)
	}
	if err != nil {
		return nil, api.Damaged(snapshot.ManifestList, "manifest list", err)
	}
	return files, nil
}

// Listing is a snapshot with its manifests.
type Listing struct {
	Snapshot *metadata.Snapshot
	Files    []File
}

// Lists yields [List] of each snapshot in order, while later ones are fetched.
// An error ends it.
func Lists(ctx context.Context, t *source.Table, snapshots []*metadata.Snapshot) iter.Seq2[Listing, error] {
	return func(yield func(Listing, error) bool) {
		var paths []string
		for _, s := range snapshots {
			if s != nil && s.ManifestList != "" {
				paths = append(paths, s.ManifestList)
			}
		}
		t.Prepare(ctx, paths)
		list := func(ctx context.Context, s *metadata.Snapshot) (Listing, error) {
			if err := progress.Check(ctx); err != nil {
				return Listing{}, err
			}
			files, err := List(ctx, t, s)
			return Listing{s, files}, err
		}
		done := 0
		for listing, err := range parallel.Ordered(ctx, snapshots, maxFetches, list) {
			if done++; len(snapshots) > 1 {
				progress.Step(ctx, "manifest lists", done, len(snapshots))
			}
			if !yield(listing, err) {
				return
			}
		}
	}
}

// checkEmptyList catches a list cut just after its header, which is valid Avro.
func checkEmptyList(snapshot *metadata.Snapshot) error {
	if total, _ := snapshot.Count("total-data-files"); total > 0 {
		return fmt.Errorf("it lists no manifest though its snapshot has %d data files, so %w", total, avro.ErrTruncated)
	}
	return nil
}

// listInline describes the manifests that an early v1 snapshot names itself.
// Only their headers know their partition specs.
func listInline(ctx context.Context, t *source.Table, snapshot *metadata.Snapshot) ([]File, error) {
	describe := func(ctx context.Context, path string) (File, error) {
		f := uncounted()
		f.Path = path
		data, err := fetchManifest(ctx, t, &f, true)
		if err != nil {
			return f, err
		}
		header, err := avro.ReadHeader(data)
		if err != nil {
			return f, api.Damaged(path, "manifest", err)
		}
		f.Length = int64(len(data))
		f.SpecID, _ = strconv.Atoi(string(header.Meta["partition-spec-id"])) // absent means 0
		return f, nil
	}
	t.Prepare(ctx, snapshot.Manifests)
	return parallel.Map(ctx, snapshot.Manifests, maxFetches, describe)
}

// ParseList decodes the bytes of a manifest list.
func ParseList(data []byte) ([]File, error) {
	header, err := avro.ReadHeader(data)
	if err != nil {
		return nil, err
	}
	schema, err := header.Schema()
	if err != nil {
		return nil, err
	}
	fields, err := resolve(schema, listLayout())
	if err != nil {
		return nil, err
	}
	var files []File
	err = header.EachRecord(data, func(d *avro.Decoder) {
		f := uncounted()
		for i := range fields {
			if fields[i].present(d) {
				f.read(d, &fields[i])
			}
		}
		if f.Path == "" {
			d.Fail(errors.New("a manifest in it has no path"))
		}
		files = append(files, f)
	})
	if err != nil {
		return nil, err
	}
	return files, nil
}

func (f *File) read(d *avro.Decoder, field *field) {
	switch field.id {
	case listPath:
		f.Path = string(d.Bytes())
	case listLength:
		f.Length = d.Long()
	case listSpecID:
		f.SpecID = int(d.Int())
	case listContent:
		content := d.Long()
		if f.Deletes = content == 1; content != 0 && content != 1 {
			d.Fail(fmt.Errorf("a manifest in it has the unknown content type %d", content))
		}
	case listSequenceNumber:
		f.SequenceNumber = d.Long()
	case listMinSequenceNumber:
		f.MinSequenceNumber = d.Long()
	case listAddedSnapshotID:
		f.AddedSnapshotID = new(d.Long())
	case listAddedFiles:
		f.AddedFiles = d.Long()
	case listExistingFiles:
		f.ExistingFiles = d.Long()
	case listDeletedFiles:
		f.DeletedFiles = d.Long()
	case listAddedRows:
		f.AddedRows = d.Long()
	case listExistingRows:
		f.ExistingRows = d.Long()
	case listDeletedRows:
		f.DeletedRows = d.Long()
	case listKeyMetadata:
		f.KeyMetadata = ownBytes(d)
	case listFirstRowID:
		f.FirstRowID = new(d.Long())
	case listPartitions:
		f.Partitions = readSummaries(d, field)
	}
}

// readSummaries gives nil unless each summary says whether there are nulls:
// absent bounds would be taken to mean that there is nothing else.
func readSummaries(d *avro.Decoder, list *field) []Summary {
	summaries, sound := []Summary{}, true
	for n := d.Items(); n > 0; n = d.Items() {
		for ; n > 0 && d.Err() == nil; n-- {
			s, ok := readSummary(d, list)
			summaries, sound = append(summaries, s), sound && ok
		}
	}
	if !sound {
		return nil
	}
	return summaries
}

func readSummary(d *avro.Decoder, list *field) (s Summary, ok bool) {
	if d.Branch(list.value.Items) == nil {
		return s, false
	}
	for i := range list.members {
		member := &list.members[i]
		if !member.present(d) {
			continue
		}
		switch member.id {
		case summaryContainsNull:
			s.ContainsNull, ok = d.Bool(), true
		case summaryContainsNaN:
			s.ContainsNaN = new(d.Bool())
		case summaryLower:
			s.Lower = ownBytes(d)
		case summaryUpper:
			s.Upper = ownBytes(d)
		}
	}
	return s, ok
}

// ownBytes copies a value out of its block. An empty value is not nil.
func ownBytes(d *avro.Decoder) []byte { return append([]byte{}, d.Bytes()...) }
