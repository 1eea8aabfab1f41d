package ui

import (
	"strconv"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// ring holds the rows that are in the document. go-app matches elements by
// position, so in a plain list every row would change when one scrolls in.
// Here a row keeps its slot, and the document's order is turned to match.
type ring struct {
	slots []Memo
	shown window
	turn  int // the slot of the first row
}

// rowLook is all that a drawn row depends on.
type rowLook struct {
	content                any
	row, cursor            int
	firstColumn, endColumn int
	letters                int // more than any of these columns has room for
}

// leastLetters of a long text are put in its cell. The browser lays out all
// that it is given, though a fitted column shows a third of these.
const leastLetters = 160

// drawRows draws the window's rows.
func (g *Grid) drawRows(s *Screen) Node {
	r := &g.ring
	g.turnTo(s, g.shown)
	letters := leastLetters
	for _, width := range g.dragged {
		letters = max(letters, width/3)
	}
	rows := make([]Node, len(r.slots))
	for i := range rows {
		row, slot := r.shown.firstRow+i, (r.turn+i)%len(rows)
		look := rowLook{content: g.frames, row: row, cursor: -1, firstColumn: r.shown.firstColumn, endColumn: r.shown.endColumn, letters: letters}
		if g.table.RowKey != nil {
			look.content = g.table.RowKey(row)
		}
		if g.selected && g.row == row {
			look.cursor = g.column
		}
		table := &g.table
		rows[slot] = r.slots[slot].Draw(look, func() Node { return drawRow(table, g.id, look) })
	}
	return Style(Div("grid-rows", rows...), "top:%dpx", r.shown.top)
}

// turnTo gives each row of w a slot: the one it has, if it can.
func (g *Grid) turnTo(s *Screen, w window) {
	r, count := &g.ring, w.endRow-w.firstRow
	if count != len(r.slots) {
		r.turn = 0
		// go-app adds and removes at the end.
		s.before = append(s.before, func() { orderRows(app.Window().GetElementByID(g.id), 0) })
		r.slots = append(r.slots, make([]Memo, max(count-len(r.slots), 0))...)[:count]
	} else if w.overlaps(r.shown) {
		r.turn = (r.turn + w.firstRow - r.shown.firstRow + count) % count
	}
	r.shown = w
}

// orderRows turns the document's rows until a slot comes first.
func orderRows(grid app.Value, turn int) {
	if !grid.Truthy() {
		return
	}
	turned := 0
	if known := grid.Get("turned"); known.Truthy() {
		turned = known.Int()
	}
	if turned == turn {
		return
	}
	grid.Set("turned", turn)
	list := grid.Call("querySelector", ".grid-rows")
	count := list.Get("childElementCount").Int()
	by := (turn - turned + count) % count
	move, end := "append", "firstChild"
	if by > count/2 {
		move, end, by = "prepend", "lastChild", count-by
	}
	for range by {
		list.Call(move, list.Get(end))
	}
}

func drawRow(table *Table, gridID string, look rowLook) Node {
	cells := make([]Node, 0, look.endColumn-look.firstColumn)
	for i := look.firstColumn; i < look.endColumn; i++ {
		cell := drawCell(table.Cell(look.row, i), table.Columns[i], i, look.letters)
		if look.cursor == i && !table.WholeRows {
			cell.ID(gridID + "-cursor").Class("cursor")
		}
		cells = append(cells, cell)
	}
	line := Div("grid-row", cells...).Attr("role", "row").Attr("aria-rowindex", strconv.Itoa(look.row+2))
	if table.RowClass != nil {
		line.Class(table.RowClass(look.row))
	}
	if look.cursor >= 0 {
		line.Aria("selected", true)
		if table.WholeRows {
			line.ID(gridID + "-cursor").Class("cursor")
		}
	}
	return line
}

func drawCell(content Cell, column Column, index, letters int) Elem {
	if content.Node == nil {
		if !column.Grow && utf8.RuneCountInString(content.Text) > letters {
			content.Text = string([]rune(content.Text)[:letters]) + "…"
		}
		content.Node = Text(content.Text)
	}
	if column.Numeric {
		content.Class += " number"
	}
	cell := Div(content.Class).Attr("role", "gridcell").Attr("aria-colindex", strconv.Itoa(index+1))
	if content.Title != "" {
		cell.Attr("title", content.Title)
	}
	if content.Aside != nil {
		return cell.Body(content.Node, content.Aside)
	}
	return cell.Body(content.Node)
}
