package app

import (
	"strconv"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// searchBox is the Ctrl+K dialog. No table may be open: see p.table.
type searchBox struct {
	text    string
	settled string // the text once typing has paused, which is what files and the server are asked
	deep    bool   // look for part of a path in every snapshot
	cursor  int
	entered bool       // Enter came before the results
	served  []api.Node // the server's last answer
	asked   int        // counts the times that the server was asked the same
}

// typingPause is how long the text must rest before files are read for it.
const typingPause = 120 * time.Millisecond

func openSearch(p *page) {
	box := &searchBox{}
	p.Overlay("Search", "search", func() ui.Node { return box.render(p) })
}

func (b *searchBox) change(p *page, text string) {
	*b = searchBox{text: text, settled: b.settled}
	p.Later(typingPause, func() {
		if b.text == text {
			b.settled = text
		}
	})
}

func (b *searchBox) render(p *page) ui.Node {
	found := b.find(p)
	b.cursor = max(min(b.cursor, len(found.choices)-1), 0)
	if b.entered && !found.waiting {
		if b.entered = false; len(found.choices) > 0 {
			p.Post(found.choices[0].do)
		}
	}
	field := ui.Input("Search", "Search, or paste an error message or a stack trace", b.text, func(text string) { b.change(p, text) }).
		Attr("autofocus", true).Attr("role", "combobox").Aria("autocomplete", "list").Aria("expanded", len(found.choices) > 0)
	var list ui.Node
	if len(found.choices) > 0 {
		field.Aria("controls", "search-choices").Aria("activedescendant", choiceID(b.cursor))
		list = b.drawChoices(found.choices)
	}
	drawn := b.text
	bar := ui.On(ui.Div("search-bar", ui.Icon("search"), field, ui.IconButton("close", "Close", p.Close)), "keydown", func(e ui.Event) {
		if ui.Typing(e) {
			b.press(p, e, found, drawn)
		}
	})
	return ui.Div("search-frame", bar, list, b.drawFoot(p, found))
}

func choiceID(i int) string { return "search-choice-" + strconv.Itoa(i) }

// press handles a key in the field. found is what was drawn for the text drawn.
func (b *searchBox) press(p *page, e ui.Event, found results, drawn string) {
	key, count := ui.Key(e), len(found.choices)
	if key == "Enter" && !e.Get("isComposing").Truthy() {
		e.PreventDefault()
		if stale := drawn != b.text || found.firstMayChange && b.cursor == 0; stale || count == 0 {
			b.entered, b.settled = true, b.text
		} else {
			found.choices[b.cursor].do()
		}
		return
	}
	step := map[string]int{"ArrowDown": 1, "ArrowUp": -1, "PageDown": 10, "PageUp": -10}[key]
	if step == 0 || count == 0 {
		return
	}
	e.PreventDefault()
	if b.cursor, b.entered = b.cursor+step, false; step == 1 || step == -1 {
		b.cursor = (b.cursor + count) % count
	}
	b.cursor = max(min(b.cursor, count-1), 0)
	p.After(func() {
		if line := ui.Document().Call("getElementById", choiceID(b.cursor)); line.Truthy() {
			line.Call("scrollIntoView", map[string]any{"block": "nearest"})
		}
	})
}

func (b *searchBox) drawChoices(choices []choice) ui.Node {
	lines := make([]ui.Node, len(choices))
	for i, c := range choices {
		title := ui.Node(ui.Span("clip", c.title))
		switch c.kind {
		case "file":
			title = ui.Path(c.title).Class("mono")
		case "snapshot":
			title = ui.Span("clip mono", c.title)
		}
		line := ui.Div("search-choice", ui.Icon(choiceIcon(c.kind)),
			ui.Div("search-what", title, ui.If(c.detail != "", ui.Span("clip muted small", c.detail).Attr("title", c.detail))), ui.Span("muted small", c.kind)).
			ID(choiceID(i)).Attr("role", "option").Aria("selected", i == b.cursor)
		lines[i] = ui.On(line, "click", func(ui.Event) { c.do() })
	}
	return ui.Div("search-choices", lines...).ID("search-choices").Attr("role", "listbox").Aria("label", "Results")
}

func choiceIcon(kind string) string {
	if icon := map[string]string{"snapshot": "commit", "field": "columns", "command": "right"}[kind]; icon != "" {
		return icon
	}
	return kind
}

func (b *searchBox) drawFoot(p *page, found results) ui.Node {
	status := found.progress
	switch empty := strings.TrimSpace(b.text) == ""; {
	case empty && p.table == nil:
		status = "Finds tables and commands, and the table of a file in a stack trace."
	case empty:
		status = "Finds tables, snapshots by id or time, branches and tags, fields, files, job ids and commands."
	case !found.waiting && len(found.choices) == 0:
		status = "Nothing matches."
	case !found.waiting:
		status = api.Plural(len(found.choices), "result")
	}
	var failure ui.Node
	if found.err != nil {
		failure = p.failure(found.err)
	}
	return ui.Div("search-foot", failure, ui.Notes(found.notes), ui.Div("search-status muted small", ui.Text(status)).Attr("role", "status"))
}
