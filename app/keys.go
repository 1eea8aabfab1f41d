package app

import (
	"strings"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// pressKey handles the keys that work anywhere. It runs in the browser's event,
// after the focused control has had its turn.
func (p *page) pressKey(e ui.Event) {
	if do := p.keyAction(e); do != nil && !e.Get("defaultPrevented").Bool() {
		e.PreventDefault()
		p.Post(do)
	}
}

func (p *page) keyAction(e ui.Event) func() {
	key := ui.Key(e)
	if ui.Modified(e) && !e.Get("altKey").Truthy() && strings.EqualFold(key, "k") {
		return func() { openSearch(p) }
	}
	// Many keyboards type brackets with AltGr, which reads as Ctrl with Alt.
	if p.Covered() || ui.Typing(e) || ui.Modified(e) && !e.Get("altKey").Truthy() {
		return nil
	}
	switch key {
	case "?":
		return p.showKeys
	case "/":
		return func() { _ = ui.Focus("main [data-filter]") || ui.Focus("main input") }
	case "[":
		return p.stepper(older)
	case "]":
		return p.stepper(newer)
	case "Escape":
		if narrow() && p.frame.navigatorToggled {
			return func() { p.frame.navigatorToggled = false }
		}
		if p.drawer.content != nil {
			return p.drawer.close
		}
	case "j", "k", "ArrowDown", "ArrowUp":
		if _, scrolls := ui.Closest(e, "[role=grid], [role=tree], .scroll, .navigator, .drawer"); !scrolls {
			return func() { ui.PassKey(".view [role=grid], .view [role=tree], .view .scroll", key) }
		}
	}
	if views := tabs(); len(key) == 1 && key[0] >= '1' && int(key[0]-'1') < len(views) && p.table != nil && !e.Get("altKey").Truthy() {
		return func() { p.navigate(p.tabLink(views[key[0]-'1'])) }
	}
	return nil
}

// commands lists what the page can do just now, for the search box.
func (p *page) commands() []ui.MenuItem {
	var items []ui.MenuItem
	if p.table != nil {
		for _, view := range tabs() {
			items = append(items, ui.MenuItem{Label: "Go to " + tabLabel(view), Do: func() { p.navigate(p.tabLink(view)) }})
		}
		items = append(items,
			ui.MenuItem{Label: "Copy link", Do: p.copyLink},
			ui.MenuItem{Label: "Show the current snapshot", Do: func() { p.travel(api.Selector{}) }},
			ui.MenuItem{Label: "Reload the table", Do: p.reopen})
	}
	items = append(items, ui.MenuItem{Label: "Open another table", Do: func() { p.navigate(api.Link{}) }})
	for _, setting := range p.settings() {
		if setting.Do != nil {
			items = append(items, setting)
		}
	}
	return items
}

func (p *page) showKeys() {
	group := func(title string, lines ...string) ui.Node {
		return ui.Section(title, ui.Facts(ui.Each(lines, func(line string) ui.Node {
			keys, meaning, _ := strings.Cut(line, ": ")
			return ui.Div("fact", ui.El("dt", "", ui.Div("row", ui.Each(strings.Fields(keys), func(key string) ui.Node {
				return ui.El("kbd", "", ui.Text(key))
			})...)), ui.El("dd", "", ui.Text(meaning)))
		})...))
	}
	p.Dialog("Keyboard shortcuts", func() ui.Node {
		return ui.Div("stack keys",
			group("Anywhere", "Ctrl+K ⌘K: Search and commands", "[ ]: Older and newer snapshot", "/: Filter",
				"1 9: The first to the ninth tab", "Esc: Close the menu, dialog or details", "?: This list"),
			group("In a grid", "↑ ↓ ← → j k: Move", "PgUp PgDn Home End: Move further; with Ctrl, to the first or last row",
				"Enter: Open", "Ctrl+Enter Ctrl+Click: Compare with the selected snapshot", "Ctrl+C: Copy the value",
				"s: Sort by the column", "b: Blame the row", "Shift+← Shift+→: Resize the column"))
	})
}
