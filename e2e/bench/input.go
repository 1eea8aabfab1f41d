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

// Inputs measures how soon the page has answered an input, on data that is loaded.
func (suites) Inputs() []benchmark {
	const cell = `.view [aria-rowindex="6"] > [aria-colindex="3"]`
	scroll, jump := wheel("scroll", 0, 360), wheel("jump", 0, 12_000)
	return []benchmark{
		slowestGesture("timeline of 10,000 snapshots", "history", "view=timeline",
			click("select", cell, ""), press("next", input.ArrowDown), press("step", input.BracketLeft), scroll, jump,
			press("close", input.Escape), click("schema tab", ".tab", "Schema"), click("timeline tab", ".tab", "Timeline")),
		slowestGesture("rows of 500 columns", "wide", "view=rows",
			click("select", cell, ""), press("next", input.ArrowRight), press("down", input.ArrowDown), press("close", input.Escape),
			scroll, wheel("sideways", 800, 0), jump, press("last column", input.End), click("picker", "button", "Columns")),
	}
}

// slowestGesture makes the gestures in turn, and times each until its last change is drawn.
func slowestGesture(what, table, keys string, gestures ...gesture) benchmark {
	return benchmark{Name: "slowest input, " + what, Tables: []string{table}, Within: 100 * time.Millisecond, Ours: func(r *run) sample {
		t := r.startPage()
		t.show(table, keys)
		var slowest sample
		var each []string
		for _, g := range gestures {
			seconds := t.time(func() { g.make(t) }).Settled
			slowest.Seconds = max(slowest.Seconds, seconds)
			each = append(each, fmt.Sprintf("%s %.0f", g.name, seconds*1000))
		}
		slowest.Note = "ms: " + strings.Join(each, ", ")
		return slowest
	}}
}
