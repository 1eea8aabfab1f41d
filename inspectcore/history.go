package inspectcore

import (
	"slices"
	"sync"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/evolution"
	"github.com/bergscope/bergscope/inspectcore/metadata"
	"github.com/bergscope/bergscope/inspectcore/timeline"
)

// history holds what is worked out from the metadata file, on first use.
type history struct {
	commits func() *timeline.Timeline
	fields  func() *evolution.History
}

func newHistory(meta *metadata.Metadata) history {
	return history{
		commits: sync.OnceValue(func() *timeline.Timeline { return timeline.New(meta) }),
		fields:  sync.OnceValue(func() *evolution.History { return evolution.New(meta) }),
	}
}

// Timeline returns the table's commits, and how they stand to each other.
func (t *Table) Timeline() *timeline.Timeline { return t.history.commits() }

// Evolution returns the history of the table's fields.
func (t *Table) Evolution() *evolution.History { return t.history.fields() }

// Overview describes the table at the selected snapshot.
func (t *Table) Overview(selector api.Selector) (api.Overview, error) {
	m := t.Meta
	chosen, err := m.Select(selector)
	if err != nil {
		return api.Overview{}, err
	}
	spec, _ := m.Spec(m.DefaultSpecID)
	order := metadata.SortOrder{ID: m.DefaultSortOrderID}
	if i := slices.IndexFunc(m.SortOrders, func(o metadata.SortOrder) bool { return o.ID == order.ID }); i >= 0 {
		order = m.SortOrders[i]
	}
	overview := api.Overview{
		Name: t.Name(), Location: t.Location, RecordedLocation: m.Location, Moved: t.Moved, MetadataFile: t.MetadataFile,
		UUID: m.UUID, FormatVersion: m.FormatVersion, LastUpdatedMs: m.LastUpdatedMs, Notes: t.Notes,
		Snapshots: len(m.Snapshots), CurrentSchemaID: m.CurrentSchemaID,
		SchemaID: chosen.Schema.ID, Fields: evolution.Fields(chosen.Schema),
		Spec: t.Evolution().Spec(spec), SortOrder: t.Evolution().SortOrder(order),
		Refs: t.Timeline().Refs(), Properties: timeline.Properties(m.Properties),
	}
	if current := m.Current(); current != nil {
		overview.CurrentSnapshotID = api.ID(current.ID)
	}
	if s := chosen.Snapshot; s != nil {
		overview.Commit, overview.Totals = new(t.Timeline().Commit(s)), timeline.Totals(s)
		overview.Older, overview.Newer = t.Timeline().Neighbours(s)
	}
	return overview, nil
}

// Commit gives all that the metadata file says of the selected snapshot.
func (t *Table) Commit(selector api.Selector) (api.CommitDetails, error) {
	s, err := t.SelectSnapshot(selector)
	if err != nil {
		return api.CommitDetails{}, err
	}
	if s == nil {
		return api.CommitDetails{}, api.Errorf(api.BadArgument, "the table has no current snapshot").Try("Choose a snapshot by id or ref.")
	}
	details := api.CommitDetails{
		Commit: t.Timeline().Commit(s), ManifestList: t.Relative(s.ManifestList), Children: t.Timeline().Children(s),
		Summary: s.Summary.Sorted(), Totals: timeline.Totals(s),
	}
	if id := details.PreviousSchemaID; id != nil {
		if from, to := t.Meta.Schema(*id), t.Meta.Schema(*s.SchemaID); from != nil && to != nil {
			details.SchemaChanges = evolution.Changes(t.Evolution().Diff(from, to))
		}
	}
	return details, nil
}

func (t *Table) timelineWindow(r api.Request) (api.Timeline, error) {
	var args api.TimelineArgs
	if err := r.DecodeArgs(&args); err != nil {
		return api.Timeline{}, err
	}
	return t.Timeline().Window(args), nil
}
