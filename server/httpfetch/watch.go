package httpfetch

import (
	"context"
	"fmt"
	"io"
	"time"
)

// Patience is how long a host may stay silent.
const Patience = 30 * time.Second

// Watched returns a body that gives up on a host that falls silent. cancel must
// end the body's request; closing the body calls it too.
func Watched(body io.ReadCloser, cancel context.CancelFunc) io.ReadCloser {
	return watched{body, cancel}
}

type watched struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (w watched) Read(p []byte) (int, error) {
	timer := time.AfterFunc(Patience, w.cancel)
	n, err := w.ReadCloser.Read(p)
	if !timer.Stop() && err != nil {
		err = fmt.Errorf("it sent nothing for %s", Patience)
	}
	return n, err
}

func (w watched) Close() error {
	defer w.cancel()
	return w.ReadCloser.Close()
}
