// Package client is the page's side of the engine: it opens tables, asks them
// questions, and reads windows of results that stay in the worker.
//
// Every method that takes a context blocks, so call it from a goroutine, and
// stops the engine's work when the context is canceled. Failures are
// *api.Error values. Of the core it imports only inspectcore/api.
package client

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// Transport carries calls to the engine, and does what only a browser can.
// [Browser] returns the real one.
type Transport interface {
	// Call sends call, passes each reply to heard, and returns the last body.
	Call(ctx context.Context, call api.Call, heard func(api.Reply)) (json.RawMessage, error)
	// Download saves what the read call yields as a file.
	Download(ctx context.Context, call api.Call, fileName string, heard func(api.Reply)) error
	// Fetch sends a request to the page's own host, with body as JSON if any.
	Fetch(ctx context.Context, path string, body []byte) (status int, reply []byte, err error)
	// Save offers data to the user as a file.
	Save(fileName string, data []byte)
	// PickFolder opens the folder chooser. It must be called during a click.
	PickFolder()
	// Listen sets who hears of events.
	Listen(Events)
}

// Events are things that happen unasked. Any field may be nil.
type Events struct {
	// Folder reports a folder that was dropped on the page or picked, as a link's table.
	Folder func(table string)
	// EngineDied reports that the engine crashed or ran out of memory. The calls
	// under way fail with the same error; the next call starts a new engine, in
	// which open tables and results work as before.
	EngineDied func(*api.Error)
	// EngineRestarted reports that the new engine is running.
	EngineRestarted func()
}

// Client talks to one engine.
type Client struct {
	Transport
	handles atomic.Int32
}

// New returns a client of the engine behind transport.
func New(transport Transport) *Client { return &Client{Transport: transport} }

func (c *Client) nextHandle() int { return int(c.handles.Add(1)) }

// Observer hears of the calls made under a context. Any field may be nil. They
// are called from the browser's event loop and must not block.
type Observer struct {
	Progress func(api.Progress)
	Note     func(text string)
}

type observerKey struct{}

// Observe returns a context whose calls report to o.
func Observe(ctx context.Context, o Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, o)
}

// Site returns what is hosting the page: the server, or a static site and its tables.
func (c *Client) Site(ctx context.Context) (api.Site, error) {
	return c.Server[api.Site](ctx, api.SitePath, nil)
}

// Server asks the page's own host for a document. The path is relative to the
// page. With a nil request it is a GET, and otherwise a POST of its JSON.
func (c *Client) Server[T any](ctx context.Context, path string, request any) (T, error) {
	var document T
	var body []byte
	if request != nil {
		body, _ = json.Marshal(request) // requests are api's plain structs
	}
	status, reply, err := c.Fetch(ctx, path, body)
	if err != nil {
		return document, err
	}
	err = api.DecodeServerReply(status, reply, &document)
	return document, err
}
