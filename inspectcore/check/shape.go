package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/rows"
)

// The thresholds of the warnings about speed.
const (
	smallFraction  = 16  // a small file is under this fraction of the target size
	manyMergeable  = 20  // small files that share a partition with another
	manySmall      = 200 // small files, wherever they lie
	heavyPercent   = 20  // deletes, of the rows in data files
	heavyFiles     = 10  // delete files that apply to one data file
	manyManifests  = 100 // Iceberg merges them at this count by default
	manySnapshots  = 500
	skewFactor     = 10   // the largest partition's rows over the median's
	skewLeastRows  = 1000 // in the largest partition
	skewLeastParts = 3

	defaultManifestTarget = 8 << 20
)

// shape totals the live files of the snapshot that is judged for speed.
type shape struct {
	meta    *metadata.Metadata
	target  int64
	partial bool // a manifest did not read, so the totals would mislead

	manifests     int
	manifestBytes int64
	all           tally
	partitions    map[string]*partition
	unbounded     []string // data files without column bounds
	unboundedAvro int

	deletes   []*manifest.Entry
	positions *rows.DeleteIndex
	applied   map[*manifest.Entry]bool
	burdened  *manifest.Entry // the data file with the most position delete files
	burden    int
}

type tally struct {
	files, small     int
	rows, smallBytes int64
}

type partition struct {
	tally
	oldest manifest.Entry // any equality delete that applies to one of its files applies to this
}

func newShape(meta *metadata.Metadata) *shape {
	target, _ := meta.TargetFileSize()
	return &shape{meta: meta, target: target, partitions: map[string]*partition{}, applied: map[*manifest.Entry]bool{}}
}

// add takes a manifest's entries. Those of deletes must all come first.
func (s *shape) add(m *manifestState, entries []manifest.Entry) (unordered error) {
	s.manifests, s.manifestBytes = s.manifests+1, s.manifestBytes+m.Length
	if !m.Deletes && s.positions == nil {
		s.positions = s.index(manifest.PositionDeletes)
	}
	for i := range entries {
		switch e := &entries[i]; {
		case !e.Live():
		case m.Deletes:
			if s.deletes = append(s.deletes, e); e.Content == manifest.EqualityDeletes {
				e.LowerBounds, e.UpperBounds = nil, nil
			}
		default:
			unordered = cmp.Or(unordered, s.addData(e))
		}
	}
	return unordered
}

func (s *shape) index(content manifest.Content) *rows.DeleteIndex {
	return rows.IndexDeletes(s.meta, slices.DeleteFunc(slices.Clone(s.deletes), func(e *manifest.Entry) bool { return e.Content != content }))
}

func (s *shape) addData(e *manifest.Entry) error {
	if len(e.LowerBounds) == 0 && e.RecordCount > 0 {
		if s.unbounded = append(s.unbounded, e.Path); e.Format == "AVRO" {
			s.unboundedAvro++
		}
	}
	e.LowerBounds = nil
	key := rows.PartitionKey(e)
	p := s.partitions[key]
	if p == nil {
		p = &partition{oldest: *e}
		s.partitions[key] = p
	} else if e.SequenceNumber < p.oldest.SequenceNumber {
		p.oldest = *e
	}
	for _, t := range []*tally{&s.all, &p.tally} {
		if t.files, t.rows = t.files+1, t.rows+e.RecordCount; e.FileSize < s.target/smallFraction {
			t.small, t.smallBytes = t.small+1, t.smallBytes+e.FileSize
		}
	}
	return s.apply(s.positions, e)
}

func (s *shape) apply(index *rows.DeleteIndex, data *manifest.Entry) error {
	applying, err := index.For(data)
	for _, d := range applying {
		s.applied[d] = true
	}
	if len(applying) > s.burden {
		s.burdened, s.burden = new(*data), len(applying)
	}
	return err
}

