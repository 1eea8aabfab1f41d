package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// diffView shows the row changes between two snapshots.
type diffView struct{ records records }

func (v *diffView) render(p *page) ui.Node {
	return v.records.render(p, listing{Label: "Changes", Request: p.link.Request(api.OpDiff), Empty: ui.Empty("Nothing to show.")})
}

// commitChanges is the part of the timeline's drawer that shows the selected
// commit's row changes. The timeline keeps one.
type commitChanges struct{}

// render draws a section of the drawer; parentID is "" for a first commit.
func (*commitChanges) render(p *page, snapshotID, parentID string) ui.Node { return nil }
