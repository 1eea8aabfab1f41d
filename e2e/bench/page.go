package main

import (
	_ "embed"

	"github.com/bergscope/bergscope/e2e/harness"
)

// stopwatchScript times the page from inside, by the frames that it draws after an input.
//
//go:embed stopwatch.js
var stopwatchScript string

// lap is what stopwatch.js saw of one input, in seconds from it.
type lap struct {
	FirstRows float64 // until a grid in <main> had a cell with text
	Settled   float64 // until the last change was drawn
	Shown     float64 // until the last change to the text of stopwatch.watched
	Stall     float64 // the longest wait for a frame
}

// startPage returns a tab whose page and engine have started, and have read nothing.
func (r *run) startPage() *tab {
	t := r.newTab(harness.TabOptions{Direct: true})
	t.Go(r.site() + "#table=absent/v1.metadata.json").Idle()
	t.Do(stopwatchScript)
	return t
}

// time gives the page an input, such as a click or a new fragment, and waits
// until it has done with it.
func (t *tab) time(input func()) lap {
	t.Do(`() => stopwatch.arm()`)
	input()
	seen := harness.Eval[lap](t.Tab, `() => stopwatch.lap`)
	if alert := t.Alert(); alert != "" {
		t.run.Fatal("the page says: " + alert)
	}
	return seen
}

// show times going to a link of a table. keys is the rest of it, as "view=rows".
func (t *tab) show(table, keys string) lap {
	return t.time(func() { t.Go("#table=t/" + table + "&" + keys) })
}

// inPage times opening a table at a view, until that is complete.
func inPage(table, keys string) func(*run) sample {
	return func(r *run) sample {
		t := r.startPage()
		return t.measured(func() sample { return sample{Seconds: t.show(table, keys).Settled} })
	}
}
