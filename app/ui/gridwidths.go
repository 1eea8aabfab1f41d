package ui

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

const (
	minColumnWidth = 40
	maxFittedWidth = 400
	cellPadding    = 20 // and a little to spare
	sortMarkWidth  = 16
	maxTypeLetters = 14   // of a type, for which a column is widened
	monoLetter     = 7.3  // pixels; monospace fonts hardly differ
	boldFactor     = 1.15 // at most
)

// ruler knows the width of each ASCII character in the system's font.
type ruler [utf8.RuneSelf]float64

func newRuler() *ruler {
	pen := Document().Call("createElement", "canvas").Call("getContext", "2d")
	style := app.Window().Call("getComputedStyle", Document().Get("body"))
	pen.Set("font", style.Get("fontSize").String()+" "+style.Get("fontFamily").String())
	var r ruler
	for letter := ' '; letter <= '~'; letter++ {
		sample := letter
		if unicode.IsDigit(letter) {
			sample = '0' // the page's digits are tabular, and a canvas's are not
		}
		r[letter] = pen.Call("measureText", string(sample)).Get("width").Float()
	}
	return &r
}

// width estimates a cell's text in pixels, and stops at the widest column.
func (r *ruler) width(cell Cell) (width float64) {
	const firstWideScript = 0x2E80
	mono := strings.Contains(cell.Class, "mono")
	for _, letter := range cell.Text {
		switch {
		case width > maxFittedWidth:
			return width
		case letter >= firstWideScript:
			width += 2 * monoLetter
		case mono:
			width += monoLetter
		case letter < utf8.RuneSelf:
			width += r[letter]
		default:
			width += r['O']
		}
	}
	if cell.Node != nil && !mono {
		width *= boldFactor // it may be styled
	}
	return width
}

// fitting is what a grid's columns were last fitted to.
type fitting struct {
	key   string
	shown window
}

// fit gives each column the width of its first rows. After that, only a column
// of numbers grows, since a number that is cut reads as another.
func (g *Grid) fit(r *ruler, loaded bool) {
	now := fitting{g.table.Key, g.shown}
	unseen := loaded && now != g.fittedTo
	if loaded {
		g.fittedTo = now
	}
	g.widths = g.widths[:0]
	for i, column := range g.table.Columns {
		id := column.id()
		width, known := g.fitted[id]
		drawn := i >= g.shown.firstColumn && i < g.shown.endColumn
		if column.Width == 0 && (!known || unseen && drawn && (column.Numeric || g.view.top == 0)) {
			width = max(width, g.widthOf(r, i, loaded))
			if loaded && g.table.Rows > 0 {
				g.fitted[id] = width
			}
		}
		g.widths = append(g.widths, cmp.Or(g.dragged[id], column.Width, width))
	}
}

func (g *Grid) widthOf(r *ruler, index int, loaded bool) int {
	column := g.table.Columns[index]
	width := r.width(Cell{Text: column.Name}) * boldFactor
	if g.table.OnSort != nil {
		width += sortMarkWidth
	}
	width = max(width, float64(min(len(column.Type), maxTypeLetters))*monoLetter)
	for row := g.shown.firstRow; loaded && row < g.shown.endRow; row++ {
		width = max(width, r.width(g.table.Cell(row, index)))
	}
	return max(min(int(width)+cellPadding, maxFittedWidth), minColumnWidth)
}

// resize gives a column the width that the user chose.
func (g *Grid) resize(id string, width int) { g.dragged[id] = max(width, minColumnWidth) }

// TextWidth is the width of a column that fits text, for Column.Width.
func (s *Screen) TextWidth(text string) int {
	return int(s.measure().width(Cell{Text: text})) + cellPadding
}

func (s *Screen) measure() *ruler {
	if s.ruler == nil {
		s.ruler = newRuler()
	}
	return s.ruler
}
