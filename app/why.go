package app

import "github.com/bergscope/bergscope/app/ui"

// drawWhy draws the drawer's section that says where a cell's value came from.
func drawWhy(p *page, cell chosenCell) ui.Node { return nil }
