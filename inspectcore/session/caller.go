package session

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/progress"
)

const (
	progressInterval = 100 * time.Millisecond
	maxNotes         = 100
)

// caller sends the replies of one call.
type caller struct {
	id    int
	send  func(api.Reply)
	table *table

	mu       sync.Mutex
	reported map[string]time.Time // by stage
	finished bool
}

func (c *caller) step(p api.Progress) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.finished || time.Since(c.reported[p.Stage]) < progressInterval {
		return
	}
	if c.reported == nil {
		c.reported = map[string]time.Time{}
	}
	c.reported[p.Stage] = time.Now()
	c.send(api.Reply{ID: c.id, Progress: &p, Status: c.table.status()})
}

func (c *caller) note(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.finished {
		c.send(api.Reply{ID: c.id, Note: text})
	}
}

func (c *caller) finish(reply api.Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.finished = true
	reply.ID, reply.Done, reply.Status = c.id, true, c.table.status()
	c.send(reply)
}

// work is something that outlives the call that began it. It reports to
// whichever calls are waiting on it.
type work struct {
	ctx  context.Context
	stop context.CancelFunc

	reportMu sync.Mutex
	callers  []*caller
	notes    []string
	told     int // how many of the notes some caller has had
}

func (w *work) begin(parent context.Context) {
	observer := progress.Observer{Step: w.step, Note: w.note, Yield: progress.From(parent).Yield}
	w.ctx, w.stop = context.WithCancel(progress.Observe(parent, observer))
}

// attend reports to c until leave is called.
func (w *work) attend(c *caller) (leave func()) {
	w.reportMu.Lock()
	defer w.reportMu.Unlock()
	w.callers = append(w.callers, c)
	return func() {
		w.reportMu.Lock()
		defer w.reportMu.Unlock()
		for ; w.told < len(w.notes); w.told++ {
			c.note(w.notes[w.told])
		}
		w.callers = slices.DeleteFunc(w.callers, func(other *caller) bool { return other == c })
	}
}

func (w *work) step(p api.Progress) {
	w.reportMu.Lock()
	defer w.reportMu.Unlock()
	for _, c := range w.callers {
		c.step(p)
	}
}

func (w *work) note(text string) {
	w.reportMu.Lock()
	defer w.reportMu.Unlock()
	switch {
	case slices.Contains(w.notes, text):
	case len(w.notes) < maxNotes:
		w.notes = append(w.notes, text)
	case len(w.notes) == maxNotes:
		w.notes = append(w.notes, "There are more notes than these; the command line prints them all.")
	}
}

func (w *work) allNotes() []string {
	w.reportMu.Lock()
	defer w.reportMu.Unlock()
	return slices.Clone(w.notes)
}
