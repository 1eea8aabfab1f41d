// Package app is Bergscope's page: the frame, and a view for each question.
// Views ask the engine and draw its answers; they compute none.
//
// A view is a plain struct with a render method, called on every frame. It
// reads the link, names the answers it needs with ask, load or a records grid,
// and returns nodes built with package ui. To change what is shown, it
// navigates to another link. Of the core, app imports only inspectcore/api.
package app

import (
	"context"
	"runtime/debug"
	"time"

	"github.com/bergscope/bergscope/app/client"
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// A view draws what one value of the link's view key shows. It is made when it
// is opened and dropped when it is left; p.table and p.overview are never nil
// while it renders.
type view interface{ render(p *page) ui.Node }

func newView(name api.View) view {
	switch name {
	case api.ViewOverview:
		return &overviewView{}
	case api.ViewSchema:
		return &schemaView{}
	case api.ViewField:
		return &fieldView{}
	case api.ViewRows:
		return &rowsView{}
	case api.ViewDiff:
		return &diffView{}
	case api.ViewBlame:
		return &blameView{}
	case api.ViewScan:
		return &scanView{}
	case api.ViewFiles:
		return &filesView{}
	case api.ViewCheck:
		return &checkView{}
	default:
		return &timelineView{}
	}
}

// page is all of the page's state. It belongs to the drawing goroutine.
type page struct {
	ui.Screen
	client *client.Client

	link    api.Link
	linkErr error
	history historyWriter

	site     *answer[api.Site] // what hosts the page
	table    *client.Table     // nil until the link's table is open
	overview *api.Overview     // of the selected snapshot; just after a step, of the one before
	status   api.Status
	openings int // counts them, so that no answer outlives its table

	view   view
	viewID string
	jobs   map[string]tracked
	drawer drawer
	frame  frame
	start  startView
	// navigator lists the site's tables in the left pane.
	navigator navigator
}

func newPage(engine *client.Client) *page {
	p := &page{client: engine, jobs: map[string]tracked{}}
	recall(themeKey, &p.frame.theme)
	recall(recentKey, &p.start.recent)
	return p
}

func (p *page) render() ui.Node {
	for _, known := range p.jobs {
		known.state().named = false
	}
	p.site = p.load("site", p.client.Site)
	if link, ok := p.onlyTable(); ok && p.linkErr == nil {
		p.replace(link)
	}
	p.drawer.content = nil
	content := p.guarded(p.drawContent)
	if p.answerIsDue() {
		if shown, held := p.Held(); held {
			setBusy(true)
			return shown
		}
	}
	navigator := p.guarded(p.drawNavigator)
	top := p.guarded(p.drawTopBar)
	overlays := p.guarded(p.Overlays)
	awaited := p.sweep()
	tree := ui.Div("app", top, navigator,
		ui.El("main", "", p.drawTabs(), p.drawBanners(), ui.Keyed(p.viewID, ui.Pane(content).Class("view")), p.drawer.draw(p)).
			Aria("busy", true).TabIndex(-1), // setBusy has the last word
		p.drawStatusLine(awaited), overlays)
	return p.Show(tree, func(settled bool) { setBusy(len(awaited) > 0 || !settled) })
}

// guarded keeps a fault in one pane from taking the page with it.
func (p *page) guarded(draw func() ui.Node) (node ui.Node) {
	defer func() {
		if fault := recover(); fault != nil {
			err := api.Errorf(api.Internal, "this pane could not be drawn: %v", fault).
				Try("This is a fault in Bergscope. Please report it with the details.")
			err.Detail = string(debug.Stack())
			node = p.Error(err, nil)
		}
	}()
	return draw()
}

func (p *page) drawContent() ui.Node {
	home := ui.LinkButton(api.Link{}, "Open another table")
	switch {
	case p.linkErr != nil:
		return p.failure(p.linkErr, home)
	case !p.hasTable():
		return p.start.render(p)
	}
	if waiting := p.openTable(); waiting != nil {
		if waiting.state().Err != nil {
			return p.Error(waiting.state().Err, p.retry, home)
		}
		return p.pending(waiting)
	}
	selected := p.ask[api.Overview](api.Request{Op: api.OpOverview, Selector: p.link.Selector})
	if latest(&p.overview, selected); selected.Err != nil {
		return p.failure(selected.Err, ui.If(p.link.Selector != api.Selector{},
			ui.LinkButton(p.link.At(""), "Show the current snapshot")))
	}
	if p.overview == nil {
		return p.pending(selected)
	}
	return p.view.render(p)
}

func (p *page) hasTable() bool { return p.link.Table != "" || p.link.Share != "" }

// openTable keeps the link's table open. It returns the job while there is none.
func (p *page) openTable() tracked {
	link := p.link
	opening := p.load(p.tableKey("open"), func(ctx context.Context) (*client.Table, error) {
		return p.client.Open(ctx, link)
	})
	if !opening.Ready() {
		return opening
	}
	if p.table != opening.Value {
		p.table, p.status, opening.release = opening.Value, opening.Value.Status, opening.Value.Close
		table := p.table
		table.OnStatus(func(status api.Status) {
			p.Post(func() {
				if p.table == table {
					p.status = status
				}
			})
		})
		p.start.visited(link)
	}
	return nil
}

// reopen opens the link's table afresh, at its newest metadata file.
func (p *page) reopen() {
	p.openings++
	p.table, p.overview, p.status = nil, nil, api.Status{}
	p.frame.newer, p.frame.lookedAt = api.Newer{}, time.Now()
	p.view, p.viewID = newView(p.link.Shown()), p.NewID()
}
