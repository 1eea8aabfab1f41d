// Package terminal prints for people: aligned tables on standard output, and
// notes, progress and failures on standard error. All text passes through
// api.Printable, so a table's content cannot drive the terminal.
package terminal

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// device is a writer and what it can show.
type device struct {
	io.Writer
	width int // 0 unless it is a terminal
	color bool
}

func newDevice(w io.Writer) device {
	d := device{Writer: w}
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		if d.width, _, _ = term.GetSize(int(file.Fd())); d.width <= 0 {
			d.width = 80
		}
		d.color = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	}
	return d
}

type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	yellow style = "33"
)

func (d device) paint(s style, text string) string {
	if !d.color || s == plain {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// Screen is standard output.
type Screen struct {
	device
	status *Status
}

// NewScreen returns a screen that clears status's progress line before it writes.
func NewScreen(w io.Writer, status *Status) *Screen { return &Screen{newDevice(w), status} }

// IsTerminal reports whether a person is looking at the output.
func (s *Screen) IsTerminal() bool { return s.width > 0 }

func (s *Screen) Write(p []byte) (int, error) {
	if s.IsTerminal() {
		s.status.Clear()
	}
	return s.Writer.Write(p)
}

// Line prints one line.
func (s *Screen) Line(text string) { s.line(api.Printable(text)) }

// Heading prints one line in bold.
func (s *Screen) Heading(text string) { s.line(s.paint(bold, api.Printable(text))) }

func (s *Screen) line(text string) {
	_, _ = fmt.Fprintln(s, text) // a closed pipe ends the program by its signal
}

// Columns prints a few lines of cells, aligned and whole.
func (s *Screen) Columns(lines [][]string) {
	widths := map[int]int{}
	for _, cells := range lines {
		for i, cell := range cells {
			widths[i] = max(widths[i], runewidth.StringWidth(api.Printable(cell)))
		}
	}
	for _, cells := range lines {
		var line strings.Builder
		for i, cell := range cells {
			line.WriteString(runewidth.FillRight(api.Printable(cell), widths[i]) + gutter)
		}
		s.line(strings.TrimRight(line.String(), " "))
	}
}
