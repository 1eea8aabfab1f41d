package tabletest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
)

// manifestFile is a manifest, as its list recorded it, with its live files.
type manifestFile struct {
	iceberg.ManifestFile
	files []*file
}

// finish writes the commit's manifests, as Iceberg does: new files get new
// ones, one that loses a file is written anew, and the rest are kept.
func (c *commit) finish(operation string) *Snapshot {
	sequence := int64(len(c.Snapshots) + 1)
	s := &Snapshot{ID: int64(uint64(sequence) * 0x9e3779b97f4a7c15 >> 1), Parent: c.Head(), Schema: c.Schema()}
	s.live = append(slices.DeleteFunc(slices.Clone(c.head.live), func(r record) bool { return c.dead[r.serial] }), c.born...)

	written := map[string][]*file{}
	enlist := func(files []*file) {
		for _, f := range files {
			key := fmt.Sprint(f.ContentType() == iceberg.EntryContentData, f.spec.ID(), f.snapshot == s.ID)
			written[key] = append(written[key], f)
		}
	}
	for _, f := range c.added {
		f.snapshot, f.sequence, s.Added = s.ID, sequence, append(s.Added, f.FilePath())
		if c.version == 3 && f.records != nil {
			f.DataFile = f.build.FirstRowID(c.nextRow).Build()
			c.nextRow += f.Count()
		}
	}
	enlist(c.added)
	var kept []*manifestFile
	for _, m := range c.head.manifests {
		if c.merge || slices.ContainsFunc(m.files, func(f *file) bool { return c.removed[f] }) {
			enlist(m.files)
		} else if len(m.files) > 0 {
			kept = append(kept, m)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		s.manifests = append(s.manifests, c.writeManifest(s, written[key]))
	}
	s.manifests = append(s.manifests, kept...)

	summary := map[string]string{"operation": operation}
	maps.Copy(summary, c.Summary)
	c.Snapshots = append(c.Snapshots, s)
	s.json = map[string]any{"snapshot-id": s.ID, "timestamp-ms": c.now(), "schema-id": s.Schema.ID, "summary": summary}
	c.writeList(s, sequence)
	c.Rollback(s)
	return s
}

func (c *commit) writeManifest(s *Snapshot, files []*file) *manifestFile {
	content := iceberg.ManifestContentData
	if files[0].ContentType() != iceberg.EntryContentData {
		content = iceberg.ManifestContentDeletes
	}
	var out bytes.Buffer
	spec := files[0].spec
	writer, err := iceberg.NewManifestWriter(c.version, &out, spec, c.schemaFor(spec), s.ID, iceberg.WithManifestWriterContent(content))
	c.must(err)
	m := &manifestFile{}
	for _, f := range files {
		old := iceberg.NewManifestEntry(iceberg.EntryStatusEXISTING, &f.snapshot, &f.sequence, &f.sequence, f.DataFile)
		switch {
		case c.removed[f]:
			c.must(writer.Delete(old))
			continue
		case f.snapshot == s.ID:
			c.must(writer.Add(iceberg.NewManifestEntry(iceberg.EntryStatusADDED, &s.ID, nil, nil, f.DataFile)))
		default:
			c.must(writer.Existing(old))
		}
		m.files = append(m.files, f)
	}
	c.must(writer.Close())
	m.ManifestFile, err = writer.ToManifestFile(c.store("metadata/%05d-m.avro", out.Bytes()), int64(out.Len()))
	c.must(err)
	return m
}

func (c *commit) writeList(s *Snapshot, sequence int64) {
	var parent *int64
	if s.Parent != nil {
		parent, s.json["parent-snapshot-id"] = &s.Parent.ID, s.Parent.ID
	}
	list, firstRow := make([]iceberg.ManifestFile, len(s.manifests)), c.nextRow
	for i, m := range s.manifests {
		list[i] = m.ManifestFile
	}
	for _, f := range c.added {
		firstRow -= int64(len(f.records))
	}
	if c.version > 1 {
		s.json["sequence-number"] = sequence
	}
	if c.version == 3 {
		s.json["first-row-id"], s.json["added-rows"] = firstRow, c.nextRow-firstRow
	}
	var out bytes.Buffer
	c.must(iceberg.WriteManifestList(c.version, &out, s.ID, parent, &sequence, max(firstRow, 0), list))
	s.json["manifest-list"] = c.store("metadata/snap-%05d.avro", out.Bytes())

	// Only the list knows the sequence numbers that new manifests were given.
	list, err := iceberg.ReadManifestList(bytes.NewReader(out.Bytes()))
	c.must(err)
	for i, m := range s.manifests {
		m.ManifestFile = list[i]
	}
}
