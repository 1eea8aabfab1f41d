package server

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/server/httpfetch"
)

const tokenParameter = "token"

// ServeHTTP checks where a request comes from, then routes it.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", s.policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	r = s.withoutSubPath(r)
	switch {
	case r.URL.Path == "/"+api.HealthPath:
		// A load balancer asks by whatever address it knows.
		header.Set("Cache-Control", "no-store")
		_, _ = fmt.Fprintln(w, "ok")
	case !s.knowsHost(r.Host):
		writeError(w, api.Errorf(api.AccessDenied, "this server does not answer to the name %q", r.Host).
			Try("Use the address that it printed, or start it with --public-url."))
	case !s.sameOrigin(r):
		writeError(w, api.Errorf(api.AccessDenied, "this server answers only its own page").
			Try("Behind a proxy, start it with --public-url."))
	case r.URL.Path == "":
		redirect(w, s.public.EscapedPath(), r.URL.RawQuery)
	default:
		s.routes.ServeHTTP(w, r)
	}
}

// withoutSubPath serves both kinds of proxy: those that strip the public path
// and those that keep it.
func (s *Server) withoutSubPath(r *http.Request) *http.Request {
	if s.public == nil {
		return r
	}
	rest, ok := strings.CutPrefix(r.URL.Path, strings.TrimSuffix(s.public.Path, "/"))
	if !ok || rest != "" && rest[0] != '/' {
		return r
	}
	r = r.Clone(r.Context())
	r.URL.Path, r.URL.RawPath = rest, ""
	return r
}

// knowsHost stops DNS rebinding, by which a foreign name comes to mean this
// server. The port is free, since tunnels and containers change it.
func (s *Server) knowsHost(host string) bool {
	name := strings.ToLower((&url.URL{Host: host}).Hostname())
	if name == "localhost" || s.public != nil && name == s.public.Hostname() {
		return true
	}
	if ip, err := netip.ParseAddr(name); err == nil {
		return ip.IsLoopback() || s.listen.IP.IsUnspecified() || s.listen.IP.Equal(net.IP(ip.AsSlice()))
	}
	own, err := os.Hostname()
	return err == nil && !s.listen.IP.IsLoopback() && strings.EqualFold(name, own)
}

// sameOrigin refuses requests that another page makes. SameSite is not enough:
// every port of a host is the same site. Following a link here is allowed.
func (s *Server) sameOrigin(r *http.Request) bool {
	site := r.Header.Get("Sec-Fetch-Site")
	if site != "" && site != "none" && site != "same-origin" &&
		(r.Method != http.MethodGet || r.Header.Get("Sec-Fetch-Mode") != "navigate") {
		return false
	}
	origin := r.Header.Get("Origin")
	return origin == "" || origin == "http://"+r.Host || origin == s.origin(r)
}

// origin is the page's, as a browser writes it.
func (s *Server) origin(r *http.Request) string {
	if s.public == nil {
		return "http://" + r.Host
	}
	return httpfetch.Origin(s.public)
}

// cookie is named for the port, because browsers share cookies between ports.
// It holds a hash, so a program on another port never learns the token.
func (s *Server) cookie() *http.Cookie {
	cookie := &http.Cookie{
		Name:     fmt.Sprintf("bergscope_%d", s.listen.Port),
		Value:    mac([]byte(s.options.Token), "session"),
		Path:     "/",
		HttpOnly: true,
		SameSite: http.SameSiteStrictMode,
	}
	if s.public != nil {
		cookie.Path, cookie.Secure = s.public.EscapedPath(), s.public.Scheme == "https"
	}
	return cookie
}

func (s *Server) signedIn(r *http.Request) bool {
	want := s.cookie()
	for _, cookie := range r.CookiesNamed(want.Name) {
		if hmac.Equal([]byte(cookie.Value), []byte(want.Value)) {
			return true
		}
	}
	return false
}

func errNotSignedIn() *api.Error {
	return api.Errorf(api.AccessDenied, "this browser is not signed in to the server").
		Try("Open the address that `bergscope serve` printed, which holds its token, then follow this link again.")
}

// signIn trades the token for the cookie, and takes it out of the address bar.
// The browser keeps the fragment.
func (s *Server) signIn(w http.ResponseWriter, r *http.Request) {
	given, ticket := []byte(r.URL.Query().Get(tokenParameter)), s.ticket.Load()
	if hmac.Equal(given, []byte(s.options.Token)) || ticket != nil && hmac.Equal(given, []byte(*ticket)) && s.ticket.CompareAndSwap(ticket, nil) {
		http.SetCookie(w, s.cookie())
	} else if !s.signedIn(r) {
		w.Header().Set("Cache-Control", "no-store")
		http.Error(w, "This token is not the server's. Open the address that bergscope serve printed when it last started.", http.StatusForbidden)
		return
	}
	redirect(w, "./", "")
}

// redirect leaves a relative location as it is, which http.Redirect does not.
func redirect(w http.ResponseWriter, path, query string) {
	if query != "" {
		path += "?" + query
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Location", path)
	w.WriteHeader(http.StatusSeeOther)
}

func mac(key []byte, parts ...string) string {
	hash := hmac.New(sha256.New, key)
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return base64.RawURLEncoding.EncodeToString(hash.Sum(nil))
}
