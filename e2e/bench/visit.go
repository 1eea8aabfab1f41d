package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/bergscope/bergscope/e2e/harness"
)

// Visits times arriving at a small table's timeline, in a site exported a day ago
// to a host that compresses nothing and sets no cache headers, at 50 Mbit/s and 40 ms.
func (suites) Visits() []benchmark {
	const most = 9_000_000
	return []benchmark{
		{Name: "first visit", Within: 2500 * time.Millisecond, Ours: func(r *run) sample {
			seen := r.visitor()()
			if seen.bytes > most {
				r.Fatalf("it fetched %d bytes; the limit is %d", seen.bytes, most)
			}
			return seen.sample(seen.Drawn)
		}},
		{Name: "first visit: the shell paints", Within: 200 * time.Millisecond, Ours: func(r *run) sample {
			seen := r.visitor()()
			return seen.sample(seen.Painted)
		}},
		{Name: "repeat visit", Within: 800 * time.Millisecond, Ours: func(r *run) sample {
			visit := r.visitor()
			visit()
			seen := visit()
			return seen.sample(seen.Drawn)
		}},
	}
}

// arrival is one visit, in seconds from the start of its navigation.
type arrival struct {
	// Drawn is when the timeline shows its commits. Complete also waits for the
	// mark where the partition spec changed, which takes every manifest list.
	Painted, Drawn, Complete float64
	requests, bytes          int64
}

func (a arrival) sample(seconds float64) sample {
	return sample{Seconds: seconds, Note: fmt.Sprintf("%.2f MB in %d requests; spec marks at %.2f s", float64(a.bytes)/1e6, a.requests, a.Complete)}
}

// arrivalScript runs before the page's own. Each time is taken after the frame that shows it.
const arrivalScript = `{
	const shown = selector => new Promise(resolve => {
		const watcher = new MutationObserver(() => {
			if (!document.querySelector(selector)) return;
			watcher.disconnect();
			requestAnimationFrame(() => setTimeout(() => resolve(performance.now() / 1000)));
		});
		watcher.observe(document, {subtree: true, childList: true, attributes: true});
	});
	const content = ":is([role=gridcell]:not(:empty), [role=alert])";
	window.arrival = Promise.all([shown("main " + content), shown("main[aria-busy=false] " + content)]).then(([drawn, complete]) =>
		({drawn, complete, painted: performance.getEntriesByName("first-contentful-paint")[0].startTime / 1000}));
}`

// visitor returns a function that visits the site, each time with the same browser cache.
func (r *run) visitor() func() arrival {
	dir := r.TempDir()
	harness.MustRun(r, nil, "export", dir, "--demo")
	// With no cache headers, a browser trusts its copy for a tenth of the file's age.
	yesterday := time.Now().AddDate(0, 0, -1)
	r.must(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, yesterday, yesterday))
	}))
	link := harness.Host(r, harness.Mounts{"/": harness.Files(dir)}) + "/#table=" + demoTable
	t := r.newTab(harness.TabOptions{Line: harness.Broadband()})
	_, err := t.Page.EvalOnNewDocument(arrivalScript)
	r.must(err)
	return func() arrival {
		before := len(t.Go("about:blank").Requests())
		seen := harness.Eval[arrival](t.Go(link), `() => arrival`)
		if alert := t.Alert(); alert != "" {
			r.Fatal("the page says: " + alert)
		}
		for _, request := range t.Requests()[before:] {
			seen.requests, seen.bytes = seen.requests+1, seen.bytes+request.Bytes
		}
		return seen
	}
}
