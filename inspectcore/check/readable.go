package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/metadata"
)

// maxCandidates is how many earlier snapshots are checked in search of one that reads.
const maxCandidates = 100

// findLastReadable follows a snapshot's errors with its nearest ancestor that has none.
// Files that are only out of reach are no reason to roll back.
func (c *checker) findLastReadable(ctx context.Context) error {
	meta := c.table.Meta
	var line []*metadata.Snapshot // the candidates, nearest first
	switch {
	case !c.damaged:
		return nil
	case c.subject != nil && !c.verdicts[c.subject].reads:
		line = slices.Collect(meta.Ancestors(c.subject))
	case c.subject == nil && meta.CurrentSnapshotID != nil && meta.Current() == nil && len(meta.Snapshots) > 0:
		line = slices.Collect(meta.Ancestors(meta.History()[len(meta.Snapshots)-1]))
	default:
		return nil
	}
	places := make(map[int64]int, len(line))
	for i, s := range line {
		places[s.ID] = i
	}
	at := 0
	for tried := 0; at < len(line); at++ {
		if _, surveyed := c.verdicts[line[at]]; !surveyed {
			if tried++; tried > maxCandidates {
				break
			}
			c.quiet = true
			err := c.survey(ctx, line[at:at+1])
			if c.quiet = false; err != nil {
				return err
			}
		}
		v := c.verdicts[line[at]]
		if v.reads {
			c.reportReadable(line[at], at)
			return nil
		}
		// A file is live in every snapshot since the commit that added it.
		for id := range v.culprits {
			if at = max(at, places[id]); id != 0 && meta.Snapshot(id) == nil && line[len(line)-1].ParentID != nil {
				at = len(line) - 1
			}
		}
	}
	f := api.Finding{
		Code: LastReadableSnapshot, Severity: api.SeverityInfo, Path: c.table.MetadataFile, SnapshotID: idOf(c.subject),
		Message: "No earlier snapshot reads.", Evidence: "Each ancestor that has not expired needs a file that does not read.",
		Fix: "A rollback will not help. Restore the files, or load their rows again.", Link: c.link(api.ViewTimeline, c.subject),
	}
	switch {
	case at < len(line):
		f.Message, f.Evidence = "No earlier snapshot was found that reads.", fmt.Sprintf("%d were tried, back to %d.", maxCandidates, line[at-1].ID)
		f.Fix = fmt.Sprintf("To look further back, check snapshot %d.", line[at].ID)
	case len(line) == 1:
		f.Evidence = "The snapshot has no parent, or its parent has expired."
	}
	c.report(f)
	return nil
}

func (c *checker) reportReadable(s *metadata.Snapshot, behind int) {
	f := api.Finding{
		Code: LastReadableSnapshot, Severity: api.SeverityInfo, Path: c.table.MetadataFile, SnapshotID: idOf(s),
		Message:  fmt.Sprintf("Snapshot %d is the last that still reads.", s.ID),
		Evidence: fmt.Sprintf("It was committed at %s, and every file that it needs was checked.", api.Time(s.TimestampMs)),
		Fix:      "Read that snapshot instead.", Link: c.link(api.ViewTimeline, s),
	}
	if c.subject != nil && c.subject == c.table.Meta.Current() {
		f.Fix = fmt.Sprintf("If the files cannot be restored, roll back to it, which undoes %s: bergscope rollback TABLE %d.", api.Plural(behind, "commit"), s.ID)
		f = c.sql.rollback(f, s.ID)
	}
	c.report(f)
}
