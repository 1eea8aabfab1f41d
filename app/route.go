package app

import (
	"time"

	goapp "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// listen connects the page to the browser and the engine, and shows the link.
func (p *page) listen() {
	window := goapp.Window()
	for _, event := range []string{"hashchange", "popstate"} {
		ui.Listen(window, event, func(ui.Event) {
			setBusy(true)
			p.Post(p.readAddress)
		})
	}
	ui.Listen(window, "resize", func(ui.Event) { p.Post(nil) })
	ui.Listen(ui.Document(), "click", p.followLink)
	ui.Listen(ui.Document(), "keydown", p.pressKey)
	p.listenToEngine()
	p.watchForCommits()
	p.readAddress()
}

func (p *page) readAddress() {
	p.history.waiting = ""
	link, err := api.ParseLink(fragment())
	if p.view == nil || link != p.link {
		p.Close()
		p.show(link)
	}
	p.linkErr = err
}

// followLink takes over a plain click on one of the page's own links.
func (p *page) followLink(e ui.Event) {
	anchor, ok := ui.Closest(e, `a[href^="#"]`)
	if !ok || ui.Modified(e) || e.Get("shiftKey").Truthy() || e.Get("defaultPrevented").Bool() {
		return
	}
	if link, err := api.ParseLink(anchor.Call("getAttribute", "href").String()); err == nil {
		e.PreventDefault()
		p.Post(func() { p.navigate(link) })
	}
}

// navigate shows a link as a new entry in the browser's history.
func (p *page) navigate(link api.Link) {
	p.Close()
	if narrow() {
		p.frame.navigatorToggled = false
	}
	if link == p.link && p.linkErr == nil {
		return
	}
	setBusy(true)
	p.history.flush()
	writeHistory("pushState", link.Fragment())
	p.show(link)
}

// replace shows a link in place of the current entry. It is for small moves,
// such as a selection, that Back should not have to retrace.
func (p *page) replace(link api.Link) {
	if link == p.link {
		return
	}
	setBusy(true)
	p.show(link)
	p.history.replace(p, link.Fragment())
}

func (p *page) show(link api.Link) {
	before := p.link
	p.link, p.linkErr = link, nil
	switch {
	case p.view == nil || tableOnly(link) != tableOnly(before):
		p.reopen()
	case link.Shown() != before.Shown():
		p.view, p.viewID = newView(link.Shown()), p.NewID()
	}
	title := "Bergscope"
	if p.hasTable() {
		title = tableName(link) + " · " + tabLabel(link.Shown()) + " · " + title
	}
	ui.Document().Set("title", title)
	if narrow() {
		p.After(func() { ui.Reveal(".tab[aria-current]") })
	}
}

// textFilter is the box for a link's filter key. Back undoes all that was typed.
func (p *page) textFilter(placeholder string) ui.Node {
	return ui.LiveFilterBox(placeholder, p.link.Get("filter"), func(text string) {
		if link := p.link.With("filter", text); text == "" || p.link.Get("filter") == "" {
			p.navigate(link)
		} else {
			p.replace(link)
		}
	})
}

// tableOnly keeps just the keys that say which table a link opens.
func tableOnly(link api.Link) api.Link { return link.Open("").At("").Without("times") }

// historyWriter spaces out replacements, which browsers refuse at the rate of
// a held key.
type historyWriter struct {
	wrote   time.Time
	waiting string
}

const historyGap = 100 * time.Millisecond

func (h *historyWriter) replace(p *page, fragment string) {
	scheduled := h.waiting != ""
	h.waiting = fragment
	if wait := historyGap - time.Since(h.wrote); wait <= 0 {
		h.flush()
	} else if !scheduled {
		p.Later(wait, h.flush)
	}
}

func (h *historyWriter) flush() {
	if h.waiting != "" {
		writeHistory("replaceState", h.waiting)
		h.wrote, h.waiting = time.Now(), ""
	}
}

// pinned returns the link with the snapshot and schema that are shown in place
// of whatever chose them, so that it shows the same after later commits.
func (p *page) pinned() api.Link {
	link := p.link
	if p.overview == nil {
		return link
	}
	if link.Shown() == api.ViewScan && !scanTravels(link.Name) {
		return link.At("")
	}
	if link.Shown() == api.ViewDiff {
		return p.pinnedDiff()
	}
	link.Selector = p.shownSelector()
	return link
}

func (p *page) copyLink() { p.Copy("Link", pageURL()+p.pinned().Fragment()) }
