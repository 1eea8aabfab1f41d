package app

import (
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// blameView shows the commits that changed some rows.
type blameView struct{ records records }

func (v *blameView) render(p *page) ui.Node {
	return v.records.render(p, listing{Label: "Blame", Request: p.link.Request(api.OpBlame), Empty: ui.Empty("Nothing to show.")})
}
