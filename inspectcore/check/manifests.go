package check

import (
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// manifestState is a manifest and what was found in it.
type manifestState struct {
	manifest.File
	foundIn *metadata.Snapshot // the first snapshot that was seen to need it
	files   []*fileState       // its live entries
	records int64
	unread  bool

	faulty  bool
	culprit int64 // the commit that added its oldest fault
	judged  bool  // faulty covers its files too
}

func (m *manifestState) isBroken(meta *metadata.Metadata) bool {
	if m.judged {
		return m.faulty
	}
	m.judged, m.culprit = true, m.AddedBy()
	age := func(id int64) int64 {
		if s := meta.Snapshot(id); s != nil {
			return s.TimestampMs
		}
		return 0
	}
	for _, file := range m.files {
		if file.faulty && (!m.faulty || age(file.addedBy) < age(m.culprit)) {
			m.faulty, m.culprit = true, file.addedBy
		}
	}
	return m.faulty
}

type manifestReading struct {
	entries []manifest.Entry
	size    int64
	damage  *damage
}

// readManifests returns the files that no manifest before these has named.
func (c *checker) readManifests(ctx context.Context, manifests []*manifestState) (fresh []*fileState, err error) {
	// The shape must have every delete file before its first data file.
	slices.SortStableFunc(manifests, func(a, b *manifestState) int { return rank(a) - rank(b) })
	use := func(m *manifestState, r manifestReading) (err error) {
		if m.faulty, err = c.judge(m.Path, r.damage); m.faulty {
			c.reportAt(r.damage.finding(c.table.Meta, "manifest", m.Path, m.AddedBy()), m.foundIn, "")
		}
		_, specKnown := c.table.Meta.Spec(m.SpecID)
		if !specKnown {
			c.faultIn(m, UnknownSpec, fmt.Sprintf("This manifest uses partition spec %d, which the table does not have.", m.SpecID), c.knownSpecs())
		}
		if m.unread = r.damage != nil; !m.unread {
			c.checkRecorded(m, r)
			fresh = c.takeEntries(m, r.entries, fresh)
		}
		switch {
		case m.foundIn != c.subject || err != nil:
		case m.unread || m.faulty:
			c.shape.partial = true
		default:
			if unordered := c.shape.add(m, r.entries); unordered != nil {
				c.reportUnordered(m, unordered)
			}
		}
		return err
	}
	// Decoded manifests are large, so few wait their turn.
	workers := max(runtime.GOMAXPROCS(0)+1, fetches/4)
	err = each(ctx, c, "manifests", manifests, workers, func(m *manifestState) string { return m.Path }, c.readManifest, use)
	return fresh, err
}

func rank(m *manifestState) int {
	if m.Deletes {
		return 0
	}
	return 1
}

func (c *checker) readManifest(ctx context.Context, m *manifestState) (r manifestReading) {
	options := manifest.Options{Fields: []int{
		manifest.FieldPath, manifest.FieldFormat, manifest.FieldRecordCount, manifest.FieldFileSize, manifest.FieldKeyMetadata,
		manifest.FieldEqualityIDs, manifest.FieldReferencedDataFile, manifest.FieldContentOffset, manifest.FieldContentSize,
		manifest.FieldLowerBounds,
	}, AllStats: m.foundIn == c.subject}
	if _, known := c.table.Meta.Spec(m.SpecID); known {
		options.Fields = append(options.Fields, manifest.FieldPartition)
	}
	if m.Deletes {
		options.Fields = append(options.Fields, manifest.FieldUpperBounds)
	}
	var err error
	if r.entries, err = manifest.Read(ctx, c.table, m.File, options); err == nil {
		r.size, err = sizeOf(ctx, c.table, m.Path, m.Length)
	}
	r.damage = diagnoseRecorded(ctx, c.table, m.Path, "AVRO", m.Length, err)
	return r
}

// sizeOf returns the true size of a file that has just been read, and so is cached.
func sizeOf(ctx context.Context, t *source.Table, path string, recorded int64) (int64, error) {
	file, err := t.File(path, recorded)
	if err != nil {
		return 0, err
	}
	_, size, err := file.Tail(ctx, 1)
	return size, err
}

func (c *checker) faultIn(m *manifestState, code, message, evidence string) {
	m.faulty = true
	c.reportAt(api.Finding{
		Code: code, Severity: api.SeverityError, Path: m.Path, Message: message, Evidence: evidence,
		Fix: "Go back to a snapshot or a metadata file from before it, and report it to whatever wrote the table.",
	}, m.foundIn, "")
}

func (c *checker) reportUnordered(m *manifestState, cause error) {
	c.faultIn(m, CorruptFile, "This manifest lacks a sequence number that is needed.", sentence(api.AsError(cause).Cause))
}

// checkRecorded compares a manifest with what its list says of it.
func (c *checker) checkRecorded(m *manifestState, r manifestReading) {
	warn := func(code, message, evidence string) {
		f := api.Finding{Code: code, Severity: api.SeverityWarning, Path: m.Path, Message: message, Evidence: evidence,
			Fix: "Rewrite the manifests. An engine that trusts the manifest list may skip files or fail."}
		c.reportAt(c.sql.rewriteManifests(f), m.foundIn, "")
	}
	if r.size != m.Length {
		warn(WrongSize, "The recorded size of this manifest is wrong.", sizeEvidence(r.size, "manifest_length", m.Length))
	}
	var files, rows [3]int64 // by status
	for i := range r.entries {
		files[r.entries[i].Status]++
		rows[r.entries[i].Status] += r.entries[i].RecordCount
	}
	var wrong []string
	for _, count := range []struct {
		name             string
		recorded, actual int64
	}{
		{"added files", m.AddedFiles, files[manifest.Added]}, {"added rows", m.AddedRows, rows[manifest.Added]},
		{"existing files", m.ExistingFiles, files[manifest.Existing]}, {"existing rows", m.ExistingRows, rows[manifest.Existing]},
		{"deleted files", m.DeletedFiles, files[manifest.Deleted]}, {"deleted rows", m.DeletedRows, rows[manifest.Deleted]},
	} {
		if count.recorded != manifest.Unknown && count.recorded != count.actual {
			wrong = append(wrong, fmt.Sprintf("%s %s (it has %s)", api.Count(count.recorded), count.name, api.Count(count.actual)))
		}
	}
	if wrong != nil {
		warn(WrongManifestCounts, "The recorded counts of this manifest are wrong.", "Its manifest list says "+some(wrong)+".")
	}
}

// takeEntries notes a manifest's live files, and appends those not seen before to fresh.
func (c *checker) takeEntries(m *manifestState, entries []manifest.Entry, fresh []*fileState) []*fileState {
	m.files = make([]*fileState, 0, len(entries))
	for i := range entries {
		e := &entries[i]
		if !e.Live() {
			continue
		}
		if m.Deletes == (e.Content == manifest.Data) {
			c.faultIn(m, CorruptFile, "This manifest mixes up data and delete files.",
				fmt.Sprintf("It lists %s with the content type %d, which this kind of manifest cannot hold.", e.Path, e.Content))
		}
		file := c.files[keyOf(e)]
		if file == nil {
			file = newFileState(e, m)
			c.files[file.fileKey], fresh = file, append(fresh, file)
			c.checkEntry(file, e)
		}
		m.files, m.records = append(m.files, file), m.records+e.RecordCount
	}
	return fresh
}

// checkEntry finds what a delete file's entry refers to in vain.
func (c *checker) checkEntry(file *fileState, e *manifest.Entry) {
	fault := func(code, message, evidence string) {
		file.faulty = true
		c.reportAt(api.Finding{
			Code: code, Severity: api.SeverityError, Path: e.Path, Message: message, Evidence: evidence,
			Fix: "Roll back to before the commit that added it, and report it to whatever wrote the table.",
		}, file.manifest.foundIn, file.manifest.Path)
	}
	switch {
	case e.IsDeletionVector() && (e.ContentOffset == nil || e.ContentSize == nil || e.ReferencedDataFile == ""):
		fault(CorruptFile, "The manifest does not say where this deletion vector lies, or which file it is for.",
			"Its entry lacks content_offset, content_size_in_bytes or referenced_data_file.")
	case e.Content == manifest.EqualityDeletes && len(e.EqualityIDs) == 0:
		fault(UnknownField, "This equality delete file deletes by no column.", "Its entry has no equality_ids.")
	case e.Content == manifest.EqualityDeletes:
		for _, id := range e.EqualityIDs {
			if _, known := c.table.Meta.Field(id); !known {
				fault(UnknownField, fmt.Sprintf("This equality delete file deletes by field %d, which none of the table's schemas has.", id),
					fmt.Sprintf("Its equality_ids are %v.", e.EqualityIDs))
			}
		}
	}
}
