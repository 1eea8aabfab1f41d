package app

import "github.com/bergscope/bergscope/app/ui"

// shareButton is the top bar's Share button, while a table is open.
func shareButton(p *page) ui.Node { return nil }

// grantStatus is what the status line says of a share link. p.table may be nil.
func grantStatus(p *page) ui.Node { return nil }
