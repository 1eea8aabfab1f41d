package httpfetch_test

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/server/httpfetch"
)

func TestASlowHostIsAwaitedAndASilentOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		body, host := io.Pipe()
		go func() {
			for range 5 {
				time.Sleep(httpfetch.Patience - time.Second)
				_, _ = io.WriteString(host, "x")
			}
		}()
		got, err := io.ReadAll(httpfetch.Watched(body, func() { _ = body.Close() }))
		if string(got) != "xxxxx" || err == nil || !strings.Contains(err.Error(), "sent nothing") {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
