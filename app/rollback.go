package app

import "github.com/bergscope/bergscope/app/ui"

// rollbackButton is the Roll back button in a commit's details.
func rollbackButton(p *page, snapshotID string) ui.Node { return nil }
