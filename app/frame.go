package app

import (
	"cmp"
	"path"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// frame is the state of what surrounds the view.
type frame struct {
	theme            string // "", "light" or "dark"
	navigatorToggled bool   // from its default: open if the window is wide
	travelling       bool   // on the way to another snapshot
	steps            int    // asked for meanwhile: negative is older

	columnList ui.Memo

	newer      api.Newer
	lookedAt   time.Time
	engineDied *api.Error
	restarted  bool
}

// tabs lists the views that have a tab. A field belongs to the schema's.
func tabs() []api.View {
	return []api.View{api.ViewOverview, api.ViewTimeline, api.ViewSchema, api.ViewRows, api.ViewDiff,
		api.ViewBlame, api.ViewScan, api.ViewFiles, api.ViewCheck}
}

func tabLabel(view api.View) string {
	if view == api.ViewScan {
		return "Metadata"
	}
	return ui.Sentence(string(view))
}

func (p *page) tabLink(view api.View) api.Link {
	if view == p.link.Shown() {
		return p.link
	}
	return p.link.Open(view)
}

// tableName is the short name of a link's table.
func tableName(link api.Link) string {
	name := strings.TrimRight(api.TableLabel(link.Table), "/")
	if folder, file := path.Split(name); strings.Contains(file, ".json") && strings.HasSuffix(folder, "/metadata/") {
		name = strings.TrimSuffix(folder, "/metadata/")
	}
	return api.Printable(cmp.Or(name[strings.LastIndexByte(name, '/')+1:], "Shared table"))
}

func (p *page) drawTopBar() ui.Node {
	skip := ui.Button("Skip to the view", func() {
		_ = ui.Focus(".view [role=grid], .view .scroll") || ui.Focus("main")
	}).Class("skip")
	var toggle, name, selector, share ui.Node
	if !embedded() {
		toggle = ui.IconButton("menu", "Navigator", func() { p.frame.navigatorToggled = !p.frame.navigatorToggled }).
			Aria("expanded", narrow() == p.frame.navigatorToggled)
	}
	if p.hasTable() {
		name = ui.El("h1", "title clip table-name", ui.Text(tableName(p.link))).Attr("title", api.TableLabel(p.link.Table))
	}
	if p.table != nil {
		selector = p.drawSelector()
		share = ui.Div("line top-actions", ui.ButtonWithIcon("link", "Copy link", p.copyLink), shareButton(p))
	}
	return ui.El("header", "top-bar", skip, toggle,
		ui.Link(api.Link{}, "brand", ui.Icon("berg"), ui.Text("Bergscope")), name, selector, ui.Spacer(),
		ui.ButtonWithIcon("search", "Search", func() { openSearch(p) }).Attr("title", "Ctrl+K or ⌘K"), share,
		p.MenuButton("Settings", p.settings, ui.Icon("settings")).Class("icon-button settings").Aria("label", "Settings"))
}

func (p *page) settings() []ui.MenuItem {
	theme := func(label, name string) ui.MenuItem {
		return ui.MenuItem{Label: label, Checked: p.frame.theme == name, Do: func() {
			p.frame.theme = name
			remember(themeKey, name)
			ui.Document().Get("documentElement").Get("dataset").Set("theme", name)
		}}
	}
	zone := func(label, name string) ui.MenuItem {
		return ui.MenuItem{Label: label, Checked: p.link.Get("times") == name, Do: func() { p.replace(p.link.With("times", name)) }}
	}
	return []ui.MenuItem{
		{Label: "Theme"}, theme("System theme", ""), theme("Light theme", "light"), theme("Dark theme", "dark"),
		{Label: "Commit times"}, zone("Times in UTC", ""), zone("Local times", "local"),
		{Label: "Help"}, {Label: "Keyboard shortcuts", Hint: "?", Do: p.showKeys},
	}
}

func (p *page) drawTabs() ui.Node {
	if !p.hasTable() {
		return nil
	}
	current := p.link.Shown()
	if current == api.ViewField {
		current = api.ViewSchema
	}
	return ui.El("nav", "tabs", ui.Each(tabs(), func(view api.View) ui.Node {
		tab := ui.Link(p.tabLink(view), "tab", ui.Text(tabLabel(view)))
		if view == current {
			tab.Aria("current", "page")
		}
		return tab
	})...).Aria("label", "Views")
}

func (p *page) drawStatusLine(awaited []*job) ui.Node {
	var traffic, access ui.Node
	if p.table != nil {
		read := p.status.Traffic
		traffic = ui.Span("", api.Plural(read.Requests, "request")+" · "+api.Size(read.Bytes)).
			Attr("title", api.Plural(read.Bytes, "byte")+" read")
		access = ui.Span("clip", p.status.Summary)
		if why := p.status.Why; why != nil {
			access = ui.Div("line", access, ui.Button("Why?", func() {
				p.Dialog(ui.Sentence(p.status.Summary), func() ui.Node { return p.Error(why, nil) })
			}))
		}
	}
	return ui.El("footer", "status-line", drawProgress(awaited), ui.Spacer(), grantStatus(p), access, traffic)
}

// drawProgress shows the stage of the slow work that has most to tell.
func drawProgress(awaited []*job) ui.Node {
	if len(awaited) == 0 || time.Since(awaited[0].started) < slowAfter {
		return nil
	}
	var shown api.Progress
	for _, j := range awaited {
		if shown.Stage == "" || shown.Total == 0 && j.progress.Total > 0 {
			shown = j.progress
		}
	}
	bar := ui.El("progress", "").Aria("label", "Progress")
	if shown.Total > 0 {
		bar.Attr("max", 1).Attr("value", float64(shown.Done)/float64(shown.Total))
	}
	return ui.Div("line", ui.Button("Cancel", func() {
		for _, j := range awaited {
			j.cancel()
		}
	}), bar, ui.Span("clip", progressText(shown)))
}