// checkShape reports what makes the selected snapshot slow to read.
func (c *checker) checkShape() {
	if n := len(c.table.Meta.Snapshots); n > manySnapshots {
		oldest := c.table.Meta.History()[0]
		c.warn(c.sql.expire(api.Finding{
			Code: TooManySnapshots, Message: "The table keeps " + api.Plural(n, "snapshot") + ", which every reader and every commit must load.",
			Evidence: fmt.Sprintf("The oldest is from %s. More than %d are too many.", api.Time(oldest.TimestampMs), manySnapshots),
			Fix:      "Expire those that you will not travel to. That cannot be undone.", Link: c.link(api.ViewTimeline, nil),
		}))
	}
	s := c.shape
	if c.subject == nil || s.partial {
		return
	}
	// In order, so that ties fall the same way each time.
	partitions := make([]*partition, 0, len(s.partitions))
	for _, key := range slices.Sorted(maps.Keys(s.partitions)) {
		partitions = append(partitions, s.partitions[key])
	}
	c.checkManifestCount()
	c.checkSmallFiles(partitions)
	c.checkSkew(partitions)
	c.checkBounds()
	c.checkDeletes(partitions)
}

// warn reports a warning about the whole snapshot, unless it names a file.
func (c *checker) warn(f api.Finding) {
	f.Severity, f.Path, f.SnapshotID = api.SeverityWarning, cmp.Or(f.Path, c.table.MetadataFile), idOf(c.subject)
	c.report(f)
}

func (c *checker) checkManifestCount() {
	s := c.shape
	target, _ := s.meta.SizeProperty("commit.manifest.target-size-bytes", defaultManifestTarget)
	if s.manifests <= manyManifests || s.manifestBytes/int64(s.manifests) > target/4 {
		return
	}
	c.warn(c.sql.rewriteManifests(api.Finding{
		Code: TooManyManifests, Path: c.subject.ManifestList,
		Message: "The snapshot has " + api.Plural(s.manifests, "manifest") + ", and planning a query may read them all.",
		Evidence: fmt.Sprintf("They average %s, against a target of %s, and list %s.",
			api.Size(s.manifestBytes/int64(s.manifests)), api.Size(target), api.Plural(s.all.files+len(s.deletes), "file")),
		Fix: "Merge them.", Link: c.link(api.ViewScan, c.subject, "name", "manifests"),
	}))
}

func (c *checker) checkSmallFiles(partitions []*partition) {
	s, mergeable, holding := c.shape, 0, 0
	for _, p := range partitions {
		if p.small > 1 {
			mergeable += p.small
		}
		holding += min(p.small, 1)
	}
	if mergeable < manyMergeable && s.all.small < manySmall || s.all.small < s.all.files/4 {
		return
	}
	f := api.Finding{
		Code:    SmallFiles,
		Message: fmt.Sprintf("%s of the %s are small, and each costs a reader a request.", api.Count(s.all.small), api.Plural(s.all.files, "data file")),
		Evidence: fmt.Sprintf("They are under %s and average %s, against a target of %s. They lie in %s.",
			api.Size(s.target/smallFraction), api.Size(s.all.smallBytes/int64(s.all.small)), api.Size(s.target), api.Plural(holding, "partition")),
		Fix: "Most are alone in their partition, so compaction cannot merge them. Partition the table more coarsely.", Link: c.link(api.ViewFiles, c.subject, "part", "sizes"),
	}
	if mergeable >= s.all.small/2 {
		f.Fix = "Compact them."
		f = c.sql.compact(f)
	}
	c.warn(f)
}

func (c *checker) checkSkew(partitions []*partition) {
	// Partitions of different specs are not alike. Those of the spec with the most rows are compared.
	bySpec, spec := map[int]int64{}, 0
	for _, p := range partitions {
		if bySpec[p.oldest.SpecID] += p.rows; bySpec[p.oldest.SpecID] > bySpec[spec] {
			spec = p.oldest.SpecID
		}
	}
	alike := slices.DeleteFunc(slices.Clone(partitions), func(p *partition) bool { return p.oldest.SpecID != spec })
	if len(alike) < skewLeastParts {
		return
	}
	slices.SortStableFunc(alike, func(a, b *partition) int { return cmp.Compare(a.rows, b.rows) })
	median, largest := alike[(len(alike)-1)/2], alike[len(alike)-1]
	if largest.rows < skewLeastRows || largest.rows/skewFactor < median.rows {
		return
	}
	c.warn(api.Finding{
		Code: PartitionSkew,
		Message: fmt.Sprintf("The partition %s has %s times the rows of the median one, so work on it finishes last.",
			manifest.PartitionPath(c.table.Meta, spec, largest.oldest.Partition), api.Count(largest.rows/max(median.rows, 1))),
		Evidence: fmt.Sprintf("It has %s of %s, before deletes. The median of %s has %s.",
			api.Count(largest.rows), api.Plural(bySpec[spec], "row"), api.Plural(len(alike), "partition"), api.Count(median.rows)),
		Fix:  "If its value is a null or a placeholder, mend the job that writes it. Otherwise add a bucket of a well-spread column to the partition spec.",
		Link: c.link(api.ViewFiles, c.subject, "part", "partitions"),
	})
}

