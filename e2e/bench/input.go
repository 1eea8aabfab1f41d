package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

// A gesture is one click, key or turn of the wheel.
type gesture struct {
	name string
	make func(*tab)
}

func click(name, selector, text string) gesture {
	return gesture{name, func(t *tab) { t.Click(selector, text) }}
}

func press(name string, keys ...input.Key) gesture {
	return gesture{name, func(t *tab) { t.Press(keys...) }}
}

// wheel scrolls the view's grid by some pixels.
func wheel(name string, right, down float64) gesture {
	return gesture{name, func(t *tab) {
		t.run.must(proto.InputDispatchMouseEvent{Type: "mouseWheel", X: 800, Y: 300, DeltaX: right, DeltaY: down}.Call(t.Page))
	}}
}

// A reaction is a gesture and the part of the page that answers it.
type reaction struct {
	gesture
	shownIn string
}

// Inputs measures how soon the page has answered an input, on data that is loaded.
func (suites) Inputs() []benchmark {
	const (
		cell    = `.view [aria-rowindex="6"] > [aria-colindex="3"]`
		rows    = ".view .grid-rows"
		topRow  = ".view .grid-rows > :first-child"
		heading = ".drawer h2"
		value   = ".drawer pre"
	)
	scroll, jump := reaction{wheel("scroll", 0, 360), rows}, reaction{wheel("jump", 0, 12_000), rows}
	return []benchmark{
		slowestReaction("timeline of 10,000 snapshots", "history", "view=timeline", []reaction{
			{click("select", cell, ""), heading}, {press("next", input.ArrowDown), heading}, {press("step", input.BracketLeft), heading},
			scroll, jump, {press("close", input.Escape), heading},
			{click("schema tab", ".tab", "Schema"), topRow}, {click("timeline tab", ".tab", "Timeline"), topRow},
		}),
		slowestReaction("rows of 500 columns", "wide", "view=rows", []reaction{
			{click("select", cell, ""), value}, {press("next", input.ArrowRight), value}, {press("down", input.ArrowDown), value},
			{press("close", input.Escape), value}, scroll, {wheel("sideways", 800, 0), rows}, jump,
			{press("last column", input.End), rows}, {click("picker", "button", "Columns"), "dialog"},
		}),
	}
}

// slowestReaction makes the gestures in turn, and times each until its answer is
// drawn. What the drawer goes on to read from the table's files is left out.
func slowestReaction(what, table, keys string, reactions []reaction) benchmark {
	return benchmark{Name: "slowest input, " + what, Tables: []string{table}, Within: 100 * time.Millisecond, Ours: func(r *run) sample {
		t := r.startPage()
		t.show(table, keys)
		var slowest sample
		var each []string
		for _, step := range reactions {
			t.Do(`selector => { stopwatch.watched = selector }`, step.shownIn)
			seconds := t.time(func() { step.make(t) }).Shown
			if seconds == 0 {
				r.Fatalf("%s changed nothing in %s", step.name, step.shownIn)
			}
			slowest.Seconds = max(slowest.Seconds, seconds)
			each = append(each, fmt.Sprintf("%s %.0f", step.name, seconds*1000))
		}
		slowest.Note = "ms: " + strings.Join(each, ", ")
		return slowest
	}}
}
