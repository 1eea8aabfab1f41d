// Command bench measures Bergscope beside its peers on generated tables, checks
// that their answers agree, and prints one table. "make bench" runs it:
//
//	make bench BENCH='-seed 7 -scale 0.5 -only partitions'
//
// Each exported method of suites gives some benchmarks, so a new kind needs
// only a new file.
package main

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// suites has a method of type func() []benchmark for each group of benchmarks.
type suites struct{}

// benchmark is one row of the report.
type benchmark struct {
	Name   string
	Tables []string // of make_tables.py, made before it runs
	Ours   func(*run) sample

	Peer   string // its name, if there is one
	Theirs func(*run) sample

	// The targets. A zero is none.
	Ratio  float64 // how many times as fast as the peer
	Within time.Duration
	MaxMB  float64

	// Tenfold measures Ours again at ten times the scale, which may take twelve
	// times as long. Streamed work must also stay in about the same memory.
	Tenfold, Streamed bool
}

// sample is one measurement.
type sample struct {
	Seconds float64
	MB      float64 // peak resident memory, or 0
	Floor   float64 // the seconds that the same bytes take to fetch, or 0
	Answer  string  // must equal the peer's
	Note    string  // anything else worth a look, such as bytes fetched
}

type options struct {
	seed  int
	scale float64
	runs  int
	dir   string

	alone, tenfold bool
}

func main() {
	if err := benchAll(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func benchAll(args []string) error {
	var o options
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.IntVar(&o.seed, "seed", 1, "seed of the tables")
	flags.Float64Var(&o.scale, "scale", 1, "size of the tables")
	flags.IntVar(&o.runs, "runs", 3, "measurements of each side, or fewer of slow work; the median counts")
	flags.StringVar(&o.dir, "dir", os.Getenv("BERGSCOPE_BENCH_DIR"), "where tables are kept between runs (default: the user's cache)")
	only := flags.String("only", "", "run the benchmarks whose name matches this `regexp`")
	flags.BoolVar(&o.alone, "alone", false, "leave out the peers")
	flags.BoolVar(&o.tenfold, "tenfold", true, "measure at ten times the scale too")
	list := flags.Bool("list", false, "print the benchmarks' names and run none")
	_ = flags.Parse(args) // it exits on an error
	wanted, err := regexp.Compile("(?i)" + *only)
	if err != nil {
		return err
	}
	benchmarks := slices.DeleteFunc(allBenchmarks(), func(b benchmark) bool { return !wanted.MatchString(b.Name) })
	if len(benchmarks) == 0 {
		return fmt.Errorf("no benchmark's name matches %q", *only)
	}
	if *list {
		for _, b := range benchmarks {
			fmt.Println(b.Name)
		}
		return nil
	}

	testing.Init() // the harness asks for testing.Short
	_ = flag.CommandLine.Parse(nil)
	s := &session{options: o}
	defer s.close()
	var results []result
	for _, b := range benchmarks {
		if o.alone {
			b.Peer, b.Theirs = "", nil
		}
		fmt.Fprint(os.Stderr, b.Name, ": ")
		r := s.measure(b)
		if results = append(results, r); r.err != nil {
			fmt.Fprintln(os.Stderr, r.err)
		} else {
			fmt.Fprintln(os.Stderr, strings.Join(strings.Fields(strings.Join(r.cells()[1:], " ")), " "))
		}
	}
	return report(os.Stdout, o, results)
}

func allBenchmarks() []benchmark {
	var all []benchmark
	for _, method := range reflect.ValueOf(suites{}).Methods() {
		all = append(all, method.Interface().(func() []benchmark)()...)
	}
	return all
}
