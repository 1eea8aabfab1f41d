package app

import (
	"context"
	"time"

	"github.com/bergscope/bergscope/app/client"
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

const (
	// lookEvery is how often a visible page looks for new commits. It also
	// looks when the user comes back to it, but not more often than lookGap.
	lookEvery = 30 * time.Second
	lookGap   = time.Second
)

func (p *page) listenToEngine() {
	p.client.Listen(client.Events{
		Folder: func(table string) {
			p.Post(func() {
				p.navigate(api.Link{Table: table})
				p.reopen() // another folder may have had the same name
			})
		},
		EngineDied:      func(err *api.Error) { p.Post(func() { p.frame.engineDied, p.frame.restarted = err, false }) },
		EngineRestarted: func() { p.Post(func() { p.frame.restarted = true }) },
	})
}

func (p *page) watchForCommits() {
	ui.Listen(ui.Document(), "visibilitychange", func(ui.Event) { p.Post(p.lookForCommits) })
	ui.Listen(ui.Document().Get("defaultView"), "focus", func(ui.Event) { p.Post(p.lookForCommits) })
	go func() {
		for range time.Tick(lookEvery) {
			p.Post(p.lookForCommits)
		}
	}()
}

func (p *page) lookForCommits() {
	table := p.table
	if table == nil || table.Grant != nil || ui.Document().Get("hidden").Bool() || time.Since(p.frame.lookedAt) < lookGap {
		return
	}
	p.frame.lookedAt = time.Now()
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), lookEvery)
		defer cancel()
		// A failure changes nothing that is shown, and the next look tries again.
		if newer, err := table.Newer(ctx); err == nil {
			p.Post(func() {
				if p.table == table {
					p.frame.newer = newer
				}
			})
		}
	}()
}

// drawBanners shows what concerns the whole page rather than one view.
func (p *page) drawBanners() ui.Node {
	var died, notes ui.Node
	if err := p.frame.engineDied; err != nil {
		state := " It starts again with the next question. "
		if p.frame.restarted {
			state = " It has been restarted. "
		}
		died = ui.Note("remove", ui.Text(ui.Sentence(err.Cause)+"."+state),
			ui.Button("Dismiss", func() { p.frame.engineDied = nil })).Attr("role", "alert")
	}
	if p.table != nil && p.link.Shown() == api.ViewTimeline || p.table != nil && p.link.Shown() == api.ViewOverview {
		notes = ui.Notes(p.table.Notes)
	}
	return ui.Div("", died, notes, ui.Div("offer", p.drawOffer()).Attr("role", "status"))
}

// drawOffer floats over the view, so that nothing moves when a commit arrives.
func (p *page) drawOffer() ui.Node {
	newer := p.frame.newer
	if !newer.Changed {
		return nil
	}
	news := "The table has changed"
	if newer.Snapshots > 0 {
		news = api.Plural(newer.Snapshots, "new commit")
	}
	return ui.Button(news+" · Load", p.reopen).Class("primary")
}
