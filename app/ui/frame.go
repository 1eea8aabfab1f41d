package ui

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

const (
	// LongestHold is how long the document waits for an answer that is due.
	LongestHold = 60 * time.Millisecond
	// paintTime is about how long the browser takes to show a new view.
	paintTime = 30 * time.Millisecond
)

// frames is the state of a screen's drawing.
type frames struct {
	shown         Node
	before, after []func()
	again         bool

	heldSince time.Time
	release   *time.Timer
}

// Frame returns the tree for the root component to show. While build says that
// an answer is due, that stays the last one: laying out and painting a frame
// that is about to be replaced would only delay its successor. drawn hears
// whether the document is up to date, with no further frame to come.
func (s *Screen) Frame(build func() (tree Node, due bool), drawn func(settled bool)) Node {
	s.again = false
	tree, due := build()
	if due && s.hold() {
		drawn(false)
		return s.shown
	}
	if s.release != nil {
		s.release.Stop()
	}
	s.shown, s.release = tree, nil
	runAll(&s.before)
	s.ctx.Defer(func(app.Context) {
		applyProperties()
		runAll(&s.after)
		drawn(!s.again)
	})
	return tree
}

// hold reports whether the document may stay as it is for now.
func (s *Screen) hold() bool {
	if s.release == nil {
		s.heldSince, s.release = time.Now(), time.AfterFunc(LongestHold, func() { s.Post(nil) })
	}
	return s.shown != nil && time.Since(s.heldSince) < LongestHold
}

func runAll(list *[]func()) {
	pending := *list
	*list = nil
	for _, f := range pending {
		f()
	}
}

// After runs f once the coming frame is in the document.
func (s *Screen) After(f func()) { s.after = append(s.after, f) }

// Again asks for one more frame after the one being drawn.
func (s *Screen) Again() {
	s.again = true
	s.Post(nil)
}

// A Debut puts off work that would compete with the first painting of a part.
// Its zero value is ready.
type Debut struct{ begun, over bool }

// Over reports whether the frame that first asked has been painted.
func (d *Debut) Over(s *Screen) bool {
	if !d.begun {
		d.begun = true
		// By the clock, since a hidden tab paints nothing and must still load.
		s.After(func() { s.Later(paintTime, func() { d.over = true }) })
	}
	s.again = s.again || !d.over
	return d.over
}
