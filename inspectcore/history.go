package inspectcore

import "github.com/bergscope/bergscope/inspectcore/metadata"

type history struct{}

func newHistory(*metadata.Metadata) history { return history{} }

func (t *Table) historyOps() handlers { return handlers{} }
