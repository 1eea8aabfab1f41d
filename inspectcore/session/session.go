// Package session is the engine's side of the protocol in api/protocol.go. It
// reaches the table that a link names, keeps tables and results between calls,
// and turns records into windows of cells or pieces of a file.
//
// It is plain Go: wasm/engine gives it the browser, and tests give it fakes.
package session

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/remote"
	"github.com/bergscope/bergscope/inspectcore/source"
	"github.com/bergscope/bergscope/inspectcore/store"
)

// Options are what a session needs of its surroundings.
type Options struct {
	// Host is the site that the engine came from, and its way to any other.
	Host remote.Host
	// Hook asks the embedding site to sign paths of the table with a handle.
	Hook func(ctx context.Context, handle int, paths []string) (urls []string, err error)
	// Folder returns a driver for a dropped folder, whose path is "/" and its name.
	Folder func(ctx context.Context, name string) (store.Driver, error)

	// Offload, if set, shares the reading of manifests with other threads.
	Offload source.Offloader
	// Yield is called between small pieces of computing.
	Yield func()
	// MemoryIsFull tells when a result may hold no more rows.
	MemoryIsFull func() bool
}

// Session answers calls. It is safe for concurrent use.
type Session struct {
	options Options
	site    atomic.Pointer[api.Site]

	mu       sync.Mutex
	cancels  map[int]context.CancelFunc // by call
	tables   map[int]*table             // by handle
	released map[[2]int]bool            // by handle and result: a late call must not revive one
}

// New returns a session with nothing open.
func New(options Options) *Session {
	return &Session{options: options, cancels: map[int]context.CancelFunc{}, tables: map[int]*table{}, released: map[[2]int]bool{}}
}

// Handle starts a call and returns at once. send gets its replies, of which
// the last has Done set.
func (s *Session) Handle(call api.Call, send func(api.Reply)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if call.Method == api.MethodCancel {
		if cancel := s.cancels[call.ID]; cancel != nil {
			cancel()
		}
		return
	}
	t, err := s.tableFor(call)
	if t == nil {
		send(api.Reply{ID: call.ID, Done: true, Error: api.AsError(err)})
		return
	}

	ctx, cancel := context.WithCancel(t.ctx)
	s.cancels[call.ID] = cancel
	go func() {
		caller := &caller{id: call.ID, send: send, table: t}
		ctx := progress.Observe(ctx, progress.Observer{Step: caller.step, Note: caller.note, Yield: s.options.Yield})
		reply, err := s.answer(ctx, t, call, caller)
		cancel()
		s.mu.Lock()
		delete(s.cancels, call.ID)
		s.mu.Unlock()
		reply.Error = api.AsError(err)
		caller.finish(reply)
	}()
}

// tableFor returns the table to answer from, or nil if there is nothing more to do.
func (s *Session) tableFor(call api.Call) (*table, error) {
	handle := call.Table.Handle
	t := s.tables[handle]
	switch {
	case call.Method == api.MethodRelease:
		s.released[[2]int{handle, call.Result}] = true
		if t != nil && call.Result != 0 {
			t.release(call.Result)
		} else if t != nil {
			delete(s.tables, handle)
			t.close()
		}
		return nil, nil
	case s.released[[2]int{handle, 0}] || s.released[[2]int{handle, call.Result}]:
		return nil, context.Canceled
	case t == nil || t.failed():
		t = s.open(call.Table)
		s.tables[handle] = t
	}
	t.mention(call)
	return t, nil
}

func (s *Session) answer(ctx context.Context, t *table, call api.Call, caller *caller) (reply api.Reply, err error) {
	defer parallel.Recover(&err)
	if err := t.await(ctx); err != nil {
		return reply, err
	}
	var document any
	switch held, stream := t.result(call.Result); {
	case call.Method == api.MethodOpen:
		document = t.opened()
	case call.Method == api.MethodNewer:
		document, err = t.newer(ctx)
	case call.Method == api.MethodAsk && call.Request != nil:
		document, err = t.ask(ctx, *call.Request)
	case call.Method == api.MethodWindow && held != nil && call.Window != nil:
		defer held.attend(caller)()
		document, err = held.window(ctx, *call.Window)
	case call.Method == api.MethodRecord && held != nil:
		defer held.attend(caller)()
		document, err = held.record(ctx, call.Offset)
	case call.Method == api.MethodRead && stream != nil:
		defer stream.attend(caller)()
		reply.Body, reply.More, err = stream.read(ctx, call.Offset)
		return reply, err
	case call.Result != 0 && call.Request != nil && held == nil && stream == nil:
		return reply, context.Canceled // released meanwhile
	default:
		return reply, api.Errorf(api.Invalid, "the engine cannot answer this %q call", call.Method).Try("Reload the page.")
	}
	if err == nil {
		reply.Body, err = json.Marshal(document)
	}
	return reply, err
}