func (c *checker) checkBounds() {
	s := c.shape
	if len(s.unbounded) == 0 {
		return
	}
	f := api.Finding{
		Code: MissingStatistics, Path: s.unbounded[0],
		Message:  fmt.Sprintf("Column bounds are missing for %s of %s, so no filter on a column can skip them.", api.Count(len(s.unbounded)), api.Plural(s.all.files, "data file")),
		Evidence: "Their entries have no lower_bounds. The path is the first.",
		Fix:      "Rewrite them, which records the bounds.", Link: c.link(api.ViewFiles, c.subject, "path", s.unbounded[0]),
	}
	switch mode := s.meta.Properties["write.metadata.metrics.default"]; {
	case mode == "none" || mode == "counts":
		f.Evidence += " The table's write.metadata.metrics.default is " + mode + "."
		f.Fix = "Set that property to truncate(16), then rewrite them."
	case s.unboundedAvro > len(s.unbounded)/2:
		f.Fix = "Avro files get no bounds. Set write.format.default to parquet, then rewrite them."
	}
	c.warn(c.sql.rewriteAll(f))
}

func (c *checker) checkDeletes(partitions []*partition) {
	s := c.shape
	equality := s.index(manifest.EqualityDeletes)
	for _, p := range partitions {
		if err := s.apply(equality, &p.oldest); err != nil {
			c.reportUnordered(c.manifests[api.AsError(err).File], err)
			return
		}
	}
	var deleted int64
	for _, d := range s.deletes {
		if s.applied[d] {
			deleted += d.RecordCount
		}
	}
	if deleted > 0 && deleted*100 >= s.all.rows*heavyPercent || s.burden >= heavyFiles {
		c.warn(c.sql.applyDeletes(api.Finding{
			Code: HeavyDeletes, Message: "Deletes are heavy, and every read must apply them.",
			Evidence: fmt.Sprintf("There are %s, in %s, against %s in data files. %s is subject to %s.",
				api.Plural(deleted, "delete"), api.Plural(len(s.applied), "delete file"), api.Plural(s.all.rows, "row"),
				c.table.Relative(s.burdened.Path), api.Plural(s.burden, "delete file")),
			Fix: "Rewrite the data files without the deleted rows.", Link: c.link(api.ViewScan, c.subject, "name", "delete_files"),
		}))
	}
	for _, d := range s.deletes {
		if !s.applied[d] {
			c.reportDangling(d)
		}
	}
}

func (c *checker) reportDangling(d *manifest.Entry) {
	f := api.Finding{
		Code: DanglingDeletes, Severity: api.SeverityWarning, Path: d.Path, Message: "This delete file applies to no live data file.",
		Evidence: fmt.Sprintf("Its data sequence number is %d, and no data file that it could name is as old.", d.SequenceNumber),
		Fix:      "Rows are not affected, but it slows planning and skews the totals. Remove it.",
	}
	if d.IsDeletionVector() {
		f.Message = "A deletion vector in this file applies to no live data file."
	}
	if target := rows.Target(d); target != "" {
		f.Evidence = "It is for " + c.table.Relative(target) + ", which is no longer live or has a deletion vector in its place."
	}
	if d.Content == manifest.EqualityDeletes {
		f.Evidence = fmt.Sprintf("Its data sequence number is %d, and no data file in its reach is older.", d.SequenceNumber)
		f = c.sql.dropDanglingKeys(f)
	} else {
		f = c.sql.dropDanglingPositions(f)
	}
	c.reportAt(f, c.subject, d.Manifest.Path)
}
