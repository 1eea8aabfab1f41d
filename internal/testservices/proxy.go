package testservices

import (
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Fault answers a request in place of the store, or passes it to next.
type Fault func(w http.ResponseWriter, r *http.Request, next http.Handler)

// Proxy stands in front of a loopback server and spoils its replies. It keeps
// the Host header, so signatures made for its URL hold.
type Proxy struct {
	URL   string
	fault atomic.Pointer[Fault]
}

// NewProxy starts a proxy that passes everything on, until [Proxy.Set].
func NewProxy(t testing.TB, target string) *Proxy {
	t.Helper()
	to, err := url.Parse(target)
	check(t, err)
	next := &httputil.ReverseProxy{
		Rewrite:  func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = to.Scheme, to.Host },
		ErrorLog: log.New(io.Discard, "", 0),
	}
	p := &Proxy{}
	p.Set(nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fault := *p.fault.Load(); fault != nil {
			fault(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.URL = server.URL + to.Path
	return p
}

// Set changes the fault; nil is none.
func (p *Proxy) Set(fault Fault) { p.fault.Store(&fault) }

// Drop closes the connection with no reply.
func Drop(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }

// Truncate closes the connection halfway through the body.
func Truncate(w http.ResponseWriter, r *http.Request, next http.Handler) {
	whole := httptest.NewRecorder()
	next.ServeHTTP(whole, r)
	maps.Copy(w.Header(), whole.Header())
	w.Header().Set("Content-Length", strconv.Itoa(whole.Body.Len()))
	w.WriteHeader(whole.Code)
	_, _ = w.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
	_ = http.NewResponseController(w).Flush()
	panic(http.ErrAbortHandler)
}

// Delay holds a request back.
func Delay(d time.Duration) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		select {
		case <-time.After(d):
			next.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

// Answer fails as S3 does, in a reply that any page may read.
func Answer(status int, code string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		w.Header().Set("Content-Type", "application/xml")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<Error><Code>"+code+"</Code></Error>")
	}
}

// On applies fault to the requests whose path ends in suffix.
func On(suffix string, fault Fault) Fault {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasSuffix(r.URL.Path, suffix) && r.Method != http.MethodOptions {
			fault(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

// Flaky spoils the first request for each range of each file, in every way by turns.
func Flaky() Fault {
	faults := []Fault{Truncate, Answer(503, "SlowDown"), Drop, Answer(429, "TooManyRequests"), Delay(30 * time.Millisecond), Answer(500, "InternalError")}
	var seen sync.Map
	var turn atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if _, again := seen.LoadOrStore(r.Method+r.URL.Path+r.Header.Get("Range"), true); again || r.Method != http.MethodGet {
			next.ServeHTTP(w, r)
			return
		}
		faults[int(turn.Add(1))%len(faults)](w, r, next)
	}
}
