package app

import "github.com/bergscope/bergscope/app/ui"

// evolutionMap is the schema view's map of fields by schema versions.
type evolutionMap struct{}

// render fills the pane beneath the schema view's toolbar.
func (m *evolutionMap) render(p *page) ui.Node { return ui.Empty("Nothing to show.") }
