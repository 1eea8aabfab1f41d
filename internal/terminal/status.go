package terminal

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// progressPause keeps quick commands, and quickly flowing output, free of a progress line.
const progressPause = 200 * time.Millisecond

// Status is standard error. It is safe for concurrent use.
type Status struct {
	device
	mu       sync.Mutex
	shown    bool
	lastDraw time.Time
}

// NewStatus returns a status that shows progress only on a terminal.
func NewStatus(w io.Writer) *Status { return &Status{device: newDevice(w), lastDraw: time.Now()} }

// Step redraws the progress line.
func (s *Status) Step(p api.Progress) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.width == 0 || time.Since(s.lastDraw) < progressPause {
		return
	}
	text := p.Stage + " " + api.Count(p.Done)
	if p.Total > 0 {
		text += " of " + api.Count(p.Total)
	}
	s.clear()
	_, _ = io.WriteString(s.Writer, s.paint(faint, runewidth.Truncate(api.Printable(text), s.width-1, "…")))
	s.shown = true
}

// Clear removes the progress line.
func (s *Status) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
}

func (s *Status) clear() {
	if s.shown {
		_, _ = io.WriteString(s.Writer, "\r"+strings.Repeat(" ", s.width-1)+"\r")
	}
	s.shown, s.lastDraw = false, time.Now()
}

// Line prints one line.
func (s *Status) Line(text string) { s.print(api.Printable(text)) }

// Note prints something that the user should know about the answer.
func (s *Status) Note(text string) { s.print(s.paint(yellow, "note:") + " " + api.Printable(text)) }

// Fail prints the file and the cause, then any details, then the next step.
func (s *Status) Fail(err error) {
	e := api.AsError(err)
	var text strings.Builder
	text.WriteString(s.paint(red, "error:") + " " + api.Printable((&api.Error{File: e.File, Cause: e.Cause}).Error()))
	for line := range strings.Lines(e.Detail) {
		text.WriteString("\n  " + api.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", " ")))
	}
	if e.Next != "" {
		text.WriteString("\n" + api.Printable(e.Next))
	}
	s.print(text.String())
}

func (s *Status) print(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clear()
	_, _ = fmt.Fprintln(s.Writer, text) // there is nowhere else to report to
}
