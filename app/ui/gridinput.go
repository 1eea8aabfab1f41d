package ui

import (
	"strconv"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// listen puts every handler on the grid itself and finds the cell from the
// event, so that reused rows can never answer for the rows they once showed.
func (g *Grid) listen(s *Screen, grid Elem) {
	Watch(grid, "scroll", func(e Event) bool { return g.measure(e.Get("target")) })
	Watch(grid, "keydown", func(e Event) bool { return g.press(s, e) })
	On(grid, "click", g.click)
	On(grid, "dblclick", func(e Event) {
		if row, column, ok := cellOf(e); ok && row >= 0 && !Modified(e) {
			call(g.table.OnOpen, row, column)
		}
	})
	Watch(grid, "pointerdown", func(e Event) bool {
		if _, onHandle := Closest(e, ".grid-resize"); onHandle {
			_, column, _ := cellOf(e)
			id, width := g.table.Columns[column].id(), g.widths[column]
			s.Drag(e, func(dx, _ int) { g.resize(id, width+dx) })
		}
		return false
	})
}

// cellOf finds the cell of an event; the header is row -1.
func cellOf(e Event) (row, column int, ok bool) {
	cell, ok := Closest(e, "[aria-colindex]")
	if !ok {
		return 0, 0, false
	}
	row, _ = strconv.Atoi(attribute(cell.Get("parentElement"), "aria-rowindex"))
	column, _ = strconv.Atoi(attribute(cell, "aria-colindex"))
	return row - 2, column - 1, true
}

func call(handler func(row, column int), row, column int) {
	if handler != nil {
		handler(row, column)
	}
}

func (g *Grid) click(e Event) {
	row, column, ok := cellOf(e)
	_, onControl := Closest(e, "a, button, .grid-resize")
	switch {
	case !ok || onControl || row >= g.table.Rows || column >= len(g.table.Columns):
	case row < 0:
		if g.table.OnSort != nil {
			g.table.OnSort(column)
		}
	case Modified(e) && g.table.OnCompare != nil:
		g.table.OnCompare(row, column)
	default:
		g.moveTo(row, column)
		call(g.table.OnClick, row, column)
	}
}

func (g *Grid) moveTo(row, column int) {
	g.row, g.column = max(min(row, g.table.Rows-1), 0), max(min(column, len(g.table.Columns)-1), 0)
	g.selected, g.reveal = true, true
	call(g.table.OnSelect, g.row, g.column)
}

// press handles a key and reports whether it was the grid's.
func (g *Grid) press(s *Screen, e Event) bool {
	if attribute(e.Get("target"), "id") != g.id || e.Get("altKey").Truthy() || g.table.Rows == 0 {
		return false
	}
	if !g.act(s, e) && !g.travel(Key(e), Modified(e)) {
		return false
	}
	e.PreventDefault()
	return true
}

const resizeStep = 24

// act handles the keys that do something with the selected cell.
func (g *Grid) act(s *Screen, e Event) bool {
	row, column, ok := g.Cursor()
	key, modified := Key(e), Modified(e)
	switch {
	case !ok:
		return false
	case !modified && g.table.OnKey != nil && g.table.OnKey(key, row):
	case key == "Enter" && modified:
		call(g.table.OnCompare, row, column)
	case key == "Enter" && g.table.OnOpen != nil:
		g.table.OnOpen(row, column)
	case key == "Enter":
		if link := Document().Call("querySelector", "#"+g.id+"-cursor a"); link.Truthy() {
			link.Call("click")
		}
	case key == "c" && modified && !g.table.WholeRows && app.Window().Call("getSelection").Get("isCollapsed").Bool():
		g.copy(s, row, column)
	case key == "s" && !modified && g.table.OnSort != nil:
		g.table.OnSort(column)
	case e.Get("shiftKey").Truthy() && key == "ArrowRight":
		g.resize(g.table.Columns[column].id(), g.widths[column]+resizeStep)
	case e.Get("shiftKey").Truthy() && key == "ArrowLeft":
		g.resize(g.table.Columns[column].id(), g.widths[column]-resizeStep)
	default:
		return false
	}
	return true
}

func (g *Grid) copy(s *Screen, row, column int) {
	if g.table.OnCopy != nil {
		g.table.OnCopy(row, column)
		return
	}
	s.Copy("Value", g.table.Cell(row, column).Text)
}

// travel handles the keys that move the cursor.
func (g *Grid) travel(key string, modified bool) bool {
	if modified && key != "Home" && key != "End" {
		return false
	}
	row, column, page := g.row, g.column, max(g.view.height/RowHeight-1, 1)
	vertical := modified || g.table.WholeRows
	switch {
	case key == "ArrowDown" || key == "j":
		row++
	case key == "ArrowUp" || key == "k":
		row--
	case key == "PageDown":
		row += page
	case key == "PageUp":
		row -= page
	case key == "Home" && vertical:
		row = 0
	case key == "End" && vertical:
		row = g.table.Rows - 1
	case g.table.WholeRows:
		return false // the browser scrolls sideways
	case key == "ArrowRight":
		column++
	case key == "ArrowLeft":
		column--
	case key == "Home":
		column = 0
	case key == "End":
		column = len(g.table.Columns) - 1
	default:
		return false
	}
	if !g.selected && key != "Home" && key != "End" {
		row, column = (g.view.offset(g.table.Rows)+RowHeight-1)/RowHeight, g.column
	}
	g.moveTo(row, column)
	return true
}
