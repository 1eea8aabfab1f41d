package app

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/bergscope/bergscope/app/client"
	"github.com/bergscope/bergscope/app/ui"
	"github.com/bergscope/bergscope/inspectcore/api"
)

// A job is work that a frame asked for. It starts when a frame first names it
// and is canceled and forgotten when a frame no longer does, so a view never
// handles a late reply, and leaving a view stops what it began.
type job struct {
	Err   error
	Notes []string

	key      string
	started  time.Time
	running  bool
	progress api.Progress
	cancel   context.CancelFunc
	release  func() // optional

	// reads is the result that fails with the job. A canceled one that has shown
	// rows is resumable; any other starts anew, since a request of it may hang.
	reads     *client.Result
	resumable bool

	named  bool // by the frame being drawn
	quiet  bool // in this frame, nobody is waiting for it
	quick  bool // the engine has the answer at hand
	action bool // the user asked for it, so it outlives its view
}

// Ready reports whether the job has ended well.
func (j *job) Ready() bool { return !j.running && j.Err == nil }

// An answer is a job and its result.
type answer[T any] struct {
	*job
	Value T
}

// Quietly leaves the job out of this frame's progress and aria-busy.
func (a *answer[T]) Quietly() *answer[T] {
	a.quiet = true
	return a
}

type tracked interface{ state() *job }

func (j *job) state() *job { return j }

// slowAfter is how long work may take before its progress is shown.
const slowAfter = 200 * time.Millisecond

// load returns the answer of run, which is started on its own goroutine unless
// the last frame named the same key. run must not touch the page or a view.
func (p *page) load[T any](key string, run func(context.Context) (T, error)) *answer[T] {
	a, known := p.jobs[key].(*answer[T])
	if !known {
		p.forget(key)
		a = p.launch(key, run, nil)
	}
	a.named, a.quiet = true, false
	return a
}

// ask returns the open table's answer to request: a document or, if T is a
// slice, a few records.
func (p *page) ask[T any](request api.Request) *answer[T] {
	table := p.table
	a := p.load(p.tableKey("ask", request), func(ctx context.Context) (T, error) {
		return table.Ask[T](ctx, request)
	})
	a.quick = readsNoFile(request.Op)
	return a
}

// readsNoFile reports whether the metadata file, which is open, answers op.
func readsNoFile(op api.Op) bool {
	switch op {
	case api.OpOverview, api.OpTimeline, api.OpCommit, api.OpVersions, api.OpSchemaDiff, api.OpSpecDiff, api.OpSortOrderDiff, api.OpField:
		return true
	}
	return false
}

// latest returns a's value once it is ready, and until then the one before,
// which it keeps in *kept. It spares a view from blinking as its question changes.
func latest[T any](kept **T, a *answer[T]) *T {
	if a.Ready() {
		*kept = &a.Value
	} else if a.Err != nil {
		*kept = nil
	}
	return *kept
}

// tableKey makes a job's key from what it asks of this opening of the table.
func (p *page) tableKey(parts ...any) string {
	key, _ := json.Marshal(append(parts, p.openings)) // parts are plain values
	return string(key)
}

// act runs what the user asked for, such as a download, with progress and
// Cancel. A failure opens a dialog; otherwise done, if any, gets the result.
func (p *page) act[T any](title string, run func(context.Context) (T, error), done func(T)) *job {
	a := p.launch(p.NewID(), run, func(a *answer[T]) {
		p.forget(a.key)
		switch {
		case a.Err == nil && done != nil:
			done(a.Value)
		case a.Err != nil && api.CodeOf(a.Err) != api.Canceled:
			p.Dialog(title, func() ui.Node { return p.Error(a.Err, nil) })
		}
	})
	a.action, a.progress.Stage = true, title
	return a.job
}

