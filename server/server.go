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
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/parallel"
	"github.com/bergscope/bergscope/inspectcore/store"
	"github.com/bergscope/bergscope/server/sources"
)

// Action answers one request that has passed the guards. Its reply or its error
// is sent as JSON.
type Action = func(r *http.Request, set *sources.Set) (reply any, err error)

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
	// Share and Rollback answer the page's buttons. Without Rollback, the server
	// writes to no table.
	Share, Rollback Action
}

// The server's limits.
const (
	DefaultURLLife = 15 * time.Minute
	// MinTokenLength keeps a chosen token from being guessed.
	MinTokenLength = 16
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
	if len(options.Token) < MinTokenLength {
		return nil, api.Errorf(api.Invalid, "the token is shorter than %d characters", MinTokenLength).
			Try("Make one with: openssl rand -hex 16")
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
	s.handle("GET /"+api.ResolvePath, resolve)
	s.handle("GET /"+api.ListPath, list)
	s.handle("GET /"+api.BrowsePath, browse)
	s.handle("GET /"+api.SearchPath, search)
	s.handle("POST /"+api.SignPath, s.sign)
	s.handle("POST /"+api.SharePath, orRefuse(options.Share, api.Errorf(api.Unsupported, "this server makes no share links")))
	s.handle("POST /"+api.RollbackPath, orRefuse(options.Rollback,
		api.Errorf(api.AccessDenied, "this server is read-only").Try("Start it with --allow-writes, or use `bergscope rollback`.")))
	return s, nil
}

func orRefuse(action Action, refusal error) Action {
	if action != nil {
		return action
	}
	return func(*http.Request, *sources.Set) (any, error) { return nil, refusal }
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

// handle mounts an action behind the session cookie, within the limits.
func (s *Server) handle(pattern string, action Action) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if !s.signedIn(r) {
			writeJSON(w, http.StatusUnauthorized, errNotSignedIn())
			return
		}
		reply, err := s.run(w, r, action)
		if err != nil {
			writeError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, reply)
	})
}

func (s *Server) run(w http.ResponseWriter, r *http.Request, action Action) (reply any, err error) {
	defer parallel.Recover(&err)
	ctx, cancel := context.WithTimeout(r.Context(), actionLimit)
	defer cancel()
	leave, err := s.actions.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	if r.Method == http.MethodPost {
		if err := readBody(w, r); err != nil {
			return nil, err
		}
	}
	return action(r.WithContext(ctx), s.options.Sources)
}

func writeJSON(w http.ResponseWriter, status int, reply any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	encoder := json.NewEncoder(watched(w))
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // the client has gone
}

func writeError(w http.ResponseWriter, err error) {
	e := api.AsError(err)
	if errors.Is(err, context.DeadlineExceeded) {
		e = api.Errorf(api.Unavailable, "the server gave up waiting").Try("Try again.")
	}
	if pause := store.Pause(err); pause > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(pause.Seconds()+0.5)))
	}
	writeJSON(w, statusOf(e.Code), e)
}

func statusOf(code api.Code) int {
	switch code {
	case api.Invalid, api.BadArgument, api.Canceled:
		return http.StatusBadRequest
	case api.NotFound:
		return http.StatusNotFound
	case api.OutsideTable, api.NotGranted, api.AccessDenied, api.NoCredentials, api.Expired:
		return http.StatusForbidden
	case api.Conflict:
		return http.StatusConflict
	case api.TooLarge:
		return http.StatusRequestEntityTooLarge
	case api.Unavailable:
		return http.StatusServiceUnavailable
	case api.Internal:
		return http.StatusInternalServerError
	default:
		return http.StatusUnprocessableEntity
	}
}
