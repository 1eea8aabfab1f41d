package httpfetch

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/remote"
)

// Sender makes one request, as an http.RoundTripper or as an SDK's client.
type Sender func(*http.Request) (*http.Response, error)

// RoundTrip implements http.RoundTripper.
func (send Sender) RoundTrip(request *http.Request) (*http.Response, error) { return send(request) }

// Do is the method that the AWS SDK calls.
func (send Sender) Do(request *http.Request) (*http.Response, error) { return send(request) }

// Tune makes a transport fit for many reads at once, from a host that may not answer.
func Tune(t *http.Transport) {
	t.MaxIdleConnsPerHost = 64
	t.ResponseHeaderTimeout = remote.Patience
}

// NewTransport returns a tuned transport with connections of its own.
func NewTransport() *http.Transport {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	Tune(transport)
	return transport
}

// Watched gives up on a reply whose body falls silent.
func Watched(send Sender) Sender {
	return func(request *http.Request) (*http.Response, error) {
		ctx, cancel := context.WithCancel(request.Context())
		response, err := send(request.WithContext(ctx))
		if err != nil {
			cancel()
			return response, err
		}
		response.Body = watchedBody{response.Body, cancel}
		return response, nil
	}
}

var errSilent = fmt.Errorf("sent nothing for %s", remote.Patience)

type watchedBody struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (w watchedBody) Read(p []byte) (int, error) {
	timer := time.AfterFunc(remote.Patience, w.cancel)
	n, err := w.ReadCloser.Read(p)
	if !timer.Stop() && err != nil {
		err = errSilent
	}
	return n, err
}

func (w watchedBody) Close() error {
	defer w.cancel()
	return w.ReadCloser.Close()
}

// Abandonable returns when ctx ends, even if call does not. It is for OAuth
// clients, which fetch their tokens under no context but a timeout.
func Abandonable[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var result, none T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer parallel.Recover(&err)
		result, err = call()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
