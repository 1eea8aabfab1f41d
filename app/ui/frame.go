package ui

import (
	"time"

	"github.com/maxence-charriere/go-app/v10/pkg/app"
)

const (
	// LongestHold is how long the document waits for an answer that is due.
	LongestHold = 60 * time.Millisecond
	// paintPatience is how long a paint is waited for: a hidden tab makes none, and must still load.
	paintPatience = 100 * time.Millisecond
)

// frames is the state of a screen's drawing.
type frames struct {
	shown         Node
	before, after []func()
	again         bool
	coming        int // frames that have been asked for
	collector     *time.Timer

	heldSince time.Time
	release   *time.Timer
}

// Held returns the tree that is in the document, if that may stay for now.
// Call it while an answer is due: laying out and painting a frame that is about
// to be replaced would only delay its successor.
func (s *Screen) Held() (shown Node, ok bool) {
	if s.release == nil {
		s.heldSince, s.release = time.Now(), time.AfterFunc(LongestHold, func() { s.Post(nil) })
	}
	return s.shown, s.shown != nil && time.Since(s.heldSince) < LongestHold
}

// Show returns tree for the root component to show. drawn hears when it is in
// the document, and whether it is the last for now.
func (s *Screen) Show(tree Node, drawn func(settled bool)) Node {
	if s.release != nil {
		s.release.Stop()
	}
	s.shown, s.release = tree, nil
	runAll(&s.before)
	s.ctx.Defer(func(app.Context) {
		applyProperties()
		runAll(&s.after)
		drawn(s.coming == 0)
		s.collectWhenIdle()
	})
	return tree
}

// runAll empties a list, to which its functions may add.
func runAll(list *[]func()) {
	for len(*list) > 0 {
		f := (*list)[0]
		*list = (*list)[1:]
		f()
	}
}

// After runs f once the coming frame is in the document.
func (s *Screen) After(f func()) { s.after = append(s.after, f) }

// Again asks for one more frame, once the one being drawn is painted.
func (s *Screen) Again() {
	if !s.again {
		s.again = true
		s.afterPaint(func() { s.again = false })
	}
}

// afterPaint posts f once the coming frame is on the screen.
func (s *Screen) afterPaint(f func()) {
	s.coming++
	s.After(func() {
		timer := time.AfterFunc(paintPatience, func() {
			s.Post(func() {
				s.coming--
				f()
			})
		})
		var painting app.Func
		painting = app.FuncOf(func(app.Value, []app.Value) any {
			painting.Release()
			if timer.Stop() {
				timer.Reset(2 * time.Millisecond) // the paint follows this callback
			}
			return nil
		})
		app.Window().Call("requestAnimationFrame", painting)
	})
}

// A Debut puts off work that would compete with the painting of a part. Its
// zero value is ready.
type Debut struct {
	key         any
	begun, over bool
}

// Over reports whether a frame that asked with this key has been painted.
func (d *Debut) Over(s *Screen, key any) bool {
	if !d.begun || d.key != key {
		*d = Debut{key: key, begun: true}
		s.afterPaint(func() { d.over = d.over || d.key == key })
	}
	return d.over
}
