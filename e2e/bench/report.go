package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
)

// The targets at ten times the input. Memory counts as flat within a factor
// that leaves room for a garbage collector and for the bounded caches to fill.
const (
	maxTenfoldTime   = 12
	maxTenfoldMemory = 1.5
)

// report prints the table, with the work furthest behind its peer or floor
// first. A missed target is shown; only a benchmark that failed or gave a wrong
// answer is an error.
func report(out io.Writer, o options, results []result) error {
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d, scale %g, median of up to %d, %d cores, %s/%s\n\n", o.seed, o.scale, o.runs, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	text.WriteString("WORK\tBERGSCOPE\tPEAK\tPEER OR FLOOR\tITS PEAK\tRATIO\tAT 10× THE INPUT\tTARGET\tMET\tNOTE\n")
	slices.SortStableFunc(results, func(a, b result) int { return cmp.Compare(b.gap(), a.gap()) })
	var failures error
	for _, r := range results {
		cells := []string{r.Name, "failed", "", "", "", "", "", "", "", ""}
		if r.err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", r.Name, r.err))
		} else {
			cells = r.cells()
		}
		text.WriteString(strings.Join(cells, "\t") + "\n")
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(table, text.String())
	return errors.Join(failures, err, table.Flush())
}

// gap is the seconds by which the work trails its peer or, without one, its floor.
func (r result) gap() float64 { return r.ours.Seconds - cmp.Or(r.theirs.Seconds, r.ours.Floor) }

func (r result) cells() []string {
	var reference, ratio, tenfold string
	if r.Theirs != nil {
		reference, ratio = fmt.Sprintf("%.3f s %s", r.theirs.Seconds, r.Peer), fmt.Sprintf("%.1f×", r.theirs.Seconds/r.ours.Seconds)
	} else if r.ours.Floor > 0 {
		reference = fmt.Sprintf("%.3f s floor", r.ours.Floor)
	}
	if t := r.tenfold; t.Seconds > 0 {
		tenfold = fmt.Sprintf("%.3f s (%.1f×) %s", t.Seconds, t.Seconds/r.ours.Seconds, megabytes(t.MB))
	}
	targets, verdict := r.targets()
	return []string{
		r.Name, fmt.Sprintf("%.3f s", r.ours.Seconds), megabytes(r.ours.MB), reference, megabytes(r.theirs.MB),
		ratio, tenfold, targets, verdict, r.ours.Note,
	}
}

// targets lists the targets, and says whether they were met or which were not.
func (r result) targets() (list, verdict string) {
	var all, missed []string
	target := func(applies, met bool, name string) {
		if applies {
			all = append(all, name)
		}
		if applies && !met {
			missed = append(missed, name)
		}
	}
	ours, tenfold := r.ours, r.tenfold
	target(r.Theirs != nil && r.Ratio > 0, r.theirs.Seconds >= r.Ratio*ours.Seconds, fmt.Sprintf("%g×", r.Ratio))
	target(r.Within > 0, ours.Seconds <= r.Within.Seconds(), r.Within.String())
	target(r.MaxMB > 0 && ours.MB > 0, ours.MB < r.MaxMB, megabytes(r.MaxMB))
	target(tenfold.Seconds > 0, tenfold.Seconds <= maxTenfoldTime*ours.Seconds, "linear")
	target(tenfold.MB > 0 && r.Streamed, tenfold.MB <= maxTenfoldMemory*ours.MB, "flat")
	if len(missed) > 0 {
		verdict = "NO: " + strings.Join(missed, ", ")
	} else if len(all) > 0 {
		verdict = "yes"
	}
	return strings.Join(all, ", "), verdict
}

func megabytes(mb float64) string {
	if mb == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f MB", mb)
}
