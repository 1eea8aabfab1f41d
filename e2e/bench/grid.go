package main

import (
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/input"
)

// FilesGrid measures the page's scan view on every file of a large table.
func (suites) FilesGrid() []benchmark {
	const keys = "view=scan&name=files"
	opening := func(pick func(lap) float64) func(*run) sample {
		return func(r *run) sample {
			t := r.startPage()
			t.show("files", "view=overview") // opening the table is no part of the scan
			return t.measured(func() sample {
				seen := t.show("files", keys)
				return sample{Seconds: pick(seen), Answer: t.Grid()[0][1], Note: fmt.Sprintf("%.2f s in all", seen.Settled)}
			})
		}
	}
	// A stall is a wait for a frame. The engine's work, such as a sort, has a row of its own.
	using := func(pick func(lap) float64) func(*run) sample {
		return func(r *run) sample {
			t := r.startPage()
			t.show("files", keys)
			return t.measured(func() (worst sample) {
				for _, g := range []gesture{
					wheel("scroll", 0, 360), wheel("jump", 0, 1_000_000), click("sort", "[role=columnheader]", "file_path"),
					{"filter", func(t *tab) { t.Do(fillFilter, "record_count < 50000"); t.Press(input.Enter) }},
				} {
					seen := t.time(func() { g.make(t) })
					worst.Seconds, worst.Note = max(worst.Seconds, pick(seen)), worst.Note+fmt.Sprintf("%s %.0f ms ", g.name, 1000*pick(seen))
				}
				t.Expect("main [role=status]", " of ")
				return worst
			})
		}
	}
	settled, tables := func(l lap) float64 { return l.Settled }, []string{"files"}
	return []benchmark{
		{
			Name: "first rows of files, page", Tables: tables, Ours: opening(func(l lap) float64 { return l.FirstRows }),
			Peer: "whole scan", Theirs: opening(settled), Ratio: 10,
		},
		{Name: "longest stall in files, page", Tables: tables, Ours: using(func(l lap) float64 { return l.Stall }), Within: 100 * time.Millisecond},
		{Name: "scroll, sort and filter files, page", Tables: tables, Ours: using(settled), Tenfold: true},
	}
}

const fillFilter = `(text) => {
	const box = document.querySelector("main input[placeholder^=Filter]");
	box.focus();
	box.value = text;
}`
