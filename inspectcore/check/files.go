package check

import (
	"context"
	"fmt"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/datafile"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/puffin"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// fileKey tells files apart, and the deletion vectors within one.
type fileKey struct {
	canonical string
	offset    int64
}

func keyOf(e *manifest.Entry) fileKey {
	key := fileKey{canonical: source.Canonical(e.Path)}
	if e.IsDeletionVector() && e.ContentOffset != nil {
		key.offset = *e.ContentOffset
	}
	return key
}

// fileState is the little that is kept of an entry.
type fileState struct {
	fileKey
	path, format  string
	size, records int64
	addedBy       int64
	manifest      *manifestState // the first that was seen to list it
	content       manifest.Content
	encrypted     bool
	faulty        bool

	target string // of a deletion vector
	length int64
}

func newFileState(e *manifest.Entry, m *manifestState) *fileState {
	f := &fileState{
		fileKey: keyOf(e), path: e.Path, format: e.Format, size: e.FileSize, records: e.RecordCount,
		addedBy: e.SnapshotID, manifest: m, content: e.Content, encrypted: len(e.KeyMetadata) > 0,
	}
	if e.IsDeletionVector() && e.ContentSize != nil {
		f.target, f.length = e.ReferencedDataFile, *e.ContentSize
	}
	return f
}

func (f *fileState) isVector() bool { return f.target != "" }

// claim names what a snapshot may have only once: a data file, or a vector for one.
func (f *fileState) claim() (key fileKey, exclusive bool) {
	if f.isVector() {
		return fileKey{source.Canonical(f.target), -1}, true
	}
	return f.fileKey, f.content == manifest.Data
}

func (f *fileState) kind() string {
	switch {
	case f.isVector():
		return "file of deletion vectors"
	case f.content == manifest.PositionDeletes:
		return "position delete file"
	case f.content == manifest.EqualityDeletes:
		return "equality delete file"
	}
	return "data file"
}

// footer is what a file says of itself.
type footer struct {
	size, records int64
	damage        *damage
}

func (c *checker) readFooters(ctx context.Context, files []*fileState) error {
	look := func(ctx context.Context, f *fileState) footer {
		if f.faulty { // its entry is no guide to it
			return footer{size: f.size, records: f.records}
		}
		found, err := c.readFooter(ctx, f)
		format := f.format
		if f.isVector() && (f.offset < int64(len("PFA1")) || strings.HasSuffix(f.path, ".bin")) {
			format = bareVectors
		}
		found.damage = diagnoseRecorded(ctx, c.table, f.path, format, f.size, err)
		return found
	}
	return each(ctx, c, "files", files, fetches, func(f *fileState) string { return f.path }, look, c.compareFooter)
}

func (c *checker) readFooter(ctx context.Context, f *fileState) (found footer, err error) {
	switch {
	case f.encrypted:
		return found, api.Errorf(api.Unsupported, "the file is encrypted").Try("Check the table with an engine that holds its keys.")
	case f.isVector():
		found.records, err = c.countVector(ctx, f)
	default:
		found.records, err = c.countRows(ctx, f)
	}
	if err == nil {
		found.size, err = sizeOf(ctx, c.table, f.path, f.size)
	}
	return found, err
}

func (c *checker) countVector(ctx context.Context, f *fileState) (int64, error) {
	file, err := c.table.File(f.path, f.size)
	if err != nil {
		return 0, err
	}
	positions, err := puffin.ReadDeletionVector(ctx, file, f.offset, f.length)
	if err != nil {
		return 0, err
	}
	return positions.Cardinality(), nil
}

// countRows returns the rows that a file's footer counts. Avro has no footer,
// so the manifest is believed unless the file has another size than it records.
func (c *checker) countRows(ctx context.Context, f *fileState) (rows int64, err error) {
	reader, err := c.table.OpenData(ctx, f.path, f.format, f.size)
	if err != nil {
		return 0, err
	}
	for _, split := range reader.Splits() {
		switch {
		case split.Rows >= 0:
			rows += split.Rows
		case split.Length == f.size:
			return f.records, nil
		default:
			for batch, err := range datafile.Whole(reader, f.path, f.size, f.records).Read(ctx, split, datafile.Query{}) {
				if err != nil {
					return 0, err
				}
				rows += int64(batch.Rows)
			}
		}
	}
	return rows, nil
}

func (c *checker) compareFooter(f *fileState, found footer) error {
	m := f.manifest
	if faulty, err := c.judge(f.path, found.damage); found.damage != nil {
		if f.faulty = faulty; faulty {
			c.reportAt(found.damage.finding(c.table.Meta, f.kind(), f.path, f.addedBy), m.foundIn, m.Path)
		}
		return err
	}
	warn := func(code, what, evidence, fix string) {
		c.reportAt(api.Finding{
			Code: code, Severity: api.SeverityWarning, Path: f.path, Evidence: evidence, Fix: fix,
			Message: fmt.Sprintf("The recorded %s of this %s is wrong.", what, f.kind()),
		}, m.foundIn, m.Path)
	}
	const replaced = " If the file was overwritten, restore it; otherwise commit it again with the right figure."
	if found.size != f.size {
		warn(WrongSize, "size", sizeEvidence(found.size, "file_size_in_bytes", f.size), "An engine that finds the footer by the recorded size fails on it."+replaced)
	}
	if found.records != f.records {
		warn(WrongRowCount, "row count", fmt.Sprintf("It has %s, and its record_count is %s.", api.Plural(found.records, "row"), api.Count(f.records)),
			"An engine that counts rows from the manifests gets a wrong count."+replaced)
	}
	return nil
}
