package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// checkView shows the health check's findings.
type checkView struct{ records records }

func (v *checkView) render(p *page) ui.Node {
	return v.records.render(p, listing{Label: "Findings", Request: p.link.Request(api.OpCheck), Empty: ui.Empty("Nothing to show.")})
}
