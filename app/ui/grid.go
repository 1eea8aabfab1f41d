package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

// Column describes one column of a grid.
type Column struct {
	Name    string
	Type    string // shown under the name
	ID      string // keeps its width and place in view when it is renamed; Name by default
	Numeric bool   // aligned right
	Width   int    // pixels; 0 fits the first rows
	Grow    bool   // takes the room that is left
	Sorted  string // "", "ascending" or "descending"
	Quiet   bool   // the name is only for screen readers
}

func (c Column) id() string { return cmp.Or(c.ID, c.Name) }

// Cell is what one cell shows.
type Cell struct {
	Text  string // also what Ctrl+C copies and what the width is fitted to
	Class string // such as "null", "muted", "mono", "add", "remove", "change"
	Title string
	Node  Node // shown in place of Text
	Aside Node // shown after either
}

// Table is what a grid shows in one frame.
type Table struct {
	Label   string // names the grid for screen readers
	Key     string // when it changes, the grid goes to the top and selects nothing
	Columns []Column
	Rows    int
	// Load, if set, is told which rows are about to be drawn, and reports
	// whether they are at hand. Cell returns the zero Cell for any that is not.
	Load     func(first, end int) bool
	Cell     func(row, column int) Cell
	RowClass func(row int) string // optional
	// RowKey, if set, saves drawing a row again while it gives the same value,
	// which must be comparable and hold all that Cell and RowClass depend on.
	RowKey func(row int) any

	Inline    bool // as tall as its rows, up to a limit, for use within a document
	WholeRows bool // the cursor marks rows, not cells
	Empty     Node // shown under the header when there are no rows

	// All optional. OnSelect follows the cursor; OnClick is a click and OnOpen
	// is Enter or a double click; OnCompare is either with Ctrl or Cmd held.
	OnSelect, OnClick, OnOpen, OnCompare func(row, column int)
	OnSort                               func(column int)
	// OnCopy replaces Ctrl+C, where cells show only the start of a value.
	OnCopy func(row, column int)
	// OnKey sees keys first, and returns true if it used one.
	OnKey func(key string, row int) bool
}

// Grid is the state of one virtual grid: keep it in the view and call Render
// on every frame. Only the rows and columns near the view are in the document.
type Grid struct {
	id              string
	table           Table
	view            viewport
	shown           window
	ring            ring
	frames          int
	placed          int // how many columns the document has had, from the first
	widths          []int
	fittedTo        fitting
	fitted, dragged map[string]int // widths, by column

	selected    bool
	row, column int
	reveal      bool // scroll to the cursor after this frame
	centre      bool
	awaited     bool // it was revealed before its rows were loaded
}

// Cursor returns the selected cell.
func (g *Grid) Cursor() (row, column int, ok bool) {
	return g.row, g.column, g.selected && g.row < g.table.Rows && g.column < len(g.table.Columns)
}

// Select moves the cursor to a row and scrolls to it, without calling OnSelect.
func (g *Grid) Select(row int) {
	g.centre = !g.selected || g.row != row
	g.selected, g.row, g.reveal = true, row, true
}

// SelectCell is Select for one cell.
func (g *Grid) SelectCell(row, column int) {
	g.Select(row)
	g.column = column
}

// Deselect removes the cursor.
func (g *Grid) Deselect() { g.selected = false }

// Focus gives the grid the keyboard.
func (g *Grid) Focus() { Focus("#" + g.id) }

// Span returns the columns that are about to be drawn, for use within Load. It
// is empty until the grid has fitted them.
func (g *Grid) Span() (first, end int) { return g.shown.firstColumn, g.shown.endColumn }

// Until a grid is measured, these guess its height: what the page's bars take
// of the window, and the most that an inline grid has.
const (
	chromeHeight = 160
	inlineHeight = 320
)

// Render draws the grid.
func (g *Grid) Render(s *Screen, table Table) Node {
	if g.id == "" {
		g.id, g.table.Key = s.NewID(), table.Key
		g.fitted, g.dragged = map[string]int{}, map[string]int{}
		g.view.width, g.view.height = app.Window().Size()
		if g.view.height -= chromeHeight; table.Inline {
			g.view.height = inlineHeight
		}
	}
	scrolled := g.view
	anchor, inset := g.leftmost()
	left, width := g.view.left, sum(g.widths)
	moved := !slices.EqualFunc(g.table.Columns, table.Columns, func(a, b Column) bool { return a.id() == b.id() })
	restarted := table.Key != g.table.Key
	if restarted {
		g.view.top, g.selected = 0, g.selected && g.reveal
	}
	g.table = table
	g.frames++
	if moved {
		g.widths = nil
	}
	if g.reveal && g.placed > 0 && !moved && !restarted && g.row < table.Rows {
		g.view.left, g.view.top = g.cursorScroll() // so that this frame already has the cursor's cells
	}
	g.shown = g.window()
	loaded := table.Load == nil || table.Load(g.shown.firstRow, g.shown.endRow)
	g.fit(s.measure(), loaded)
	if left > 0 && (moved || sum(g.widths) != width) {
		if at := slices.IndexFunc(table.Columns, func(c Column) bool { return c.id() == anchor }); at >= 0 {
			g.view.left = sum(g.widths[:at]) + inset
		}
	}
	if g.reveal || g.awaited { // the cursor's row may widen columns when it arrives
		g.reveal, g.awaited = g.reveal || loaded, !loaded
	}
	restore := restarted || moved || g.view != scrolled
	g.shown = g.window()

	grid := Div("grid", Div("grid-head", g.drawHeader()).Attr("role", "rowgroup"),
		Style(Div("grid-body", g.drawRows(s)), "height:%dpx", bodyHeight(table.Rows)).Attr("role", "rowgroup"),
	).ID(g.id).Attr("role", "grid").TabIndex(0).Aria("label", table.Label).
		Aria("rowcount", table.Rows+1).Aria("colcount", len(table.Columns))
	if g.cursorShown() {
		grid.Aria("activedescendant", g.id+"-cursor")
	}
	g.listen(s, Style(grid, "--columns:%s;--before:%dpx;--width:%dpx", g.template(), sum(g.widths[:g.shown.firstColumn]), sum(g.widths)))
	s.After(func() { g.settle(s, restore) })

	frame := Div("grid-frame", grid, If(table.Rows == 0, table.Empty))
	if table.Inline {
		frame.Class("inline")
	}
	if table.Rows == 0 && table.Empty != nil {
		frame.Class("no-rows")
	}
	return Keyed(g.id, frame)
}

