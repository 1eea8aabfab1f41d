package main

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/bergscope/bergscope/e2e/harness"
)

// tab is a tab in a new renderer, whose workers are threads of it.
type tab struct {
	*harness.Tab
	run    *run
	others map[int]float64 // the renderers that were there before
}

func (r *run) newTab(options harness.TabOptions) *tab {
	r.browser = harness.Browser(r)
	t := &tab{run: r}
	t.others = t.renderers()
	t.Tab = harness.NewTab(r, options)
	return t
}

// renderers gives the CPU seconds of each of the tab's renderers, by process id.
func (t *tab) renderers() map[int]float64 {
	info, err := proto.SystemInfoGetProcessInfo{}.Call(t.run.browser)
	t.run.must(err)
	seconds := map[int]float64{}
	for _, process := range info.ProcessInfo {
		if _, other := t.others[process.ID]; process.Type == "renderer" && !other {
			seconds[process.ID] = process.CPUTime
		}
	}
	return seconds
}

// usage returns the renderer's peak memory and CPU seconds so far.
func (t *tab) usage() (mb, cpu float64) {
	for pid, seconds := range t.renderers() {
		mb, cpu = max(mb, runningPeakMB(pid)), cpu+seconds
	}
	return mb, cpu
}

// site hosts the page, a blank one at "blank", and each table at "t/NAME". It
// returns the page's address.
func (r *run) site() string {
	tables := harness.Files(r.tables())
	return harness.Host(r, harness.Mounts{
		"/": harness.Files(harness.SiteDir(r)),
		"/t/": http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			r.mu.Lock()
			r.fetched = append(r.fetched, [2]string{request.RequestURI, request.Header.Get("Range")})
			r.mu.Unlock()
			tables.ServeHTTP(w, request)
		}),
		"/blank": harness.HTML("<!doctype html><title>Benchmark</title>"),
	}) + "/"
}

// floor times the tab at only fetching again what it has fetched from the
// tables, after the first requests.
func (t *tab) floor(since int) float64 {
	t.run.mu.Lock()
	requests := slices.Clone(t.run.fetched[since:])
	t.run.mu.Unlock()
	if len(requests) == 0 || t.run.times > 1 {
		return 0
	}
	return harness.Eval[float64](t.Tab, `async (requests) => {
		const start = performance.now(), queue = requests.values();
		await Promise.all(Array.from({length: 8}, async () => {
			for (const [url, range] of queue) {
				await (await fetch(url, {cache: "no-store", headers: range ? {range} : {}})).arrayBuffer();
			}
		}));
		return (performance.now() - start) / 1000;
	}`, requests)
}

// rest waits for the renderer to finish compiling what it has run so far, and
// returns its CPU seconds.
func (t *tab) rest() float64 {
	const pause, idle = 100 * time.Millisecond, 0.015
	_, cpu := t.usage()
	for range 50 {
		time.Sleep(pause)
		before := cpu
		if _, cpu = t.usage(); cpu-before < idle {
			break
		}
	}
	return cpu
}

// measured adds the tab's memory, CPU time and floor to a measurement.
func (t *tab) measured(measure func() sample) sample {
	before := t.rest()
	t.run.mu.Lock()
	fetches := len(t.run.fetched)
	t.run.mu.Unlock()
	s := measure()
	mb, after := t.usage()
	s.MB, s.Floor, s.Note = mb, t.floor(fetches), cmp.Or(s.Note, fmt.Sprintf("%.2f s of CPU", after-before))
	return s
}

// inChromium times opening a table through bergscope.js and then job, the text
// of an async function from that table to the answer. The engine has started,
// and has read nothing.
func inChromium(table string, options harness.TabOptions, job string) func(*run) sample {
	return func(r *run) sample {
		t := r.newTab(options)
		t.Go(r.site() + "blank")
		t.Do(`async () => {
			window.bergscope = await import("/bergscope.js");
			await bergscope.openTable("/absent/v1.metadata.json").catch(() => {});
		}`)
		return t.measured(func() sample {
			return harness.Eval[sample](t.Tab, `async (url) => {
				const start = performance.now();
				const answer = await (`+job+`)(await bergscope.openTable(url));
				return {seconds: (performance.now() - start) / 1000, answer: String(answer)};
			}`, "/t/"+table)
		})
	}
}
