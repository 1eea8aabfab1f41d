// Package web holds the built static site: the page, the engine and
// bergscope.js. "go run ./web/build" writes it into web/site, from where it is
// embedded in the program.
package web

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/bergscope/bergscope/inspectcore/api"
)

//go:embed all:site
var built embed.FS

// AssetDir is the folder of the site whose files are named by their content,
// and so may be cached forever.
const AssetDir = "assets"

// Site returns the files of the site, or an error that says how to get them if
// the program was built without the page.
func Site() (fs.FS, error) {
	site, err := fs.Sub(built, "site/public")
	if err == nil {
		_, err = fs.Stat(site, "index.html")
	}
	if err != nil {
		return nil, api.Errorf(api.Unsupported, "this copy of bergscope was built without the page").
			Try(`Use a release archive, or run "make install" in a clone of the repository. The other commands work as they are.`)
	}
	return site, nil
}

// ContentSecurityPolicy returns the policy that the page runs under, where
// stores are the sources that table bytes may be fetched from.
func ContentSecurityPolicy(stores ...string) string {
	return "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; object-src 'none'; base-uri 'none'; " +
		"form-action 'none'; connect-src " + strings.Join(append([]string{"'self'"}, stores...), " ")
}
