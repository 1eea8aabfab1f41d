package server_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/internal/testservices"
	"github.com/bergscope/bergscope/server"
	"github.com/bergscope/bergscope/server/sources"
)

// wantRefusal checks that a request is turned away with no time passing in the bubble.
func wantRefusal(t *testing.T, request func() response, status int, code api.Code, says string) {
	t.Helper()
	start := time.Now()
	got := request()
	if waited := time.Since(start); got.status != status || waited > 0 {
		t.Errorf("got status %d after %s; want %d at once", got.status, waited, status)
	}
	testservices.WantError(t, got.err(), code, says)
}

func TestRequestLimits(t *testing.T) {
	orders := warehouse(t) + "/wh/orders"
	synctest.Test(t, func(t *testing.T) {
		release := make(chan api.RollbackReply)
		v := serve(t, server.Options{Rollback: func(context.Context, *sources.Set, api.RollbackRequest) (api.RollbackReply, error) {
			return <-release, nil
		}}, sources.Options{}, orders)
		post := func(body io.Reader) func() response {
			return func() response { return v.do(http.MethodPost, api.SignPath, body) }
		}
		manyPaths, huge := `{"paths": [""`+strings.Repeat(`, ""`, 1000)+`]}`, strings.Repeat(" ", 2<<20+1)
		wantRefusal(t, post(strings.NewReader(manyPaths)), http.StatusRequestEntityTooLarge, api.TooLarge, "1000 paths")
		unannounced := io.MultiReader(strings.NewReader(huge))
		wantRefusal(t, post(unannounced), http.StatusRequestEntityTooLarge, api.TooLarge, "2.0 MiB")
		wantRefusal(t, post(strings.NewReader("{")), http.StatusBadRequest, api.Invalid, "malformed")

		var clients sync.WaitGroup
		crowd := func(n int) {
			for range n {
				clients.Go(func() {
					if err := v.do(http.MethodPost, api.RollbackPath, strings.NewReader("{}")).err(); err != nil {
						t.Error(err)
					}
				})
			}
			synctest.Wait()
		}
		crowd(64)
		wantRefusal(t, post(strings.NewReader(huge)), http.StatusRequestEntityTooLarge, api.TooLarge, "2.0 MiB")
		crowd(1024)
		wantRefusal(t, func() response { return v.get(api.SitePath) }, http.StatusServiceUnavailable, api.Unavailable, "too many requests")
		if page, health := v.get(""), v.get(api.HealthPath); page.status != http.StatusOK || health.status != http.StatusOK {
			t.Errorf("meanwhile the page gives %d, and the health check %d", page.status, health.status)
		}
		close(release)
		clients.Wait()
		check(t, v.get(api.SitePath).err())
	})
}

// stalled is a client that reads nothing until it is released.
type stalled struct {
	http.ResponseWriter
	release chan struct{}
}

func (s stalled) Write(p []byte) (int, error) {
	<-s.release
	return s.ResponseWriter.Write(p)
}

func TestStreamedFileLimits(t *testing.T) {
	orders := warehouse(t) + "/wh/orders"
	synctest.Test(t, func(t *testing.T) {
		v := serve(t, server.Options{}, sources.Options{}, orders)
		signed, err := v.sign(api.SignRequest{Table: "orders", Paths: []string{orders + "/data/f"}})
		check(t, err)
		file, release := signed.Files[0].URL, make(chan struct{})
		var clients sync.WaitGroup
		for range 256 + 1024 {
			clients.Go(func() {
				reply := httptest.NewRecorder()
				v.ServeHTTP(stalled{reply, release}, httptest.NewRequestWithContext(t.Context(), http.MethodGet, v.base+file, nil))
				if reply.Body.String() != "0123456789" {
					t.Errorf("a request within the limit gives %d %s", reply.Code, reply.Body)
				}
			})
		}
		synctest.Wait()
		wantRefusal(t, func() response { return v.get(file) }, http.StatusServiceUnavailable, api.Unavailable, "too many requests")
		check(t, v.get(api.SitePath).err())
		close(release)
		clients.Wait()
	})
}

func TestAMistypedPageIsRefusedAtTheStart(t *testing.T) {
	_, err := server.New(&net.TCPAddr{}, server.Options{Page: "example.com/bergscope"})
	testservices.WantError(t, err, api.Invalid, "not an http or https URL")
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	closed := make(chan struct{})
	v := serve(t, server.Options{Rollback: func(ctx context.Context, _ *sources.Set, _ api.RollbackRequest) (api.RollbackReply, error) {
		stop()
		<-closed
		return api.RollbackReply{Changed: true}, ctx.Err()
	}}, sources.Options{})
	ended := make(chan error)
	go func() { ended <- v.Serve(ctx, tellsOfClose{listener, sync.OnceFunc(func() { close(closed) })}) }()

	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+listener.Addr().String()+"/"+api.RollbackPath, strings.NewReader("{}"))
	check(t, err)
	request.AddCookie(v.cookie)
	reply, err := http.DefaultClient.Do(request)
	check(t, err)
	defer reply.Body.Close()
	if body, _ := io.ReadAll(reply.Body); !strings.Contains(string(body), "true") {
		t.Errorf("the request ended with %s", body)
	}
	check(t, <-ended)
}

type tellsOfClose struct {
	net.Listener
	tell func()
}

func (l tellsOfClose) Close() error {
	defer l.tell()
	return l.Listener.Close()
}
