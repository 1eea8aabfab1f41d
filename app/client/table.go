package client

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Table is a table that is open in the engine. It keeps showing the metadata
// file it opened: to see newer commits, open the table again.
type Table struct {
	api.Opened

	client   *Client
	source   api.Source
	onStatus atomic.Pointer[func(api.Status)]
}

// Open opens the table that a link's table, share and allow keys name.
func (c *Client) Open(ctx context.Context, link api.Link) (*Table, error) {
	source := api.Source{Handle: c.nextHandle(), Table: link.Table, Share: link.Share, Allow: api.SplitList(link.Get("allow"))}
	t := &Table{client: c, source: source}
	opened, err := t.call[api.Opened](ctx, api.Call{Method: api.MethodOpen})
	if err != nil {
		t.Close()
		return nil, err
	}
	t.Opened, t.source.Pinned = opened, opened.MetadataFile
	return t, nil
}

// OnStatus sets who hears of the table's traffic and access as they change.
// listen must not block.
func (t *Table) OnStatus(listen func(api.Status)) { t.onStatus.Store(&listen) }

// Ask returns the document that answers request. For an Op that answers with
// records, T is a slice, which is decoded from their jsonl encoding.
func (t *Table) Ask[T any](ctx context.Context, request api.Request) (T, error) {
	return t.call[T](ctx, api.Call{Method: api.MethodAsk, Request: &request})
}

// Newer looks for commits made since the table was opened.
func (t *Table) Newer(ctx context.Context) (api.Newer, error) {
	return t.call[api.Newer](ctx, api.Call{Method: api.MethodNewer})
}

// Download streams the records that answer request into a file. The format is
// jsonl, csv, arrow or parquet. If it fails, no file is saved.
func (t *Table) Download(ctx context.Context, request api.Request, format, fileName string) error {
	read := api.Call{Method: api.MethodRead, Table: t.source, Result: t.client.nextHandle(), Request: &request, Format: format}
	return t.client.Download(ctx, read, fileName, t.listener(ctx))
}

// Close frees the table and its results. It does not block.
func (t *Table) Close() { t.release(0) }

func (t *Table) release(result int) {
	release := api.Call{Method: api.MethodRelease, Table: t.source, Result: result}
	go func() {
		// An engine that cannot be reached holds nothing.
		_, _ = t.client.Call(context.Background(), release, func(api.Reply) {})
	}()
}

func (t *Table) listener(ctx context.Context) func(api.Reply) {
	observer, _ := ctx.Value(observerKey{}).(Observer)
	return func(reply api.Reply) {
		if reply.Progress != nil && observer.Progress != nil {
			observer.Progress(*reply.Progress)
		}
		if reply.Note != "" && observer.Note != nil {
			observer.Note(reply.Note)
		}
		if listen := t.onStatus.Load(); reply.Status != nil && listen != nil {
			(*listen)(*reply.Status)
		}
	}
}

func (t *Table) call[T any](ctx context.Context, message api.Call) (T, error) {
	var document T
	message.Table = t.source
	body, err := t.client.Call(ctx, message, t.listener(ctx))
	if err != nil {
		return document, err
	}
	if err := json.Unmarshal(body, &document); err != nil {
		return document, api.Errorf(api.Internal, "the engine's reply to %s is malformed: %w", message.Method, err)
	}
	return document, nil
}

// Result is a stream of records that stays in the engine. Its methods may be
// called at the same time: windows are served while the rest is loading.
type Result struct {
	table   *Table
	id      int
	request api.Request
}

// Start names the records that answer request. It does not block: the work
// begins with the first Window.
func (t *Table) Start(request api.Request) *Result {
	return &Result{table: t, id: t.client.nextHandle(), request: request}
}

// Window returns display-ready rows, pulling as many as it needs. If the stream
// fails, windows within the rows already held still work, and later ones give
// the error. Canceling ctx pauses the pulling; Close ends it.
func (r *Result) Window(ctx context.Context, query api.WindowQuery) (api.Window, error) {
	return r.table.call[api.Window](ctx, api.Call{Method: api.MethodWindow, Result: r.id, Request: &r.request, Window: &query})
}

// Record returns every cell of a row in full. index is the row's api.Row.Index.
func (r *Result) Record(ctx context.Context, index int64) ([]api.Value, error) {
	return r.table.call[[]api.Value](ctx, api.Call{Method: api.MethodRecord, Result: r.id, Request: &r.request, Offset: index})
}

// Close stops the result's work and frees its rows. It does not block.
func (r *Result) Close() { r.table.release(r.id) }
