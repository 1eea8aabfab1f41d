package app

import "github.com/bergscope/bergscope/app/ui"

// filesView shows the tree of a snapshot's files.
type filesView struct{}

func (v *filesView) render(p *page) ui.Node { return ui.Empty("Nothing to show.") }
