package harness

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Line is a network's speed. The zero Line slows nothing.
type Line struct {
	BitsPerSecond int
	RoundTrip     time.Duration
}

// Broadband is the line that the speed targets are stated for.
func Broadband() Line { return Line{BitsPerSecond: 50_000_000, RoundTrip: 40 * time.Millisecond} }

// Request is one request of a tab or of its workers.
type Request struct {
	Method string
	URL    *url.URL
	Header http.Header
	Status int
	Bytes  int64 // of the reply's body, so far
}

// proxy is the way out of a tab. It records and slows the traffic, and lets
// none leave the machine.
type proxy struct {
	line    Line
	forward httputil.ReverseProxy

	mu       sync.Mutex
	requests []*Request
	freeAt   time.Time // when the line has carried all that it was given
}

func startProxy(t testing.TB, line Line) (p *proxy, address string) {
	transport := &http.Transport{MaxIdleConnsPerHost: 16, DisableCompression: true}
	p = &proxy{line: line, forward: httputil.ReverseProxy{
		Rewrite: func(*httputil.ProxyRequest) {}, Transport: transport, ErrorLog: log.New(io.Discard, "", 0),
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
	server := httptest.NewServer(p)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
		transport.CloseIdleConnections()
	})
	return p, server.Listener.Addr().String()
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := &Request{Method: r.Method, URL: r.URL, Header: r.Header.Clone()}
	host := r.URL.Hostname()
	if !strings.HasSuffix(host, ".googleapis.com") || strings.HasSuffix(host, "storage.googleapis.com") { // Chromium's own services
		p.mu.Lock()
		p.requests = append(p.requests, request)
		p.mu.Unlock()
	}
	if r.Method == http.MethodConnect || host != "localhost" && !net.ParseIP(host).IsLoopback() {
		panic(http.ErrAbortHandler)
	}
	time.Sleep(p.line.RoundTrip)
	p.forward.ServeHTTP(&lineWriter{w, p, request}, r)
}

func (p *proxy) recorded() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	requests := make([]Request, len(p.requests))
	for i, request := range p.requests {
		requests[i] = *request
	}
	return requests
}

// carry counts n bytes, and waits for their turn on the line.
func (p *proxy) carry(request *Request, n int) {
	const slack = 5 * time.Millisecond // a late wake-up must not lower the rate
	p.mu.Lock()
	request.Bytes += int64(n)
	if p.line.BitsPerSecond > 0 {
		if earliest := time.Now().Add(-slack); p.freeAt.Before(earliest) {
			p.freeAt = earliest
		}
		p.freeAt = p.freeAt.Add(time.Duration(n) * 8 * time.Second / time.Duration(p.line.BitsPerSecond))
	}
	wait := time.Until(p.freeAt)
	p.mu.Unlock()
	time.Sleep(wait)
}

type lineWriter struct {
	http.ResponseWriter
	proxy   *proxy
	request *Request
}

func (w *lineWriter) WriteHeader(status int) {
	w.proxy.mu.Lock()
	w.request.Status = status
	w.proxy.mu.Unlock()
	w.ResponseWriter.WriteHeader(status)
}

func (w *lineWriter) Write(data []byte) (int, error) {
	for packet := range slices.Chunk(data, 32<<10) {
		w.proxy.carry(w.request, len(packet))
		if _, err := w.ResponseWriter.Write(packet); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}