func (p *page) launch[T any](key string, run func(context.Context) (T, error), ended func(*answer[T])) *answer[T] {
	a := &answer[T]{job: &job{key: key, started: time.Now(), running: true}}
	ctx, cancel := context.WithCancel(context.Background())
	a.cancel = cancel
	ctx = client.Observe(ctx, client.Observer{
		Progress: func(progress api.Progress) { p.Post(func() { a.progress = progress }) },
		Note:     func(note string) { p.Post(func() { a.Notes = withNotes(a.Notes, note) }) },
	})
	p.jobs[key] = a
	slow := time.AfterFunc(slowAfter, func() { p.Post(nil) })
	go func() {
		value, err := run(ctx)
		slow.Stop()
		p.Post(func() {
			a.Value, a.Err, a.running = value, err, false
			if ended != nil {
				ended(a)
			}
		})
	}()
	runtime.Gosched() // the question leaves now, and is answered while the frame is drawn
	return a
}

func withNotes(notes []string, more ...string) []string {
	for _, note := range more {
		if !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// forget stops a job. If the next frame names it, it starts again.
func (p *page) forget(key string) {
	known, ok := p.jobs[key]
	if !ok {
		return
	}
	j := known.state()
	j.cancel()
	if j.release != nil {
		j.release()
	}
	delete(p.jobs, key)
}

// answerIsDue reports whether the frame awaits a job that should end before it could be painted.
func (p *page) answerIsDue() bool {
	for _, known := range p.jobs {
		if j := known.state(); j.running && j.quick && !j.quiet && (j.named || j.action) && time.Since(j.started) < ui.LongestHold {
			return true
		}
	}
	return false
}

// sweep ends a frame: it forgets the jobs that the frame did not name, and
// returns those that the user is waiting for, oldest first.
func (p *page) sweep() (awaited []*job) {
	for key, known := range p.jobs {
		switch j := known.state(); {
		case !j.named && !j.action:
			p.forget(key)
		case j.running && !j.quiet:
			awaited = append(awaited, j)
		}
	}
	slices.SortFunc(awaited, func(a, b *job) int { return a.started.Compare(b.started) })
	return awaited
}

// retry runs again whatever failed or was canceled.
func (p *page) retry() {
	broken := map[*client.Result]bool{}
	for key, known := range p.jobs {
		if j := known.state(); j.Err != nil {
			broken[j.reads] = broken[j.reads] || api.CodeOf(j.Err) != api.Canceled || !j.resumable
			p.forget(key)
		}
	}
	for key, known := range p.jobs {
		if held, ok := known.(*answer[*client.Result]); ok && broken[held.Value] {
			p.forget(key)
		}
	}
}

// pending draws what stands in for answers that are not all ready: the first
// error, or else that they are loading. It returns nil once they are.
func (p *page) pending(answers ...tracked) ui.Node {
	for _, a := range answers {
		if err := a.state().Err; err != nil {
			return p.failure(err)
		}
	}
	for _, a := range answers {
		if j := a.state(); j.running {
			return ui.Div("loading", ui.Text(progressText(j.progress)))
		}
	}
	return nil
}

// failure draws an error with Retry, and with the control that mends it where
// the link is at fault.
func (p *page) failure(err error, actions ...ui.Node) ui.Node {
	retry := p.retry
	if code := api.CodeOf(err); code == api.Invalid || code == api.BadArgument || code == api.NotGranted {
		retry = nil
	}
	if e := api.AsError(err); strings.HasPrefix(e.Prefix, "http") && p.status.Access == api.AccessPlain {
		allowing := p.link.With("allow", api.JoinList(append(api.SplitList(p.link.Get("allow")), e.Prefix)))
		return p.Error(e.Try("If you trust the table, let it read from %s.", e.Prefix), nil, ui.LinkButton(allowing, "Allow"))
	}
	return p.Error(err, retry, actions...)
}

// errorButton stands for a failure that the view can do without, and opens it.
func (p *page) errorButton(label string, err error) ui.Node {
	return ui.ButtonWithIcon("warning", label, func() {
		p.Dialog(label, func() ui.Node { return p.Error(err, func() { p.Close(); p.retry() }) })
	}).Class("change").Aria("haspopup", "dialog")
}

func loading() ui.Node { return ui.Div("loading", ui.Text("Loading…")) }

func progressText(progress api.Progress) string {
	switch {
	case progress.Stage == "":
		return "Loading…"
	case progress.Total > 0:
		return progress.Stage + " " + api.Count(progress.Done) + " of " + api.Count(progress.Total)
	case progress.Done > 0:
		return progress.Stage + " " + api.Count(progress.Done)
	}
	return progress.Stage + "…"
}
