package server

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
)

// gate bounds how many requests are worked on, and how many wait.
type gate struct{ active, admitted chan struct{} }

func newGate(active, waiting int) *gate {
	return &gate{active: make(chan struct{}, active), admitted: make(chan struct{}, active+waiting)}
}

func (g *gate) enter(ctx context.Context) (leave func(), err error) {
	select {
	case g.admitted <- struct{}{}:
	default:
		return nil, api.Errorf(api.Unavailable, "the server has too many requests waiting").Try("Try again in a moment.")
	}
	select {
	case g.active <- struct{}{}:
		return func() { <-g.active; <-g.admitted }, nil
	case <-ctx.Done():
		<-g.admitted
		return nil, ctx.Err()
	}
}

func errBodyTooLarge() error {
	return api.Errorf(api.TooLarge, "the request is larger than %s", api.Size(maxBody)).Try("Send it in smaller parts.")
}

// readBody replaces the request's body with all of it, read within the limits.
func readBody(w http.ResponseWriter, r *http.Request) error {
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(patience)) // only a test's writer has no deadlines
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return errBodyTooLarge()
	} else if err != nil {
		return api.Errorf(api.Invalid, "the request did not arrive whole: %w", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	r.Body = io.NopCloser(bytes.NewReader(body))
	return nil
}

// watchedWriter drops a client that stops reading, however long a reply takes.
type watchedWriter struct{ http.ResponseWriter }

func watched(w http.ResponseWriter) http.ResponseWriter { return watchedWriter{w} }

func (w watchedWriter) Write(p []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(patience))
	return w.ResponseWriter.Write(p)
}