// window is what to draw. Making elements is slow, so a new grid paints only
// what is in view, and its next frames add the rest, a few columns at a time.
func (g *Grid) window() window {
	const columnsAtATime = 4
	w, room := g.view.window(g.table.Rows, g.widths), g.placed+columnsAtATime
	if g.placed == 0 {
		w.endRow, room = min(w.endRow, g.view.height/RowHeight+1), 1
	}
	for w.endColumn > room && sum(g.widths[:w.endColumn-1]) > g.view.left+g.view.width {
		w.endColumn--
	}
	return w
}

// leftmost returns the first column in view and how much of it is cut off.
func (g *Grid) leftmost() (id string, inset int) {
	inset = g.view.left
	for i, width := range g.widths {
		if inset < width {
			return g.table.Columns[i].id(), inset
		}
		inset -= width
	}
	return "", 0
}

func (g *Grid) template() string {
	var tracks []string
	for i := g.shown.firstColumn; i < g.shown.endColumn; i++ {
		track := strconv.Itoa(g.widths[i]) + "px"
		if g.table.Columns[i].Grow {
			track = "minmax(" + track + ",1fr)"
		}
		tracks = append(tracks, track)
	}
	return strings.Join(tracks, " ")
}

func (g *Grid) drawHeader() Node {
	var cells []Node
	for i := g.shown.firstColumn; i < g.shown.endColumn; i++ {
		column := g.table.Columns[i]
		name := Div("grid-name", Span("clip", column.Name), Icon(map[string]string{"ascending": "up", "descending": "down"}[column.Sorted]))
		if column.Quiet {
			name.Class("unseen")
		}
		cell := Div("grid-heading", name, If(column.Type != "", Span("grid-type", column.Type)), Div("grid-resize")).
			Attr("role", "columnheader").Aria("colindex", i+1).Aria("sort", column.Sorted).
			Attr("title", column.Name+" "+column.Type)
		if column.Numeric {
			cell.Class("number")
		}
		if g.table.OnSort != nil {
			cell.Class("sortable")
		}
		cells = append(cells, cell)
	}
	return Div("grid-row", cells...).Attr("role", "row").Aria("rowindex", 1)
}

func (g *Grid) cursorShown() bool {
	w := g.ring.shown
	return g.selected && g.row >= w.firstRow && g.row < w.endRow &&
		(g.table.WholeRows || g.column >= w.firstColumn && g.column < w.endColumn)
}

// settle scrolls as the frame asked, and redraws if other rows are then in view.
func (g *Grid) settle(s *Screen, restore bool) {
	element := app.Window().GetElementByID(g.id)
	if !element.Truthy() {
		return
	}
	g.placed = max(g.placed, g.shown.endColumn, 1)
	orderRows(element, g.ring.turn)
	if remade := changed(element, "grid", g.id); remade || restore {
		element.Call("scrollTo", g.view.left, g.view.top)
	}
	stale := g.measure(element)
	if g.reveal && g.row < g.table.Rows {
		left, top := g.cursorScroll()
		element.Call("scrollTo", left, top)
		g.reveal, g.centre = false, false
		stale = g.measure(element)
	}
	if stale {
		s.Again()
	}
}

// cursorScroll returns the scrolling that brings the cursor into view.
func (g *Grid) cursorScroll() (left, top int) {
	left, top = g.view.left, g.view.showing(g.row, g.table.Rows)
	if far := max(top-g.view.top, g.view.top-top) > 2*RowHeight; g.centre && far {
		top = max(int(float64(g.row*RowHeight-g.view.height/2)/g.view.scale(g.table.Rows)), 0)
	}
	if !g.table.WholeRows && g.column < len(g.widths) {
		start := sum(g.widths[:g.column])
		left = min(max(left, start+g.widths[g.column]-g.view.width), start)
	}
	return left, top
}

// measure reads the viewport and reports whether the document lacks what is in it.
func (g *Grid) measure(element app.Value) bool {
	g.view = viewport{
		tallest: max(g.view.tallest, g.view.height),
		top:     max(element.Get("scrollTop").Int(), 0), left: max(element.Get("scrollLeft").Int(), 0),
		width:  element.Get("clientWidth").Int(),
		height: max(element.Get("clientHeight").Int()-element.Get("firstElementChild").Get("offsetHeight").Int(), RowHeight),
	}
	return g.view.window(g.table.Rows, g.widths) != g.shown
}
