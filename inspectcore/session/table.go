package session

import (
	"bytes"
	"context"
	"encoding/json"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/bergscope/bergscope/inspectcore"
	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/output"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/progress"
	"github.com/bergscope/bergscope/inspectcore/source"
)

// table is one opening of a table, and the results read from it.
type table struct {
	session *Session
	ctx     context.Context
	close   context.CancelFunc

	ready chan struct{} // closed once route, core and err are set
	route route
	core  *inspectcore.Table
	err   error

	mu      sync.Mutex
	held    map[int]*held
	streams map[int]*stream
	newest  *source.Table // the latest version seen, if it is not core
}

func (s *Session) open(from api.Source) *table {
	t := &table{session: s, ready: make(chan struct{}), held: map[int]*held{}, streams: map[int]*stream{}}
	t.ctx, t.close = context.WithCancel(progress.Observe(context.Background(), progress.Observer{Yield: s.options.Yield}))
	go func() {
		defer close(t.ready)
		defer parallel.Recover(&t.err)
		if t.route, t.err = s.findRoute(t.ctx, from); t.err != nil {
			return
		}
		location := t.route.location
		if from.Pinned != "" {
			location = from.Pinned
		}
		options := source.Options{Allow: t.route.allow, Offload: s.options.Offload}
		if t.core, t.err = inspectcore.Open(t.ctx, t.route.driver, location, options); t.err != nil && t.route.explain != nil {
			t.err = t.route.explain(api.AsError(t.err))
		}
	}()
	return t
}

func (t *table) await(ctx context.Context) error {
	select {
	case <-t.ready:
		return t.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *table) settled() bool {
	select {
	case <-t.ready:
		return true
	default:
		return false
	}
}

func (t *table) failed() bool { return t.settled() && t.err != nil }

func (t *table) status() *api.Status {
	if !t.settled() || t.err != nil {
		return nil
	}
	status := t.route.status()
	status.Traffic = t.core.Store.Traffic()
	return &status
}

func (t *table) opened() api.Opened {
	return api.Opened{
		Location: t.core.Location, MetadataFile: t.core.MetadataFile, Notes: t.core.Notes,
		Status: *t.status(), Grant: t.route.grant,
	}
}

// newer reads a later metadata file only when there is one that it has not seen.
func (t *table) newer(ctx context.Context) (api.Newer, error) {
	t.mu.Lock()
	newest := t.newest
	t.mu.Unlock()
	if newest == nil {
		newest = t.core.Table
	}
	location, moved, err := t.route.movedOn(ctx, newest)
	if err == nil && moved {
		newest, err = source.Open(ctx, t.route.driver, location, source.Options{})
	}
	if err != nil || newest.MetadataFile == t.core.MetadataFile {
		return api.Newer{MetadataFile: t.core.MetadataFile}, err
	}
	t.mu.Lock()
	t.newest = newest
	t.mu.Unlock()

	newer := api.Newer{Changed: true, MetadataFile: newest.MetadataFile}
	for _, snapshot := range newest.Meta.Snapshots {
		if t.core.Meta.Snapshot(snapshot.ID) == nil {
			newer.Snapshots++
		}
	}
	return newer, nil
}

func (t *table) run(ctx context.Context, request api.Request) (inspectcore.Answer, error) {
	if t.route.link != nil {
		request = t.route.link.Pin(request)
	}
	return t.core.Run(ctx, request)
}

func (t *table) records(ctx context.Context, request api.Request) (array.RecordReader, error) {
	answer, err := t.run(ctx, request)
	if err == nil && answer.Records == nil {
		err = api.Errorf(api.Invalid, "the answer to %q is not a stream of records", request.Op)
	}
	return answer.Records, err
}

// ask returns a document, or records as a JSON array.
func (t *table) ask(ctx context.Context, request api.Request) (any, error) {
	answer, err := t.run(ctx, request)
	if err != nil || answer.Records == nil {
		return answer.Document, err
	}
	list := bytes.NewBufferString("[")
	err = output.Write(list, output.JSONL, answer.Records)
	records := bytes.ReplaceAll(bytes.TrimSpace(list.Bytes()), []byte("\n"), []byte(","))
	return json.RawMessage(append(records, ']')), err
}

// mention notes the result that a call names. Its work begins when it is first read.
func (t *table) mention(call api.Call) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if call.Result == 0 || call.Request == nil || t.held[call.Result] != nil || t.streams[call.Result] != nil {
		return
	}
	start := func(ctx context.Context) (array.RecordReader, error) { return t.records(ctx, *call.Request) }
	if call.Method == api.MethodRead {
		t.streams[call.Result] = newStream(t.ctx, start, call.Format)
	} else {
		t.held[call.Result] = newHeld(t.ctx, start, t.session.options.MemoryIsFull)
	}
}

func (t *table) result(id int) (*held, *stream) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held[id], t.streams[id]
}

func (t *table) release(id int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if h := t.held[id]; h != nil {
		h.stop()
	}
	if s := t.streams[id]; s != nil {
		s.stop()
	}
	delete(t.held, id)
	delete(t.streams, id)
}
