// Package chart follows one field's statistics over a table's commits.
//
// It reads manifest lists and manifests, each once however many commits share
// it, and never a data file.
package chart

import (
	"context"
	"slices"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/manifest"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// commitsAtOnce bounds how many manifest lists are held while their manifests
// are fetched together.
const commitsAtOnce = 200

type charter struct {
	table     *source.Table
	column    *column
	summaries map[string]*summary // by manifest path
}

// summary is what one manifest says of the field.
type summary struct {
	live  tally
	added map[int64]*tally // by the snapshot that added the files
}

// point is an api.ChartPoint before its bounds have their places.
type point struct {
	snapshot    *metadata.Snapshot
	live, added tally
}

// Field charts a field over at most limit commits, ending at head.
func Field(ctx context.Context, t *source.Table, field api.Field, head *metadata.Snapshot, limit int) (api.FieldChart, error) {
	commits, rolledBack := commitsUpTo(t.Meta, head)
	chart := api.FieldChart{FieldID: field.ID, Commits: len(commits)}
	c := charter{table: t, column: newColumn(t.Meta, field), summaries: map[string]*summary{}}
	var points []point
	for some := range slices.Chunk(commits[max(len(commits)-max(limit, 0), 0):], commitsAtOnce) {
		more, err := c.points(ctx, some)
		if err != nil {
			return api.FieldChart{}, err
		}
		points = append(points, more...)
	}
	axis := newAxis(c.column.field.Type, points)
	chart.Ranked = axis.ranked
	for _, p := range points {
		s := p.snapshot
		chart.Points = append(chart.Points, api.ChartPoint{
			ID: api.ID(s.ID), TimestampMs: s.TimestampMs,
			Operation: s.Operation(), RolledBack: rolledBack[s.ID], Absent: c.column.absentFrom(s),
			Live: axis.stats(p.live), Added: axis.stats(p.added),
		})
	}
	return chart, nil
}

// commitsUpTo returns head's ancestry, oldest first, with the earlier commits
// that were once current and then rolled back: readers saw those too.
func commitsUpTo(meta *metadata.Metadata, head *metadata.Snapshot) (commits []*metadata.Snapshot, rolledBack map[int64]bool) {
	rolledBack = map[int64]bool{}
	for _, entry := range meta.SnapshotLog {
		rolledBack[entry.SnapshotID] = true
	}
	for s := range meta.Ancestors(meta.Current()) {
		delete(rolledBack, s.ID)
	}
	ancestors := map[int64]bool{}
	for s := range meta.Ancestors(head) {
		ancestors[s.ID] = true
	}
	history := meta.History()
	for _, s := range history[:slices.Index(history, head)+1] {
		if ancestors[s.ID] || rolledBack[s.ID] {
			commits = append(commits, s)
		}
	}
	return commits, rolledBack
}

func (c *charter) points(ctx context.Context, commits []*metadata.Snapshot) ([]point, error) {
	var unread []manifest.File
	var listed [][]*summary
	for listing, err := range manifest.Lists(ctx, c.table, commits) {
		if err != nil {
			return nil, err
		}
		summaries := make([]*summary, 0, len(listing.Files))
		for _, file := range listing.Files {
			if file.Deletes || file.HasNoLiveFiles() {
				continue
			}
			if c.summaries[file.Path] == nil {
				c.summaries[file.Path], unread = &summary{}, append(unread, file)
			}
			summaries = append(summaries, c.summaries[file.Path])
		}
		listed = append(listed, summaries)
	}
	next := 0
	for read, err := range manifest.Map(ctx, c.table, unread, c.column.options(), c.summarize) {
		if err != nil {
			return nil, err
		}
		*c.summaries[unread[next].Path] = read
		next++
	}
	points := make([]point, len(commits))
	for i, snapshot := range commits {
		points[i].snapshot = snapshot
		for _, s := range listed[i] {
			points[i].live.add(&s.live)
			if added := s.added[snapshot.ID]; added != nil {
				points[i].added.add(added)
			}
		}
	}
	return points, nil
}

func (c *charter) summarize(_ *manifest.File, entries []manifest.Entry) (summary, error) {
	s := summary{added: map[int64]*tally{}}
	for i := range entries {
		entry := &entries[i]
		if entry.Content != manifest.Data {
			continue
		}
		file := c.column.tally(entry)
		s.live.add(&file)
		if entry.Status == manifest.Added {
			if s.added[entry.SnapshotID] == nil {
				s.added[entry.SnapshotID] = &tally{}
			}
			s.added[entry.SnapshotID].add(&file)
		}
	}
	return s, nil
}
