package harness

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"strings"
	"testing"
)

// Files serves a folder as a plain host does: no listing, no compression, and
// index.html for a folder that has one. It honours Range.
func Files(dir string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/")
		if name == "" || strings.HasSuffix(name, "/") {
			name += "index.html"
		}
		file, err := os.OpenInRoot(dir, name)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		if err != nil || info.IsDir() {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, path.Base(name), info.ModTime(), file)
	})
}

// NoRange makes a host ignore Range, and answer 200 with the whole file.
func NoRange(host http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		host.ServeHTTP(w, r)
	})
}

// WithHeader adds a header to every reply, such as a CORS rule or a policy.
func WithHeader(name, value string, host http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		host.ServeHTTP(w, r)
	})
}

// HTML serves one page.
func HTML(page string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = w.Write([]byte(page)) // the browser may have left
	})
}

// Mounts holds handlers by the path that they serve beneath, such as "/tables/".
type Mounts map[string]http.Handler

// Host starts a host on a free loopback port, and returns its origin.
func Host(t testing.TB, mounts Mounts) string {
	mux := http.NewServeMux()
	for prefix, handler := range mounts {
		mux.Handle(prefix, http.StripPrefix(strings.TrimSuffix(prefix, "/"), handler))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server.URL
}

// StaticSite hosts the built site, with each table folder at "t/NAME", and
// returns the page's address. A link's table is then "t/NAME" for a folder
// with a version hint, or the path of a metadata file beneath it.
func StaticSite(t testing.TB, tables map[string]string) string {
	mounts := Mounts{"/site/": Files(SiteDir(t))}
	for name, dir := range tables {
		mounts["/site/t/"+name+"/"] = Files(dir)
	}
	return Host(t, mounts) + "/site/"
}
