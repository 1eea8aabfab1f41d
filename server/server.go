// Package server is `bergscope serve`: it serves the page, lists tables and
// signs URLs beneath its sources, and carries a store's bytes where the browser
// cannot fetch them. It computes no views.
//
// The protocol is in inspectcore/api/server.go.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/sharing"
	"github.com/bergscope/bergscope/server/sources"
)

// Options configure a server.
type Options struct {
	Sources *sources.Set
	// Site is the page's files.
	Site fs.FS
	// Token lets a browser in. If it is empty, one is made up.
	Token string
	// PublicURL is the page's address behind a proxy, if there is one.
	PublicURL string
	// Page is where the static site is hosted, for share links.
	Page string
	// URLLife is how long signed URLs last; 0 means [DefaultURLLife].
	URLLife time.Duration
	// Rollback answers the page's Roll back button. Without it, the server writes
	// to no table.
	Rollback func(context.Context, *sources.Set, api.RollbackRequest) (api.RollbackReply, error)
}

// The server's limits.
const (
	DefaultURLLife = 15 * time.Minute
	// minTokenLength keeps a chosen token from being guessed.
	minTokenLength = 16
	// maxBody holds api.MaxSignPaths of the longest keys that stores allow.
	maxBody = 2 << 20
	// maxActive requests are worked on at once, and maxWaiting more wait their turn.
	maxActive, maxWaiting = 64, 1024
	actionLimit           = 5 * time.Minute
	// patience is how long a client may take over a request's body, or stay silent in a reply.
	patience      = time.Minute
	shutdownGrace = 10 * time.Second
)

// Server is an http.Handler for one listening address.
type Server struct {
	options Options
	listen  *net.TCPAddr
	public  *url.URL // nil without a proxy
	routes  *http.ServeMux
	policy  string
	// fileKey signs the URLs that the server serves itself.
	fileKey []byte
	// ticket stands in for the token, once.
	ticket         atomic.Pointer[string]
	actions, files *gate
}

// New returns the server that will listen at addr.
func New(addr *net.TCPAddr, options Options) (*Server, error) {
	options.Token = cmp.Or(options.Token, rand.Text())
	options.URLLife = cmp.Or(options.URLLife, DefaultURLLife)
	if len(options.Token) < minTokenLength {
		return nil, api.Errorf(api.Invalid, "the token is shorter than %d characters", minTokenLength).
			Try("Make one with: openssl rand -hex 16")
	}
	if err := (sharing.Options{Page: options.Page}).Check(); err != nil {
		return nil, err
	}
	s := &Server{
		options: options, listen: addr, routes: http.NewServeMux(), policy: contentPolicy(), fileKey: []byte(rand.Text()),
		actions: newGate(maxActive, maxWaiting), files: newGate(4*maxActive, maxWaiting),
	}
	if options.PublicURL != "" {
		public, err := url.Parse(options.PublicURL)
		if err != nil || public.Host == "" || public.Scheme != "https" && public.Scheme != "http" || public.User != nil {
			return nil, api.Errorf(api.Invalid, "--public-url is not an http or https URL").Try("Write it as https://HOST/PATH.")
		}
		s.public = &url.URL{Scheme: public.Scheme, Host: strings.ToLower(public.Host), Path: strings.TrimRight(public.Path, "/") + "/"}
	}

	s.routes.HandleFunc("GET /", s.page)
	s.routes.HandleFunc("GET /"+api.FilePath, s.file)
	s.handle("GET /"+api.SitePath, s.site)
	s.handle("GET /"+api.ResolvePath, s.resolve)
	s.handle("GET /"+api.ListPath, s.list)
	s.handle("GET /"+api.BrowsePath, s.browse)
	s.handle("GET /"+api.SearchPath, s.search)
	s.handle("POST /"+api.SignPath, posted(s.sign))
	s.handle("POST /"+api.SharePath, posted(s.share))
	s.handle("POST /"+api.RollbackPath, s.rollback)
	return s, nil
}

// URL is the address to open, with the token.
func (s *Server) URL() string { return s.urlWith(s.options.Token) }

// OneTimeURL is an address that signs in only the first to open it. It is for
// a browser's command line, which other users of the machine can read.
func (s *Server) OneTimeURL() string {
	ticket := rand.Text()
	s.ticket.Store(&ticket)
	return s.urlWith(ticket)
}

func (s *Server) urlWith(token string) string {
	page := url.URL{Scheme: "http", Host: s.listen.String(), Path: "/"}
	if s.public != nil {
		page = *s.public
	} else if s.listen.IP.IsUnspecified() {
		page.Host = (&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: s.listen.Port}).String()
	}
	page.RawQuery = url.Values{tokenParameter: {token}}.Encode()
	return page.String()
}

// Serve answers on listener until ctx ends, then lets requests finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    256 << 10, // every program on localhost shares its cookies with this one
	}
	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(listener) }()
	select {
	case err := <-stopped:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
