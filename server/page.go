package server

import (
	"cmp"
	"io"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/web"
)

// contentPolicy lets the page fetch from any host: a user may paste any URL,
// and a catalog names its stores only when a table is opened. Scripts, styles
// and frames stay the server's own.
func contentPolicy() string {
	return web.ContentSecurityPolicy("https:", "http:") + "; frame-ancestors 'self'"
}

// page serves the site's files. They say nothing about any table, so they need
// no cookie, and the page itself can tell a stranger how to get in.
func (s *Server) page(w http.ResponseWriter, r *http.Request) {
	name := cmp.Or(strings.TrimPrefix(r.URL.Path, "/"), "index.html")
	if name == "index.html" && r.URL.Query().Has(tokenParameter) {
		s.signIn(w, r)
		return
	}
	var content io.ReadSeeker
	if file, err := s.options.Site.Open(name); err == nil {
		defer file.Close()
		if info, err := file.Stat(); err == nil && !info.IsDir() {
			content, _ = file.(io.ReadSeeker)
		}
	}
	if content == nil {
		writeError(w, api.Errorf(api.NotFound, "the server has no such page"))
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	if strings.HasPrefix(name, web.AssetDir+"/") {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	// The system's own table of types may lack these, or have them wrong.
	switch path.Ext(name) {
	case ".gz":
		w.Header().Set("Content-Type", "application/wasm")
		w.Header().Set("Content-Encoding", "gzip") // the browser then keeps the code that it compiles
	case ".js":
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	}
	http.ServeContent(watched(w), r, name, time.Time{}, content)
}
