package check

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/puffin"
)

// checkReferences finds what the metadata file names and does not have.
func (c *checker) checkReferences() {
	meta := c.table.Meta
	fault := func(f api.Finding) {
		f.Severity, f.Path = api.SeverityError, c.table.MetadataFile
		c.report(f)
	}
	const earlier = "Point the catalog at an earlier metadata file that has it"
	for _, name := range slices.Sorted(maps.Keys(meta.Refs)) {
		if ref := meta.Refs[name]; meta.Snapshot(ref.SnapshotID) == nil {
			fault(api.Finding{
				Code: UnknownSnapshot, Message: fmt.Sprintf("The %s %q points to snapshot %d, which the table does not have.", ref.Type, name, ref.SnapshotID),
				Evidence: "It is not among the " + api.Plural(len(meta.Snapshots), "snapshot") + " in the metadata file.",
				Fix:      earlier + ", or at a copy of this one in which the ref names a snapshot that exists.",
				Link:     c.link(api.ViewScan, nil, "name", "refs"),
			})
		}
	}
	if _, known := meta.Spec(meta.DefaultSpecID); !known {
		fault(api.Finding{
			Code: UnknownSpec, Message: fmt.Sprintf("The default partition spec is %d, which the table does not have.", meta.DefaultSpecID),
			Evidence: c.knownSpecs(), Fix: earlier + ".", Link: c.link(api.ViewOverview, nil),
		})
	}
	lacking := map[int][]*metadata.Snapshot{}
	for _, s := range slices.Backward(meta.History()) {
		if s.SchemaID != nil && meta.Schema(*s.SchemaID) == nil {
			lacking[*s.SchemaID] = append(lacking[*s.SchemaID], s)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(lacking)) {
		var ids []string
		for _, s := range lacking[id] {
			ids = append(ids, idOf(s))
		}
		current := strconv.Itoa(meta.CurrentSchemaID)
		fault(api.Finding{
			Code: UnknownSchema, SnapshotID: ids[0], Message: fmt.Sprintf("Schema %d, which the table does not have, is named by %s.", id, api.Plural(len(ids), "snapshot")),
			Evidence: "It is the schema-id of " + some(ids) + ".",
			Fix:      earlier + ", or expire those snapshots. Until then, read them with --schema " + current + ".",
			Link:     c.link(api.ViewTimeline, lacking[id][0], "schema", current),
		})
	}
}

func (c *checker) knownSpecs() string {
	var ids []string
	for _, spec := range c.table.Meta.Specs {
		ids = append(ids, strconv.Itoa(spec.ID))
	}
	if ids == nil {
		return "The metadata file has no partition spec."
	}
	return "The ids of the specs in the metadata file: " + some(ids) + "."
}

// checkSideFiles looks at the files that rows can be read without.
func (c *checker) checkSideFiles(ctx context.Context, snapshots []*metadata.Snapshot) error {
	if err := c.checkHint(ctx); err != nil {
		return err
	}
	checked := map[int64]bool{}
	for _, s := range snapshots {
		checked[s.ID] = true
	}
	files := slices.DeleteFunc(slices.Concat(c.table.Meta.Statistics, c.table.Meta.PartitionStatistics),
		func(f metadata.StatisticsFile) bool { return !checked[f.SnapshotID] })
	use := func(f metadata.StatisticsFile, d *damage) error {
		if d != nil && d.cause.Code == api.NotGranted { // links and exports leave them out
			return nil
		}
		faulty, err := c.judge(f.Path, d)
		if faulty {
			finding := d.finding(c.table.Meta, "statistics file", f.Path, 0)
			finding.Code, finding.Severity = BadStatisticsFile, api.SeverityWarning
			finding.Fix = "Rows are not affected, but an engine that plans with it may fail. Compute the statistics again."
			c.reportAt(c.sql.analyze(finding), c.table.Meta.Snapshot(f.SnapshotID), "")
		}
		return err
	}
	return each(ctx, c, "statistics files", files, fetches, func(f metadata.StatisticsFile) string { return f.Path }, c.readStatistics, use)
}

func (c *checker) readStatistics(ctx context.Context, f metadata.StatisticsFile) *damage {
	file, err := c.table.File(f.Path, f.Size)
	switch {
	case err != nil:
	case slices.Contains(c.table.Meta.Statistics, f):
		_, err = puffin.ReadFooter(ctx, file)
	default: // partition statistics do not record their format
		var size int64
		if _, size, err = file.Tail(ctx, 1); err == nil && size != f.Size {
			cause := api.Errorf(api.Corrupt, "it has another size than is recorded")
			return &damage{cause, CorruptFile, "is damaged", sizeEvidence(size, "file-size-in-bytes", f.Size)}
		}
	}
	return diagnoseRecorded(ctx, c.table, f.Path, "PUFFIN", f.Size, err)
}

func (c *checker) checkHint(ctx context.Context) error {
	hint, _ := c.table.StaleHint(ctx) // a hint that is out of reach misleads nobody here
	if hint == nil {
		return ctx.Err()
	}
	f := api.Finding{
		Code: StaleVersionHint, Severity: api.SeverityWarning, Path: hint.Path,
		Message:  "The version hint is behind, so a reader that trusts it sees an old version of the table.",
		Evidence: fmt.Sprintf("It says %q, and the table is at %s.", api.ShortPath(hint.Text, quotedBytes), c.table.Relative(c.table.MetadataFile)),
		Fix:      "Replace its text with " + hint.Want + ".", Link: c.link(api.ViewOverview, nil),
	}
	switch {
	case hint.Names == "":
		f.Message = "The version hint holds no version number, so a reader that needs it cannot open the table."
	case !hint.Behind:
		f.Message = "The version hint names " + c.table.Relative(hint.Names) + ", which is missing, so the newest commits may be lost."
		f.Fix = "Restore that file if it was ever written. Otherwise replace the hint's text with " + hint.Want + "."
	}
	c.report(f)
	return nil
}
