package app

import (
	"slices"
	"strings"

	goapp "github.com/maxence-charriere/go-app/v10/pkg/app"

	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// tableList draws the navigator's lines, of which only those near the view are
// in the document, and moves a cursor over them.
type tableList struct {
	lines  []tableListLine
	first  int // the first that is drawn
	cursor int
	reveal bool // scroll to the cursor after this frame
}

// tableListLine is a table or namespace, a remark, or a problem.
type tableListLine struct {
	node  *api.Node
	depth int
	open  bool
	found bool // by a search, so its namespace is shown

	remark  string
	problem *api.Error
	job     string // the key of the job that met the problem
}

const (
	tableListID = "table-list"
	// tableListStep is how many lines are drawn to spare on each side.
	tableListStep = 8
)

func (l *tableList) add(line tableListLine) { l.lines = append(l.lines, line) }

func (l *tableList) restart() { l.cursor, l.reveal = 0, true }

func (l *tableList) moveTo(table string) {
	if at := slices.IndexFunc(l.lines, func(line tableListLine) bool {
		return line.node != nil && line.node.Table && line.node.Name == table
	}); at >= 0 {
		l.cursor, l.reveal = at, true
	}
}

func (l *tableList) draw(p *page) ui.Node {
	_, height := goapp.Window().Size()
	l.cursor = min(l.cursor, len(l.lines)-1)
	first := min(l.first, len(l.lines))
	var drawn []ui.Node
	for i := first; i < min(first+height/ui.RowHeight+3*tableListStep, len(l.lines)); i++ {
		drawn = append(drawn, l.drawLine(p, i))
	}
	tree := ui.Div("table-list", ui.Style(ui.Div("", drawn...), "height:%dpx;padding-top:%dpx", len(l.lines)*ui.RowHeight, first*ui.RowHeight)).
		ID(tableListID).Attr("role", "tree").Aria("label", "Tables").TabIndex(0)
	if l.cursor >= first && l.cursor < first+len(drawn) {
		tree.Aria("activedescendant", tableListID+"-cursor")
	}
	ui.Watch(tree, "scroll", func(e ui.Event) bool { return l.measure(e.Get("target")) })
	p.After(func() { l.settle(p) })
	return l.steered(p, tree)
}

// measure reports whether scrolling has brought other lines near the view.
func (l *tableList) measure(tree goapp.Value) bool {
	before := l.first
	l.first = max(tree.Get("scrollTop").Int()/ui.RowHeight/tableListStep-1, 0) * tableListStep
	return l.first != before
}

func (l *tableList) settle(p *page) {
	tree := goapp.Window().GetElementByID(tableListID)
	if !l.reveal || !tree.Truthy() {
		return
	}
	height := tree.Get("clientHeight").Int()
	if l.reveal = height == 0; l.reveal {
		return // the pane is closed
	}
	top, now := l.cursor*ui.RowHeight, tree.Get("scrollTop").Int()
	if top < now-height || top > now+2*height {
		now = top - height/2 // after a jump, show both neighbours
	}
	tree.Set("scrollTop", min(max(now, top+ui.RowHeight-height), top))
	if l.measure(tree) {
		p.Again()
	}
}

func (l *tableList) drawLine(p *page, i int) ui.Node {
	line := l.lines[i]
	var item ui.Elem
	switch node := line.node; {
	case line.problem != nil:
		item = ui.Div("nav-item remove-text", ui.Icon("warning"), ui.Span("clip", ui.Sentence(line.problem.Cause))).Attr("title", line.problem.Error())
	case node == nil:
		item = ui.Div("nav-item remark", ui.Span("clip", line.remark))
	case node.Table:
		label, namespace := node.Label, ""
		if line.found {
			namespace = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(node.Name, "`"), label), "`"), ".")
		}
		item = navItem(api.Link{Table: node.Name}, node.Name == p.link.Table, ui.Icon("table"), ui.Span("clip", api.Printable(label)),
			ui.Span("clip grow muted small", api.Printable(namespace))).Attr("title", node.Name).TabIndex(-1)
	default:
		arrow := "right"
		if line.open {
			arrow = "down"
		}
		item = ui.Div("nav-item", ui.Icon(arrow), ui.Span("clip", api.Printable(node.Label))).Attr("title", node.Name).Aria("expanded", line.open)
	}
	if i == l.cursor {
		item.ID(tableListID + "-cursor")
	}
	ui.On(item, "click", func(ui.Event) {
		if l.cursor = i; line.node == nil || !line.node.Table { // a table is a link
			line.choose(p)
		}
	})
	return ui.Style(item, "--depth:%d", line.depth).Attr("role", "treeitem").Aria("level", line.depth+1)
}

func (line tableListLine) choose(p *page) {
	switch {
	case line.problem != nil:
		p.Dialog("The tables could not be listed", func() ui.Node {
			return p.Error(line.problem, func() {
				p.Close()
				p.forget(line.job)
			})
		})
	case line.node == nil:
	case line.node.Table:
		p.navigate(api.Link{Table: line.node.Name})
	default:
		p.navigator.open[line.node.Name] = !line.open
	}
}

// steered lets the keys of the list, or of its search box, move the cursor.
func (l *tableList) steered(p *page, element ui.Elem) ui.Elem {
	return ui.Watch(element, "keydown", func(e ui.Event) bool {
		key := ui.Key(e)
		if ui.Modified(e) || e.Get("isComposing").Truthy() || ui.Typing(e) && key != "ArrowDown" && key != "ArrowUp" && key != "Enter" || !l.press(p, key) {
			return false
		}
		e.PreventDefault()
		l.cursor, l.reveal = max(min(l.cursor, len(l.lines)-1), 0), true
		return true
	})
}

func (l *tableList) press(p *page, key string) (used bool) {
	const page = 10
	line := l.lines[l.cursor]
	closed := line.node != nil && !line.node.Table && !line.open
	step, moves := map[string]int{
		"ArrowDown": 1, "j": 1, "ArrowUp": -1, "k": -1, "PageDown": page, "PageUp": -page, "End": len(l.lines), "Home": -len(l.lines),
	}[key]
	switch {
	case moves:
		l.cursor += step
	case key == "Enter", key == " ", key == "ArrowRight" && closed, key == "ArrowLeft" && line.open:
		line.choose(p)
	case key == "ArrowRight" && line.open:
		l.cursor++
	case key == "ArrowLeft":
		for line.depth > 0 && l.lines[l.cursor].depth >= line.depth {
			l.cursor--
		}
	default:
		return false
	}
	return true
}
