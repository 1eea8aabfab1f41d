package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// fieldView shows one field's lineage.
type fieldView struct{ records records }

func (v *fieldView) render(p *page) ui.Node {
	return v.records.render(p, listing{Label: "Lineage", Request: p.link.Request(api.OpLineage), Empty: ui.Empty("Nothing to show.")})
}
